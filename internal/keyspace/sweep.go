package keyspace

import (
	"iter"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
)

// A Tended value has work to do as time passes, whether or not anyone uses it.
type Tended interface {
	Value
	// Due returns when it next has any. It is asked after each change.
	Due() int64
	// Tend does a short step of that work. key is locked, and holds the value.
	Tend(tx *Tx, key []byte)
}

func isTended(value Value) bool {
	_, is := value.(Tended)
	return is
}

func (tx *Tx) expire(s *slot) {
	tx.recordExpiry(s)
	s.stripe.expired++
	tx.announce(s, s.remove(), nil)
}

// Under one hold of a stripe go sweepStep expired keys, some 10 µs of work, and a
// step of each of choreStep values.
const (
	sweepStep = cpucache.Batch
	choreStep = 4
)

// Sweep does a bounded amount of the work that is due in each stripe, one stripe at
// a time, and reports whether it found any. Nothing may be locked.
func (tx *Tx) Sweep() (found bool) {
	var census Census
	for n := range tx.store.stripes {
		tx.hold(1 << n)
		census.add(&tx.store.stripes[n])
		done, err := tx.sweep(&tx.store.stripes[n])
		if tx.Unlock(); err != nil {
			return false // expired keys stay, unseen, until the log can take their removal
		}
		found = found || done > 0
	}
	tx.store.isLarge.Store(census.Total() >= manyKeys)
	return found
}

func (tx *Tx) sweep(st *stripe) (done int, err error) {
	for db, t := range st.tables {
		if t == nil || done >= sweepStep {
			continue
		}
		t.deadlines.tidy()
		t.chores.tidy()
		if t.deadlines.len+t.chores.len == 0 {
			continue
		}
		tx.DB = db
		var room [sweepStep + choreStep]dict.ID
		ids := st.appendDue(room[:0], t, t.deadlines.through(tx.Now()-1), sweepStep-done)
		t.warmRemoval(ids)
		ids = st.appendDue(ids, t, t.chores.through(tx.Now()), len(ids)+choreStep)
		done += len(ids)
		for _, key := range t.copyKeys(ids) {
			if err := tx.Reserve(RecordSize(key)); err != nil {
				return done, err
			}
			// Looking a key up is enough to expire it.
			if tended, ok := tx.Edit(key).(Tended); ok {
				tended.Tend(tx, key)
				t.scheduleChore(tx.find(key).id)
			}
		}
	}
	return done, nil
}

// appendDue appends the keys that nobody has claimed, until ids has so many.
func (st *stripe) appendDue(ids []dict.ID, t *table, due iter.Seq[dict.ID], limit int) []dict.ID {
	for id := range due {
		if st.claims.Len() == 0 || st.claimOf(t.keys.Name(id)) == nil {
			if ids = append(ids, id); len(ids) == limit {
				break
			}
		}
	}
	return ids
}

// copyKeys returns names that stay valid, as removing one key moves others.
func (t *table) copyKeys(ids []dict.ID) [][]byte {
	size := 0
	for _, id := range ids {
		size += len(t.keys.Name(id))
	}
	keys, text := make([][]byte, len(ids)), make([]byte, 0, size)
	for i, id := range ids {
		start := len(text)
		text = append(text, t.keys.Name(id)...)
		keys[i] = text[start:]
	}
	return keys
}
