package servertest

import (
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/resptest"
)

// expectInfo requires fields of INFO to match regular expressions, whole.
func expectInfo(t *testing.T, client *resptest.Client, patterns map[string]string) {
	t.Helper()
	fields := client.Info()
	for name, pattern := range patterns {
		if !regexp.MustCompile("^" + pattern + "$").MatchString(fields[name]) {
			t.Errorf("%s is %q, want %q", name, fields[name], pattern)
		}
	}
}

func TestInfoSections(t *testing.T) {
	const (
		usual = "Server Clients Memory Persistence Stats Replication CPU Modules Cluster Keyspace"
		all   = "Server Clients Memory Persistence Stats Replication CPU Modules Commandstats Cluster Keyspace"
	)
	client := open(t, start(t, rankd.Options{}))
	for asked, want := range map[string]string{
		"": usual, "default": usual, "ALL": all, "everything": all, "default commandstats": all,
		"cpu Memory cpu": "Memory CPU", "bogus": "",
	} {
		var titles []string
		for line := range strings.Lines(client.Do(resptest.Words("INFO " + asked)...).Text) {
			if title, isTitle := strings.CutPrefix(line, "# "); isTitle {
				titles = append(titles, strings.TrimSpace(title))
			}
		}
		if got := strings.Join(titles, " "); got != want {
			t.Errorf("INFO %s has %s", asked, got)
		}
	}
}

func TestInfoCountsWhatHappened(t *testing.T) {
	var now atomic.Int64
	server := start(t, rankd.Options{Password: password, MaxMemory: 3 << 29, Clock: func() time.Time { return time.Unix(now.Load(), 0) }})
	client := open(t, server, "AUTH "+password, "SADD brief ann", "EXPIRE brief 1", "SADD long ann", "EXPIRE long 100", "ZADD kept 1 ann")
	open(t, server, "AUTH "+password, "SUBSCRIBE news")
	expectError(t, client, "ZADD kept", "ERR wrong number")
	expectError(t, client, "ZADD long 1 ann", "WRONGTYPE")
	expectError(t, client, "AUTH wrong", "WRONGPASS")
	now.Add(2)
	server.Tick()

	expectInfo(t, client, map[string]string{
		"run_id": "[0-9a-f]{40}", "maxmemory_human": "1.50G", "used_memory_rss_human": `\d+\.\d\dM`, "used_cpu_user": `\d+\.\d{6}`,
		"connected_clients": "2", "total_connections_received": "2", "pubsub_clients": "1", "pubsub_channels": "1",
		"total_commands_processed": "10", "expired_keys": "1", "acl_access_denied_auth": "1", "db0": "keys=2,expires=1,avg_ttl=0",
		"cmdstat_zadd": `calls=2,usec=\d+,usec_per_call=\d+\.\d\d,rejected_calls=1,failed_calls=1`,
	})
	client.Prepare("CONFIG RESETSTAT")
	expectInfo(t, client, map[string]string{
		"connected_clients": "2", "total_connections_received": "0", "total_commands_processed": "1",
		"expired_keys": "0", "acl_access_denied_auth": "0", "cmdstat_zadd": "",
	})
}
