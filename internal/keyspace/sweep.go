package keyspace

import (
	"github.com/rankd/rankd/internal/cpucache"
	"github.com/rankd/rankd/internal/dict"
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
		if t == nil || t.deadlines.len()+t.chores.len() == 0 || done >= sweepStep {
			continue
		}
		tx.DB = db
		t.warmExpiry(tx.Now() - 1)
		expired, seen := st.due(t, &t.deadlines, tx.Now()-1, sweepStep-done)
		chores, seenChores := st.due(t, &t.chores, tx.Now(), choreStep)
		done += seen + seenChores
		for _, key := range append(expired, chores...) {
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

// due looks at up to limit unclaimed keys, and returns those that are due by an
// instant. It copies them, because removing one key moves others.
func (st *stripe) due(t *table, s *schedule, by int64, limit int) (keys [][]byte, seen int) {
	var putOff []dict.ID
	var names []byte
	for id := range s.through(by) {
		if key := t.keys.Name(id); s.get(id) > by {
			putOff = append(putOff, id)
		} else if st.claimOf(key) == nil {
			if keys == nil {
				keys, names = make([][]byte, 0, limit), make([]byte, 0, limit*min(len(key), 64))
			}
			names = append(names, key...)
			keys = append(keys, names[len(names)-len(key):])
		}
		if seen = len(keys) + len(putOff); seen == limit {
			break
		}
	}
	for _, id := range putOff {
		s.file(id, s.get(id))
	}
	return keys, seen
}
