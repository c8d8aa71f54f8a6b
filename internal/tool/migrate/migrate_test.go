package migrate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/test/durability"
	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/test/seed"
)

var peers = []peer.Kind{peer.Redis, peer.Valkey}

// populate makes keys of every kind and size, with and without expiries.
func (e *end) populate() {
	const binary = "\x00\xff\r\n \"@*"
	random := seed.Rand(e.t)
	noise := make([]byte, 2*pieceBytes+5)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	edges := strings.Fields("inf a -inf b 5e-324 c 1.7976931348623157e308 d 0.1 e 9007199254740993 f 1e19 g 0 h")
	doubles := append(resptest.Command{"ZADD", "doubles"}, edges...)
	for i := range 1000 {
		if score := math.Float64frombits(random.Uint64()); !math.IsNaN(score) {
			doubles = append(doubles, fmt.Sprint(score), fmt.Sprint(i))
		}
	}
	commands := []resptest.Command{
		{"SET", "", "no name"}, {"SET", "empty", ""}, {"SET", "number", "-9223372036854775808"}, {"SET", binary, binary},
		{"SET", "huge", string(noise), "EX", "5000"}, {"SET", "one full piece", string(noise[:pieceBytes])},
		{"HSET", "hash", binary, binary, "", ""}, {"SADD", "set", binary, ""}, {"RPUSH", "list", binary, "", "1", "", "1"}, {"SADD", "integers", "1", "-2"},
		{"ZADD", "zset", "1", binary, "2", ""}, append(resptest.Command{"ZADD", "edges"}, edges...), doubles,
		{"EXPIRE", "hash", "6000"}, {"PEXPIREAT", "set", "99999999999999"},
	}
	for i := range batchKeys + 50 {
		commands = append(commands, resptest.Command{"SADD", fmt.Sprint("likes:", i), "ann", fmt.Sprint(i)})
	}
	for _, reply := range e.Pipeline(commands...) {
		if reply.Type == resptest.Error {
			e.t.Fatal(reply)
		}
	}
	for _, add := range []string{"SADD", "HSET", "ZADD", "RPUSH"} {
		e.fill(add, "large:"+add)
	}
	e.Prepare("EXPIRE large:ZADD 7000")
}

func TestThereAndBack(t *testing.T) {
	if testing.Short() {
		t.Skip("copies large keys among several servers")
	}
	for _, kind := range peers {
		t.Run(string(kind), func(t *testing.T) {
			const skew = 3 * time.Hour // more than the keys have to live
			origin, middle, home := startPeer(t, kind), startRankd(t, skew), startPeer(t, kind)
			origin.populate()
			before := durability.Dump(t, origin.addr)

			expectCount(t, expectRun(t, origin, middle, Options{}, reported{}), Copied, len(before))
			if kind == peer.Redis { // whose format for scores rankd shares
				expectCopy(t, origin, middle, skew)
			}
			expectCount(t, expectRun(t, middle, home, Options{}, reported{}), Copied, len(before))
			expectCopy(t, origin, home, 0)
			expectCount(t, expectRun(t, origin, middle, Options{}, reported{}), Identical, len(before))
			before.Expect(t, origin.addr)
		})
	}
}

func TestWhatRankdCannotHoldIsSkipped(t *testing.T) {
	for _, kind := range peers {
		t.Run(string(kind), func(t *testing.T) {
			from, to := startPeer(t, kind), startRankd(t, 0)
			from.fill("HSET", "large")
			from.Prepare("XADD stream * a b", "HSET small a 1 b 2", "HEXPIRE small 9000 FIELDS 1 b",
				"HEXPIRE large 9000 FIELDS 1 1000", "PFADD visitors ann", "SETBIT bits 9 1", "GEOADD places 1 2 here")
			summary := expectRun(t, from, to, Options{}, reported{"stream": Unsupported, "small": FieldExpiry, "large": FieldExpiry})
			to.expectKeys("bits", "places", "visitors")
			if !strings.Contains(summary.String(), "HyperLogLogs are in 1 key") {
				t.Error(summary)
			}

			from.Prepare("FLUSHALL")
			expectRun(t, to, from, Options{}, reported{})
			from.Check("PFCOUNT visitors", ":1")
			from.Check("GETBIT bits 9", ":1")
		})
	}
}

func TestModuleTypeIsNamed(t *testing.T) {
	from, to := startRankd(t, 0), startRankd(t, 0)
	from.Do("SET", "a\x1b[2J\n\xff\u202e", "{}")
	from.client.AddHook(observer(func(commands ...redis.Cmder) {
		if commands[0].Name() == "type" {
			commands[0].(*redis.StatusCmd).SetVal("ReJSON-RL")
		}
	}))
	var line string
	_, err := Run(t.Context(), from.client, to.client, Options{Report: func(r Result) { line = r.String() }})
	must(t, err)
	if want := `skipped, unsupported: "a\x1b[2J\n\xff\u202e" of type "ReJSON-RL"`; line != want {
		t.Errorf("got %s, want %s", line, want)
	}
}

