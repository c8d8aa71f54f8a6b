package keyspace

import (
	"math"

	"github.com/rankd/rankd/internal/base/dict"
)

// Locks are what a transaction holds, and the instant that goes with them.
type Locks struct {
	// GivesUp, while it is set, has locking end with nothing held at a claim that has stalled.
	GivesUp bool
	// NeverWaits has it end so at any claim.
	NeverWaits bool

	store   *Store
	journal Journal

	held      stripeSet
	isShared  bool // see [Locks.Share]
	exclusive bool // after LockAll
	claim     *claim
	hasWaited bool

	// recent is the latest key that was looked up. Pipelines tend to name one
	// key again and again, and a command names its key at each step.
	recent slot

	clock     func() int64
	now       int64
	knowsTime bool

	observed int64
	pending  *pendingCommit // if a message waits for the record in progress
}

// Now returns one instant for as long as the locks are held. Whatever runs in
// that time arrived before it and is answered after it.
//
// Reading the clock costs a tenth of a quick command, so the instant also outlasts a
// move to other keys, unless they may have been used at a later one. Unlock ends it.
func (l *Locks) Now() int64 {
	if !l.knowsTime && l.clock != nil {
		l.now, l.knowsTime = l.clock(), true
	}
	return l.now
}

// Lock makes keys available until the next call to a locking method. Stripes that
// are held already stay held if they suffice, so a run of commands on one key
// locks once. The bytes of keys must stay as they are until Unlock.
func (l *Locks) Lock(keys [][]byte) { l.LockHinted(keys, Hint{}) }

// LockHinted is Lock with what [Tx.Prefetch] has found out about the first of keys, if anything.
func (l *Locks) LockHinted(keys [][]byte, hint Hint) {
	switch {
	case len(keys) == 0:
		l.Unlock()
	case len(keys) > 1:
		l.exclusive = false
		l.acquire(stripesOf(keys), keys, nil, toWrite)
	case l.exclusive || l.isShared || !l.recent.isAt(keys[0]):
		l.lockOne(keys, hint, toWrite)
	}
}

// Share is LockHinted for a read of one key, which other cores may then read too. While IsShared,
// the transaction must change nothing, not even a cache in the value. Nor may it clone or narrow.
// A stripe that is held already stays as it is held.
func (l *Locks) Share(keys [][]byte, hint Hint) {
	if l.exclusive || !l.recent.isAt(keys[0]) {
		l.lockOne(keys, hint, toShare)
	}
}

// IsShared reports whether others may be reading the locked key.
func (l *Locks) IsShared() bool { return l.isShared }

// A mode is how stripes are held.
type mode bool

const toWrite, toShare mode = false, true

func (l *Locks) lockOne(keys [][]byte, hint Hint, m mode) {
	if !hint.isSet {
		hint = Hint{stripe: uint8(stripeOf(keys[0])), id: dict.None}
	}
	l.exclusive = false
	l.acquire(1<<hint.stripe, keys, nil, m)
	if l.held != 0 {
		l.recent = slot{key: keys[0], db: unsought, stripe: &l.store.stripes[hint.stripe], id: hint.id}
	}
}

// LockAll makes every key available. It waits for all long commands to end.
func (l *Locks) LockAll() {
	if !l.exclusive {
		l.acquire(allStripes, nil, nil, toWrite)
		l.exclusive = l.held != 0
	}
}

// HoldsAny tells, after locking with GivesUp, whether that has succeeded.
func (l *Locks) HoldsAny() bool { return l.held != 0 }

// acquire returns holding stripes, with no claim on keys (on any, if keys is nil) but own. That is
// the transaction's if it is to be kept, or nil.
func (l *Locks) acquire(stripes stripeSet, keys [][]byte, own *claim, m mode) {
	var met []*claim
	for attempt := 1; ; attempt++ {
		switch {
		case stripes&^l.held == 0 && (m == toShare || !l.isShared):
		case own == nil:
			l.moveTo(stripes, m)
		default:
			l.hold(stripes)
		}
		obstacle := l.claimOn(stripes, keys, own)
		// Long commands that overlap could keep a transaction out for good. After a
		// few attempts it holds back each one that ends, until it is through.
		const patience = 4
		if obstacle == nil || attempt < patience {
			met = dismiss(met)
		}
		if obstacle == nil {
			return
		}
		obstacle.waiting.Add(1)
		met = append(met, obstacle)
		if own == nil {
			l.Unlock()
		} else {
			l.hold(0)
		}
		l.hasWaited = true
		hasEnded := !l.NeverWaits && obstacle.await(l.GivesUp)
		if !hasEnded {
			dismiss(met)
			return
		}
	}
}

