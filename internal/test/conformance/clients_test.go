package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rankd/rankd/internal/test/resptest"
)

// clientFields parses a line of CLIENT LIST, and keeps the named fields.
func clientFields(line string, names ...string) map[string]string {
	fields := map[string]string{}
	for field := range strings.FieldsSeq(line) {
		if name, value, _ := strings.Cut(field, "="); slices.Contains(names, name) {
			fields[name] = value
		}
	}
	return fields
}

func TestClientListAgreesWithRedis(t *testing.T) {
	list := func(s server) (clients []map[string]string) {
		c := connect(t, s)
		c.Prepare("PING") // so that it has the first ID
		connect(t, s).Prepare("CLIENT SETNAME ann", "CLIENT SETINFO LIB-NAME lib", "CLIENT SETINFO LIB-VER 1.2", "SELECT 3")
		connect(t, s).Prepare("SUBSCRIBE a", "PSUBSCRIBE b*", "SSUBSCRIBE c")
		connect(t, s).Prepare("WATCH a b", "MULTI")
		resptest.Open(t, s.Addr(), resptest.RESP3).Prepare("CLIENT TRACKING ON BCAST")
		blocked := connect(t, s)
		blocked.Send("PING", "BZPOPMIN k 0")
		blocked.Expect("+PONG")
		for line := range strings.Lines(c.Do("CLIENT", "LIST").Text) {
			clients = append(clients, clientFields(line, "name", "flags", "db", "sub", "psub", "ssub", "multi", "watch", "cmd", "user", "redir", "resp", "lib-name", "lib-ver"))
		}
		return clients
	}
	if diff := cmp.Diff(list(startRedis(t)), list(startRankd(t))); diff != "" {
		t.Errorf("(-Redis +rankd):\n%s", diff)
	}
}

func TestClientInfoCountsTheCommandsBeforeItInAPipeline(t *testing.T) {
	ping := resptest.Command{"PING"}
	replies := connect(t, startRankd(t)).Pipeline(ping, ping, resptest.Command{"CLIENT", "INFO"})
	if got := clientFields(replies[2].Text, "tot-cmds")["tot-cmds"]; got != "2" {
		t.Errorf("tot-cmds=%s after two commands", got)
	}
}

func TestClientKill(t *testing.T) {
	s := startRankd(t)
	c, byAddress, subscriber, blocked := connect(t, s), connect(t, s), connect(t, s), connect(t, s)
	subscriber.Prepare("SUBSCRIBE a")
	blocked.Send("PING", "BZPOPMIN k 0")
	blocked.Expect("+PONG")

	c.Check("CLIENT KILL "+clientFields(byAddress.Do("CLIENT", "INFO").Text, "addr")["addr"], "+OK")
	c.Check("CLIENT KILL TYPE pubsub MAXAGE 1000", ":0")
	c.Check("CLIENT KILL TYPE pubsub", ":1")
	c.Check("CLIENT KILL USER default", ":1")
	c.Check("CLIENT KILL LADDR "+s.Addr()+" SKIPME no", ":1")
	for i, killed := range []*resptest.Client{c, byAddress, subscriber, blocked} {
		if reply, err := killed.Conn.Receive(); err == nil {
			t.Errorf("client %d is still told %v", i, reply)
		}
	}
}

func TestSlowLogAgreesWithRedis(t *testing.T) {
	logged := func(s server) (entries []string) {
		c := connect(t, s)
		c.Prepare("CLIENT SETNAME ann", "CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 6", "ZCARD forgotten", "ZCARD forgotten", "AUTH default secret",
			"ZADD k 1 "+strings.Repeat("long", 50), "DEL"+strings.Repeat(" k", 40), "MULTI", "ZCARD k", "EXEC", "ZCARD k")
		for _, entry := range c.Do("SLOWLOG", "GET", "-1").Elems {
			entries = append(entries, entry.Elems[0].String(), entry.Elems[3].String(), entry.Elems[5].String())
		}
		return append(entries, c.Do("SLOWLOG", "LEN").String(), c.Do("SLOWLOG", "RESET").String(), c.Do("SLOWLOG", "LEN").String())
	}
	if diff := cmp.Diff(logged(startRedis(t)), logged(startRankd(t))); diff != "" {
		t.Errorf("(-Redis +rankd):\n%s", diff)
	}
}

func TestTrackedKeysAreBounded(t *testing.T) {
	s := startRankd(t)
	c := resptest.Open(t, s.Addr(), resptest.RESP3)
	c.Prepare("CONFIG SET tracking-table-max-keys 2", "CLIENT TRACKING ON")
	if heard := sortOut(hear(t, c, "EXISTS a b c d e")); len(heard.Invalidated) != 3 {
		t.Errorf("invalidated %q, want three of the five", heard.Invalidated)
	}
	c.Prepare("CLIENT TRACKING OFF")
	if info := c.Do("INFO", "stats").Text; !strings.Contains(info, "tracking_total_items:0\r") {
		t.Errorf("keys are still tracked:\n%s", info)
	}
}

func TestLongPatternsAreRefused(t *testing.T) {
	c, pattern := connect(t, startRankd(t)), strings.Repeat("*a", 2049)
	c.Prepare("ZADD k 1 m")
	for _, command := range []string{"KEYS", "SCAN 0 MATCH", "ZSCAN k 0 MATCH", "PSUBSCRIBE a", "PUBSUB CHANNELS", "CONFIG GET", "COMMAND LIST FILTERBY PATTERN"} {
		c.Check(command+" "+pattern, "-ERR a pattern may be at most 4096 bytes long")
	}
}

func TestShortMemoryRefusesListeners(t *testing.T) {
	c := resptest.Open(t, startRankd(t).Addr(), resptest.RESP3)
	c.Prepare("CLIENT TRACKING ON", "CONFIG SET maxmemory 1")
	if heard := sortOut(hear(t, c, "GET k")); !slices.Equal(heard.Invalidated, []string{"k"}) {
		t.Errorf("heard %v, want k invalidated", heard)
	}
	for _, command := range []string{"WATCH k", "SUBSCRIBE news", "PSUBSCRIBE *"} {
		c.Check(command, "-OOM command not allowed when used memory > 'maxmemory'.")
	}
}

func TestTransactionWithHugeRepliesRunsWholeAndIsCutOff(t *testing.T) {
	s := startRankd(t)
	c, other := connect(t, s), connect(t, s)
	c.Prepare("HSET h f "+strings.Repeat("x", 1<<20), "SET last 1", "CONFIG SET maxmemory 2mb", "MULTI", "HGET h f", "HGET h f", "HGET h f", "DEL last")
	if replies, err := c.Conn.Pipeline(resptest.Command{"EXEC"}); err == nil {
		t.Errorf("got %.40s", replies[0])
	}
	other.Check("EXISTS last", ":0")
}
