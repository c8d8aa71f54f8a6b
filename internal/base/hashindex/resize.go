package hashindex

import (
	"math/bits"
	"slices"
	"sync"
)

const (
	// segmentValues is the mean size of a segment. The largest hold twice as
	// many, and take some 40 µs to rebuild.
	segmentValues = 1024

	// Values per bucket of 12. A segment is rebuilt to freshLoad when it leaves
	// the range from minLoad to maxLoad. Past 10, one bucket in five overflows.
	minLoad   = 3
	freshLoad = 8.5
	maxLoad   = 10
)

// scratch holds values on their way from old segments to new ones.
type scratch struct {
	values []uint32
	hashes []uint64
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func getScratch() *scratch { return scratchPool.Get().(*scratch) }

func (w *scratch) release() {
	w.values = w.values[:0]
	scratchPool.Put(w)
}

func (w *scratch) hash(keys Keys) []uint64 {
	w.hashes = slices.Grow(w.hashes[:0], len(w.values))[:len(w.values)]
	keys.HashAll(w.values, w.hashes)
	return w.hashes
}

// gather returns the values of some segments, with their hashes.
func (x *Index) gather(keys Keys, segments ...int) *scratch {
	work := getScratch()
	for _, n := range segments {
		s := x.segments.Page(n)
		for i := range s {
			work.values = s[i].appendValues(work.values)
		}
	}
	work.hash(keys)
	return work
}

func newSegment(values int) segment {
	s := slices.Grow(segment(nil), int(float64(values)/freshLoad)+1)
	return s[:cap(s)] // the allocator rounds up anyway
}

// build replaces segment n with one that holds the given values.
func (x *Index) build(n int, depth uint, values []uint32, hashes []uint64) {
	s := newSegment(len(values))
	for i, hash := range hashes {
		s.insert(offsetOf(hash, depth), tagOf(hash), values[i])
	}
	x.segments.Set(n, s)
	x.sizes[n] = int32(len(values))
	x.moves++
}

func (x *Index) resize(n int, depth uint, keys Keys) {
	work := x.gather(keys, n)
	defer work.release()
	x.build(n, depth, work.values, work.hashes)
}

// split adds a segment, which takes the upper half of the next range in turn.
func (x *Index) split(keys Keys) {
	right := len(x.sizes)
	x.sizes = append(x.sizes, 0)
	if right == 0 {
		x.build(0, 0, nil, nil)
		return
	}
	left, depth := segmentOf(uint64(right)), uint(bits.Len(uint(right)))
	work := x.gather(keys, left)
	defer work.release()
	values, hashes, lower := work.values, work.hashes, 0
	for i, hash := range hashes {
		values[lower], values[i] = values[i], values[lower]
		hashes[lower], hashes[i] = hash, hashes[lower]
		lower += int(^hash >> (64 - depth) & 1)
	}
	x.build(left, depth, values[:lower], hashes[:lower])
	x.build(right, depth, values[lower:], hashes[lower:])
}

// join undoes the latest split.
func (x *Index) join(keys Keys) {
	right := len(x.sizes) - 1
	left, depth := segmentOf(uint64(right)), uint(bits.Len(uint(right)))
	work := x.gather(keys, left, right)
	defer work.release()
	x.build(left, depth-1, work.values, work.hashes)
	x.segments.Truncate(right, 0)
	x.sizes = x.sizes[:right]
}

// Reserve sizes an empty index so that about n values go in without rebuilding.
// If far fewer come, call Trim.
func (x *Index) Reserve(n int) {
	x.sizes = make([]int32, n/segmentValues+1)
	x.eachSegment(func(segment int, depth uint) {
		// An eighth to spare: hashes do not fall evenly, and full buckets are slow.
		x.segments.Set(segment, newSegment(n>>depth*9/8))
	})
}

// Trim gives back what Reserve took and was not used.
func (x *Index) Trim(keys Keys) {
	x.eachSegment(func(n int, depth uint) {
		if buckets := len(x.segments.Page(n)); buckets > 1 && int(x.sizes[n]) < buckets*(minLoad+1) {
			x.resize(n, depth, keys)
		}
	})
}

func (x *Index) eachSegment(visit func(n int, depth uint)) {
	for node := len(x.sizes); node < 2*len(x.sizes); node++ {
		visit(segmentOf(uint64(node)), uint(bits.Len(uint(node))-1))
	}
}
