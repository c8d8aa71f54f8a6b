package server

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/test/seed"
)

// boardForms have what follows a $ filled in by boardCommand.
var boardForms = []string{
	"RANK.CREATE $B PERIOD day KEEP 2 PERIOD hour KEEP 3 ROLLING 3d ROLLING 5m TRENDING 10m LATE 90m DEDUP 2h TZ Europe/Oslo",
	"RANK.CREATE $B PERIOD week KEEP 1 PERIOD all PERIOD day KEEP 1 MODE best TZ Europe/Oslo",
	"RANK.ADD $B $M $N", "RANK.ADD $B $M $N", "RANK.ADD $B $M 0.1 ID $N META $M", "RANK.ADD $B $M $N AT $T", "ZINCRBY $B $N $M",
	"RANK.VOTE $B $M $M TOGGLE", "RANK.VOTE $B $M $M TOGGLE", "RANK.VOTE $B $M $M ON AT $T",
	"RANK.SET $B@day $M $N", "RANK.REM $B@day $M", "RANK.REM $B $M", "RANK.BAN $B $M", "RANK.BAN $B $M OFF",
	"RANK.ALTER $B PERIOD day KEEP $K", "RANK.ALTER $B PERIOD month", "RANK.ALTER $B DROP month", "RANK.ALTER $B DEDUP $Kh", "RANK.ALTER $B REWIND",
	"ZUNIONSTORE merged 2 $B@3d $B@day-1", "ZRANGESTORE merged $B@trending 0 -1", "RANK.REPLACE $B@day merged",
	"COPY $B $B REPLACE", "EXPIRE $B $N0000", "SET brief$N 1 EX $N00", "INCR brief$N",
}

var boardReads = []string{
	"ZREVRANGE $B@trending 0 -1", "ZREVRANGE $B@3d 0 -1", "ZCARD $B@5m", "RANK.INFO $B", "ZRANGE $B@voters:$M 0 -1",
	"RANK.META $B $M", "ZCARD $B@day-2..day", "GET brief$N", "RANDOMKEY", "WATCH $B@day brief$N", "UNWATCH",
}

func boardCommand(random *rand.Rand, forms []string, now time.Time) resptest.Command {
	line := forms[random.IntN(len(forms))]
	line = strings.ReplaceAll(line, "$T", fmt.Sprint(now.Add(-2*time.Hour).UnixMilli()))
	for _, mark := range []struct {
		name, prefix string
		choices      int
	}{{"$B", "board", 3}, {"$M", "member", 6}, {"$N", "", 20}, {"$K", "", 4}} {
		for strings.Contains(line, mark.name) {
			line = strings.Replace(line, mark.name, fmt.Sprint(mark.prefix, 1+random.IntN(mark.choices)), 1)
		}
	}
	return resptest.Words(line)
}

// readUntil reads from a follower, whose clock it also shakes, and checks that two counters
// which change together are always seen to.
func readUntil(t *testing.T, isDone *atomic.Bool, f *follower, clocks, leaderClocks *testClocks) {
	random := seed.Rand(t)
	for !isDone.Load() {
		clocks.origin.Store(leaderClocks.now().UnixNano() + random.Int64N(int64(6*day)) - int64(3*day))
		f.Tick()
		replies := f.client.Pipeline(boardCommand(random, boardReads, clocks.now()), resptest.Words("SELECT 9"), resptest.Words("MGET left right"), resptest.Words("SELECT 0"))
		if pair := replies[2].Elems; pair[0].Text != pair[1].Text {
			t.Errorf("a reader saw half a transaction: %v", pair)
			return
		}
	}
}

