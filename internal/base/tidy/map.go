// Package tidy has a map for entries that come and go.
//
// Go's maps never shrink, so one that has been large should be dropped when it
// empties. But dropping every empty map would make a new one for each brief entry,
// which costs more than all else that a WATCH or a SUBSCRIBE does. And as such a map
// often has a single entry, one is kept beside it, where it needs no hashing.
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
	first    entry[K, V]
	rest     map[K]V
	hasGrown bool
}

type entry[K comparable, V any] struct {
	key    K
	value  V
	isUsed bool
}

func (e *entry[K, V]) has(key K) bool { return e.isUsed && e.key == key }

// Len counts the entries.
func (m *Map[K, V]) Len() int {
	if m.first.isUsed {
		return len(m.rest) + 1
	}
	return len(m.rest)
}

// Get returns the value of a key, or the zero value.
func (m *Map[K, V]) Get(key K) (value V) {
	if m.first.has(key) {
		return m.first.value
	}
	if len(m.rest) > 0 {
		value = m.rest[key]
	}
	return value
}

// All yields the entries in no order. They may be deleted meanwhile.
func (m *Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if !m.first.isUsed || yield(m.first.key, m.first.value) {
			maps.All(m.rest)(yield)
		}
	}
}

// Add adds a key that the map does not have.
func (m *Map[K, V]) Add(key K, value V) {
	if !m.first.isUsed {
		m.first = entry[K, V]{key, value, true}
		return
	}
	if m.rest == nil {
		m.rest = map[K]V{}
	}
	m.rest[key] = value
	m.hasGrown = m.hasGrown || len(m.rest) > small
}

// Delete removes a key, if it is there.
func (m *Map[K, V]) Delete(key K) {
	if m.first.has(key) {
		m.first = entry[K, V]{}
		return
	}
	delete(m.rest, key)
	if m.hasGrown && len(m.rest) == 0 {
		m.rest, m.hasGrown = nil, false
	}
}
