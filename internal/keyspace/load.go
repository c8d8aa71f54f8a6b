package keyspace

import (
	"fmt"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/codec"
)

// Load puts the keys that a [Checkpoint] encoded in a new store, which may not be used until
// EndLoading. Several loads may run at once. If decode returns part of a value along with
// its error, that part is kept, for the sake of a repair.
func (s *Store) Load(d *codec.Decoder, decode func(*codec.Decoder) (Value, error)) error {
	for d.More() {
		db, key, deadline := DecodeKey(d)
		value, err := decode(d)
		if value != nil {
			st := &s.stripes[stripeOf(key)]
			st.mu.Lock()
			t := st.tableOf(db)
			t.suffixed.count(key, 1)
			t.setUnordered(t.keys.Append(key), value, deadline, false)
			st.mu.Unlock()
		}
		if err != nil {
			return fmt.Errorf("key %.80q in database %d: %w", key, db, err)
		}
	}
	return nil
}

// DecodeKey reads what a [Checkpoint] encoded before a value.
func DecodeKey(d *codec.Decoder) (db int, key []byte, deadline int64) {
	return d.Below(Databases), d.Bytes(), int64(d.Uint())
}

// EndLoading indexes the keys. Done a table at a time, that stays within the processor's cache.
func (s *Store) EndLoading() {
	for st := range s.each(allStripes) {
		for _, t := range st.tables {
			if t == nil {
				continue
			}
			for _, id := range slices.Backward(t.keys.Index()) {
				t.suffixed.count(t.keys.Name(id), -1)
				t.follow(id, t.keys.Discard(id))
			}
			for id := range t.chores.through(math.MaxInt64) {
				t.timed.add(id)
			}
		}
	}
}
