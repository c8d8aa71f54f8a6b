package hashindex

import (
	"math/bits"

	"github.com/rankd/rankd/internal/base/cpucache"
)

// None is what Guess gives for a hash that has no candidate.
const None = ^uint32(0)

// A Batch is lookups that go through the index together, so that their misses overlap.
type Batch struct {
	// Hashes are the caller's to set.
	Hashes [cpucache.Batch]uint64
	// Values are what Find would try first for each hash, or None. That is nearly always
	// the one it would return, so the caller can go on to prefetch what it refers to.
	Values [cpucache.Batch]uint32

	homes    [cpucache.Batch]*bucket
	segments [cpucache.Batch]int32
	moves    int // the index's, when the homes were found
}

// Locate prefetches the buckets of a batch's first n hashes.
func (x *Index) Locate(b *Batch, n int) {
	b.moves = x.moves
	if len(x.sizes) == 0 {
		for i := range b.homes[:n] {
			b.homes[i] = &noBucket
		}
		return
	}
	var lines cpucache.Lines
	for i, hash := range b.Hashes[:n] {
		number, depth := x.locate(hash)
		s := segment(x.segments.Page(number))
		b.homes[i], b.segments[i] = &s[s.home(offsetOf(hash, depth))], int32(number)
		cpucache.Want(&lines, b.homes[i])
	}
	lines.Load()
}

// Guess is Locate, and sets the batch's values.
func (x *Index) Guess(b *Batch, n int) {
	x.Locate(b, n)
	var lines cpucache.Lines
	var overflowed uint64
	for i, hash := range b.Hashes[:n] {
		b.Values[i] = b.homes[i].guess(hash)
		if b.homes[i].passed != 0 && b.Values[i] == None {
			s, home := x.homeOf(hash)
			cpucache.Want(&lines, &s[s.next(home)])
			overflowed |= 1 << i
		}
	}
	lines.Load()
	for ; overflowed != 0; overflowed &= overflowed - 1 {
		i := bits.TrailingZeros64(overflowed)
		b.Values[i] = x.GuessOne(b.Hashes[i])
	}
}

var noBucket bucket

// IsAbsent reports whether Guess has shown that no value has hash i. The index must not
// have changed since.
func (b *Batch) IsAbsent(i int) bool { return b.Values[i] == None && b.homes[i].passed == 0 }

// Vacancy is the quick way in for a new value. It returns a slot for hash i if one look at
// its home shows that no value has that hash and that there is room, as it mostly does.
// Since Locate, the index may only have been added to.
func (x *Index) Vacancy(b *Batch, i int) (slot int, ok bool) {
	if b.moves != x.moves || x.segments.IsShared() || x.len >= len(x.sizes)*segmentValues {
		return 0, false
	}
	home, n := b.homes[i], b.segments[i]
	free := home.match(0)
	return free.first(), free != 0 && home.passed == 0 && home.match(tagOf(b.Hashes[i])) == 0 &&
		int(x.sizes[n]) < len(x.segments.Page(int(n)))*maxLoad
}

// Fill is Insert into the slot that Vacancy has just given.
func (x *Index) Fill(b *Batch, i, slot int, value uint32) {
	b.homes[i].tags[slot], b.homes[i].values[slot] = tagOf(b.Hashes[i]), value
	x.sizes[b.segments[i]]++
	x.len++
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