func TestNoOtherKeyReplacesABoard(t *testing.T) {
	from, to := startRankd(t, 0), startRankd(t, 0)
	from.Prepare("ZADD hot 5 bob", "ZADD hot@day 5 bob", "SET hot@nothing x", "SET ann@example.org x")
	to.Prepare("RANK.CREATE hot MODE latest", "RANK.ADD hot ann 1")
	for _, replace := range []bool{false, true} {
		expectRun(t, from, to, Options{Replace: replace},
			reported{"hot": TargetBoard, "hot@day": Hidden, "hot@nothing": Hidden})
		to.expectKeys("ann@example.org", "hot")
		to.Check("ZRANGE hot@all 0 -1", `["ann"]`)
	}
}

func TestExistingKeysStayUnlessOverwritten(t *testing.T) {
	from, to := startPeer(t, peer.Redis), startRankd(t, 0)
	from.fill("ZADD", "large")
	from.Prepare("SADD set a", "SET retyped a", "SET expiry a", "SET same a")
	to.Prepare("ZADD large 1 old", "EXPIRE large 9000", "SADD set old", "SADD retyped a", "SET expiry a EX 9000", "SET same a")
	before := durability.Dump(t, to.addr)

	summary := expectRun(t, from, to, Options{}, reported{"large": Exists, "set": Exists, "retyped": Exists, "expiry": Exists})
	expectCount(t, summary, Identical, 1)
	expectCount(t, expectRun(t, from, to, Options{Replace: true, DryRun: true}, reported{}), WouldCopy, 5)
	before.Expect(t, to.addr)

	expectCount(t, expectRun(t, from, to, Options{Replace: true}, reported{}), Copied, 5)
	expectCopy(t, from, to, 0)
}

func TestMatchAndDatabases(t *testing.T) {
	zero := startRankd(t, 0)
	three := open(t, zero.addr, 3)
	zero.Prepare("SET a:1 x", "SET b:1 x")
	expectRun(t, zero, three, Options{Match: "a:*"}, reported{})
	three.expectKeys("a:1")
	if summary := expectRun(t, three, zero, Options{}, reported{}); !strings.Contains(summary.String(), "Database 0 of the source has 2 keys") {
		t.Error(summary)
	}
}

func TestRefusals(t *testing.T) {
	ours, theirs := startRankd(t, 0), startPeer(t, peer.Redis)
	expectFailure(t, ours, open(t, ours.addr, 0), "same database")
	expectFailure(t, theirs, open(t, theirs.addr, 0), "same database")

	bus, err := net.Listen("tcp", "127.0.0.1:0") // the default, 10,000 past the port, may not exist
	must(t, err)
	must(t, bus.Close())
	cluster := startPeer(t, peer.Redis, "--cluster-enabled", "yes", "--cluster-port", strconv.Itoa(bus.Addr().(*net.TCPAddr).Port))
	expectFailure(t, cluster, ours, "source is a node of a cluster")
	expectFailure(t, ours, cluster, "destination is a node of a cluster")

	ours.Prepare("SET a b")
	theirs.Prepare("CONFIG SET maxmemory 1")
	expectFailure(t, ours, theirs, "the destination: APPEND: OOM")

	theirs.Prepare("REPLICAOF " + strings.Replace(cluster.addr, ":", " ", 1))
	expectFailure(t, ours, theirs, "destination is a replica")
}

func TestRepeatsOfScanAreNoConflict(t *testing.T) {
	from, to := startRankd(t, 0), startRankd(t, 0)
	from.Prepare("SET a 1")
	from.client.AddHook(observer(func(commands ...redis.Cmder) {
		if commands[0].Name() == "scan" {
			scan := commands[0].(*redis.ScanCmd)
			names, cursor := scan.Val()
			scan.SetVal(slices.Repeat(names, 2*batchKeys), cursor)
		}
	}))
	if summary := expectRun(t, from, to, Options{}, reported{}); summary.Counts != [outcomes]int64{Copied: 1} {
		t.Error(summary)
	}
}

func TestRosterGivesEachNameOnce(t *testing.T) {
	names, err := newRoster(3 * shareNames)
	must(t, err)
	defer names.close()
	seen := map[string]int{}
	for _, n := range []int{5000, 9000} {
		for i := range 2 * n {
			must(t, names.add(strconv.Itoa(i%n)))
		}
		must(t, names.takeNew(func(batch []string) error {
			for _, name := range batch {
				seen[name]++
				if seen[name] > 1 {
					return fmt.Errorf("%s came twice", name)
				}
			}
			return nil
		}))
		if len(seen) != n {
			t.Fatalf("got %d names, want %d", len(seen), n)
		}
	}
}

func TestFieldExpiryIsSeenOnAHashThatIsAlreadyThere(t *testing.T) {
	from, to := startPeer(t, peer.Redis), startRankd(t, 0)
	from.fill("HSET", "large")
	from.Prepare("HSET small a 1 b 2")
	expectRun(t, from, to, Options{}, reported{})

	from.Prepare("HEXPIRE small 9000 FIELDS 1 b", "HEXPIRE large 9000 FIELDS 1 1000")
	expectRun(t, from, to, Options{}, reported{"small": FieldExpiry, "large": FieldExpiry})
	expectRun(t, to, from, Options{}, reported{"small": Exists, "large": Exists})
}