// HasWaited reports whether a long command has been in the way since it was last asked.
func (l *Locks) HasWaited() bool {
	hasWaited := l.hasWaited
	l.hasWaited = false
	return hasWaited
}

// moveTo swaps the locks for others, and keeps the instant unless it is too early for them.
func (l *Locks) moveTo(stripes stripeSet, m mode) {
	knowsTime := l.knowsTime && l.claim == nil
	l.Unlock()
	l.knowsTime = l.holdAs(stripes, m) <= l.now && knowsTime
}

func (l *Locks) claimOn(stripes stripeSet, keys [][]byte, own *claim) *claim {
	anyClaims := false
	for st := range l.store.each(stripes) {
		if st.claims.Len() == 0 {
			continue
		}
		anyClaims = true
		if keys == nil {
			for _, c := range st.claims.All() {
				if c != own {
					return c
				}
			}
		}
	}
	for i := 0; anyClaims && i < len(keys); i++ {
		if c := l.store.stripes[stripeOf(keys[i])].claimOf(keys[i]); c != nil && c != own {
			return c
		}
	}
	return nil
}

func (st *stripe) claimOf(key []byte) *claim { return st.claims.Get(string(LockName(key))) }

// anyTime stands for an instant that is not known, and so may be later than any that is.
const anyTime = math.MaxInt64

func (l *Locks) hold(stripes stripeSet) { l.holdAs(stripes, toWrite) }

// holdAs lets go of the stripes that are held, and locks others. It returns the latest
// instant at which those were used.
func (l *Locks) holdAs(stripes stripeSet, m mode) (usedAt int64) {
	leftAt := l.now
	if !l.knowsTime || l.claim != nil { // others have come and gone since a long command's instant
		leftAt = anyTime
	}
	for st := range l.store.each(l.held) {
		if l.isShared {
			st.leaveShared(leftAt)
		} else {
			st.leave(leftAt)
		}
	}
	for st := range l.store.each(stripes) {
		if m == toShare {
			st.mu.RLock()
		} else {
			st.mu.Lock()
		}
		l.observed, usedAt = max(l.observed, st.written), max(usedAt, st.usedAt.Load())
	}
	l.held, l.isShared, l.recent = stripes, m == toShare, slot{}
	return usedAt
}

func (st *stripe) leave(at int64) {
	if st.usedAt.Load() != at { // it seldom differs, and a store costs as much as a lock
		st.usedAt.Store(at)
	}
	st.mu.Unlock()
}

// leaveShared lets no reader take back the instant of another. One that has not
// needed the time leaves no trace.
func (st *stripe) leaveShared(at int64) {
	for isNoted := at == anyTime; !isNoted; {
		latest := st.usedAt.Load()
		isNoted = latest != anyTime && latest >= at || st.usedAt.CompareAndSwap(latest, at)
	}
	st.mu.RUnlock()
}

// mustOwn stops a bug before it becomes a data race.
func (l *Locks) mustOwn() {
	if l.isShared {
		panic("keyspace: a change under a shared lock")
	}
}

// enter returns the stripe of a locked key, making sure that it is held.
func (l *Locks) enter(key []byte) *stripe {
	n := stripeOf(key)
	if stripe := stripeSet(1) << n; l.held&stripe == 0 {
		if l.claim == nil || l.claim.stripes&stripe == 0 {
			panic("keyspace: use of a key that is not locked")
		}
		l.hold(stripe)
	}
	return &l.store.stripes[n]
}

// Unlock lets go of everything. It may be called when nothing is held.
func (l *Locks) Unlock() {
	c := l.claim
	if c != nil && l.held != allStripes { // which may cover more than the claim does
		l.hold(c.stripes)
	}
	l.flushJournal(true)
	if c != nil {
		for _, key := range c.keys {
			l.store.stripes[stripeOf(key)].claims.Delete(string(LockName(key)))
		}
		close(c.done)
	}
	l.hold(0)
	l.claim, l.exclusive, l.knowsTime = nil, false, false
	if c != nil {
		c.waiting.Wait()
	}
}
