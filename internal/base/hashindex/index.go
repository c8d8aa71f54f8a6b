// Package hashindex finds 32-bit values by the hash of a key that is stored
// elsewhere. It takes about 7 bytes a value at every size, and never moves
// more than a few thousand values at once.
//
// The space of hashes is split into ranges, and each range has a segment: a small
// open-addressed table of cache-line buckets. Two things change with size:
//
//   - Segments split in a fixed order, one for every segmentValues values
//     (linear hashing), so a hash leads to its segment without a directory.
//   - Each segment is rebuilt by itself, at whatever size keeps its load in
//     range. Power-of-two tables swing between 6 and 12 bytes a value instead.
//
// Both steps keep hashes in order, so a hash is a cursor that survives any
// resizing; see [Index.Scan].
//
// Go's map is no substitute: it cannot be cloned cheaply or resumed from a
// cursor, never shrinks, and would store each key a second time.
package hashindex

import (
	"math/bits"
	"slices"

	"github.com/rankd/rankd/internal/base/paged"
)

// Keys recomputes hashes for the index, which does not store them.
type Keys interface {
	// HashAll sets hashes[i] to the hash of the key of values[i].
	HashAll(values []uint32, hashes []uint64)
}

// An Index is a set of values. The zero Index is empty.
type Index struct {
	segments paged.Table[bucket]
	sizes    []int32 // values in each segment
	len      int
	moves    int // how often an insertion may have moved buckets
}

// Len returns the number of values.
func (x *Index) Len() int { return x.len }

// locate returns the segment whose range holds hash, and the depth of that
// range: how many leading bits its hashes have in common.
//
// Think of the ranges as the leaves of a binary tree, numbered as in a heap.
// When one splits, the left half keeps its segment, and the right half, 2n+1,
// gets the next free one, which is n.
func (x *Index) locate(hash uint64) (n int, depth uint) {
	count := uint64(len(x.sizes))
	depth = uint(bits.Len64(count - 1))
	node := (1<<63 | hash>>1) >> ((63 - depth) & 63)
	// This is 1 if the parent has yet to split. A branch would be a guess at a hash.
	up := (count - 1 - node>>1) >> 63
	return segmentOf(node >> up), (depth - uint(up)) & 63
}

// offsetOf places a hash within its range, as a fraction of 2^64. It goes by the bits
// that a cursor has, so that all the hashes of one cursor have one home.
func offsetOf(hash uint64, depth uint) uint64 { return hash >> 32 << 32 << depth }

// segmentOf undoes the left turns that led to node, then the last right turn.
func segmentOf(node uint64) int { return int(node >> (bits.TrailingZeros64(node) & 63) >> 1) }

// Find returns the value with this hash for which matches is true.
func (x *Index) Find(hash uint64, matches func(value uint32) bool) (uint32, bool) {
	if x.len == 0 {
		return 0, false
	}
	n, depth := x.locate(hash)
	s := segment(x.segments.Page(n))
	i := s.home(offsetOf(hash, depth))
	for range s {
		b := &s[i]
		for slots := b.match(tagOf(hash)); slots != 0; slots = slots.rest() {
			if value := b.values[slots.first()]; matches(value) {
				return value, true
			}
		}
		if b.passed == 0 {
			break
		}
		i = s.next(i)
	}
	return 0, false
}

// Insert adds a value that is not in the index.
func (x *Index) Insert(hash uint64, value uint32, keys Keys) {
	if x.len >= len(x.sizes)*segmentValues {
		x.split(keys)
	}
	n, depth := x.locate(hash)
	if int(x.sizes[n]) >= len(x.segments.Page(n))*maxLoad {
		x.resize(n, depth, keys)
	}
	if x.segments.IsShared() {
		x.moves++
	}
	segment(x.segments.Edit(n)).insert(offsetOf(hash, depth), tagOf(hash), value)
	x.sizes[n]++
	x.len++
}

// Replace changes a value that is in the index, keeping its hash.
func (x *Index) Replace(hash uint64, old, value uint32) {
	n, depth := x.locate(hash)
	s := segment(x.segments.Edit(n))
	i, slot := s.seek(offsetOf(hash, depth), tagOf(hash), old)
	s[i].values[slot] = value
}

// Remove takes out a value that is in the index.
func (x *Index) Remove(hash uint64, value uint32, keys Keys) {
	n, depth := x.locate(hash)
	s := segment(x.segments.Edit(n))
	found, slot := s.seek(offsetOf(hash, depth), tagOf(hash), value)
	s[found].tags[slot] = 0
	for i := s.home(offsetOf(hash, depth)); i != found; i = s.next(i) {
		s[i].passed--
	}
	x.sizes[n]--
	x.len--

	if len(s) > 1 && int(x.sizes[n]) < len(s)*minLoad {
		x.resize(n, depth, keys)
	}
	if x.len < (len(x.sizes)-1)*segmentValues/2 {
		x.join(keys)
	}
}

// Clone returns an independent copy that shares pages; see [paged.Table.Clone].
func (x *Index) Clone() Index {
	return Index{segments: x.segments.Clone(), sizes: slices.Clone(x.sizes), len: x.len}
}

// Release empties the index; see [paged.Table.Release].
func (x *Index) Release() {
	x.segments.Release()
	*x = Index{}
}
