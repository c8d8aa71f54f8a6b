package conformance

import (
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
)

// The replies to the EXEC of requireOutcome.
const (
	committed = "[+PONG]"
	aborted   = "*-1"
)

func requireOutcome(t *testing.T, c *resptest.Client, want string) {
	t.Helper()
	got, err := transact(c.Conn, resptest.Command{"PING"})
	must(t, err)
	if got.String() != want {
		t.Errorf("EXEC answered %v, want %s", got, want)
	}
}

// Each case is what another connection does, its commands apart by semicolons,
// while the keys z, s, volatile and missing are watched.
func TestWatchAcrossConnections(t *testing.T) {
	srv := startRankd(t)
	for want, cases := range map[string][]string{
		aborted: {
			"ZADD z 3 c", "ZADD z 5 a", "ZINCRBY z 1 a", "ZREM z a", "ZPOPMIN z", "ZMPOP 1 z MAX", "BZPOPMAX z 0",
			"ZREMRANGEBYRANK z 0 0", "ZREMRANGEBYSCORE z 1 1", "ZADD z 5 a; ZADD z 1 a",
			"ZUNIONSTORE z 1 z", "ZINTERSTORE z 1 nothing", "ZRANGESTORE missing z 0 -1",
			"SADD s c", "SREM s a", "SPOP s", "SMOVE s other a", "SMOVE s missing a", "SUNIONSTORE s s",
			"DEL z", "UNLINK s", "RENAME z other", "RENAME unwatched missing", "COPY unwatched z REPLACE", "MOVE z 1",
			"EXPIRE z 100", "EXPIRE z -1", "PERSIST volatile", "FLUSHDB", "FLUSHALL", "SELECT 1; FLUSHALL",
			"SADD missing a; DEL missing", "SELECT 1; SADD missing a; MOVE missing 0", "MULTI; ZADD z 3 c; EXEC",
		},
		committed: {
			"ZRANGE z 0 -1", "TOUCH z", "ZUNIONSTORE other 2 z s", "COPY z other", "ZADD unwatched 2 b",
			"ZADD z 1 a", "ZADD z NX 5 a", "ZADD z XX 5 c", "ZADD z GT 0 a", "ZINCRBY z 0 a", "ZADD missing XX 1 a",
			"ZREM z c", "ZPOPMIN z 0", "ZPOPMIN missing", "ZREMRANGEBYRANK z 5 9", "ZREMRANGEBYSCORE z 5 9",
			"ZUNIONSTORE missing 1 nothing", "ZADD z 9 a x b", "ZADD s 1 a",
			"SADD s a", "SREM s c", "SPOP s 0", "SMOVE s other c", "SMOVE s s a",
			"DEL missing", "RENAME z z", "RENAMENX unwatched z", "COPY unwatched z",
			"PERSIST z", "EXPIRE missing 100", "EXPIRE z 100 XX", "EXPIRE volatile 1 GT",
			"SELECT 1; ZADD z 3 c", "SELECT 1; ZADD z 3 c; FLUSHDB", "MULTI; ZADD z 3 c; DISCARD",
		},
	} {
		for _, lines := range cases {
			t.Run(lines, func(t *testing.T) {
				watcher := connect(t, srv)
				watcher.Prepare("FLUSHALL", "ZADD z 1 a 2 b", "SADD s a b", "ZADD unwatched 1 a",
					"SADD volatile a", "EXPIRE volatile 1000", "WATCH z s", "WATCH volatile missing")
				connect(t, srv).Pipeline(resptest.Lines(strings.Split(lines, ";")...)...)
				requireOutcome(t, watcher, want)
				requireOutcome(t, watcher, committed) // EXEC ends the watch either way.
			})
		}
	}
}

func TestFlushSparesAWatchOnAMissingKey(t *testing.T) {
	srv := startRankd(t)
	watcher := connect(t, srv)
	watcher.Prepare("SADD other a", "WATCH missing")
	connect(t, srv).Prepare("FLUSHDB", "FLUSHALL")
	requireOutcome(t, watcher, committed)
}

func TestExpiryAbortsOnlyAnEarlierWatch(t *testing.T) {
	srv := startRankd(t)
	early, late := connect(t, srv), connect(t, srv)
	early.Prepare("SADD k a", "EXPIRE k 100", "WATCH k")
	srv.Advance(101 * time.Second)
	late.Prepare("WATCH k")
	requireOutcome(t, early, aborted)
	requireOutcome(t, late, committed)
}

func TestWatchStaysWithItsDatabase(t *testing.T) {
	srv := startRankd(t)
	watcher, writer := connect(t, srv), connect(t, srv)
	watcher.Prepare("WATCH k", "SELECT 1")
	writer.Prepare("SADD k a")
	requireOutcome(t, watcher, aborted)
}

func TestWatchersOfOneKeyAreIndependent(t *testing.T) {
	srv := startRankd(t)
	stays, leaves, late := connect(t, srv), connect(t, srv), connect(t, srv)
	stays.Prepare("WATCH k")
	leaves.Prepare("WATCH k", "UNWATCH")
	late.Prepare("SADD k a", "WATCH k")
	stays.Prepare("WATCH k") // Watching again forgives nothing.
	requireOutcome(t, stays, aborted)
	requireOutcome(t, leaves, committed)
	requireOutcome(t, late, committed)
}

func TestWriteAfterMultiStillAborts(t *testing.T) {
	srv := startRankd(t)
	watcher := connect(t, srv)
	watcher.Prepare("WATCH k", "MULTI", "SADD trace a")
	connect(t, srv).Prepare("SADD k a")
	watcher.Check("EXEC", aborted)
	watcher.Check("EXISTS trace", ":0")
}
