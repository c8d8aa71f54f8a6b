// Package tidy has a map for entries that come and go.
//
// Go's maps never shrink, so one that has been large should be dropped when it
// empties. But dropping every empty map would make a new one for each brief entry,
// which costs more than all else that a WATCH or a SUBSCRIBE does.
package tidy

import (
	"iter"
	"maps"
)

// small is how many entries fit the least that Go allocates for a map.
const small = 8

// A Map gives its memory back when it empties, unless it has always been small. The
// zero Map is ready to use.
type Map[K comparable, V any] struct {
	entries  map[K]V
	hasGrown bool
}

// Len counts the entries.
func (m *Map[K, V]) Len() int { return len(m.entries) }

// Get returns the value of a key, or the zero value.
func (m *Map[K, V]) Get(key K) V { return m.entries[key] }

// All yields the entries in no order. They may be deleted meanwhile.
func (m *Map[K, V]) All() iter.Seq2[K, V] { return maps.All(m.entries) }

// Set gives a key a value.
func (m *Map[K, V]) Set(key K, value V) {
	if m.entries == nil {
		m.entries = map[K]V{}
	}
	m.entries[key] = value
	m.hasGrown = m.hasGrown || len(m.entries) > small
}

// Delete removes a key, if it is there.
func (m *Map[K, V]) Delete(key K) {
	if delete(m.entries, key); m.hasGrown && len(m.entries) == 0 {
		*m = Map[K, V]{}
	}
}
