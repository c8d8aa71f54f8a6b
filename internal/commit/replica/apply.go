package replica

import (
	"fmt"
	"slices"

	pb "go.etcd.io/raft/v3/raftpb"
)

// An applyQueue is the entries that are committed and have yet to be applied.
type applyQueue struct {
	committed            []*pb.Message
	applied, appliedTerm uint64
	// applyHolds counts the jobs that must end before another entry may be applied.
	applyHolds int
}

// isExecuted reports whether an entry is one of the present term's, whose effects are in memory already.
func (n *Node) isExecuted(e *pb.Entry) bool { return n.term != nil && e.GetTerm() == n.term.number }

func (n *Node) applyNext() {
	for n.applyHolds == 0 && len(n.committed) > 0 && !n.isHalted {
		messages := n.committed
		n.committed = nil
		var batches []*pb.Entry
		for _, m := range messages {
			for _, e := range m.GetEntries() {
				if isBatch(e) && !n.isExecuted(e) {
					batches = append(batches, e)
				}
			}
		}
		if batches == nil {
			n.finishApplying(messages)
		} else {
			n.applyBatches(batches, messages)
		}
	}
	n.noteCaughtUp()
}

func (n *Node) applyBatches(batches []*pb.Entry, messages []*pb.Message) {
	deliver := n.Deliver
	if !n.isCaughtUp { // the messages may be old, or have been delivered before a restart
		deliver = nil
	}
	n.applyHolds++
	n.run(ApplyLane, func() func() {
		n.applier.Deliver = deliver
		for _, e := range batches {
			if err := applyBatch(e, n.applier.Apply); err != nil {
				n.State.Fail(fmt.Errorf("cannot apply what the leader committed: %w", err))
				return func() { n.fail(n.State.Failure()) }
			}
		}
		return func() {
			n.applyHolds--
			n.finishApplying(messages)
		}
	})
}

// finishApplying does the part of applying that is the node's own.
func (n *Node) finishApplying(messages []*pb.Message) {
	for _, m := range messages {
		for _, e := range m.GetEntries() {
			n.applied, n.appliedTerm = e.GetIndex(), e.GetTerm()
			switch {
			case !isBatch(e):
				n.applyChange(e)
			case n.isExecuted(e):
				n.noteCommitted(e.GetIndex())
			}
		}
		n.respond(m.GetResponses())
	}
}

func (n *Node) applyChange(e *pb.Entry) {
	if n.isExecuted(e) {
		n.term.phase, n.term.isChanging = max(n.term.phase, established), false
	}
	next, change, err := membershipAfter(n.membership, e)
	if err == nil {
		err = n.checkFormat(next)
	}
	if err != nil {
		n.fail(fmt.Errorf("entry %d: %w", e.GetIndex(), err))
		return
	}
	if change != nil {
		n.raft.ApplyConfChange(change)
		n.changedAt = e.GetIndex()
		n.queueCommitSync()
	}
	if !slices.Equal(next.Members, n.membership.Members) {
		n.Logger.Info("the replica set has changed", "members", next.String())
	}
	n.membership = next
}

func (n *Node) checkFormat(m Membership) error {
	if m.Format > n.Format {
		return fmt.Errorf("the replica set has format version %d, but this rankd reads only up to %d: use a newer rankd", m.Format, n.Format)
	}
	return nil
}
