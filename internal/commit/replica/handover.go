package replica

import (
	"errors"
	"fmt"
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/tracker"
)

// handOverTime bounds the pause in writes that a failed hand-over causes.
const handOverTime = 2 * time.Second

// A handOver passes leadership on. Raft drops proposals meanwhile, so the leader first stops
// executing writes and commits what it has.
type handOver struct {
	to       uint64
	deadline time.Duration
	isQuiet  bool // whether the writes that were under way have ended
	isBegun  bool // whether Raft has been told
}

func (h *handOver) hasBegun() bool { return h != nil && h.isBegun }

// beginHandOver takes the voter that is furthest along, if addr is "".
func (n *Node) beginHandOver(addr string) error {
	t := n.term
	h := &handOver{deadline: n.Host.Now() + handOverTime}
	var furthest uint64
	n.raft.WithProgress(func(id uint64, _ raft.ProgressType, p tracker.Progress) {
		m := n.membership.withID(id)
		isFit := id != n.identity.node && m != nil && m.Suffrage == Voter && n.isResponsive(id) && !n.peers[id].isTroubled
		if isFit && (addr == "" || addr == m.Addr) && (h.to == 0 || p.Match > furthest) {
			h.to, furthest = id, p.Match
		}
	})
	switch {
	case h.to == 0 && addr == "":
		return errors.New("no other voter is answering and has room on its disk")
	case h.to == 0:
		return fmt.Errorf("%s is not a voter that is answering and has room on its disk", addr)
	}
	t.handOver = h
	n.updateRefusal()
	n.run(ApplyLane, func() func() {
		n.State.Quiesce()
		return func() { h.isQuiet = true }
	})
	return nil
}

func (n *Node) continueHandOver() {
	t, now := n.term, n.Host.Now()
	switch h := t.handOver; {
	case h == nil:
	case h.isBegun && n.raft.BasicStatus().LeadTransferee == raft.None, !h.isBegun && now > h.deadline:
		t.handOver = nil
		n.updateRefusal()
	case !h.isBegun && h.isQuiet && len(t.proposed) == 0 && n.Ledger.isDrained():
		// The successor is elected whatever the lease, even if it hears late that it is to be.
		// So for the rest of this term every read asks a majority.
		t.leaseLength, h.isBegun = 0, true
		t.leaseEnd.Store(min(t.leaseEnd.Load(), int64(now)))
		n.raft.TransferLeader(h.to)
	}
}

// Transfer hands leadership to the voter at an address, or to any if that is "". done is
// called once another node leads.
func (n *Node) Transfer(addr string, done func(error)) {
	t := n.term
	n.beginAsLeader(done, func() (poll, error) {
		if addr == n.Addr {
			return func() (bool, error) { return true, nil }, nil
		}
		if t.handOver == nil {
			if err := n.beginHandOver(addr); err != nil {
				return nil, err
			}
		}
		deadline := n.Host.Now() + 2*handOverTime
		return func() (bool, error) {
			if n.term == t && t.handOver == nil || n.Host.Now() > deadline {
				return true, errors.New("no other node took over in time")
			}
			return n.term == nil && n.leader != raft.None, nil
		}, nil
	})
}
