package keyspace

import (
	"slices"
	"sync"
)

// A claim is one transaction's hold on some lock names once it has narrowed its locks.
type claim struct {
	keys          [][]byte
	stripes       stripeSet
	done, stalled chan struct{}
	// waiting counts those who met the claim and have yet to try again.
	// Its owner lets them do so before it goes on, or a client that sends one
	// long command after another would shut them out for good.
	waiting sync.WaitGroup
}

func (c *claim) await(givesUp bool) (hasEnded bool) {
	if givesUp {
		select {
		case <-c.done:
		case <-c.stalled:
			return isClosed(c.done)
		}
	}
	<-c.done
	return true
}

func isClosed(signal chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// dismiss lets the owners of claims that have been met go on.
func dismiss(met []*claim) []*claim {
	for _, c := range met {
		c.waiting.Done()
	}
	return met[:0]
}

// Narrow lets go of everything but keys, which must be locked, so that long
// work on their values delays nobody else. They stay available as before, and
// the transaction must be unlocked before it locks anything else.
//
// A second call keeps the first one's keys. After LockAll it does nothing.
func (l *Locks) Narrow(keys [][]byte) {
	l.mustOwn()
	if l.exclusive {
		return
	}
	if l.claim == nil {
		l.claim = &claim{keys: slices.Clip(keys), done: make(chan struct{}), stalled: make(chan struct{})}
		for _, key := range keys {
			l.claimKey(key)
		}
		l.flushJournal(false)
	}
	l.hold(0)
}

// claimKey needs the key's stripe, and no other transaction's claim on it.
func (l *Locks) claimKey(key []byte) (isNew bool) {
	n := stripeOf(key)
	st := &l.store.stripes[n]
	isNew = st.claimOf(key) == nil // which it is not if another key has that lock name
	if isNew {
		st.claims.Add(string(LockName(key)), l.claim)
		l.claim.stripes |= 1 << n
	}
	return isNew
}

// IsNarrowed reports whether Narrow has been called since the last Unlock.
func (l *Locks) IsNarrowed() bool { return l.claim != nil }

// Stall says that a narrowed transaction may never end; see [Locks.GivesUp].
func (l *Locks) Stall() {
	if c := l.claim; c != nil && !isClosed(c.stalled) {
		close(c.stalled)
	}
}

// TryExtend makes one more key available, and keeps those that are locked, unless a long command
// has it. It may narrow the locks.
func (l *Locks) TryExtend(locked [][]byte, key []byte) (isAvailable bool) {
	if l.covers(locked, key) {
		return true
	}
	l.Narrow(locked)
	stripe := stripeSet(1) << stripeOf(key)
	l.hold(stripe)
	isAvailable = l.claimOn(stripe, [][]byte{key}, l.claim) == nil
	if isAvailable {
		l.addToClaim(key)
	}
	return isAvailable
}

// Extend is TryExtend that waits. Two transactions that did so could wait for each other, so
// the caller must see to it that only one at a time may.
func (l *Locks) Extend(locked [][]byte, key []byte) {
	if l.covers(locked, key) {
		return
	}
	l.Narrow(locked)
	l.acquire(1<<stripeOf(key), [][]byte{key}, l.claim, toWrite)
	l.addToClaim(key)
}

// ExtendToAll is Extend for every key. From then on it is as after LockAll.
func (l *Locks) ExtendToAll(locked [][]byte) {
	if !l.exclusive {
		l.Narrow(locked)
		l.acquire(allStripes, nil, l.claim, toWrite)
		l.exclusive = true
	}
}

// covers may say no of a key that is available, where finding out would cost more than narrowing.
func (l *Locks) covers(locked [][]byte, key []byte) bool {
	const few = 16
	name := LockName(key)
	return l.exclusive || slices.ContainsFunc(locked[:min(len(locked), few)], func(other []byte) bool { return string(LockName(other)) == string(name) })
}

func (l *Locks) addToClaim(key []byte) {
	isNew := l.claimKey(key)
	if isNew {
		l.claim.keys = append(l.claim.keys, slices.Clone(LockName(key)))
	}
}
