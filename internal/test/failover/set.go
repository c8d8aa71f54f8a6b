package failover

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	_ "github.com/rankd/rankd" // so that a change to the server voids cached test results
	"github.com/rankd/rankd/internal/test/peer"
)

const (
	setSize      = 3
	patience     = time.Minute
	pollInterval = 20 * time.Millisecond
)

// Options are the same for every node of a set.
type Options struct {
	Program       string // from [Build]
	Password      string
	AdminPassword string            // may be empty
	Certificate   *peer.Certificate // nil for no TLS
}

// A Set is three nodes on loopback, which stop when the test ends. Its failures end the test,
// so it belongs to the test's own goroutine.
type Set struct {
	Nodes []*Node
	t     testing.TB
}

// Build builds rankd and returns its path. A short run skips the test.
func Build(t testing.TB) (program string) {
	t.Helper()
	if testing.Short() {
		t.Skip("runs a set of processes")
	}
	program, err := peer.BuildRankd(t.Context(), t.TempDir())
	check(t, err)
	return program
}

// Start starts the nodes and makes a set of them.
func Start(t testing.TB, options Options) *Set {
	t.Helper()
	s := &Set{t: t}
	addrs := make([]string, setSize)
	for i := range addrs {
		addrs[i] = FreeAddr(t)
	}
	for _, addr := range addrs {
		s.Nodes = append(s.Nodes, StartNode(t, options, addr, addrs))
	}
	first := s.Nodes[0]
	Eventually(t, "making the set", func() error {
		_, initErr := first.Do("REPLICAS", "INIT")
		status, err := first.Status()
		if err == nil && len(status.Members) == 0 {
			return fmt.Errorf("no set yet: %w", initErr)
		}
		return err
	})
	s.AwaitHealthy()
	return s
}

// Addrs returns the nodes' addresses.
func (s *Set) Addrs() (addrs []string) {
	for _, n := range s.Nodes {
		addrs = append(addrs, n.Addr)
	}
	return addrs
}

// Leader waits until one of the running nodes leads.
func (s *Set) Leader() (leader *Node) {
	s.t.Helper()
	Eventually(s.t, "waiting for a leader", func() (err error) {
		leader, _, err = s.findLeader()
		return err
	})
	return leader
}

func (s *Set) findLeader() (*Node, Status, error) {
	problems := errors.New("no node leads")
	for _, n := range s.Nodes {
		status, err := n.Status()
		if err == nil && status.IsLeader {
			return n, status, nil
		}
		problems = errors.Join(problems, err)
	}
	return nil, Status{}, problems
}

// Do sends a command to the leader until it succeeds, so the command must be safe to repeat.
func (s *Set) Do(args ...string) {
	s.t.Helper()
	Eventually(s.t, args[0], func() error {
		leader, _, err := s.findLeader()
		if err == nil {
			_, err = leader.Do(args...)
		}
		return err
	})
}

// HandOver has the leader hand over to another node.
func (s *Set) HandOver() {
	s.t.Helper()
	old := s.Leader()
	Eventually(s.t, "handing over", func() error {
		_, transferErr := old.Do("REPLICAS", "TRANSFER")
		leader, _, err := s.findLeader()
		if leader == old {
			return errors.Join(errors.New("the same node leads"), transferErr)
		}
		return err
	})
}

// AwaitHealthy waits until the members are exactly the three nodes, and each of them votes,
// serves, and has applied all that was committed before the call.
func (s *Set) AwaitHealthy() {
	s.t.Helper()
	var committed uint64
	Eventually(s.t, "waiting for a healthy set", func() error {
		_, leader, err := s.findLeader()
		if err != nil {
			return err
		}
		if committed == 0 {
			committed = leader.Applied
		}
		if len(leader.Members) != len(s.Nodes) {
			return fmt.Errorf("the members are %+v", leader.Members)
		}
		for _, n := range s.Nodes {
			status, err := n.Status()
			if err != nil {
				return err
			}
			if status.Problem != "" || status.Applied < committed || !slices.Contains(leader.Members, Member{status.ID, "voter"}) {
				return fmt.Errorf("%s has %+v, and the leader %+v", n.Addr, status, leader)
			}
		}
		return nil
	})
}

// Eventually calls attempt until it succeeds, and fails the test if that takes too long.
func Eventually(t testing.TB, what string, attempt func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(pollInterval) {
		err := attempt()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s: %v", what, err)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
