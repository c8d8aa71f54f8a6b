package keyspace

import (
	"reflect"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
)

// manyKeys is the size from which a store no longer fits the processor's cache.
const manyKeys = 20_000

// IsLarge reports whether, as of the latest sweep, the store is worth prefetching.
func (tx *Tx) IsLarge() bool { return tx.store.isLarge.Load() }

// A Compact value may keep all its contents in one allocation.
type Compact interface {
	// Packed returns that allocation, or nil.
	Packed() []byte
}

// A Hint is a key's stripe, and where in that it probably is. It spares the lookup two
// hashes and a search. The zero Hint says nothing.
type Hint struct {
	isSet  bool
	stripe uint8
	id     dict.ID
}

// An Opener is given what is probably the value of each key, or nil. It may only read
// them, and only until it returns.
type Opener func(values [cpucache.Batch]Value)

// Prefetch loads into the processor's cache what looking up some keys will touch, up to
// [cpucache.Batch] of them, and sets a hint for each. It lets go of any locks, and passes
// over the keys whose stripes are busy rather than wait.
//
// If there is an opener, the start of each value is loaded too, and it may prefetch the rest.
func (tx *Tx) Prefetch(keys [][]byte, hints []Hint, opener Opener) {
	tx.Unlock()
	var held stripeSet // not tx.held: a look that has no effect leaves usedAt as it is
	defer func() {
		for st := range tx.store.each(held) {
			st.mu.RUnlock()
		}
	}()
	var tables [cpucache.Batch]*table
	var hashes [cpucache.Batch]uint64
	var lines cpucache.Lines
	for n, key := range keys {
		i := stripeOf(key)
		hints[n] = Hint{true, uint8(i), dict.None}
		st := &tx.store.stripes[i]
		if held&(1<<i) == 0 && !st.mu.TryRLock() {
			continue
		}
		// A value under a claim may be changing.
		held |= 1 << i
		if st.tables[tx.DB] != nil && st.claims.Len() == 0 {
			tables[n] = st.tables[tx.DB]
			hashes[n] = tables[n].keys.WantHome(&lines, key)
		}
	}
	lines.Load()

	var slots [cpucache.Batch]*Value
	for n, t := range tables[:len(keys)] {
		if t == nil {
			continue
		}
		if id := t.keys.GuessOne(hashes[n]); id != dict.None {
			hints[n].id, slots[n] = id, t.values.At(id)
			t.want(&lines, id)
		}
	}
	lines.Load()
	if opener != nil {
		var values [cpucache.Batch]Value
		prefetchValues(&lines, slots[:len(keys)], values[:])
		opener(values)
	}
}

func prefetchValues(lines *cpucache.Lines, slots []*Value, values []Value) {
	for n, slot := range slots {
		if slot != nil {
			values[n] = *slot
			cpucache.Want(lines, (*byte)(reflect.ValueOf(*slot).UnsafePointer()))
		}
	}
	lines.Load()
	for _, value := range values[:len(slots)] {
		if compact, ok := value.(Compact); ok {
			if packed := compact.Packed(); len(packed) > 0 {
				cpucache.Want(lines, &packed[0])
			}
		}
	}
	lines.Load()
}

// prefetchRemoval prefetches the removal of up to a batch of keys.
func (t *table) prefetchRemoval(ids []dict.ID) {
	var lines cpucache.Lines
	for _, id := range ids {
		t.want(&lines, id)
	}
	lines.Load()
	var lasts [cpucache.Batch]dict.ID
	t.keys.PrefetchRemoval(ids, lasts[:])
}

// want adds what a table has for a key: its name, its value and its deadline.
func (t *table) want(lines *cpucache.Lines, id dict.ID) {
	const mostLines = 5
	lines.MakeRoom(mostLines)
	t.keys.WantNames(lines, []dict.ID{id})
	cpucache.WantAll(lines, t.values.At(id))
	if t.deadlines.instants.Has(id) {
		cpucache.Want(lines, t.deadlines.instants.At(id))
	}
}
