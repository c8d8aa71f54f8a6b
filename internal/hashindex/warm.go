package hashindex

import (
	"math/bits"

	"github.com/rankd/rankd/internal/cpucache"
)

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
	var lines cpucache.Lines
	var homes, seconds [cpucache.Batch]*bucket
	for i, hash := range hashes {
		s, home := x.homeOf(hash)
		homes[i], seconds[i] = &s[home], &s[s.next(home)]
		cpucache.Want(&lines, &s[home])
	}
	lines.Load()

	var overflowed uint64
	for i, hash := range hashes {
		if values[i] = homes[i].guess(hash); values[i] == None && homes[i].passed != 0 {
			overflowed |= 1 << i
			cpucache.Want(&lines, seconds[i])
		}
	}
	lines.Load()
	for ; overflowed != 0; overflowed &= overflowed - 1 {
		i := bits.TrailingZeros64(overflowed)
		values[i] = seconds[i].guess(hashes[i])
	}
}

func (b *bucket) guess(hash uint64) uint32 {
	if slots := b.match(tagOf(hash)); slots != 0 {
		return b.values[slots.first()]
	}
	return None
}

// WantHome and GuessOne are the two steps of Guess, for hashes of different indexes.
func (x *Index) WantHome(lines *cpucache.Lines, hash uint64) {
	if x.len > 0 {
		s, home := x.homeOf(hash)
		cpucache.Want(lines, &s[home])
	}
}

// GuessOne follows WantHome, once its lines are loaded.
func (x *Index) GuessOne(hash uint64) uint32 {
	if x.len == 0 {
		return None
	}
	s, home := x.homeOf(hash)
	if value := s[home].guess(hash); value != None || s[home].passed == 0 {
		return value
	}
	return s[s.next(home)].guess(hash)
}

func (x *Index) homeOf(hash uint64) (s segment, home int) {
	n, depth := x.locate(hash)
	s = x.segments.Page(n)
	return s, s.home(offsetOf(hash, depth))
}
