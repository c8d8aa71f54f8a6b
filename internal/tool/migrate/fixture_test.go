package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/durability"
	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/tool/transfer"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An end is a server, the test's own connection to it, and the migration's.
type end struct {
	*resptest.Client
	t      *testing.T
	addr   string
	client *redis.Client
}

func open(t *testing.T, addr string, db int) *end {
	t.Helper()
	client, err := transfer.Connect(t.Context(), transfer.Endpoint{URL: fmt.Sprintf("redis://%s/%d", addr, db)})
	must(t, err)
	t.Cleanup(func() { _ = client.Close() })
	e := &end{resptest.Open(t, addr, resptest.RESP2), t, addr, client.Client}
	e.Prepare(fmt.Sprint("SELECT ", db))
	return e
}

// startRankd starts a server whose clock runs, skew ahead of the real one.
func startRankd(t *testing.T, skew time.Duration) *end {
	t.Helper()
	server, err := rankd.Start(rankd.Options{Clock: func() time.Time { return time.Now().Add(skew) }})
	must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	return open(t, server.Addr(), 0)
}

func startPeer(t *testing.T, kind peer.Kind, args ...string) *end {
	t.Helper()
	command, err := kind.Command()
	peertest.Require(t, err)
	server, err := peer.Start(append(command, args...)...)
	must(t, err)
	t.Cleanup(func() { _ = server.Stop() })
	return open(t, server.Addr(), 0)
}

// fill makes a collection, by SADD, HSET, ZADD or RPUSH, that is too large for one piece.
func (e *end) fill(add, key string) {
	e.t.Helper()
	command := resptest.Command{add, key}
	for i := range pieceMembers + 2000 {
		if add != "SADD" {
			command = append(command, fmt.Sprint(float64(i)/7))
		}
		command = append(command, fmt.Sprint("a member\x00\xff", i))
	}
	if reply := e.Do(command...); reply.Type == resptest.Error {
		e.t.Fatal(reply)
	}
}

func (e *end) keys() []string { return slices.Sorted(slices.Values(e.Do("KEYS", "*").Strings())) }

func (e *end) expectKeys(want ...string) {
	e.t.Helper()
	if got := e.keys(); !slices.Equal(got, want) {
		e.t.Fatalf("the keys are %q, want %q", got, want)
	}
}

// after calls act once, when the migration's client has had its nth exchange that
// includes a command.
func (e *end) after(n int, command string, act func()) {
	e.client.AddHook(observer(func(commands ...redis.Cmder) {
		if slices.ContainsFunc(commands, func(c redis.Cmder) bool { return strings.EqualFold(c.Name(), command) }) {
			n--
			if n == 0 {
				act()
			}
		}
	}))
}

// An observer is a hook that sees commands once they have their replies.
type observer func(...redis.Cmder)

func (observer) DialHook(next redis.DialHook) redis.DialHook { return next }

func (o observer) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		defer o(command)
		return next(ctx, command)
	}
}

func (o observer) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		defer o(commands...)
		return next(ctx, commands)
	}
}

// reported are the outcomes that are not OK, by key.
type reported map[string]Outcome

// expectRun migrates, and requires these keys to be reported and no others.
func expectRun(t *testing.T, from, to *end, options Options, want reported) Summary {
	t.Helper()
	got := reported{}
	options.Report = func(r Result) { got[r.Key] = r.Outcome }
	summary, err := Run(t.Context(), from.client, to.client, options)
	must(t, err)
	if diff := cmp.Diff(want, got); diff != "" || summary.Unfinished() != int64(len(want)) {
		t.Fatalf("outcomes (-want +got):\n%s%v", diff, summary)
	}
	return summary
}

func expectCount(t *testing.T, summary Summary, outcome Outcome, want int) {
	t.Helper()
	if summary.Counts[outcome] != int64(want) {
		t.Fatalf("want %d %v, but:\n%v", want, outcome, summary)
	}
}

func expectFailure(t *testing.T, from, to *end, phrase string) {
	t.Helper()
	if _, err := Run(t.Context(), from.client, to.client, Options{}); err == nil || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got %v, want an error with %q", err, phrase)
	}
}

// expectCopy compares two servers key by key. The copy's clock is skew ahead.
func expectCopy(t *testing.T, original, copied *end, skew time.Duration) {
	t.Helper()
	want, got := durability.Dump(t, original.addr), durability.Dump(t, copied.addr)
	for i := range min(len(want), len(got)) {
		const rounding = 2 // of two clocks to milliseconds, on each leg
		early := want[i].Deadline + skew.Milliseconds() - got[i].Deadline
		if want[i].Deadline >= 0 && -rounding <= early && early < time.Minute.Milliseconds() {
			got[i].Deadline = want[i].Deadline
		}
	}
	if want.String() != got.String() {
		t.Fatalf("the copy differs (-want +got):\n%.4000s", cmp.Diff(want.String(), got.String()))
	}
}
