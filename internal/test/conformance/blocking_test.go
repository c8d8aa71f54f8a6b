package conformance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankd/rankd/internal/test/resptest"
)

// A waitingRoom is a server, with a client that never blocks.
type waitingRoom struct {
	*resptest.Client
	t   *testing.T
	srv server
}

func newWaitingRoom(t *testing.T) waitingRoom {
	srv := startRankd(t)
	return waitingRoom{connect(t, srv), t, srv}
}

// block sends the lines on a new connection, and returns it once it is blocked.
func (r waitingRoom) block(lines ...string) *resptest.Client {
	r.t.Helper()
	waiter, before := connect(r.t, r.srv), r.blocked()
	waiter.Send(lines...)
	r.awaitBlocked(before + 1)
	return waiter
}

func (r waitingRoom) blocked() int {
	r.t.Helper()
	info := r.Do("INFO", "clients").Text
	_, rest, _ := strings.Cut(info, "\nblocked_clients:")
	var n int
	if _, err := fmt.Sscan(rest, &n); err != nil {
		r.t.Fatalf("no blocked_clients in %q: %v", info, err)
	}
	return n
}

func (r waitingRoom) awaitBlocked(want int) {
	r.t.Helper()
	for deadline := time.Now().Add(resptest.Patience); r.blocked() != want; {
		if time.Now().After(deadline) {
			r.t.Fatalf("%d clients are blocked, want %d", r.blocked(), want)
		}
	}
}

func TestEachBlockingPopIsServed(t *testing.T) {
	for command, want := range map[string]string{
		"BZPOPMIN k 0":               `["k" "a" "1"]`,
		"BZPOPMAX k 0":               `["k" "c" "3"]`,
		"BZPOPMIN other k k 1000.5":  `["k" "a" "1"]`,
		"BZMPOP 0 1 k MIN":           `["k" [["a" "1"]]]`,
		"BZMPOP 0 2 j k MAX COUNT 2": `["k" [["c" "3"] ["b" "2"]]]`,
		"BZMPOP 0 1 k MIN COUNT 9":   `["k" [["a" "1"] ["b" "2"] ["c" "3"]]]`,
	} {
		t.Run(command, func(t *testing.T) {
			r := newWaitingRoom(t)
			waiter := r.block(command)
			r.Check("ZADD k 2 b 1 a 3 c", ":3")
			waiter.Expect(want)
			r.awaitBlocked(0)
		})
	}
}

func TestWaiterIsServedInItsOwnProtocol(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := resptest.Open(t, r.srv.Addr(), resptest.RESP3)
	waiter.Send("BZPOPMIN k 0", "BZMPOP 0 1 k MIN")
	r.awaitBlocked(1)
	r.Prepare("ZADD k 1.5 a 2 b")
	waiter.Expect(`["k" "a" ,1.5]`)
	waiter.Expect(`["k" [["b" ,2]]]`)
}

// Whatever fills the key, the waiter is served before the writer's next command.
func TestEveryWriteThatFillsAKeyServesItsWaiter(t *testing.T) {
	for _, fill := range [][]string{
		{"ZADD k 1 a"},
		{"ZINCRBY k 1 a"},
		{"ZUNIONSTORE k 1 source"},
		{"ZINTERSTORE k 2 source plain AGGREGATE MAX"},
		{"ZDIFFSTORE k 1 source"},
		{"ZRANGESTORE k source 0 -1"},
		{"RENAME source k"},
		{"RENAMENX source k"},
		{"COPY source k"},
		{"SELECT 1", "ZADD k 1 a", "MOVE k 0", "SELECT 0"},
		{"SELECT 1", "ZADD j 1 a", "COPY j k DB 0", "SELECT 0"},
		{"MULTI", "ZADD k 1 a", "EXEC"},
	} {
		t.Run(strings.Join(fill, ";"), func(t *testing.T) {
			r := newWaitingRoom(t)
			r.Prepare("ZADD source 1 a", "SADD plain a")
			waiter := r.block("BZPOPMIN k 0")
			replies := r.Pipeline(resptest.Lines(append(fill, "EXISTS k")...)...)
			if exists := replies[len(fill)]; exists.String() != ":0" {
				t.Errorf("the writer's next command found the key: %v", replies)
			}
			waiter.Expect(`["k" "a" "1"]`)
		})
	}
}

func TestBigMergeServesItsWaiter(t *testing.T) {
	r := newWaitingRoom(t)
	r.Pipeline(append(resptest.Command{"ZADD", "source"}, series(1, 20_000, "# m#")...))
	waiter := r.block("BZPOPMAX k 0")
	r.Send("ZUNIONSTORE k 2 source source", "ZCARD k")
	r.Expect(":20000")
	r.Expect(":19999")
	waiter.Expect(`["k" "m20000" "40000"]`)
}

func TestWaiterOutlastsWritesThatLeaveNothingToPop(t *testing.T) {
	for _, lines := range [][]string{
		{"ZADD k XX 1 a"},
		{"ZUNIONSTORE k 1 missing"},
		{"SADD k x", "DEL k"},
		{"SELECT 1", "ZADD k 1 a", "SELECT 0"},
		{"MULTI", "ZADD k 1 a", "DEL k", "EXEC"},
		{"MULTI", "ZADD k 1 a", "ZPOPMIN k", "EXEC"},
		{"MULTI", "ZADD k 1 a", "PEXPIREAT k 1", "EXEC"},
		{"MULTI", "ZADD k 1 a", "DISCARD"},
		{"FLUSHALL"},
	} {
		t.Run(strings.Join(lines, ";"), func(t *testing.T) {
			r := newWaitingRoom(t)
			waiter := r.block("BZPOPMIN k 0")
			r.Prepare(lines...)
			r.Prepare("ZADD k 9 last")
			waiter.Expect(`["k" "last" "9"]`)
		})
	}
}

