package rankdtest

import (
	"slices"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/base/freeport"
)

// patience is how long a set may be without a leader before its test fails.
const patience = 30 * time.Second

// A Set is a replica set of three for one test. Its nodes share a clock, which is
// like a [Server]'s. Elections run on real time, and take about a second.
//
// Its methods belong to the test's own goroutine.
type Set struct {
	*clock
	t       testing.TB
	addrs   []string
	nodes   []*node
	network *network
}

// StartSet starts a set on free loopback ports, and stops it when the test ends. It
// has a leader when this returns.
func StartSet(t testing.TB) *Set {
	t.Helper()
	s := &Set{t: t, network: newNetwork()}
	s.clock = newClock(func() { s.leader().server.Tick() })
	for range 3 {
		addr, err := freeport.Next()
		if err != nil {
			t.Fatalf("finding a port for rankd: %v", err)
		}
		n := &node{t: t, options: s.options(t.TempDir())}
		n.options.Port, n.options.Advertise, n.options.DialPeer = int(addr.Port()), addr.String(), s.network.dialer(addr.String())
		s.addrs, s.nodes = append(s.addrs, addr.String()), append(s.nodes, n)
	}
	for _, n := range s.nodes {
		n.options.Peers = s.addrs
		n.start()
		t.Cleanup(n.stop)
	}
	if err := s.nodes[0].server.InitReplicas(); err != nil {
		t.Fatalf("making a replica set: %v", err)
	}
	s.leader()
	return s
}

// Addrs returns the nodes' hosts and ports. Give them to a client as those of its
// Sentinels, with the name "rankd".
func (s *Set) Addrs() []string { return slices.Clone(s.addrs) }

// Leader returns the leader's address, after an election if need be. A node that
// has been cut off does not count, though it may not know that yet.
func (s *Set) Leader() string {
	s.t.Helper()
	return s.leader().options.Advertise
}

func (s *Set) leader() *node {
	s.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		for _, n := range s.nodes {
			if n.server.IsLeader() && !s.network.isCutOff(n.options.Advertise) {
				return n
			}
		}
	}
	s.t.Fatal("the replica set has no leader: two of its nodes must be running and in touch")
	return nil
}

// FailLeader stops the leader with no word to the others, as if its machine were
// lost, and returns its address. [Set.Leader] waits for the next.
func (s *Set) FailLeader() string {
	s.t.Helper()
	n := s.leader()
	s.network.cut(n.options.Advertise)
	n.stop()
	return n.options.Advertise
}

// Partition cuts a node off from the others. Clients still reach it.
func (s *Set) Partition(addr string) {
	s.t.Helper()
	if !slices.Contains(s.addrs, addr) {
		s.t.Fatalf("%s is not one of the set's nodes, %v", addr, s.addrs)
	}
	s.network.cut(addr)
}

// Heal ends every partition, and starts the nodes that have failed from their files.
func (s *Set) Heal() {
	s.t.Helper()
	for _, n := range s.nodes {
		for n.server.IsLeader() && s.network.isCutOff(n.options.Advertise) {
			time.Sleep(5 * time.Millisecond) // it soon steps down, and until then Leader might name it
		}
	}
	s.network.heal()
	for _, n := range s.nodes {
		if n.isStopped {
			n.start()
		}
	}
}
