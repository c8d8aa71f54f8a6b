package keyspace

import (
	"iter"
	"math"
	"math/rand/v2"

	"github.com/rankd/rankd/internal/base/dict"
)

// A Database is a transaction's selected database as a whole.
type Database struct{ tx *Tx }

// Database needs LockAll.
func (tx *Tx) Database() Database {
	tx.mustBeExclusive()
	return Database{tx}
}

func (l *Locks) mustBeExclusive() {
	if !l.exclusive {
		panic("keyspace: use of a database that is not locked")
	}
}

// tables yields the tables that have keys.
func (d Database) tables(yield func(*table) bool) {
	for n := range d.tx.store.stripes {
		if t := d.tx.store.stripes[n].tables[d.tx.DB]; t != nil && t.keys.Len() > 0 && !yield(t) {
			return
		}
	}
}

// Len returns the number of keys, including overdue ones that await a sweep.
func (d Database) Len() (n int) {
	stripes, db := &d.tx.store.stripes, uint(d.tx.DB)%Databases
	for i := range stripes {
		if t := stripes[i].tables[db]; t != nil {
			n += t.keys.Len()
		}
	}
	return n
}

// RandomKey returns any key, with equal chances. It is valid until the next change.
func (d Database) RandomKey() (key []byte, found bool) {
	const draws = 100
	for n, draw := d.Len(), 0; n > 0 && draw < draws; draw++ {
		i := rand.IntN(n)
		for t := range d.tables {
			if i >= t.keys.Len() {
				i -= t.keys.Len()
				continue
			}
			if id := t.keys.At(i); !t.isOverdue(id, d.tx.Now) {
				return t.keys.Name(id), true
			}
			break
		}
	}
	for key := range d.Keys { // nearly all are overdue
		return key, true
	}
	return nil, false
}

// Scan visits about count keys from a cursor, and returns the next cursor.
// Scanning from 0 until it returns 0 visits each key that stays exactly once.
func (d Database) Scan(cursor uint64, count int, visit func(key []byte, value Value)) uint64 {
	// A cursor is a stripe's number, then the 32 bits of its table's cursor.
	for n, within := cursor>>32, uint32(cursor); n < stripeCount; n, within = n+1, 0 {
		t := d.tx.store.stripes[n].tables[d.tx.DB]
		if t == nil || t.keys.Len() == 0 {
			continue
		}
		if count <= 0 {
			return n << 32
		}
		within = t.keys.Scan(within, count, func(id dict.ID) {
			count--
			if !t.isOverdue(id, d.tx.Now) {
				visit(t.keys.Name(id), t.value(id))
			}
		})
		if within != 0 {
			return n<<32 | uint64(within)
		}
	}
	return 0
}

// Keys yields every key, for as long as the database stays locked and unchanged.
func (d Database) Keys(yield func([]byte) bool) {
	for t := range d.tables {
		if !t.yieldKeys(d.tx.Now(), yield) {
			return
		}
	}
}

// FreezeKeys is Keys as of now, for use after the locks have gone. Call release
// when done.
func (d Database) FreezeKeys() (keys iter.Seq[[]byte], release func()) {
	var frozen []*table
	for t := range d.tables {
		frozen = append(frozen, t.freeze())
	}
	now := d.tx.Now()
	keys = func(yield func([]byte) bool) {
		for _, t := range frozen {
			if !t.yieldKeys(now, yield) {
				return
			}
		}
	}
	return keys, func() {
		for _, t := range frozen {
			t.release()
		}
	}
}

func (t *table) yieldKeys(now int64, yield func([]byte) bool) bool {
	for id := range t.keys.From(0) {
		if !t.isOverdue(id, func() int64 { return now }) && !yield(t.keys.Name(id)) {
			return false
		}
	}
	return true
}

// TimedKeys returns the keys whose values are [Timed]. They are valid until a key is added
// or removed.
func (d Database) TimedKeys() (keys [][]byte) {
	for t := range d.tables {
		for id := range t.chores.through(math.MaxInt64) {
			if !t.isOverdue(id, d.tx.Now) {
				keys = append(keys, t.keys.Name(id))
			}
		}
	}
	return keys
}
