package replica

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/state"
)

// maxBatch is the size at which a batch takes no more records.
const maxBatch = 1 << 20

// ErrDeposed says that the node has stopped leading, and cannot tell whether a position will commit.
var ErrDeposed = errors.New("this node is no longer the leader")

// A Ledger takes the records that a leader executes, and knows how far they are committed.
// Positions count records, and go on rising from one term to the next. It is safe for concurrent use.
type Ledger struct {
	refusal   atomic.Pointer[error] // why it takes no writes, or nil
	committed atomic.Int64
	lostUntil atomic.Int64 // the end of the latest span that was lost
	// generation rises before the state is dropped, to be loaded anew.
	generation atomic.Int64
	// wantsLease is set by a reader whom the lease does not cover.
	wantsLease atomic.Bool

	mu       sync.Mutex
	changed  sync.Cond
	term     *Term // nil unless records can still commit
	appended int64
	queue    []batch // that have yet to be proposed
	lost     []span
}

// A span is the positions after one, through another.
type span struct{ after, through int64 }

// A batch is the data of an entry.
type batch struct {
	codec.Encoder
	through int64
	// isSealed says that it takes no more records.
	isSealed bool
	// onCommit, if set, is called by the node.
	onCommit   func(index, term uint64)
	proposedAt time.Duration
}

func (l *Ledger) init() {
	l.changed.L = &l.mu
	l.refuse(state.ErrReadOnly)
}

func (l *Ledger) refuse(why error) {
	if why == nil {
		l.refusal.Store(nil)
	} else {
		l.refusal.Store(&why)
	}
}

// Reserve is as in [state.Log].
func (l *Ledger) Reserve(int) error {
	if why := l.refusal.Load(); why != nil {
		return *why
	}
	return nil
}

// TryReserve is as in [state.Log].
func (l *Ledger) TryReserve(int) bool { return l.refusal.Load() == nil }

// ReserveSpare is as in [state.Log].
func (l *Ledger) ReserveSpare(size int) bool { return !errors.Is(l.Reserve(size), state.ErrReadOnly) }

// Append is as in [state.Log].
func (l *Ledger) Append(record []byte, _ int) (position int64) {
	if len(record) == 0 {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.appended++
	if l.term != nil {
		b := l.openBatch()
		b.Bytes(record)
		b.through, b.isSealed = l.appended, len(b.Buffer) >= maxBatch
	}
	return l.appended
}

func (l *Ledger) openBatch() *batch {
	if n := len(l.queue); n == 0 || l.queue[n-1].isSealed {
		b := batch{through: l.appended}
		b.Buffer = make([]byte, 0, 256)
		b.Uint(entryBatch)
		b.Uint(l.term.number)
		l.queue = append(l.queue, b)
	}
	return &l.queue[len(l.queue)-1]
}

// mark ends a batch at the present position, to learn when that commits. It reports false
// if no term is open.
func (l *Ledger) mark(onCommit func(index, term uint64)) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.term != nil {
		b := l.openBatch()
		b.isSealed, b.onCommit = true, onCommit
	}
	return l.term != nil
}

// take returns the next batch to propose. Unless it may be small, it must be sealed.
func (l *Ledger) take(mayBeSmall bool) (b batch, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.queue) == 0 || !mayBeSmall && !l.queue[0].isSealed {
		return b, false
	}
	b = l.queue[0]
	l.queue = slices.Delete(l.queue, 0, 1)
	return b, true
}

// update wakes those who wait, after a change.
func (l *Ledger) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	l.changed.Broadcast()
}

func (l *Ledger) commit(through int64) { l.update(func() { l.committed.Store(through) }) }

func (l *Ledger) isDrained() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.appended == l.committed.Load()
}

func (l *Ledger) open(t *Term) {
	l.abandon()
	l.update(func() { l.term = t })
}

func (l *Ledger) close() {
	l.refuse(state.ErrReadOnly)
	l.update(func() { l.term, l.queue = nil, nil })
}

// abandon gives up on whatever a closed term has left uncommitted.
func (l *Ledger) abandon() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if committed := l.committed.Load(); l.appended > committed {
		l.lost = append(l.lost, span{committed, l.appended})
		l.lostUntil.Store(l.appended)
		l.committed.Store(l.appended)
	}
}

// A Claim is what a reply rests on.
type Claim struct {
	Position int64
	// View, if set, is the one under which the reply has read the state, some time before ReadAt.
	View   *View
	ReadAt time.Duration
}

// isCovered reports whether no other node can have been the leader at the time of a leader's read.
func (c Claim) isCovered() bool {
	return c.View == nil || c.View.Term == nil || c.ReadAt < time.Duration(c.View.Term.leaseEnd.Load())
}

// isIntact is false if a follower may have read a state that was being replaced.
func (l *Ledger) isIntact(c Claim) bool {
	return c.View == nil || c.View.generation == l.generation.Load()
}

// holds is Check's usual answer, with no lock.
func (l *Ledger) holds(c Claim) bool {
	return (c.Position == 0 || c.Position <= l.committed.Load() && c.Position > l.lostUntil.Load()) && c.isCovered() && l.isIntact(c)
}

// Check reports whether a claim holds. An error means that it never will. After false, call
// [Node.Flush].
func (l *Ledger) Check(c Claim) (holds bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.check(c)
}

func (l *Ledger) check(c Claim) (holds bool, err error) {
	isCommitted, isCovered := c.Position <= l.committed.Load(), c.isCovered()
	isLost := slices.ContainsFunc(l.lost, func(s span) bool { return s.after < c.Position && c.Position <= s.through })
	if isLost || !isCommitted && l.term == nil || !isCovered && l.term != c.View.Term || !l.isIntact(c) {
		return false, ErrDeposed
	}
	if !isCovered {
		l.wantsLease.Store(true)
	}
	return isCommitted && isCovered, nil
}

// wait is Check until that knows.
func (l *Ledger) wait(c Claim) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for {
		if holds, err := l.check(c); holds || err != nil {
			return err
		}
		l.changed.Wait()
	}
}