func TestWaitersAreServedInOrderOfArrival(t *testing.T) {
	r := newWaitingRoom(t)
	first := r.block("BZPOPMIN k 0")
	second := r.block("BZMPOP 0 2 j k MIN COUNT 2")
	third := r.block("BZPOPMAX k 0")
	fourth := r.block("BZPOPMIN k 0")
	r.Check("ZADD k 1 a 2 b 3 c 4 d", ":4")
	first.Expect(`["k" "a" "1"]`)
	second.Expect(`["k" [["b" "2"] ["c" "3"]]]`)
	third.Expect(`["k" "d" "4"]`)

	first.Send("BZPOPMIN k 0") // It rejoins at the back.
	r.awaitBlocked(2)
	r.Prepare("ZADD k 5 e", "ZADD k 6 f")
	fourth.Expect(`["k" "e" "5"]`)
	first.Expect(`["k" "f" "6"]`)
}

func TestWaiterSeesOnlyTheEndOfATransaction(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.block("BZPOPMIN k 0")
	r.Prepare("MULTI", "ZADD k 2 b", "ZADD k 1 a", "ZCARD k")
	r.Check("EXEC", "[:1 :1 :2]")
	waiter.Expect(`["k" "a" "1"]`)
	r.Check("ZRANGE k 0 -1", `["b"]`)
}

func TestWaiterOnSeveralKeysIsServedOnce(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.block("BZPOPMIN j k 0")
	r.Prepare("MULTI", "ZADD j 1 a", "ZADD k 2 b", "EXEC", "ZADD j 3 c")
	waiter.Expect(`["j" "a" "1"]`)
	r.Check("ZUNION 2 j k", `["b" "c"]`)
}

func TestWaiterPrefersTheKeyThatItNamedFirst(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.block("BZPOPMIN high low high 0")
	r.Prepare("MULTI", "ZADD low 1 l", "ZADD high 1 h", "EXEC")
	waiter.Expect(`["high" "h" "1"]`)
}

func TestWaiterTimesOut(t *testing.T) {
	for protocol, null := range map[resptest.Protocol]string{resptest.RESP2: "*-1", resptest.RESP3: "_"} {
		r := newWaitingRoom(t)
		waiter := resptest.Open(t, r.srv.Addr(), protocol)
		waiter.Check("BZPOPMIN k 0.01", null)
		waiter.Check("BZMPOP 0.001 2 j k MAX", null)
		r.Prepare("ZADD k 1 a")
		waiter.Check("ZCARD k", ":1")
		r.awaitBlocked(0)
	}
}

func TestWaiterThatDisconnectsTakesNothing(t *testing.T) {
	r := newWaitingRoom(t)
	silent := r.block("BZPOPMIN k 0")
	talkative := r.block("BZPOPMIN k 0", "ZADD trace 1 a")
	patient := r.block("BZPOPMIN k 0")
	talkative.Send("PING")
	silent.Conn.Close()
	talkative.Conn.Close()
	r.awaitBlocked(1)
	r.Prepare("ZADD k 1 a 2 b")
	patient.Expect(`["k" "a" "1"]`)
	r.Check("ZRANGE k 0 -1", `["b"]`)
	r.Check("EXISTS trace", ":0")
}

func TestPipelineWaitsBehindABlockedCommand(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.block("ECHO before", "BZPOPMIN k 0", "ZADD trace 1 a")
	waiter.Expect(`"before"`)
	waiter.Send("ECHO after")
	r.Check("EXISTS trace", ":0")
	r.Prepare("ZADD k 1 a")
	waiter.Expect(`["k" "a" "1"]`)
	waiter.Expect(":1")
	waiter.Expect(`"after"`)
}

// Consumers with short timeouts race producers. A member handed to a waiter
// just as it gives up must be neither lost nor popped twice.
func TestEveryMemberIsPoppedExactlyOnce(t *testing.T) {
	const consumers, jobs = 4, 500
	r := newWaitingRoom(t)
	popped := make([][]string, consumers)
	var group errgroup.Group
	for i := range consumers {
		conn := connect(t, r.srv).Conn
		group.Go(func() error {
			for {
				replies, err := conn.Pipeline(resptest.Words("BZPOPMIN even odd stop " + []string{"0", "0.001"}[i%2]))
				if err != nil {
					return err
				}
				switch pop := replies[0].Strings(); {
				case replies[0].Nil:
				case len(pop) != 3:
					return fmt.Errorf("BZPOPMIN answered %v", replies[0])
				case pop[0] == "stop":
					return nil
				default:
					popped[i] = append(popped[i], pop[1])
				}
			}
		})
	}
	want := series(1, jobs, "job#4")
	for i, job := range want {
		r.Do("ZADD", []string{"even", "odd"}[i%2], strconv.Itoa(i), job)
	}
	r.Pipeline(append(resptest.Command{"ZADD", "stop"}, series(1, consumers, "# #")...))
	must(t, group.Wait())
	if got := slices.Sorted(slices.Values(slices.Concat(popped...))); !slices.Equal(got, want) {
		t.Errorf("popped %d members, want each of %d once: %v", len(got), jobs, got)
	}
}
