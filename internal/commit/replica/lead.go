package replica

import (
	"cmp"
	"encoding/binary"
	"sync/atomic"
	"time"

	"go.etcd.io/raft/v3"

	"github.com/rankd/rankd/internal/state"
)

// A Term is one stretch of a node's leadership.
type Term struct {
	number   uint64
	leaseEnd atomic.Int64 // a time.Duration

	// The rest belong to the node.
	phase       phase
	leaseLength time.Duration
	confirmedAt time.Duration // the latest time at which a majority is known to have followed
	askedAt     time.Duration // for a confirmation
	proposed    []batch       // and not yet committed
	isChanging  bool          // whether a membership has been proposed, and not yet applied
	isLeaving   bool          // whether that is one without this node
	goal        uint64        // the commit index at the last tick, which a learner must reach
	handOver    *handOver
	yieldedAt   time.Duration // when it last tried to hand over for its disk's sake
}

// A phase is how far a new leader has come.
type phase uint8

const (
	elected     phase = iota // it does not yet know what is committed
	established              // it has applied its term's first entry
	resuming                 // it is taking over the time
	open                     // its ledger takes records
	serving
)

// noteRole follows Raft into and out of leadership. It comes after every step, before any
// message can leave.
func (n *Node) noteRole() {
	status := n.raft.BasicStatus()
	leads := status.RaftState == raft.StateLeader
	if n.term != nil && (!leads || status.GetTerm() != n.term.number) {
		n.stepDown()
	}
	if n.term == nil && leads && !n.isHalted {
		n.term = &Term{number: status.GetTerm(), leaseLength: leaseLength, confirmedAt: n.Host.Now()}
	}
	n.leader, n.raftTerm = status.Lead, status.GetTerm()
}

// stepDown waits for the commands that are under way, and then restarts if they, or earlier
// ones, have left anything in memory that is not known to be committed.
func (n *Node) stepDown() {
	n.Ledger.close()
	n.heardAt, n.isCaughtUp = n.term.confirmedAt, n.isCaughtUp || n.term.phase >= established
	n.term = nil
	n.doubts++
	n.abandonUncommittedSave()
	n.applyHolds++
	n.run(ApplyLane, func() func() {
		n.State.Quiesce()
		return func() {
			n.applyHolds--
			n.doubts--
			if !n.Ledger.isDrained() {
				n.restart()
			}
		}
	})
}

// takeOver goes from established to serving. The time comes first, or a write could see a
// jump of the clock before that is recorded.
func (n *Node) takeOver(t *Term) {
	next := func(work func(), then func()) {
		n.run(ApplyLane, func() func() {
			work()
			return func() {
				if n.term == t {
					then()
				}
			}
		})
	}
	t.phase = resuming
	n.confirm()
	next(n.Timekeeper.Resume, func() {
		t.phase = open
		n.Ledger.open(t)
		n.updateRefusal()
		next(n.Timekeeper.CatchUp, func() { t.phase = serving })
	})
}

func (n *Node) updateRefusal() {
	if t := n.term; t == nil || t.phase < open || t.handOver != nil || t.isLeaving {
		n.Ledger.refuse(state.ErrReadOnly)
	} else {
		n.Ledger.refuse(n.diskTrouble())
	}
}

func (n *Node) diskTrouble() error { return cmp.Or(n.writeErr, n.Disk.Trouble()) }

// proposeNext keeps one small batch in flight. The records that come meanwhile share the
// next, and so its messages and its syncs.
func (n *Node) proposeNext() {
	t := n.term
	if t == nil || t.phase == elected {
		return
	}
	if t.phase == established && !n.membership.IsForming {
		n.takeOver(t)
	}
	// A leader's own removal stays its last entry. With a longer log it would refuse its vote to
	// a node that has yet to hear of the commit, and so still needs that vote.
	for !t.handOver.hasBegun() && !t.isLeaving {
		b, found := n.Ledger.take(len(t.proposed) == 0)
		if !found {
			break
		}
		if err := n.raft.Propose(b.Buffer); err != nil {
			n.restart()
			return
		}
		b.Buffer, b.proposedAt = nil, n.Host.Now()
		t.proposed = append(t.proposed, b)
	}
	if t.askedAt <= t.confirmedAt && n.Ledger.wantsLease.Load() {
		n.confirm()
	}
	n.continueHandOver()
}

// noteCommitted is told of each batch that this term has executed, in order.
func (n *Node) noteCommitted(index uint64) {
	t := n.term
	b := t.proposed[0]
	t.proposed = append(t.proposed[:0], t.proposed[1:]...)
	t.extendLease(b.proposedAt)
	n.Ledger.commit(b.through)
	if b.onCommit != nil {
		b.onCommit(index, t.number)
	}
}

// confirm asks a majority whether this node still leads. The context comes back with the answer.
func (n *Node) confirm() {
	t := n.term
	t.askedAt = n.Host.Now()
	n.Ledger.wantsLease.Store(false)
	n.raft.ReadIndex(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, t.number), uint64(t.askedAt)))
}

func (n *Node) noteReadIndex(read raft.ReadState) {
	switch context, t := read.RequestCtx, n.term; {
	case len(context) == 8 && binary.BigEndian.Uint64(context) == n.nonce:
		n.mustApply = read.Index
	case len(context) == 16 && t != nil && binary.BigEndian.Uint64(context) == t.number:
		n.Ledger.update(func() { t.extendLease(time.Duration(binary.BigEndian.Uint64(context[8:]))) })
	}
}

// extendLease is told when something was sent that a majority has answered. None of them
// helps to elect another leader for an election timeout after receiving it.
func (t *Term) extendLease(sentAt time.Duration) {
	t.confirmedAt = max(t.confirmedAt, sentAt)
	t.leaseEnd.Store(max(t.leaseEnd.Load(), int64(sentAt+t.leaseLength)))
}

func (n *Node) tickLeader() {
	t, now := n.term, n.Host.Now()
	if t.phase == elected {
		return
	}
	if n.isSaveDeadlocked() {
		n.restart()
		return
	}
	if now-max(t.askedAt, t.confirmedAt) >= heartbeatTicks*minTickGap {
		n.confirm()
	}
	n.updateRefusal()
	if n.diskTrouble() != nil && t.handOver == nil && (t.yieldedAt == 0 || now-t.yieldedAt > maxSilence) {
		t.yieldedAt = now
		_ = n.beginHandOver("") // with nobody to take over, it stays and refuses writes
	}
	n.reconcile()
	t.goal = n.applied
}
