// Package state is the state machine: what a server holds, and the records that change it.
//
// # Vocabulary
//
// A record is the effects of some commands, as operations: "this member has this score",
// never "add 1". It is applied whole or not at all. A checkpoint is all state at one
// position of the log, frozen for a snapshot to save. A digest is a hash of all state.
//
// # Invariants
//
//   - State is a function of the records. An operation needs no clock, chance, zone data
//     or memory layout to be repeated.
//   - Each write of a [Tx] makes its change and notes its operation. An [Applier] calls
//     the same methods, so there is no second implementation to drift from the first.
//   - Time is an input: see [Timekeeper]. A read hides what is overdue, or has the passage
//     of time recorded and waits for that like any write.
//   - Loading a snapshot equals applying the records up to it.
//
// Logging commands would be shorter for a merge, but then every replica would have to
// run it, and arrive at the same bits.
package state

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/rankd/rankd/internal/keyspace"
)

// A Log orders records and commits them. It is safe for concurrent use. A position is
// above 0, and rises for as long as the process lives.
type Log interface {
	// Reserve sets room aside for size bytes of records, so that a write can be refused
	// before it changes anything. It fails with [ErrReadOnly] on a node that takes no writes.
	Reserve(size int) error
	// TryReserve is Reserve, except that it reports false rather than wait.
	TryReserve(size int) bool
	// ReserveSpare is TryReserve for a small record that should outlast a full disk.
	ReserveSpare(size int) bool
	// Append adds a record, which may be empty, and uses up so many reserved bytes. It
	// takes nanoseconds, and returns the position after the record, or 0 for an empty one.
	Append(record []byte, reserved int) (position int64)
	// Wait returns once all before a position is committed. An error means that it may
	// never be, so that nothing which depends on it may be told to anyone.
	Wait(position int64) error
}

// ErrReadOnly is why a node that only applies records makes none.
var ErrReadOnly = errors.New("this node takes no writes")

// A State is safe for concurrent use, through transactions.
type State struct {
	// OnFlush, if set, is called when whole databases have been flushed or replaced, with
	// every key still locked. It must be set before any transaction runs.
	OnFlush func(keyspace.Dependency)

	// MaxRecord, if set, is the most bytes that a command or transaction may log.
	MaxRecord atomic.Int64

	keys keyspace.Store
	log  Log // nil if nothing is recorded

	time       atomic.Pointer[recordedTime] // replaced under LockAll, or under addingZone and any key's lock
	addingZone sync.Mutex
	timekeeper atomic.Pointer[Timekeeper]
	hasUnsaved atomic.Bool
	failure    atomic.Pointer[error]
}

// New returns a state with no keys and no log.
func New() *State {
	s := new(State)
	s.time.Store(new(recordedTime))
	return s
}

// StartLogging has the changes of every transaction that is made from now on recorded.
func (s *State) StartLogging(log Log) { s.log = log }

// Broadcast is [keyspace.Store.Broadcast].
func (s *State) Broadcast(w keyspace.Watcher) { s.keys.Broadcast(w) }

// Census counts the keys, one stripe at a time.
func (s *State) Census() keyspace.Census { return s.timelessTx().Census() }

// HasUnsaved reports whether anything but the time has changed since the latest checkpoint.
func (s *State) HasUnsaved() bool { return s.hasUnsaved.Load() }

func (s *State) noteUnsaved() {
	if !s.hasUnsaved.Load() { // a load keeps the cache line shared
		s.hasUnsaved.Store(true)
	}
}

// Fail declares that memory no longer matches the records. From then on nothing is
// recorded or saved, and no reply may leave. Call it before letting go of the damaged keys.
func (s *State) Fail(cause error) { s.failure.CompareAndSwap(nil, &cause) }

// Failure returns the first cause that was given to Fail, or nil.
func (s *State) Failure() error {
	if cause := s.failure.Load(); cause != nil {
		return *cause
	}
	return nil
}

// WaitCommitted returns once what depends on a position may leave the server. An error means
// that it never may. The caller must hold no lock.
func (s *State) WaitCommitted(position int64) error {
	if err := s.Failure(); err != nil || s.log == nil {
		return err
	}
	return s.log.Wait(position)
}

// Quiesce returns once every command that was under way has ended.
func (s *State) Quiesce() {
	tx := s.timelessTx()
	tx.LockAll()
	tx.Unlock()
}

// Swap replaces all that the state holds by what has been loaded into another, which must
// not be used again. Every watched and tracked key counts as changed.
func (s *State) Swap(loaded *State) {
	tx := s.timelessTx()
	tx.LockAll()
	defer tx.Unlock()
	tx.Swap(&loaded.keys)
	s.time.Store(loaded.time.Load())
	s.hasUnsaved.Store(loaded.HasUnsaved())
	tx.announceFlush()
}
