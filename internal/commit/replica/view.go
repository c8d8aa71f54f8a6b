package replica

import (
	"errors"
	"fmt"
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/tracker"
)

// A View is what a node may do for clients, until the next view. It is never modified.
type View struct {
	// Term is set while it serves as the leader.
	Term *Term
	// Leader is the address of a leader that it has had recent word from, or "".
	Leader string
	// Refusal is why it serves no reads, or nil.
	Refusal error
	// IsChanging says that it is taking or handing over the lead, so that a client had
	// better wait for the next view than be refused.
	IsChanging bool
	// Ended is closed when the next view has been shown.
	Ended chan struct{}

	generation int64
}

// Why a node serves no data.
var (
	ErrNoSet     = errors.New("this node is in no replica set yet: run rankd replicas init, or rankd replicas add")
	ErrRejoining = errors.New("this node is empty, and waits for the leader of its replica set to take it back: see rankd replicas status")
	ErrRemoved   = errors.New("this node has been removed from its replica set")
	ErrLoading   = errors.New("this node is loading the replica set's data")
	ErrNoLeader  = errors.New("this node is out of touch with the leader")
)

func (n *Node) updateView() {
	v, t := View{generation: n.Ledger.generation.Load()}, n.term
	switch {
	case n.isHalted:
	case t != nil:
		v.Leader = n.Addr
	case n.leader != raft.None && n.Host.Now()-n.heardAt < 2*electionTimeout:
		v.Leader = n.addrOf(n.leader)
	}
	switch {
	case n.isHalted || n.isInstalling:
		v.Refusal = ErrLoading
	case n.contact() != "":
		v.Refusal = ErrRejoining
	case !n.identity.isMember:
		v.Refusal = ErrNoSet
	case n.applied == 0 || n.membership.IsForming:
		v.Refusal = ErrLoading
	case t != nil && t.phase == serving:
		v.Term, v.IsChanging = t, t.handOver != nil
	case t != nil || n.doubts > 0:
		v.Refusal, v.IsChanging = ErrLoading, true
	case n.membership.withID(n.identity.node) == nil:
		v.Refusal = ErrRemoved
	case !n.isCaughtUp && v.Leader != "":
		v.Refusal = ErrLoading
	case !n.isCaughtUp:
		v.Refusal = ErrNoLeader
	}

	old := n.view
	if old != nil {
		v.Ended = old.Ended
	}
	if old != nil && v == *old {
		return
	}
	n.view = new(v)
	n.view.Ended = make(chan struct{})
	n.Host.Show(n.view)
	if old != nil {
		close(old.Ended)
	}
}

// A Status describes a node and its set.
type Status struct {
	View
	Addr       string
	ID, Set    uint64 // Set is 0 until it is a member
	RaftTerm   uint64
	Applied    uint64 // the index of an entry
	Format     uint64
	SinceHeard time.Duration // from the leader
	Members    []MemberStatus
	Contact    string // a member of the set that it waits to rejoin, if any
}

// A MemberStatus is a member as a node sees it. Only the leader knows more than who it is.
type MemberStatus struct {
	Member
	// Match is the last entry that it has synced, and Lag how many committed ones it lacks.
	Match, Lag   uint64
	IsResponsive bool
	SinceHeard   time.Duration
}

// FormatID writes the ID of a node or a set for people, or "" for none.
func FormatID(id uint64) string {
	if id == 0 {
		return ""
	}
	return fmt.Sprintf("%016x", id)
}

// Status costs a step for each member.
func (n *Node) Status() Status {
	now := n.Host.Now()
	s := Status{
		View: *n.view, Addr: n.Addr, ID: n.identity.node, RaftTerm: n.raftTerm, Applied: n.applied,
		Format: n.membership.Format, SinceHeard: now - max(n.heardAt, n.startedAt), Contact: n.contact(),
	}
	if n.identity.isMember {
		s.Set = n.identity.set
	}
	matches := map[uint64]uint64{}
	if n.term != nil {
		n.raft.WithProgress(func(id uint64, _ raft.ProgressType, p tracker.Progress) { matches[id] = p.Match })
	}
	for _, m := range n.membership.Members {
		status := MemberStatus{Member: m, IsResponsive: n.isResponsive(m.ID), SinceHeard: now - n.startedAt}
		if p := n.peers[m.ID]; p != nil {
			status.SinceHeard = now - max(p.answeredAt, n.startedAt)
		}
		if match, isKnown := matches[m.ID]; isKnown {
			status.Match, status.Lag = match, n.applied-min(match, n.applied)
		}
		s.Members = append(s.Members, status)
	}
	return s
}
