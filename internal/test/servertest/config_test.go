package servertest

import (
	"log/slog"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer/peertest"
)

func TestConfigAnswersAsRedis(t *testing.T) {
	var script []string
	for name, values := range map[string][]string{
		"maxmemory":               {"5", "5b", "5k", "5KB", "5m", "5mB", "5g", "5gb", "-1", "+1", "1.5gb", "1tb", "x", "0"},
		"maxclients":              {"50", "0", "-1", "x", "1k", "050", "4294967296"},
		"slowlog-log-slower-than": {"-1", "-2", "0", "9223372036854775808", "20000"},
		"slowlog-max-len":         {"0", "-1", "7"},
		"tracking-table-max-keys": {"7", "x"},
		"loglevel":                {"debug", "verbose", "WARNING", "nothing", "loud", "notice"},
		"databases":               {"3"},
	} {
		for _, value := range values {
			script = append(script, "CONFIG SET "+name+" "+value, "CONFIG GET "+name)
		}
	}
	compareWithRedis(t, start(t, rankd.Options{LogLevel: new(slog.LevelVar)}), peertest.Redis(t), script, []string{
		"CONFIG SET", "CONFIG SET maxmemory", "CONFIG SET maxmemory 1 maxclients", "CONFIG SET bogus 1",
		"CONFIG SET MaxMemory x", "CONFIG SET maxmemory 1 MAXMEMORY 2", "CONFIG SET maxmemory x bogus 1",
		"CONFIG SET maxmemory 1gb maxclients 0", "CONFIG GET maxmemory",
		"CONFIG SET maxmemory 2gb maxclients 60", "CONFIG GET maxmemory", "CONFIG GET maxclients",
		"CONFIG SET maxmemory-policy NoEviction", "CONFIG RESETSTAT now", "CONFIG RESETSTAT",
	})
}

func TestProbesAnswerAsALoneRedis(t *testing.T) {
	compareWithRedis(t, start(t, rankd.Options{}), peertest.Redis(t), []string{
		"ROLE", "ROLE x", "READONLY", "READWRITE", "ASKING", "READONLY x", "CLUSTER", "CLUSTER INFO", "cluster slots",
		"CLUSTER SHARDS", "CLUSTER NODES", "CLUSTER HELP", "CLUSTER KEYSLOT", "CLUSTER KEYSLOT key", "CLUSTER SLOTS x", "CLUSTER Bogus",
	})
}

func TestSettingThatCannotBeHonouredIsRefused(t *testing.T) {
	client := open(t, start(t, rankd.Options{Dir: t.TempDir()}), "CONFIG SET appendfsync always appendonly yes timeout 0")
	for _, pair := range []string{"appendfsync everysec", "appendonly no", "maxmemory-policy allkeys-lru", "dir elsewhere", "timeout 5", "requirepass new"} {
		expectError(t, client, "CONFIG SET maxmemory 1gb "+pair, "ERR CONFIG SET failed")
	}
	client.Check("CONFIG GET maxmemory appendfsync", `["appendfsync" "always" "maxmemory" "0"]`)
}

func TestLogLevelFollowsConfig(t *testing.T) {
	level := new(slog.LevelVar)
	open(t, start(t, rankd.Options{LogLevel: level}), "CONFIG SET loglevel warning")
	if level.Level() != slog.LevelWarn {
		t.Errorf("the level is %v", level)
	}
}

func TestMaxClients(t *testing.T) {
	server := start(t, rankd.Options{MaxClients: 1})
	first := open(t, server, "PING")
	open(t, server).Expect("-ERR max number of clients reached")
	first.Prepare("CONFIG SET maxclients 2")
	open(t, server, "PING")
	expectInfo(t, first, map[string]string{"maxclients": "2", "connected_clients": "2", "rejected_connections": "1"})
}
