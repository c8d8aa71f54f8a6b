package boardtest

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rankd/rankd"
	node "github.com/rankd/rankd/internal/server"
	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/test/seed"
)

// A replicaSet is three nodes with one clock, the leader first. Unlike rankdtest's,
// it tells where their folders are.
type replicaSet struct {
	t       *testing.T
	options []rankd.Options
	nodes   []*rankd.Server
	now     atomic.Int64
	marks   int
}

func startReplicaSet(t *testing.T, now time.Time) *replicaSet {
	if testing.Short() {
		t.Skip("waits for an election")
	}
	set := &replicaSet{t: t}
	set.now.Store(now.UnixNano())
	addrs := []string{failover.FreeAddr(t), failover.FreeAddr(t), failover.FreeAddr(t)}
	for _, addr := range addrs {
		options := rankd.Options{
			Port: int(netip.MustParseAddrPort(addr).Port()), Peers: addrs, Advertise: addr,
			Dir: t.TempDir(), Clock: set.Now, ExactClock: true,
		}
		set.options, set.nodes = append(set.options, options), append(set.nodes, must(rankd.Start(options)))
	}
	t.Cleanup(set.stop)
	if err := set.nodes[0].InitReplicas(); err != nil {
		t.Fatal(err)
	}
	failover.Eventually(t, "electing a leader", func() error {
		i := slices.IndexFunc(set.nodes, (*rankd.Server).IsLeader)
		if i < 0 {
			return errors.New("no node leads")
		}
		set.nodes[0], set.nodes[i] = set.nodes[i], set.nodes[0]
		set.options[0], set.options[i] = set.options[i], set.options[0]
		return nil
	})
	return set
}

func (set *replicaSet) Addr() string   { return set.nodes[0].Addr() }
func (set *replicaSet) Now() time.Time { return time.Unix(0, set.now.Load()) }

func (set *replicaSet) SetTime(now time.Time) {
	set.now.Store(now.UnixNano())
	set.nodes[0].Tick()
}

// Restart restarts a follower, which needs no election.
func (set *replicaSet) Restart(downtime time.Duration) {
	set.stopNode(1)
	set.SetTime(set.Now().Add(downtime))
	set.nodes[1] = must(rankd.Start(set.options[1]))
}

func (set *replicaSet) stopNode(i int) {
	if err := set.nodes[i].Close(); err != nil {
		set.t.Errorf("stopping rankd: %v", err)
	}
}

// stop stops the leader last, so that nobody stands for election.
func (set *replicaSet) stop() {
	for i := range slices.Backward(set.nodes) {
		set.stopNode(i)
	}
}

// catchUp returns clients of the nodes, once each has all that the leader has.
func (set *replicaSet) catchUp(protocol resptest.Protocol) (clients []*resptest.Client) {
	for _, n := range set.nodes {
		clients = append(clients, resptest.Open(set.t, n.Addr(), protocol))
	}
	set.marks++
	clients[0].Prepare(fmt.Sprint("SET mark ", set.marks))
	for _, c := range clients {
		failover.Eventually(set.t, "catching up", func() error {
			if got := c.Do("GET", "mark").Text; got != fmt.Sprint(set.marks) {
				return errors.New(got)
			}
			return nil
		})
	}
	return clients
}

// checkDigests stops the set, and requires its folders to hold the same data.
func (set *replicaSet) checkDigests() {
	set.catchUp(resptest.RESP2)
	set.stop()
	want := digestOf(set.t, set.options[0].Dir)
	for _, options := range set.options[1:] {
		if got := digestOf(set.t, options.Dir); got != want {
			set.t.Errorf("a follower has the digest %s, and the leader %s", got, want)
		}
	}
}

// digestOf is what rankd check prints for a folder.
func digestOf(t *testing.T, dir string) string {
	found, _, err := node.Inspect(dir, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer found.Close()
	if len(found.Damage) > 0 {
		t.Fatal(found.Damage)
	}
	return found.State.Digest().String()
}

func TestModelOnAFollower(t *testing.T) {
	for i, r := range threeRules {
		t.Run(r.mode, func(t *testing.T) {
			t.Parallel()
			c, l, random := calendars()[i], layouts[(i+1)%len(layouts)], seed.Rand(t)
			now := c.landmarks()[1] - 5*l.pace
			set := startReplicaSet(t, time.UnixMilli(now))
			s := newStream(t, set, random, l.define(r, c, now, random), l, now)
			for range rounds() {
				s.mix()
				s.drift()
				s.mix()
				s.readFollower(set)
			}
			set.checkDigests()
		})
	}
}

func (s *stream) readFollower(set *replicaSet) {
	s.note("reading a follower")
	s.run(s.banStep("clock", !s.banned["clock"])) // a follower learns the time from writes
	leader, clients := s.client, set.catchUp(s.protocol)
	s.client = clients[1]
	for range 20 {
		s.run(s.read(s.anyView()))
	}
	s.audit()
	s.client = leader
	for _, c := range clients {
		c.Conn.Close()
	}
}

// The generator's writes include malformed ones, and those that the model lacks.
func TestFollowersAgreeOnRandomWrites(t *testing.T) {
	t.Parallel()
	set, random := startReplicaSet(t, instant(wednesday)), seed.Rand(t)
	leader, generator := resptest.Open(t, set.Addr(), resptest.RESP2), resptest.NewGenerator(seed.For(t), resptest.Tiny)
	leader.Pipeline(generator.Fill()...)
	for range 3 * rounds() {
		leader.Pipeline(generator.Batch(30, resptest.Boards)...)
		set.SetTime(set.Now().Add(time.Duration(random.IntN(20)-4) * time.Hour))
		if random.IntN(20) == 0 {
			set.catchUp(resptest.RESP2)[1].Prepare("SAVE")
			set.Restart(0)
		}
	}
	set.checkDigests()
}