func TestAFollowerAgreesAtEveryCommit(t *testing.T) {
	steps := 3000
	if testing.Short() {
		steps = 500
	}
	random, generator := seed.Rand(t), resptest.NewGenerator(seed.For(t), resptest.Tiny)
	families := slices.Concat(resptest.Deterministic, []resptest.Family{resptest.Sampling, resptest.Leases, resptest.Watches, resptest.Boards})
	var records tape
	clocks, skewed := newClocks(), newClocks()
	options := wrapLog(clocks.options(t.TempDir()), records.wrap)
	leader, client := connect(t, options)
	f := newFollower(t, skewed)

	var reader sync.WaitGroup
	var isDone atomic.Bool
	reader.Go(func() { readUntil(t, &isDone, f, skewed, clocks) })
	defer reader.Wait()
	defer isDone.Store(true)

	var jumped time.Duration
	for step := range steps {
		var batch []resptest.Command
		switch roll := random.IntN(200); {
		case roll < 80:
			batch = append(batch, boardCommand(random, boardForms, clocks.now()))
		case roll < 90:
			batch = append(batch, boardCommand(random, boardReads, clocks.now()))
		case roll < 105:
			mixed := append(generator.Batch(1+random.IntN(3), families...), boardCommand(random, boardForms, clocks.now()))
			batch = append(batch, resptest.Script(slices.Concat(resptest.Lines("SELECT 9", "INCR left", "SELECT 0"), mixed, resptest.Lines("SELECT 9", "INCR right"))...))
		case roll < 150:
			batch = generator.Batch(1+random.IntN(3), families...)
			batch = append(batch, resptest.Words("SELECT 0"))
		case roll < 155:
			batch = generator.Refill()
		case roll < 170:
			filler := slices.Repeat(resptest.Lines("INCR filler"), random.IntN(50)*random.IntN(50))
			pair := slices.Concat(resptest.Lines("SELECT 9", "INCR left"), filler, resptest.Lines("INCR right", "SELECT 0"))
			batch = resptest.Transaction(append(pair, generator.Next(resptest.Blocking, resptest.Merges))...)
		case roll < 195:
			clocks.pass(time.Duration(random.Int64N(int64(time.Minute << random.IntN(12)))))
		case roll < 197:
			next := []time.Duration{0, 0, 5 * time.Hour, 400 * day, -3 * day}[random.IntN(5)]
			clocks.jump(next - jumped)
			jumped = next
		case roll < 198:
			batch = resptest.Lines("SAVE")
		default:
			if err := leader.Close(); err != nil {
				t.Fatal(err)
			}
			leader, client = connect(t, options)
		}
		client.Pipeline(batch...)
		if random.IntN(4) == 0 {
			leader.Tick()
		}
		for isSteady := false; !isSteady; { // the leader's own ticks may add a record meanwhile
			applied := f.catchUp(t, &records)
			want := leader.State.Digest()
			isSteady = len(records.all()) == applied
			if got := f.State.Digest(); isSteady && got != want {
				t.Fatalf("after step %d, %.300v, the follower has %v and the leader %v", step, batch, got, want)
			}
		}
	}
	if census := f.State.Census(); f.applied < steps/4 || census.Total() == 0 {
		t.Errorf("only %d records and %d keys were compared", f.applied, census.Total())
	}
}

func TestDigestTellsStatesApart(t *testing.T) {
	seen := map[string]string{}
	for _, script := range []string{
		"PING", "SET a 1", "SET a 2", "SET b 1", "SELECT 1; SET a 1", "SET a 1 PXAT 4102444800000", "SADD a 1", "SADD a 1 2", "RPUSH a 1 2", "RPUSH a 2 1", "HSET a 1 2", "HSET a 12 3",
		"HSET a 1 23", "ZADD a 1 x", "ZADD a 2 x", "ZADD a 1 x 2 y", "ZADD a 2 x 1 y", "RANK.CREATE a", "RANK.CREATE a; RANK.ADD a x 1", "RANK.CREATE a; RANK.BAN a x",
		"RANK.CREATE a; RANK.CONSUME a t - 1", "RANK.CREATE a; RANK.CONSUME a t - 2",
	} {
		s, client := connect(t, newClocks().options(""))
		client.Prepare(strings.Split(script, ";")...)
		s.Tick()
		digest := s.State.Digest().String()
		if other, isSeen := seen[digest]; isSeen {
			t.Errorf("%q and %q have the same digest", script, other)
		}
		seen[digest] = script
	}
}

