package keyspace

import (
	"math"
	"sync"

	"github.com/rankd/rankd/internal/base/dict"
)

// A claim is one transaction's hold on some lock names while it has stepped aside.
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
func (tx *Tx) Lock(keys [][]byte) { tx.LockHinted(keys, Hint{}) }

// LockHinted is Lock with what [Tx.Warm] has found out about the first of keys, if anything.
func (tx *Tx) LockHinted(keys [][]byte, hint Hint) {
	switch {
	case len(keys) == 0:
		tx.Unlock()
	case len(keys) > 1:
		tx.exclusive = false
		tx.acquire(tx.store.stripesOf(keys), keys)
	case tx.exclusive || !tx.recent.isAt(keys[0]):
		if !hint.isSet {
			hint = Hint{stripe: uint8(tx.store.stripeOf(keys[0])), id: dict.None}
		}
		tx.exclusive = false
		tx.acquire(1<<hint.stripe, keys)
		tx.recent = slot{key: keys[0], db: unsought, stripe: &tx.store.stripes[hint.stripe], id: hint.id}
	}
}

// LockAll makes every key available. It waits for all long commands to end.
func (tx *Tx) LockAll() {
	if !tx.exclusive {
		tx.acquire(allStripes, nil)
		tx.exclusive = true
	}
}

// acquire returns holding stripes, with no claim on keys: on any, if keys is nil.
func (tx *Tx) acquire(stripes stripeSet, keys [][]byte) {
	var met []*claim
	for attempt := 1; ; attempt++ {
		if stripes&^tx.held != 0 {
			tx.moveTo(stripes)
		}
		obstacle := tx.claimOn(stripes, keys)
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
		tx.Unlock()
		<-obstacle.done
		tx.hasWaited = true
	}
}

// HasWaited reports whether a long command has been in the way since it was last asked.
func (tx *Tx) HasWaited() bool {
	hasWaited := tx.hasWaited
	tx.hasWaited = false
	return hasWaited
}

// moveTo swaps the locks for others, and keeps the instant unless it is too early for them.
func (tx *Tx) moveTo(stripes stripeSet) {
	knowsTime := tx.knowsTime && tx.claim == nil
	tx.Unlock()
	tx.knowsTime = tx.hold(stripes) <= tx.now && knowsTime
}

func (tx *Tx) claimOn(stripes stripeSet, keys [][]byte) *claim {
	anyClaims := false
	for st := range tx.store.each(stripes) {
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
		if c := tx.store.stripes[tx.store.stripeOf(keys[i])].claimOf(keys[i]); c != nil {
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
func (tx *Tx) hold(stripes stripeSet) (usedAt int64) {
	leftAt := tx.now
	if !tx.knowsTime || tx.claim != nil { // others have come and gone since a long command's instant
		leftAt = anyTime
	}
	for st := range tx.store.each(tx.held) {
		st.usedAt = leftAt
		st.mu.Unlock()
	}
	for st := range tx.store.each(stripes) {
		st.mu.Lock()
		tx.observed, usedAt = max(tx.observed, st.written), max(usedAt, st.usedAt)
	}
	tx.held, tx.recent = stripes, slot{}
	return usedAt
}

// StepAside lets go of everything but keys, which must be locked, so that long
// work on their values delays nobody else. They stay available as before, and
// the transaction must be unlocked before it locks anything else.
//
// A second call keeps the first one's keys. After LockAll it does nothing.
func (tx *Tx) StepAside(keys [][]byte) {
	if tx.exclusive {
		return
	}
	if tx.claim == nil {
		tx.claim = &claim{keys: keys, stripes: tx.store.stripesOf(keys), done: make(chan struct{})}
		for _, key := range keys {
			st := &tx.store.stripes[tx.store.stripeOf(key)]
			if st.claimOf(key) == nil { // which it is not if another of the keys has that lock name
				st.claims.Add(string(LockName(key)), tx.claim)
			}
		}
		tx.publish(tx.complete, min(tx.complete, tx.reserved))
	}
	tx.hold(0)
}

// IsAside reports whether the transaction has stepped aside.
func (tx *Tx) IsAside() bool { return tx.claim != nil }

// Unlock lets go of everything. It may be called when nothing is held.
func (tx *Tx) Unlock() {
	c := tx.claim
	if c != nil {
		tx.hold(c.stripes)
	}
	tx.publish(len(tx.record.Buffer), tx.reserved)
	if c != nil {
		for _, key := range c.keys {
			st := &tx.store.stripes[tx.store.stripeOf(key)]
			st.claims.Delete(string(LockName(key)))
		}
		close(c.done)
	}
	tx.hold(0)
	tx.claim, tx.exclusive, tx.knowsTime = nil, false, false
	if c != nil {
		c.waiting.Wait()
	}
}
