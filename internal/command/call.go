package command

import (
	"errors"
	"io/fs"
	"time"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/internal/value/zset"
)

// A Call is what a handler sees besides its arguments. One serves command after command.
type Call struct {
	Tx     *state.Tx
	Reply  *protocol.Writer
	Caller Caller
	// WasAccepted says that an earlier release has run the commands, so that no newer limit refuses them.
	WasAccepted bool
	// Budget is the working memory that all clients' long reads share. If it is nil there is no limit.
	Budget *memory.Budget
	// Merges has the merged ranges of all boards. If it is nil none is kept.
	Merges *board.Cache

	// Of the running command, or of the whole transaction inside EXEC:
	Keys          [][]byte // that are locked
	Work          int      // how many members it has been expected to handle
	InTransaction bool
	// IsOutOfMemory is found out before locking, and only for commands that MayGrow.
	IsOutOfMemory bool

	// Of the running command alone:
	Spec *Spec
	// Progress is what its handler keeps between runs; see [Call.Postpone]. Abandon is
	// called when the command ends, with or without locks.
	Progress       interface{ Abandon() }
	Postponements  int // that have asked for memory
	Postponed      Postponement
	Share          memory.Share // of Budget
	replyMemory    int          // see [Call.HoldMemory]
	reserved, paid int          // see [Call.needMemory] and [Call.PayForReply]

	// Kept from one command to the next only to spare work:
	placeRoom [board.MaxDimensions]board.Place
	viewRoom  zset.Room
	keyRoom   [10][]byte
	scoreRoom [cpucache.Batch]float64
}

// A Caller is whoever runs commands, as far as a handler on keys needs it.
type Caller interface {
	// Block queues on keys, which must be locked, and waits with no lock held. Once taker has
	// been served, its reply is written. A timeout of 0 is none.
	Block(keys [][]byte, timeout time.Duration, taker Taker) (timedOut bool, _ error)
	// Stream is [protocol.Writer.Stream] for a command that does its real work in the stream.
	Stream(args [][]byte, produce func(w *protocol.Writer, flush func() bool))
}

// A Taker is what a blocking command wants from a key. Its methods run on the
// goroutine and in the transaction of whichever client fills the key.
type Taker interface {
	// CanTake reports whether a key's value, which may be nil, has what it wants.
	CanTake(keyspace.Value) bool
	// Take takes it, and writes the command's reply.
	Take(tx *state.Tx, key []byte, reply *protocol.Writer)
	// Destination returns another key that Take needs locked, or nil.
	Destination() []byte
}

// Window is how many commands are prefetched together, and run before locks are let go.
const Window = cpucache.Batch

// Lock begins a command or a transaction: it locks keys, or everything for AllKeys, and
// shares the lock for Shares. It fails if a script
// that has run for too long is in the way.
func (c *Call) Lock(keys [][]byte, hint keyspace.Hint, flags Flags) error {
	c.Keys, c.Work = keys, 0
	c.Tx.EndCommand()
	c.Tx.GivesUp = true
	switch {
	case flags&Shares != 0:
		c.Tx.Share(keys, hint)
	case flags&AllKeys != 0:
		c.Tx.LockAll()
	default:
		c.Tx.LockHinted(keys, hint)
	}
	c.Tx.GivesUp = false
	if !c.Tx.HoldsAny() && (flags&AllKeys != 0 || len(keys) > 0) {
		return ErrBusy
	}
	return nil
}

// Unlock lets go of the locks, and of all that points into the commands that have run.
func (c *Call) Unlock() {
	c.Tx.Unlock()
	c.Keys = nil
	clear(c.keyRoom[:])
	clear(c.placeRoom[:])
	c.viewRoom = zset.Room{}
}

// Run runs a command whose keys are locked. It either writes one reply or returns an error.
func (c *Call) Run(s *Spec, args [][]byte) error {
	c.Spec, c.replyMemory = s, 0
	if err := guardBoards(c, s, args); err != nil {
		return err
	}
	return s.Run(c, args)
}

// LongWork is the number of members from which a command counts as long. That
// many take about a millisecond.
const LongWork = 4096

// ExpectWork says that the command is about to handle so many members. If they
// add up to many, over a whole transaction, it narrows its locks for the sake of
// the clients of other keys.
func (c *Call) ExpectWork(members int) {
	c.Work += members
	if c.Work >= LongWork {
		c.Tx.Narrow(c.Keys)
	}
}

// ErrShared is how a handler that Shares, having written no reply, asks to be run again with the
// key to itself. It is never sent, and must not be wrapped.
const ErrShared Error = "ERR internal error: the command needs a lock of its own"

// expectRead is ExpectWork for a handler that Shares. Such commands cannot narrow their locks.
func (c *Call) expectRead(members int) error {
	if c.Tx.IsShared() && c.Work+members >= LongWork {
		return ErrShared
	}
	c.ExpectWork(members)
	return nil
}

// RecordSize returns how much log a command needs, unless its handler reserves more.
func (s *Spec) RecordSize(args [][]byte) int {
	if s.Flags&Writes == 0 {
		return 0
	}
	return state.RecordSize(args...)
}

// Reserve refuses a write, before it changes anything, if the log would not take it.
func (c *Call) Reserve(size int) error {
	if size == 0 {
		return nil
	}
	return logError(c.Tx.Reserve(size))
}

// ErrReadOnly is Redis's error for a write to a replica.
const ErrReadOnly Error = "READONLY You can't write against a read only replica."

func logError(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, state.ErrReadOnly) {
		return ErrReadOnly
	}
	if errors.Is(err, state.ErrTooLarge) {
		return Errorf("ERR %v: a command or transaction may store at most 1 GiB", err)
	}
	if cause, hasPath := errors.AsType[*fs.PathError](err); hasPath {
		err = cause.Err
	}
	return Errorf("MISCONF Writes are refused while the log cannot grow: %v", err)
}

// reserveMore is Reserve for a handler whose record may outgrow its arguments. A
// transaction that has begun is not broken up over what the log's slack can take.
func (c *Call) reserveMore(size int) error {
	const little = 1 << 10
	if err := c.Reserve(size); !c.InTransaction || size > little {
		return err
	}
	return nil
}
