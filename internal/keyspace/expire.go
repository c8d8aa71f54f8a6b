package keyspace

import "bytes"

func (tx *Tx) expire(s *slot) {
	tx.recordExpiry(s)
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
		removed, err := tx.sweep(&tx.store.stripes[n])
		if tx.Unlock(); err != nil {
			return false // the keys stay, unseen, until the log can take their removal
		}
		more = more || removed == sweepStep
	}
	return more
}

func (tx *Tx) sweep(st *stripe) (removed int, err error) {
	for db, t := range st.tables {
		if t == nil || t.expiring() == 0 || removed == sweepStep {
			continue
		}
		// Removing a key changes the IDs of others, so they are noted by name.
		var due [][]byte
		t.due.AscendLessThan(deadline{at: tx.Now()}, func(d deadline) bool {
			if key := t.keys.Name(d.id); st.claimOf(key) == nil {
				due = append(due, bytes.Clone(key))
			}
			return removed+len(due) < sweepStep
		})
		tx.DB = db
		for _, key := range due {
			if err := tx.Reserve(RecordSize(key)); err != nil {
				return removed, err
			}
			tx.find(key)
			removed++
		}
	}
	return removed, nil
}
