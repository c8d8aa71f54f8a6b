package migrate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/rankdtest"
)

func TestChangesInTheSourceAreToldFromFaults(t *testing.T) {
	from, to := startPeer(t, peer.Redis), startRankd(t, 0)
	from.Prepare("MSET steady 1 early 1 turned 1 deleted 1 retyped 1 renewed 1 lost 1 leased 1", "ZADD changed 1 a", "ZADD rounded 0.1 a", "HSET swapped a 1 b 2")
	from.after(1, "TYPE", func() { from.Prepare("DEL early turned", "XADD turned * a b") })
	to.after(1, "RENAMENX", func() {
		from.Prepare("ZINCRBY changed 1 a", "DEL deleted retyped", "SADD retyped 1", "EXPIRE renewed 9000", "SET new 1")
		to.Prepare("DEL lost", "EXPIRE leased 9000", "ZADD rounded 0.10000000000000002 a", "HSET swapped a 2 b 1")
	})
	summary := expectRun(t, from, to, Options{}, reported{
		"changed": Changed, "turned": Changed, "retyped": Changed, "renewed": Changed, "deleted": Deleted, "new": Appeared,
		"lost": Faulty, "leased": Faulty, "rounded": Faulty, "swapped": Faulty,
	})
	expectCount(t, summary, Copied, 1)
	expectCount(t, summary, Vanished, 1)
}

func TestEventsDuringALargeKey(t *testing.T) {
	if testing.Short() {
		t.Skip("a large key")
	}
	for name, test := range map[string]struct {
		after               string // the first exchange with the destination that has this command
		source, destination string
		want                reported
		kept                bool
	}{
		"source deleted": {"ZADD", "DEL k", "PING", reported{}, false},
		"source changed": {"RENAMENX", "ZADD k 1 late", "PING", reported{"k": Changed}, true},
		"copy damaged":   {"RENAMENX", "PING", "ZPOPMAX k", reported{"k": Faulty}, true},
		"name taken":     {"ZADD", "PING", "SET k mine", reported{"k": Exists}, true},
		"board declared": {"ZADD", "PING", "RANK.CREATE k", reported{"k": TargetBoard}, true},
	} {
		t.Run(name, func(t *testing.T) {
			from, to := startRankd(t, 0), startRankd(t, 0)
			from.fill("ZADD", "k")
			to.after(1, test.after, func() {
				from.Prepare(test.source)
				to.Prepare(test.destination)
			})
			expectRun(t, from, to, Options{}, test.want)
			if test.kept {
				to.expectKeys("k")
			} else {
				to.expectKeys()
			}
		})
	}
}

func TestKeyThatAppearsAtTheLastMomentIsKept(t *testing.T) {
	from, to := startRankd(t, 0), startRankd(t, 0)
	from.Prepare("SET k theirs EX 9000")
	to.after(1, "EXISTS", func() { to.Prepare("SET k mine") })
	expectRun(t, from, to, Options{}, reported{"k": Exists})
	to.expectKeys("k")
	to.Check("GET k", `"mine"`)
	to.Check("TTL k", ":-1")
}

func TestTornStringIsNotPublished(t *testing.T) {
	from, to := startRankd(t, 0), startRankd(t, 0)
	from.Do("SET", "k", strings.Repeat("a", 2*pieceBytes))
	to.after(1, "APPEND", func() { from.Do("SET", "k", strings.Repeat("b", 2*pieceBytes)) })
	expectRun(t, from, to, Options{}, reported{"k": Changed})
	to.expectKeys()
}

func TestSlowWriteDoesNotStretchAnExpiry(t *testing.T) {
	source, destination := rankdtest.Start(t), rankdtest.Start(t)
	destination.Advance(-48 * time.Hour)
	from, to := open(t, source.Addr(), 0), open(t, destination.Addr(), 0)
	from.Prepare("SET long 1 EX 100", "SET short 1 EX 10")
	from.after(1, "PTTL", func() {
		source.Advance(time.Minute)
		destination.Advance(time.Minute)
	})
	expectCount(t, expectRun(t, from, to, Options{}, reported{}), Vanished, 1)
	to.expectKeys("long")
	to.Check("TTL long", ":40")
}

func TestHalfAKeyIsNeverVisibleNorPermanent(t *testing.T) {
	from, to := startRankd(t, 0), startRankd(t, 0)
	from.fill("SADD", "k")
	to.Prepare("SET k old")
	pieces := 0
	to.client.AddHook(observer(func(commands ...redis.Cmder) {
		if slices.ContainsFunc(commands, func(c redis.Cmder) bool { return c.Name() == "sadd" }) {
			pieces++
			to.Check("GET k", `"old"`)
			if left := to.Do("TTL", to.keys()[1]); strings.HasPrefix(left.Text, "-") {
				t.Errorf("the staging key's TTL is %v", left)
			}
		}
	}))
	expectRun(t, from, to, Options{Replace: true}, reported{})
	expectCopy(t, from, to, 0)
	if pieces < 2 {
		t.Errorf("it took %d pieces", pieces)
	}
}

func TestFailedRunLeavesNoPartOfAKey(t *testing.T) {
	from, to := startRankd(t, 0), startRankd(t, 0)
	from.fill("SADD", "k")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	to.after(2, "SADD", interrupt)
	if _, err := Run(ctx, from.client, to.client, Options{}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want an interruption", err)
	}
	to.expectKeys()

	to.after(2, "SADD", func() { to.Do("DEL", to.keys()[0]) })
	expectFailure(t, from, to, errStagingLost.Error())
	to.expectKeys()
}

func TestScanThatOmitsAMemberIsAFault(t *testing.T) {
	from, to := startRankd(t, 0), startRankd(t, 0)
	from.Prepare("SADD k a b c")
	from.client.AddHook(observer(func(commands ...redis.Cmder) {
		if commands[0].Name() == "sscan" {
			commands[0].(*redis.ScanCmd).SetVal([]string{"a", "b"}, 0)
		}
	}))
	expectRun(t, from, to, Options{}, reported{"k": Faulty})
}

func TestReplaceLeavesABoardThatAppearsAtTheLastMoment(t *testing.T) {
	from, to := startRankd(t, 0), startRankd(t, 0)
	from.Prepare("ZADD k 1 theirs", "SET other 1")
	to.Prepare("SET k old")
	from.after(1, "ZSCAN", func() { to.Prepare("DEL k", "RANK.CREATE k", "RANK.ADD k ann 1") })
	expectRun(t, from, to, Options{Replace: true}, reported{"k": TargetBoard})
	to.expectKeys("k", "other")
	to.Check("ZRANGE k@all 0 -1", `["ann"]`)
}
