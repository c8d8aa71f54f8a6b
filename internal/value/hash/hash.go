// Package hash maps fields to values, both strings of bytes.
//
// A small hash is a list in one allocation, in the order of insertion. Past
// Redis's limits it becomes a table for good, as Redis's does: a dictionary of
// fields, with the values in pages beside it.
//
// The bytes that a hash hands out must not be modified, and are valid until it
// changes. A Hash is not safe for concurrent use, but clones are independent.
package hash

import (
	"bytes"
	"iter"
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/packed"
)

// A Hash is a map from fields to values. The zero Hash is empty.
type Hash struct {
	small list // while large is nil
	large *table
}

// Len returns the number of fields.
func (h *Hash) Len() int {
	if h.large != nil {
		return h.large.fields.Len()
	}
	return h.small.len()
}

// IsSmall reports whether the hash is a list, and so has an order.
func (h *Hash) IsSmall() bool { return h.large == nil }

// Size returns the bytes of memory that the hash holds, less its own.
func (h *Hash) Size() int {
	size := cap(h.small)
	if h.large != nil {
		size += h.large.size()
	}
	return size
}

// Get returns the value of a field.
func (h *Hash) Get(field []byte) (value []byte, found bool) {
	if h.large == nil {
		value, _, found = h.small.find(field)
	} else if id, has := h.large.fields.Find(field); has {
		value, found = h.large.value(id), true
	}
	return value, found
}

// Set gives a field a copy of value, and reports whether the field is new.
func (h *Hash) Set(field, value []byte) (added bool) {
	if h.large == nil {
		if added, fits := h.small.set(field, value); fits {
			return added
		}
		large := newTable()
		for field, value := range h.From(0) {
			large.set(field, value)
		}
		*h = Hash{large: large}
	}
	return h.large.set(field, value)
}

// SetAll is Set for each field and value of a list of both, and returns how many fields
// are new. It is several times faster than Set in a loop.
func (h *Hash) SetAll(pairs [][]byte) (added int) {
	before, areMany := h.Len(), len(pairs) >= 2*packed.FilterFrom
	if areMany && h.large == nil {
		pairs = h.small.appendNew(pairs)
	}
	for batch := range slices.Chunk(pairs, 2*cpucache.Batch) {
		if areMany && h.Len() >= dict.PrefetchFrom {
			var fields [cpucache.Batch][]byte
			for i := range len(batch) / 2 {
				fields[i] = batch[2*i]
			}
			h.Prefetch(fields[:len(batch)/2])
		}
		for pair := range slices.Chunk(batch, 2) {
			h.Set(pair[0], pair[1])
		}
	}
	return h.Len() - before
}

// Grow prepares an empty hash for n fields.
func (h *Hash) Grow(n int) {
	if n > maxListEntries {
		h.large = newTable()
		h.large.fields.Reserve(n)
	}
}

// Remove takes a field out, and reports whether it was there.
func (h *Hash) Remove(field []byte) bool {
	if h.large != nil {
		return h.large.remove(field)
	}
	return h.small.remove(field)
}

// At returns entry i, for 0 ≤ i < Len. Any change renumbers the entries.
func (h *Hash) At(i int) (field, value []byte) {
	if h.large != nil {
		return h.large.entry(h.large.fields.At(i))
	}
	field, value, _ = h.small.entry(h.small.offsetOf(i))
	return field, value
}

// From yields the fields and values from entry i on.
func (h *Hash) From(i int) iter.Seq2[[]byte, []byte] {
	return func(yield func(field, value []byte) bool) {
		if h.large != nil {
			for id := range h.large.fields.From(i) {
				if !yield(h.large.entry(id)) {
					return
				}
			}
			return
		}
		for offset := h.small.offsetOf(i); offset < len(h.small); {
			var field, value []byte
			field, value, offset = h.small.entry(offset)
			if !yield(field, value) {
				return
			}
		}
	}
}

// Scan visits about count entries from a cursor; see [dict.Dict.Scan]. A small
// hash is visited whole.
func (h *Hash) Scan(cursor uint32, count int, visit func(field, value []byte)) uint32 {
	if h.large != nil {
		return h.large.fields.Scan(cursor, count, func(id dict.ID) { visit(h.large.entry(id)) })
	}
	for field, value := range h.From(0) {
		visit(field, value)
	}
	return 0
}

// Prefetch loads into the processor's cache what looking up some fields will touch.
// It takes up to [cpucache.Batch] of them.
func (h *Hash) Prefetch(fields [][]byte) {
	if h.large != nil {
		h.large.prefetch(fields)
	}
}

// Dict returns the fields of a large hash, or nil, so that the holder of many can prefetch them together.
func (h *Hash) Dict() *dict.Dict {
	if h.large == nil {
		return nil
	}
	return &h.large.fields
}

// Clone returns an independent copy. That of a large hash shares its pages.
func (h *Hash) Clone() Hash {
	if h.large != nil {
		return Hash{large: h.large.clone()}
	}
	return Hash{small: bytes.Clone(h.small)}
}

// Release empties the hash, so that its clones stop copying pages.
func (h *Hash) Release() {
	if h.large != nil {
		h.large.release()
	}
	*h = Hash{}
}

// Packed returns the one allocation of the compact form, or nil, so that the holder
// of many can prefetch them together. Its bytes mean nothing to the caller.
func (h *Hash) Packed() []byte { return h.small }
