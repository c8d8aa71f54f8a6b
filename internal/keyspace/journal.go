package keyspace

import "sync"

// A Journal gathers the record of a transaction's changes.
type Journal interface {
	// NoteExpiry is told that an overdue key has been removed.
	NoteExpiry(db int, key []byte)
	// IsEmpty reports whether it has nothing to flush.
	IsEmpty() bool
	// Flush appends what it has gathered to the log, and returns the position after it, or
	// 0 if there was nothing. Unless whole is set it keeps the running command's part.
	Flush(whole bool) (position int64)
}

func (l *Locks) flushJournal(whole bool) {
	if l.journal == nil {
		return
	}
	if position := l.journal.Flush(whole); position > 0 {
		l.observed = position
		for st := range l.store.each(l.held) {
			st.written = position
		}
	}
	if p := l.pending; p != nil && whole {
		p.position, l.pending = l.observed, nil
		p.isKnown.Done()
	}
}

// Observed returns a position of the log that covers every change that the
// transaction has flushed or could have seen.
func (l *Locks) Observed() int64 { return l.observed }

// A Dependency is what must be committed before a message may leave. The zero value is nothing.
type Dependency struct {
	position int64
	pending  *pendingCommit
}

// A pendingCommit is the position of a record that has yet to be appended.
type pendingCommit struct {
	isKnown  sync.WaitGroup
	position int64
}

// Dependency covers all that the transaction has seen, and all that it changes until
// it lets go of its locks.
func (l *Locks) Dependency() Dependency {
	if l.journal == nil || l.held == 0 && l.claim == nil && l.journal.IsEmpty() {
		return Dependency{position: l.observed}
	}
	if l.pending == nil {
		l.pending = new(pendingCommit)
		l.pending.isKnown.Add(1)
	}
	return Dependency{pending: l.pending}
}

// Dependencies gathers those of one receiver's messages. It is safe for concurrent use.
type Dependencies struct {
	mu       sync.Mutex
	position int64
	pending  []*pendingCommit
}

// Add must come before the message is queued.
func (all *Dependencies) Add(d Dependency) {
	if d == (Dependency{}) {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.position = max(all.position, d.position)
	if n := len(all.pending); d.pending != nil && (n == 0 || all.pending[n-1] != d.pending) {
		all.pending = append(all.pending, d.pending)
	}
}

// Position returns one that covers them all. It waits for the transactions that are still
// under way, so the caller must hold no lock. Only one call may run at a time.
func (all *Dependencies) Position() int64 {
	all.mu.Lock()
	position, pending := all.position, all.pending
	all.position, all.pending = 0, nil
	all.mu.Unlock()
	for _, p := range pending {
		p.isKnown.Wait()
		position = max(position, p.position)
	}
	return position
}
