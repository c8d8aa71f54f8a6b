package replica

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

// following is what a node knows of its leader.
type following struct {
	leader, raftTerm uint64
	heardAt          time.Duration // from a leader

	// A follower serves reads once it has applied all that was committed when it asked, by
	// its nonce. Until then it might show less than it did before.
	isCaughtUp bool
	nonce      uint64
	askedAt    time.Duration
	mustApply  uint64

	// doubts counts the terms that have ended, and may have left more in memory than is committed.
	doubts int
	// An empty node learns of a set from the messages for the member that had its address.
	soughtBy string
	soughtAt time.Duration
	// warnedAt keeps another set's heartbeats from filling the log.
	warnedAt time.Duration
}

// Receive takes a message from another node.
func (n *Node) Receive(m *Message) {
	defer n.failOnPanic()
	if n.isHalted {
		return
	}
	isOurs := n.identity.isMember && m.Set == n.identity.set
	if isOurs && m.From != n.identity.node { // as Init sends to this node too
		n.notePeer(m)
	}
	switch {
	case m.Kind == kindProbe:
		n.send(m.FromAddr, &Message{Kind: kindHello, Number: m.Number})
	case m.Kind == kindHello:
		n.receiveHello(m)
	case m.Kind == kindReserve:
		n.receiveReserve(m)
	case m.Kind == kindReserved:
		n.receiveAnswer(m)
	case m.Kind == kindRelease:
		n.release(m.Subject)
	case m.Kind == kindRaft:
		n.receiveRaft(m)
	case m.Kind == kindFetch && isOurs:
		n.receiveFetch(m)
	case m.Kind == kindChunk && isOurs:
		n.receiveChunk(m)
	}
	n.advance()
}

func (n *Node) notePeer(m *Message) {
	p := n.peers[m.From]
	if p == nil {
		p = new(peer)
		n.peers[m.From] = p
	}
	p.addr, p.format, p.isTroubled = m.FromAddr, m.Format, m.IsTroubled
	if m.isReply() {
		p.answeredAt = n.Host.Now()
	}
}

func (n *Node) receiveRaft(m *Message) {
	r := m.Raft
	isForUs := r.GetTo() == n.identity.node
	if isForUs && !n.identity.isMember && n.isEmpty && n.request == nil {
		n.join(m)
	}
	if !isForUs || !n.identity.isMember || m.Set != n.identity.set {
		n.soughtBy, n.soughtAt = m.FromAddr, n.Host.Now()
		if r.GetType() == pb.MsgHeartbeat {
			n.turnAway(m)
		}
		return
	}

	now, isCurrent := n.Host.Now(), r.GetTerm() >= n.raftTerm
	switch r.GetType() {
	case pb.MsgVote, pb.MsgPreVote:
		// A lease may rest on this node's word, even one that it gave before it restarted.
		isHandOver := len(r.GetContext()) > 0
		if !isHandOver && now-max(n.startedAt, n.heardAt) < (electionTicks-1)*minTickGap {
			return
		}
	case pb.MsgReadIndex:
		if n.term == nil || n.term.phase == elected {
			return
		}
	case pb.MsgHeartbeat, pb.MsgApp, pb.MsgSnap:
		if isCurrent {
			n.heardAt = now
		}
	}
	switch {
	case r.GetType() == pb.MsgHeartbeat && r.GetCommit() > n.lastIndex:
		n.fail(errors.New("the folder is older than what this node has acknowledged, as if it were a copy: empty it, and the node will join afresh"))
	case r.GetType() == pb.MsgSnap && isCurrent && r.GetSnapshot().GetMetadata().GetIndex() > n.raft.BasicStatus().GetCommit():
		n.beginFetching(r)
	default:
		_ = n.raft.Step(r) // which refuses only a response from a node that has been removed
		n.noteRole()
	}
}

// contact returns a member of the set that an empty node waits to rejoin, or "".
func (n *Node) contact() string {
	if n.identity.isMember || !n.isEmpty || n.Host.Now()-n.soughtAt > maxSilence {
		return ""
	}
	return n.soughtBy
}

// turnAway tells a leader who is really at this address.
func (n *Node) turnAway(m *Message) {
	n.send(m.FromAddr, &Message{Kind: kindHello})
	isOurs := n.identity.isMember && m.Set == n.identity.set // and meant for the member that this one replaces
	if n.identity.isMember && !isOurs {
		n.warn("ignoring another replica set, which has this address as a member's: after a recovery, keep the old members stopped", "leader", m.FromAddr)
	} else if err := unfitness(n.isEmpty || isOurs, false); err != nil {
		n.warn("not joining the set that has this address as a member's", "leader", m.FromAddr, "because", fmt.Sprint("this node ", err))
	}
}

func (n *Node) warn(message string, attributes ...any) {
	if now := n.Host.Now(); n.warnedAt == 0 || now-n.warnedAt > time.Minute {
		n.warnedAt = now
		n.Logger.Warn(message, attributes...)
	}
}

// unfitness returns why a node cannot join a set as a new member, or nil.
func unfitness(isEmpty, isInAnotherSet bool) error {
	switch {
	case isInAnotherSet: // whose only copy of the data it may have, so it must not be told to drop that
		return errors.New("is a member of another set")
	case !isEmpty:
		return errors.New("has data of its own: start it with an empty folder")
	}
	return nil
}

// join makes an empty node a member of the set that addresses it by its ID.
func (n *Node) join(m *Message) {
	n.identity = identity{node: n.identity.node, set: m.Set, isMember: true}
	n.queueIdentity(nil)
	if err := n.startRaft(NewLoader(nil)); err != nil {
		n.fail(err)
	}
	n.notePeer(m)
	n.Logger.Info("joining a replica set", "through", m.FromAddr)
}

func (n *Node) tickFollower() {
	now := n.Host.Now()
	if n.isCaughtUp && now-n.heardAt > maxSilence {
		n.isCaughtUp, n.mustApply, n.nonce = false, 0, randomID()
	}
	if !n.isCaughtUp && n.mustApply == 0 && n.leader != raft.None && (n.askedAt == 0 || now-n.askedAt >= heartbeatTicks*minTickGap) {
		n.askedAt = now
		n.raft.ReadIndex(binary.BigEndian.AppendUint64(nil, n.nonce))
	}
}

func (n *Node) noteCaughtUp() {
	n.isCaughtUp = n.isCaughtUp || n.mustApply > 0 && n.applied >= n.mustApply
}
