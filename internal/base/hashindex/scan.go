package hashindex

import "math/bits"

// Scan appends the values whose hashes lie in [from, next), where next ends a bucket
// not far on, and is 0 after the last bucket. Scanning from 0 until next is 0 again
// yields each value that stays in the index exactly once, whatever happens in between.
//
// Cursors count the high 32 bits of a hash, since clients keep them in doubles.
func (x *Index) Scan(from uint32, values []uint32, keys Keys) (_ []uint32, next uint32) {
	if x.len == 0 {
		return values, 0
	}
	hash := uint64(from) << 32
	n, depth := x.locate(hash)
	s := segment(x.segments.Page(n))
	lastCursor := func(bucket int) uint32 {
		offset, _ := bits.Div64(uint64(bucket), ^uint64(0), uint64(len(s)))
		return uint32((hash&^(^uint64(0)>>depth) | offset>>depth) >> 32)
	}

	// A run is the buckets up to the first that nothing has passed.
	first, start := s.home(offsetOf(hash, depth)), len(values)
	end := first
	for values = s[end].appendValues(values); s[end].passed != 0 && s.next(end) != first; {
		end = s.next(end)
		values = s[end].appendValues(values)
	}
	// If it starts at the cursor and nothing has passed into it, as is usual, its
	// values are exactly those that belong to it.
	startsBucket := offsetOf(hash, depth) == 0 || first > 0 && from == lastCursor(first-1)+1
	if startsBucket && first <= end && s[end].passed == 0 && s[s.previous(first)].passed == 0 {
		return values, lastCursor(end) + 1
	}

	if end < first { // it has gone round the ring
		end = len(s) - 1
	}
	work := getScratch()
	defer work.release()
	work.values, values = append(work.values, values[start:]...), values[:start]
	last := lastCursor(end)
	for i, h := range work.hash(keys) {
		if cursor := uint32(h >> 32); from <= cursor && cursor <= last {
			values = append(values, work.values[i])
		}
	}
	return values, last + 1
}
