package replica

import (
	"errors"
	"fmt"
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"

	"github.com/rankd/rankd/internal/base/codec"
)

// mayChange reports whether the leader has applied every membership that there is.
func (n *Node) mayChange() bool {
	t := n.term
	return t != nil && t.phase >= established && !t.isChanging && t.handOver == nil && !n.membership.isJoint()
}

func step(kind pb.ConfChangeType, id uint64) *pb.ConfChangeSingle {
	return &pb.ConfChangeSingle{Type: kind.Enum(), NodeId: new(id)}
}

// proposeChange proposes a membership, with the steps that take Raft to it.
func (n *Node) proposeChange(next Membership, steps ...*pb.ConfChangeSingle) {
	var e codec.Encoder
	var err error
	if steps == nil {
		e.Uint(entryMembership)
		next.encode(&e)
		err = n.raft.Propose(e.Buffer)
	} else {
		next.encode(&e)
		err = n.raft.ProposeConfChange(&pb.ConfChangeV2{Changes: steps, Context: e.Buffer})
	}
	n.term.isChanging, n.term.isLeaving = err == nil, err == nil && next.withID(n.identity.node) == nil
	n.updateRefusal()
}

// reconcile takes the next step towards a set of voters that have the data and one format.
func (n *Node) reconcile() {
	if !n.mayChange() {
		return
	}
	m, format := n.membership, n.Format
	var caughtUp []uint64
	var gone *Member
	n.raft.WithProgress(func(id uint64, _ raft.ProgressType, p tracker.Progress) {
		if peer := n.peers[id]; peer != nil {
			format = min(format, peer.format)
		} else if id != n.identity.node {
			format = 0
		}
		if p.Match >= max(n.term.goal, n.changedAt) && n.isResponsive(id) {
			caughtUp = append(caughtUp, id)
		}
		// A voter that has the entry which added a learner at its address is who is really there.
		if voter := m.withID(id); gone == nil && voter != nil && voter.Suffrage == Voter && p.Match >= n.changedAt {
			gone = m.at(voter.Addr, Learner)
		}
	})
	switch learner := m.find(func(l Member) bool { return l.Suffrage == Learner && slices.Contains(caughtUp, l.ID) }); {
	case gone != nil: // a hello that came late has added it
		n.proposeChange(m.without(gone.ID), step(pb.ConfChangeRemoveNode, gone.ID))
	case learner != nil:
		n.promote(*learner)
	case m.IsForming && len(caughtUp) == len(m.Members):
		m.IsForming = false
		n.proposeChange(m)
	case format > m.Format:
		m.Format = format
		n.proposeChange(m)
	}
}

// promote makes a learner a voter, in place of any that had its address.
func (n *Node) promote(learner Member) {
	m, add := n.membership, step(pb.ConfChangeAddNode, learner.ID)
	old := m.at(learner.Addr, Voter)
	if old == nil {
		n.proposeChange(m.with(Member{learner.ID, learner.Addr, Voter}), add)
		return
	}
	m = m.with(Member{learner.ID, learner.Addr, Joining}).with(Member{old.ID, old.Addr, Leaving})
	n.proposeChange(m, add, step(pb.ConfChangeRemoveNode, old.ID))
}

// receiveHello has an empty node at a member's address take that member's place.
func (n *Node) receiveHello(m *Message) {
	n.receiveAnswer(m)
	if n.term == nil || !n.membership.hasAddr(m.FromAddr) || m.FromAddr == n.Addr || n.membership.withID(m.From) != nil {
		return
	}
	if err := n.admit(m); err != nil {
		n.warn("a node at a member's address cannot join", "because", err)
	}
}

// admit takes the next step towards having the sender of a hello as a learner. One that has been
// in this set may come back with its data: a late hello from its address may have displaced it.
func (n *Node) admit(m *Message) error {
	isOurs := m.Set == n.identity.set
	if err := unfitness(m.IsEmpty || isOurs, m.Set != 0 && !isOurs); err != nil {
		return fmt.Errorf("%s %w", m.FromAddr, err)
	}
	switch stale := n.membership.at(m.FromAddr, Learner); {
	case m.Format < n.membership.Format:
		return fmt.Errorf("%s cannot read format version %d: use a newer rankd there", m.FromAddr, n.membership.Format)
	case !n.mayChange():
	case stale != nil:
		n.proposeChange(n.membership.without(stale.ID), step(pb.ConfChangeRemoveNode, stale.ID))
	default:
		n.proposeChange(n.membership.with(Member{m.From, m.FromAddr, Learner}), step(pb.ConfChangeAddLearnerNode, m.From))
	}
	return nil
}

var errLeaderChanged = errors.New("the leader has changed meanwhile: see the set's status for the outcome")

// Add makes the node at an address a member, and calls done once it votes.
func (n *Node) Add(addr string, done func(error)) {
	t := n.term
	n.beginAsLeader(done, func() (poll, error) {
		switch err := CheckAddr(addr); {
		case err != nil:
			return nil, err
		case n.membership.hasAddr(addr):
			return nil, fmt.Errorf("%s is a member already", addr)
		case len(n.membership.Members) >= MaxMembers:
			return nil, fmt.Errorf("a replica set has at most %d members", MaxMembers)
		}
		probe, deadline := n.newProbe(addr), n.Host.Now()+catchUpTime
		var hello *Message
		n.request.onAnswer = func(m *Message) {
			if probe.isAnsweredBy(m) || m.Kind == kindHello && m.FromAddr == addr { // it may restart with another ID
				hello = m
			}
		}
		return func() (bool, error) {
			switch {
			case n.membership.at(addr, Voter) != nil:
				return true, nil
			case n.term != t:
				return true, errLeaderChanged
			case n.Host.Now() > deadline:
				return true, fmt.Errorf("%s does not have the data yet, and will vote once it has", addr)
			case hello == nil:
				return false, n.ask(probe)
			case hello.FromAddr != addr && n.membership.hasAddr(hello.FromAddr):
				return true, fmt.Errorf("%s is a member already, as %s", addr, hello.FromAddr)
			case hello.FromAddr != addr:
				return true, fmt.Errorf("the node at %s advertises %s: add it by that address", addr, hello.FromAddr)
			case n.membership.hasAddr(addr):
				return false, nil
			case n.membership.withID(hello.From) != nil:
				return true, fmt.Errorf("%s is a member under another address: remove that first", addr)
			}
			return false, n.admit(hello)
		}, nil
	})
}

// Remove takes whoever is at an address out of the set.
func (n *Node) Remove(addr string, done func(error)) {
	t := n.term
	n.beginAsLeader(done, func() (poll, error) {
		if !n.membership.hasAddr(addr) {
			return nil, fmt.Errorf("%.80q is not a member", addr)
		}
		var roll *rollCall
		return func() (bool, error) {
			m := n.membership.find(func(m Member) bool { return m.Addr == addr })
			switch {
			case m == nil:
				return true, nil
			case n.term != t:
				return true, errLeaderChanged
			case !n.mayChange():
				roll = nil
				return false, nil
			}
			next := n.membership.without(m.ID)
			if roll == nil {
				roll = n.callRoll(next)
			}
			hasMajority, err := roll.poll(next)
			if err != nil {
				return true, fmt.Errorf("cannot remove %s: %w", addr, err)
			}
			if hasMajority {
				n.proposeChange(next, step(pb.ConfChangeRemoveNode, m.ID))
			}
			return false, nil
		}, nil
	})
}
