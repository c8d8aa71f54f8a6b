package zset

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/paged"
)

// An item is a member being sorted, by as much of its key as fits 64 bits.
type item struct {
	key   uint64
	id    dict.ID
	index uint32 // for the caller's use
}

// A sorter is a radix sort, which takes a quarter of the time of a comparison
// sort on a million members, and far less when most of them are tied.
type sorter struct {
	names *dict.Dict
	tieOf func(item) uint64 // or nil
	spare []item
}

// sort orders items by key, then by tie, then by name.
func (s *sorter) sort(items []item) {
	byName := func(run []item) { s.sortNames(run, 0) }
	if s.tieOf == nil {
		s.sortThen(items, byName)
		return
	}
	s.sortThen(items, func(run []item) {
		for i := range run {
			run[i].key = s.tieOf(run[i])
		}
		s.sortThen(run, byName)
	})
}

// sortByScore returns the names of a dictionary in the order of a column of scores.
//
// It first deals them into buckets that span equal ranges of scores. The bits of a double would
// part them by exponent, and so leave half of them together. Each bucket is then sorted
// within the cache, and the whole needs no second copy.
func sortByScore(names *dict.Dict, scores *paged.Array[float64]) []item {
	lowest, highest := math.MaxFloat64, -math.MaxFloat64
	for first, n := range names.Pages {
		for _, score := range scores.Run(first, n) {
			if score < lowest {
				lowest = score
			}
			if score > highest {
				highest = score
			}
		}
	}
	const perBucket = 512
	ends := make([]uint32, min(names.Len()/perBucket+1, 1<<maxDigit))
	scale := float64(len(ends)-1) / (highest - lowest)
	hasRange := scale > 0 && scale <= math.MaxFloat64
	endOf := func(score float64) *uint32 {
		if !hasRange {
			return &ends[0]
		}
		return &ends[int((score-lowest)*scale)]
	}

	for first, n := range names.Pages {
		for _, score := range scores.Run(first, n) {
			*endOf(score)++
		}
	}
	startsOf(ends)
	items := make([]item, names.Len())
	for first, n := range names.Pages {
		for i, score := range scores.Run(first, n) {
			end := endOf(score)
			items[*end] = item{key: codec.OrderedBits(score), id: first + dict.ID(i)}
			*end++
		}
	}
	s, start := sorter{names: names}, uint32(0)
	for _, end := range ends {
		s.sort(items[start:end])
		start = end
	}
	return items
}

// maxDigit is the most bits that one pass goes by: the ends of 1024 buckets stay cached.
const maxDigit = 10

// startsOf turns the size of each bucket into its start.
func startsOf(buckets []uint32) {
	start := uint32(0)
	for i, n := range buckets {
		buckets[i], start = start, start+n
	}
}

// Shorter runs than this are sorted by comparison.
const radixFrom = 32

// sortThen orders items by key, and has refine order each run of equal keys.
// refine may overwrite them.
func (s *sorter) sortThen(items []item, refine func(run []item)) {
	s.sortKeys(items)
	for prefetched := 0; len(items) > 0; {
		if prefetched <= 0 {
			prefetched = s.prefetchTied(items)
		}
		key, n := items[0].key, 1
		for n < len(items) && items[n].key == key {
			n++
		}
		if n > 1 {
			refine(items[:n])
			for i := range items[:n] {
				items[i].key = key
			}
		}
		items, prefetched = items[n:], prefetched-n
	}
}

// prefetchTied prefetches the names of the first few items that are tied, and returns how far
// it has looked.
func (s *sorter) prefetchTied(items []item) (n int) {
	ids := make([]dict.ID, 0, 2*cpucache.Batch)
	for n = 1; n < len(items) && len(ids) < cap(ids)-1; n++ {
		if items[n].key == items[n-1].key {
			ids = append(ids, items[n-1].id, items[n].id)
		}
	}
	s.names.PrefetchNames(ids)
	return n
}

// chunkSize is how many bytes of a name make a key. The eighth holds the length,
// which puts "a" before "a\x00".
const chunkSize = 7

// sortNames orders items whose names agree up to offset. It overwrites keys.
func (s *sorter) sortNames(items []item, offset int) {
	if len(items) < radixFrom {
		slices.SortFunc(items, func(a, b item) int {
			return bytes.Compare(s.names.Name(a.id)[offset:], s.names.Name(b.id)[offset:])
		})
		return
	}
	for differ := uint64(0); differ == 0; offset += chunkSize {
		for i := range items {
			var chunk [chunkSize + 1]byte
			rest := s.names.Name(items[i].id)[offset:]
			copy(chunk[:chunkSize], rest)
			chunk[chunkSize] = byte(min(len(rest), len(chunk)))
			items[i].key = binary.BigEndian.Uint64(chunk[:])
			differ |= items[i].key ^ items[0].key
		}
	}
	s.sortThen(items, func(run []item) { s.sortNames(run, offset) })
}

// sortKeys deals items into buckets by the highest bits in which their keys
// differ, and sorts each bucket in the same way.
func (s *sorter) sortKeys(items []item) {
	if len(items) < radixFrom {
		insertionSort(items)
		return
	}
	lowest, highest, descents := items[0].key, items[0].key, 0
	for i := 1; i < len(items); i++ {
		key := items[i].key
		lowest, highest = min(lowest, key), max(highest, key)
		descents += one(key < items[i-1].key)
	}
	if descents == 0 {
		return
	}

	digit := min(bits.Len(uint(len(items)))-2, maxDigit)
	shift := max(bits.Len64(highest-lowest)-digit, 0) & 63
	var table [1 << maxDigit]uint32
	ends := table[:(highest-lowest)>>shift+1]
	for _, it := range items {
		ends[(it.key-lowest)>>shift]++
	}
	startsOf(ends)
	s.spare = append(s.spare[:0], items...)
	for _, it := range s.spare {
		end := &ends[(it.key-lowest)>>shift]
		items[*end] = it
		*end++
	}
	start := uint32(0)
	for _, end := range ends {
		if end-start >= radixFrom {
			s.sortKeys(items[start:end])
		} else {
			insertionSort(items[start:end])
		}
		start = end
	}
}

func insertionSort(items []item) {
	for i := 1; i < len(items); i++ {
		it, j := items[i], i
		for ; j > 0 && items[j-1].key > it.key; j-- {
			items[j] = items[j-1]
		}
		items[j] = it
	}
}
