package keyspace

import "bytes"

func (tx *Tx) expire(s *slot) {
	s.remove()
	s.stripe.expired++
	s.listeners().warnWatchers()
}

// sweepStep is how many keys go under one hold of a stripe: some 50 µs of work.
const sweepStep = 128

// Sweep removes up to sweepStep expired keys from each stripe, one stripe at a
// time, and reports whether there may be more. Nothing may be locked.
func (tx *Tx) Sweep() (more bool) {
	for n := range tx.store.stripes {
		tx.hold(1 << n)
		more = tx.sweep(&tx.store.stripes[n]) || more
		tx.Unlock()
	}
	return more
}

func (tx *Tx) sweep(st *stripe) (more bool) {
	budget := sweepStep
	for db, t := range st.tables {
		if t == nil || t.expiring() == 0 {
			continue
		}
		// Removing a key changes the IDs of others, so they are noted by name.
		var due [][]byte
		t.due.AscendLessThan(deadline{at: tx.Now()}, func(d deadline) bool {
			if key := t.keys.Name(d.id); st.claimOf(key) == nil {
				due = append(due, bytes.Clone(key))
			}
			return len(due) < budget
		})
		tx.DB = db
		for _, key := range due {
			tx.find(key)
		}
		if budget -= len(due); budget == 0 {
			return true
		}
	}
	return false
}
