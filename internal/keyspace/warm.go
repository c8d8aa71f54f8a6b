package keyspace

import (
	"reflect"
	"slices"

	"github.com/rankd/rankd/internal/cpucache"
	"github.com/rankd/rankd/internal/dict"
)

// manyKeys is the size from which a store no longer fits the processor's cache.
const manyKeys = 20_000

// IsLarge reports whether, as of the latest sweep, the store is worth warming.
func (tx *Tx) IsLarge() bool { return tx.store.isLarge.Load() }

// A Compact value may keep all its contents in one allocation.
type Compact interface {
	// Packed returns that allocation, or nil.
	Packed() []byte
}

// Warm loads into the processor's cache what looking up some keys will touch, up to
// [cpucache.Batch] of them. It lets go of any locks, and passes over the keys whose
// stripes are busy rather than wait.
func (tx *Tx) Warm(keys [][]byte) {
	tx.Unlock()
	var tables [cpucache.Batch]*table
	var hashes [cpucache.Batch]uint64
	var lines cpucache.Lines
	n := 0
	for _, key := range keys {
		i := tx.store.stripeOf(key)
		st := &tx.store.stripes[i]
		if tx.held&(1<<i) == 0 && !st.mu.TryLock() {
			continue
		}
		// A value under a claim may be changing.
		if tx.held |= 1 << i; st.tables[tx.DB] != nil && len(st.claims) == 0 {
			tables[n] = st.tables[tx.DB]
			hashes[n] = tables[n].keys.WantHome(&lines, key)
			n++
		}
	}
	lines.Load()

	var slots [cpucache.Batch]*Value
	found := slots[:0]
	for i, t := range tables[:n] {
		if id := t.keys.GuessOne(hashes[i]); id != dict.None {
			t.want(&lines, id)
			found = append(found, t.values.At(id))
		}
	}
	lines.Load()

	for _, value := range found {
		cpucache.Want(&lines, (*byte)(reflect.ValueOf(*value).UnsafePointer()))
	}
	lines.Load()
	for _, value := range found {
		if compact, ok := (*value).(Compact); ok {
			if packed := compact.Packed(); len(packed) > 0 {
				cpucache.Want(&lines, &packed[0])
			}
		}
	}
	lines.Load()
	tx.hold(0)
}

// warmExpiry warms the removal of the first batch of keys that expire by an instant.
func (t *table) warmExpiry(by int64) {
	hashes := make([]uint64, 0, cpucache.Batch)
	for hash := range t.deadlines.hashesThrough(by) {
		if hashes = append(hashes, hash); len(hashes) == cap(hashes) {
			break
		}
	}
	var guesses, lasts [cpucache.Batch]dict.ID
	t.keys.GuessHashes(hashes, guesses[:])
	ids := slices.DeleteFunc(guesses[:len(hashes)], func(id dict.ID) bool { return id == dict.None })
	var lines cpucache.Lines
	for _, id := range ids {
		t.want(&lines, id)
	}
	lines.Load()
	t.keys.WarmRemoval(ids, lasts[:])
}

// want adds what a table has for a key: its name, its value and its deadline.
func (t *table) want(lines *cpucache.Lines, id dict.ID) {
	t.keys.WantNames(lines, []dict.ID{id})
	cpucache.Want(lines, t.values.At(id))
	if t.deadlines.entries.Has(id) {
		cpucache.Want(lines, t.deadlines.entries.At(id))
	}
}
