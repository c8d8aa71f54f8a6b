package hashindex

import "github.com/rankd/rankd/internal/cpucache"

// None is what Guess gives for a hash that has no candidate.
const None = ^uint32(0)

// Guess warms the buckets of up to [cpucache.Batch] hashes, and sets values[i]
// to the value that Find would try first for hashes[i]. That is nearly always
// the one it would return, so the caller can go on to warm what it refers to.
func (x *Index) Guess(hashes []uint64, values []uint32) {
	if x.len == 0 {
		for i := range hashes {
			values[i] = None
		}
		return
	}
	var homes, seconds [cpucache.Batch]*bucket
	for i, hash := range hashes {
		n, depth := x.locate(hash)
		s := segment(x.segments.Page(n))
		home := s.home(hash << depth)
		homes[i], seconds[i] = &s[home], &s[s.next(home)]
	}
	var sum uint32
	for _, b := range homes[:len(hashes)] {
		sum += b.passed
	}
	cpucache.Keep(sum)
	for i, hash := range hashes {
		b := homes[i]
		slots := b.match(tagOf(hash))
		if slots == 0 && b.passed != 0 {
			b = seconds[i]
			slots = b.match(tagOf(hash))
		}
		values[i] = None
		if slots != 0 {
			values[i] = b.values[slots.first()]
		}
	}
}
