package keyspace

import (
	"bytes"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/rankd/rankd/internal/base/dict"
)

// The methods in this file work on a whole database, and need LockAll.

func (tx *Tx) mustBeExclusive() {
	if !tx.exclusive {
		panic("keyspace: use of a database that is not locked")
	}
}

// tables yields the tables of the current database.
func (tx *Tx) tables(yield func(*table) bool) {
	tx.mustBeExclusive()
	for n := range tx.store.stripes {
		if t := tx.store.stripes[n].tables[tx.DB]; t != nil && t.keys.Len() > 0 && !yield(t) {
			return
		}
	}
}

// Len returns the number of keys, including expired ones that await a sweep.
func (tx *Tx) Len() (n int) {
	tx.mustBeExclusive()
	stripes, db := &tx.store.stripes, uint(tx.DB)%Databases
	for i := range stripes {
		if t := stripes[i].tables[db]; t != nil {
			n += t.keys.Len()
		}
	}
	return n
}

// Flush removes every key of the databases [from, to).
func (tx *Tx) Flush(from, to int) {
	selected := tx.DB
	for n := range tx.store.stripes {
		st := &tx.store.stripes[n]
		if st.listeners.Len() > 0 {
			tx.warnOfFlush(st, from, to)
		}
		for db, t := range st.tables[from:to] {
			if t != nil {
				st.tables[from+db], tx.unrecorded = nil, true
			}
		}
	}
	tx.DB, tx.recent = selected, slot{}
}

func (tx *Tx) warnOfFlush(st *stripe, from, to int) {
	for name, l := range st.listeners.All() {
		key := []byte(name.Key)
		if tx.DB = name.DB; from <= tx.DB && tx.DB < to && (tx.Get(key) != nil || isTended(tx.Get(LockName(key)))) {
			st.warn(l, Change{Flushed: true})
		}
	}
}

// RandomKey returns any key, with equal chances. It is valid until the next change.
func (tx *Tx) RandomKey() (key []byte, found bool) {
	for n := tx.Len(); n > 0; n-- {
		i := rand.IntN(n)
		for t := range tx.tables {
			if i >= t.keys.Len() {
				i -= t.keys.Len()
				continue
			}
			id := t.keys.At(i)
			if !t.expired(id, tx.Now) {
				return t.keys.Name(id), true
			}
			tx.find(bytes.Clone(t.keys.Name(id))) // removes it
			break
		}
	}
	return nil, false
}

// Scan visits about count keys from a cursor, and returns the next cursor.
// Scanning from 0 until it returns 0 visits each key that stays exactly once.
func (tx *Tx) Scan(cursor uint64, count int, visit func(key []byte, value Value)) uint64 {
	// A cursor is a stripe's number, then the 32 bits of its table's cursor.
	for n, within := cursor>>32, uint32(cursor); n < stripeCount; n, within = n+1, 0 {
		t := tx.store.stripes[n].tables[tx.DB]
		if t == nil || t.keys.Len() == 0 {
			continue
		}
		if count <= 0 {
			return n << 32
		}
		within = t.keys.Scan(within, count, func(id dict.ID) {
			count--
			if !t.expired(id, tx.Now) {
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
func (tx *Tx) Keys(yield func([]byte) bool) {
	for t := range tx.tables {
		if !t.yieldKeys(tx.Now(), yield) {
			return
		}
	}
}

// FreezeKeys is Keys as of now, for use after the locks have gone. Call release
// when done.
func (tx *Tx) FreezeKeys() (keys iter.Seq[[]byte], release func()) {
	var frozen []*table
	for t := range tx.tables {
		frozen = append(frozen, t.freeze())
	}
	now := tx.Now()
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
		if !t.expired(id, func() int64 { return now }) && !yield(t.keys.Name(id)) {
			return false
		}
	}
	return true
}

// TendedKeys yields the keys whose values are [Tended].
func (tx *Tx) TendedKeys(yield func([]byte) bool) {
	for t := range tx.tables {
		for id := range t.chores.through(math.MaxInt64) {
			if !t.expired(id, tx.Now) && !yield(t.keys.Name(id)) {
				return
			}
		}
	}
}
