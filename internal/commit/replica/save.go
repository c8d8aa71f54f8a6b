package replica

import (
	"errors"
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/tracker"

	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/state"
)

// saves are a node's own snapshots.
type saves struct {
	saved        snapshotMeta // of the one on disk
	saving       *save
	saveWaiters  []func(error) // for the next
	isSaveWanted bool          // for a follower's sake
	saveFailedAt time.Duration
}

// A save is a snapshot that is being written.
type save struct {
	waiters    []func(error)
	beganAt    time.Duration
	checkpoint *state.Checkpoint // nil until it has been taken
	meta       snapshotMeta      // zero until the checkpoint is known to be committed
	err        error
}

// Save writes a snapshot of the present state, after any that is under way.
func (n *Node) Save(done func(error)) {
	if n.isHalted || n.applied == 0 {
		done(errors.New("this node has none of the set's data just now"))
		return
	}
	n.saveWaiters = append(n.saveWaiters, done)
	n.advance()
}

func (n *Node) saveNext() {
	isWanted := len(n.saveWaiters) > 0 || n.isSaveWanted && (n.saveFailedAt == 0 || n.Host.Now()-n.saveFailedAt > maxSilence)
	if !isWanted || n.saving != nil || n.isInstalling || n.doubts > 0 || n.isHalted {
		return
	}
	s := &save{waiters: n.saveWaiters, beganAt: n.Host.Now()}
	n.saving, n.saveWaiters, n.isSaveWanted = s, nil, false
	atCommit := func(index, term uint64) {
		s.meta = snapshotMeta{set: n.identity.set, index: index, term: term, file: randomID(), membership: n.membership}
		n.continueSave(s)
	}
	n.run(ApplyLane, func() func() {
		// A leader's memory is ahead of what is committed, so its checkpoint must wait for the log.
		var isMarked bool
		checkpoint, err := n.State.Checkpoint(func() { isMarked = n.Ledger.mark(atCommit) })
		return func() {
			s.checkpoint = checkpoint
			switch {
			case err != nil || s.err != nil:
				n.endSave(s, errors.Join(err, s.err))
			case isMarked:
				n.continueSave(s)
			default:
				atCommit(n.applied, n.appliedTerm)
			}
		}
	})
}

// isSaveDeadlocked reports whether a leader's checkpoint waits for a commit, which waits for a voter
// that needs this very snapshot. A restart gets out of that: a new leader's memory holds only
// what is committed, and so can be saved at once.
func (n *Node) isSaveDeadlocked() bool {
	if s := n.saving; s == nil || s.meta.index > 0 || n.Host.Now()-s.beganAt < 3*electionTimeout {
		return false
	}
	first, _ := n.storage.FirstIndex()
	var able []uint64
	n.raft.WithProgress(func(id uint64, _ raft.ProgressType, p tracker.Progress) {
		if n.isResponsive(id) && p.Next >= first {
			able = append(able, id)
		}
	})
	return !n.membership.hasQuorum(able)
}

// savePin returns the index after which a snapshot needs the entries to stay in memory.
func (n *Node) savePin() uint64 {
	if n.saving != nil && n.saving.meta.index > 0 {
		return n.saving.meta.index
	}
	return noLimit
}

func (n *Node) continueSave(s *save) {
	if s.checkpoint == nil || s.meta.index == 0 {
		return
	}
	n.writes = append(n.writes, logWrite{task: func() (func() error, func()) {
		var position int64
		var err error
		begin := n.beginAnew(s.meta.index)
		work := func() error {
			position, err = begin()
			return nil // a snapshot that fails holds up no entry
		}
		return work, func() {
			if err != nil {
				n.endSave(s, err)
				return
			}
			n.run(SaveLane, func() func() {
				err := writeCheckpoint(n.Disk, position, s.meta, s.checkpoint)
				return func() { n.endSave(s, err) }
			})
		}
	}})
}

func writeCheckpoint(disk Disk, position int64, meta snapshotMeta, checkpoint *state.Checkpoint) error {
	meta.keys = uint64(checkpoint.Len())
	return disk.WriteSnapshot(position, checkpoint.Len(), func(write func([]byte, bool) error) error {
		if err := write(meta.section(), false); err != nil {
			return err
		}
		return checkpoint.Encode(persist.ChunkSize, write)
	})
}

func (n *Node) endSave(s *save, err error) {
	if checkpoint := s.checkpoint; checkpoint != nil {
		s.checkpoint = nil
		n.run(SaveLane, func() func() { // as this takes the keys' locks, whose holder may be waiting for the node
			checkpoint.Release(err == nil)
			return func() { n.endSave(s, err) }
		})
		return
	}
	n.saving, n.saveFailedAt = nil, 0
	if err == nil {
		n.saved = s.meta
	} else {
		n.saveFailedAt = n.Host.Now()
	}
	for _, done := range s.waiters {
		done(err)
	}
}

// abandonUncommittedSave is for a leader that steps down.
func (n *Node) abandonUncommittedSave() {
	if s := n.saving; s != nil && s.meta.index == 0 {
		s.err = ErrDeposed
		if s.checkpoint != nil {
			n.endSave(s, s.err)
		}
	}
}

// abandonSaves is for a halted node that has no job left.
func (n *Node) abandonSaves() {
	if n.saving != nil {
		n.endSave(n.saving, ErrStopped)
	}
	for _, done := range n.saveWaiters {
		done(ErrStopped)
	}
	n.saveWaiters = nil
}
