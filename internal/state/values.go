package state

import (
	"encoding/binary"
	"math"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/hash"
	"github.com/rankd/rankd/internal/value/set"
	"github.com/rankd/rankd/internal/value/zset"
)

// An Object is a value as MEMORY and OBJECT see it. Every type of value is one.
type Object interface {
	keyspace.Value
	// Size returns the bytes of heap that the value takes, itself included.
	Size() int
	// Encoding returns Redis's name for the nearest of its own forms.
	Encoding() string
}

// KindOf is a value's TYPE, except that it tells a board from a sorted set.
func KindOf(value keyspace.Value) string {
	if _, isBoard := value.(*Board); isBoard {
		return "board"
	}
	return value.Type()
}

func encodingOf(isCompact bool, otherwise string) string {
	if isCompact {
		return "listpack"
	}
	return otherwise
}

// A SortedSet is an [Object] and a [Collection].
type SortedSet struct{ zset.Set }

// Type is as in [keyspace.Value].
func (*SortedSet) Type() string { return "zset" }

// Clone is as in [keyspace.Value].
func (z *SortedSet) Clone() keyspace.Value { return &SortedSet{*z.Set.Clone()} }

// Size is as in [Object].
func (z *SortedSet) Size() int { return paged.SizeOf(z) + z.Set.Size() }

// Encoding is as in [Object].
func (z *SortedSet) Encoding() string { return encodingOf(z.IsCompact(), "skiplist") }

// Digest is as in [keyspace.Value].
func (z *SortedSet) Digest(add func([]byte)) {
	var fact []byte
	for member, score := range z.All() {
		fact = append(binary.LittleEndian.AppendUint64(fact[:0], math.Float64bits(score)), member...)
		add(fact)
	}
}

func (z *SortedSet) prefetchMembers(members [][]byte) {
	if z.WorthPrefetching() {
		var scores [cpucache.Batch]float64
		z.Scores(members, scores[:])
	}
}

// A Set is an [Object] and a [Collection].
type Set struct{ set.Set }

// Type is as in [keyspace.Value].
func (*Set) Type() string { return "set" }

// Clone is as in [keyspace.Value].
func (s *Set) Clone() keyspace.Value { return &Set{*s.Set.Clone()} }

// Size is as in [Object].
func (s *Set) Size() int { return paged.SizeOf(s) + s.Set.Size() }

// Encoding is as in [Object].
func (s *Set) Encoding() string {
	if s.IsIntegers() {
		return "intset"
	}
	return encodingOf(s.IsCompact(), "hashtable")
}

func (s *Set) prefetchMembers(members [][]byte) { s.Prefetch(members) }

// Digest is as in [keyspace.Value].
func (s *Set) Digest(add func([]byte)) {
	for member := range s.From(0) {
		add(member)
	}
}

// A Hash is an [Object] and a [Collection].
type Hash struct{ hash.Hash }

// Type is as in [keyspace.Value].
func (*Hash) Type() string { return "hash" }

// Clone is as in [keyspace.Value].
func (h *Hash) Clone() keyspace.Value { return &Hash{h.Hash.Clone()} }

// Size is as in [Object].
func (h *Hash) Size() int { return paged.SizeOf(h) + h.Hash.Size() }

// Encoding is as in [Object].
func (h *Hash) Encoding() string                { return encodingOf(h.IsSmall(), "hashtable") }
func (h *Hash) prefetchMembers(fields [][]byte) { h.Prefetch(fields) }

// Digest is as in [keyspace.Value].
func (h *Hash) Digest(add func([]byte)) {
	var fact []byte
	for field, value := range h.From(0) {
		fact = append(append(binary.AppendUvarint(fact[:0], uint64(len(field))), field...), value...)
		add(fact)
	}
}
