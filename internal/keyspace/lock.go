package keyspace

import (
	"math"
	"sync"

	"github.com/rankd/rankd/internal/base/dict"
)

// Locks are what a transaction holds, and the instant that goes with them.
type Locks struct {
	store   *Store
	journal Journal

	held      stripeSet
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

// A claim is one transaction's hold on some lock names once it has narrowed its locks.
type claim struct {
	keys    [][]byte
	stripes stripeSet
	done    chan struct{}
	// waiting counts those who met the claim and have yet to try again.
	// Its owner lets them do so before it goes on, or a client that sends one
	// long command after another would shut them out for good.
	waiting sync.WaitGroup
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
		l.acquire(stripesOf(keys), keys)
	case l.exclusive || !l.recent.isAt(keys[0]):
		if !hint.isSet {
			hint = Hint{stripe: uint8(stripeOf(keys[0])), id: dict.None}
		}
		l.exclusive = false
		l.acquire(1<<hint.stripe, keys)
		l.recent = slot{key: keys[0], db: unsought, stripe: &l.store.stripes[hint.stripe], id: hint.id}
	}
}

// LockAll makes every key available. It waits for all long commands to end.
func (l *Locks) LockAll() {
	if !l.exclusive {
		l.acquire(allStripes, nil)
		l.exclusive = true
	}
}

// acquire returns holding stripes, with no claim on keys: on any, if keys is nil.
func (l *Locks) acquire(stripes stripeSet, keys [][]byte) {
	var met []*claim
	for attempt := 1; ; attempt++ {
		if stripes&^l.held != 0 {
			l.moveTo(stripes)
		}
		obstacle := l.claimOn(stripes, keys)
		// Long commands that overlap could keep a transaction out for good. After a
		// few attempts it holds back each one that ends, until it is through.
		const patience = 4
		if obstacle == nil || attempt < patience {
			for _, c := range met {
				c.waiting.Done()
			}
			met = met[:0]
		}
		if obstacle == nil {
			return
		}
		obstacle.waiting.Add(1)
		met = append(met, obstacle)
		l.Unlock()
		<-obstacle.done
		l.hasWaited = true
	}
}

// HasWaited reports whether a long command has been in the way since it was last asked.
func (l *Locks) HasWaited() bool {
	hasWaited := l.hasWaited
	l.hasWaited = false
	return hasWaited
}

// moveTo swaps the locks for others, and keeps the instant unless it is too early for them.
func (l *Locks) moveTo(stripes stripeSet) {
	knowsTime := l.knowsTime && l.claim == nil
	l.Unlock()
	l.knowsTime = l.hold(stripes) <= l.now && knowsTime
}

func (l *Locks) claimOn(stripes stripeSet, keys [][]byte) *claim {
	anyClaims := false
	for st := range l.store.each(stripes) {
		if st.claims.Len() == 0 {
			continue
		}
		anyClaims = true
		if keys == nil {
			for _, c := range st.claims.All() {
				return c
			}
		}
	}
	for i := 0; anyClaims && i < len(keys); i++ {
		if c := l.store.stripes[stripeOf(keys[i])].claimOf(keys[i]); c != nil {
			return c
		}
	}
	return nil
}

func (st *stripe) claimOf(key []byte) *claim { return st.claims.Get(string(LockName(key))) }

// anyTime stands for an instant that is not known, and so may be later than any that is.
const anyTime = math.MaxInt64

// hold lets go of the stripes that are held, and locks others. It returns the latest
// instant at which those were used.
func (l *Locks) hold(stripes stripeSet) (usedAt int64) {
	leftAt := l.now
	if !l.knowsTime || l.claim != nil { // others have come and gone since a long command's instant
		leftAt = anyTime
	}
	for st := range l.store.each(l.held) {
		st.usedAt = leftAt
		st.mu.Unlock()
	}
	for st := range l.store.each(stripes) {
		st.mu.Lock()
		l.observed, usedAt = max(l.observed, st.written), max(usedAt, st.usedAt)
	}
	l.held, l.recent = stripes, slot{}
	return usedAt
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

// Narrow lets go of everything but keys, which must be locked, so that long
// work on their values delays nobody else. They stay available as before, and
// the transaction must be unlocked before it locks anything else.
//
// A second call keeps the first one's keys. After LockAll it does nothing.
func (l *Locks) Narrow(keys [][]byte) {
	if l.exclusive {
		return
	}
	if l.claim == nil {
		l.claim = &claim{keys: keys, stripes: stripesOf(keys), done: make(chan struct{})}
		for _, key := range keys {
			st := &l.store.stripes[stripeOf(key)]
			if st.claimOf(key) == nil { // which it is not if another of the keys has that lock name
				st.claims.Add(string(LockName(key)), l.claim)
			}
		}
		l.flushJournal(false)
	}
	l.hold(0)
}

// IsNarrowed reports whether Narrow has been called since the last Unlock.
func (l *Locks) IsNarrowed() bool { return l.claim != nil }

// Unlock lets go of everything. It may be called when nothing is held.
func (l *Locks) Unlock() {
	c := l.claim
	if c != nil {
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