func TestAFollowerNotifiesWatchersAndCaches(t *testing.T) {
	var records tape
	clocks := newClocks()
	_, leader := connect(t, wrapLog(clocks.options(t.TempDir()), records.wrap))
	f := newFollower(t, clocks)
	f.client.Check("SET key 1", "-READONLY You can't write against a read only replica.")

	cache := resptest.Open(t, f.Addr(), resptest.RESP3)
	cache.Prepare("CLIENT TRACKING ON")
	for write, invalidation := range map[string]string{"SET key 1": "[invalidate key]", "FLUSHALL": "[invalidate]"} {
		leader.Prepare("SET key 0")
		f.Tunables.MaxMemory.Store(1) // which applying ignores
		f.catchUp(t, &records)
		f.Tunables.MaxMemory.Store(0)
		f.client.Check("GET key", `"0"`)
		f.client.Prepare("WATCH key")
		cache.Prepare("GET key")
		leader.Prepare(write)
		f.catchUp(t, &records)
		if got := fmt.Sprint(receive(t, cache).Strings()); got != invalidation {
			t.Errorf("after %s, the cache got %s", write, got)
		}
		if reply := f.client.Pipeline(resptest.Transaction(resptest.Words("PING"))...)[2]; len(reply.Elems) > 0 {
			t.Errorf("after %s, EXEC gave %v", write, reply)
		}
	}
}

func receive(t *testing.T, c *resptest.Client) resptest.Reply {
	t.Helper()
	reply, err := c.Conn.Receive()
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestReadsAndIdleBoardsMakeNoRecords(t *testing.T) {
	var records tape
	clocks := newClocks()
	s, client := connect(t, wrapLog(clocks.options(t.TempDir()), records.wrap))
	for i := range 100 {
		client.Prepare(fmt.Sprint("RANK.CREATE board", i, " ROLLING 60m"), fmt.Sprint("RANK.ADD board", i, " ann 1 ID first"))
	}
	s.Tick()
	before := len(records.all())
	const minutes = 90
	for range minutes {
		clocks.pass(time.Minute)
		s.Tick()
		client.Prepare("ZCARD board0", "RANK.INFO board1", "RANK.ADD board2 ann 1 ID first")
	}
	client.Check("ZCARD board99", ":0")
	if made := len(records.all()) - before; made != minutes {
		t.Errorf("%d minutes made %d records", minutes, made)
	}
}

func TestSwapInvalidatesEverything(t *testing.T) {
	s, client := connect(t, Options{})
	other := startLocal(t)
	other.Do(commandf("ZADD scores 1 ann"))
	want := other.client.server.State.Digest()
	cache := resptest.Open(t, s.Addr(), resptest.RESP3)
	client.Prepare("SET old 1", "WATCH missing")
	cache.Prepare("CLIENT TRACKING ON", "GET old")

	s.State.Swap(copyState(t, other.client.server.State))

	if got := fmt.Sprint(receive(t, cache).Strings()); got != "[invalidate]" {
		t.Errorf("the cache got %s", got)
	}
	if reply := client.Pipeline(resptest.Transaction(resptest.Words("PING"))...)[2]; len(reply.Elems) > 0 {
		t.Errorf("EXEC gave %v", reply)
	}
	client.Check("EXISTS old", ":0")
	client.Check("ZCARD scores", ":1")
	if got := s.State.Digest(); got != want {
		t.Errorf("the digest is %v, want %v", got, want)
	}
}

// copyState goes by way of a snapshot.
func copyState(t *testing.T, from *state.State) *state.State {
	t.Helper()
	checkpoint, err := from.Checkpoint(func() {})
	if err != nil {
		t.Fatal(err)
	}
	defer checkpoint.Release(false)
	copied := state.New()
	loader := copied.NewLoader()
	err = checkpoint.Encode(1<<20, func(chunk []byte, _ bool) error { return loader.LoadSection([][]byte{chunk}, func() {}) })
	if err != nil {
		t.Fatal(err)
	}
	loader.EndSnapshot()
	return copied
}
