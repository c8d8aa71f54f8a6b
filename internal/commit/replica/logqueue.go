package replica

import (
	"math"
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"
)

const noLimit = math.MaxUint64

// A logQueue is what waits to be written to a node's log, in order. One write is in flight at a
// time, and takes all the entries that have gathered.
type logQueue struct {
	// storage and hardState are what the log has. storage lacks entries that compact has freed.
	storage   *raft.MemoryStorage
	hardState hardState
	grown     int // bytes of entries since compact last ran

	writes    []logWrite
	isWriting bool
	writeErr  error
	wroteAt   time.Duration // or failed to
	buffer    []byte
}

// A logWrite is either Raft's message, or else a task.
type logWrite struct {
	message *pb.Message
	// task is called when all before it is written, and again after a failure. work then runs on the log's lane.
	task func() (work func() error, then func())
}

func (n *Node) queueAppend(m *pb.Message) {
	if m.GetSnapshot() != nil {
		n.lastIndex = m.GetSnapshot().GetMetadata().GetIndex()
		n.queueInstall()
	}
	if entries := m.GetEntries(); len(entries) > 0 {
		n.lastIndex = entries[len(entries)-1].GetIndex()
	}
	n.writes = append(n.writes, logWrite{message: m})
}

// queueIdentity has the identity stored as it is when its turn comes, for a write that is ahead of
// it may make the node a member. then may be nil.
func (n *Node) queueIdentity(then func()) {
	n.writes = append(n.writes, logWrite{task: func() (func() error, func()) {
		record := n.identity.record()
		return func() error { return n.store(record, true) }, then
	}})
}

// queueCommitSync makes the commit index durable, which is queued already. A node that lost it
// would go back to the voters before a change, and those may no longer be able to elect a leader.
func (n *Node) queueCommitSync() {
	n.writes = append(n.writes, logWrite{task: func() (func() error, func()) { return n.Disk.Sync, nil }})
}

func (n *Node) store(record []byte, mustSync bool) error {
	if err := n.Disk.Append(record); err != nil || !mustSync {
		return err
	}
	return n.Disk.Sync()
}

func (n *Node) writeNext() {
	if n.isWriting || n.isHalted || len(n.writes) == 0 || n.writeErr != nil && n.Host.Now()-n.wroteAt < retryInterval {
		return
	}
	count, task := 1, n.writes[0].task
	if task == nil {
		count = slices.IndexFunc(n.writes, func(w logWrite) bool { return w.task != nil })
		if count < 0 {
			count = len(n.writes)
			if !slices.ContainsFunc(n.writes, n.isUrgent) {
				return
			}
		}
		task = func() (func() error, func()) { return n.appendTask(n.writes[:count]) }
	}
	work, then := task()
	n.isWriting = true
	n.run(LogLane, func() func() {
		err := work()
		return func() {
			n.isWriting, n.writeErr, n.wroteAt = false, err, n.Host.Now()
			if err != nil {
				n.warn("cannot write to the log", "error", err)
				return
			}
			n.writes = slices.Delete(n.writes, 0, count)
			if then != nil {
				then()
			}
		}
	})
}

// isUrgent is false for a mere rise of the commit index, which can wait for other writes or for
// a while. A node that has lost it only learns it again.
func (n *Node) isUrgent(w logWrite) bool {
	m := w.message
	return len(m.GetEntries()) > 0 || len(m.GetResponses()) > 0 || n.Host.Now()-n.wroteAt > retryInterval ||
		m.GetTerm() != n.hardState.term || m.GetVote() != n.hardState.vote
}

func (n *Node) appendTask(writes []logWrite) (work func() error, then func()) {
	h, messages := n.hardState, make([]*pb.Message, len(writes))
	var entries []*pb.Entry
	for i, w := range writes {
		m := w.message
		if m.GetTerm() != 0 {
			h = hardState{m.GetTerm(), m.GetVote(), m.GetCommit()}
		}
		messages[i], entries = m, append(entries, m.GetEntries()...)
	}
	old, buffer := n.hardState, n.buffer[:0]
	work = func() error {
		if h == old && len(entries) == 0 {
			return nil
		}
		buffer = entriesRecord(buffer, h, entries)
		return n.store(buffer, len(entries) > 0 || h.term != old.term || h.vote != old.vote)
	}
	return work, func() {
		n.hardState, n.grown = h, n.grown+sizeOf(entries)
		if cap(buffer) <= 2*maxBatch {
			n.buffer = buffer
		}
		for _, m := range messages {
			_ = n.storage.Append(m.GetEntries()) // never fails
		}
		for _, m := range messages {
			n.respond(m.GetResponses())
		}
	}
}

// beginAnew returns the work that lets the log before a position go, for a snapshot at an index:
// it writes again all that the log has and the snapshot will not.
func (n *Node) beginAnew(index uint64) (work func() (position int64, _ error)) {
	var entries []*pb.Entry
	if last, _ := n.storage.LastIndex(); last > index {
		entries, _ = n.storage.Entries(index+1, last+1, noLimit) // which compact has kept
	}
	id, h := n.identity, n.hardState
	return func() (int64, error) {
		position := n.Disk.Cut()
		if err := n.Disk.Append(id.record()); err != nil {
			return 0, err
		}
		return position, n.store(entriesRecord(nil, h, entries), true)
	}
}

func sizeOf(entries []*pb.Entry) (size int) {
	const perEntry = 160
	for _, e := range entries {
		size += perEntry + cap(e.GetData())
	}
	return size
}

// compact frees the entries that nobody is likely to ask for. A follower that needs more than
// the limit gets a snapshot instead, so it holds no memory without bound.
func (n *Node) compact() {
	if n.grown < n.Tail/2 {
		return
	}
	first, _ := n.storage.FirstIndex()
	last, _ := n.storage.LastIndex()
	last = min(last, n.applied, n.savePin())
	if last < first {
		return
	}
	needed, limit := last, 16*n.Tail
	if n.term != nil {
		n.raft.WithProgress(func(id uint64, _ raft.ProgressType, p tracker.Progress) {
			needed = min(needed, p.Match)
			if n.isResponsive(id) && p.Match < first { // it must get through a snapshot before it falls behind again
				limit = max(limit, n.Disk.SnapshotSize())
			}
		})
	}
	entries, _ := n.storage.Entries(first, last+1, noLimit)
	size, through := sizeOf(entries), first-1
	for i := 0; size > limit || size > n.Tail && through < needed; i++ {
		size, through = size-sizeOf(entries[i:i+1]), through+1
	}
	if through >= first {
		_ = n.storage.Compact(through)
	}
	n.grown = 0
}

// A raftStorage is a node's log as Raft reads it.
type raftStorage struct {
	*raft.MemoryStorage
	node *Node
}

func (s raftStorage) InitialState() (*pb.HardState, *pb.ConfState, error) {
	h := s.node.hardState
	return &pb.HardState{Term: new(h.term), Vote: new(h.vote), Commit: new(h.commit)}, s.node.membership.confState(), nil
}

// Snapshot offers the one on disk, or has a new one written if a follower could not go on from that.
func (s raftStorage) Snapshot() (*pb.Snapshot, error) {
	n := s.node
	if first, _ := s.FirstIndex(); n.saved.index+1 < first || n.saved.index < n.changedAt {
		n.isSaveWanted = n.saving == nil
		return nil, raft.ErrSnapshotTemporarilyUnavailable
	}
	return n.saved.forRaft(), nil
}
