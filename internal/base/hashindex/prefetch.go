package hashindex

import "github.com/rankd/rankd/internal/base/cpucache"

// None is what Guess gives for a hash that has no candidate.
const None = ^uint32(0)

// A Batch is lookups that go through the index together, so that their misses overlap.
type Batch struct {
	// Hashes are the caller's to set.
	Hashes [cpucache.Batch]uint64
	// Values are what Find would try first for each hash, or None. That is nearly always
	// the one it would return, so the caller can go on to prefetch what it refers to.
	Values [cpucache.Batch]uint32
	// Guessed are those whose values are not None. Unsure are the others that Find might yet find.
	Guessed, Unsure cpucache.Picks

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
	var guessed, overflowing cpucache.Picks
	for i, hash := range b.Hashes[:n] {
		b.Values[i] = b.homes[i].guess(hash)
		guessed |= cpucache.PickIf(b.Values[i] != None, i)
		overflowing |= cpucache.PickIf(b.homes[i].passed != 0, i)
	}
	overflowing &^= guessed
	for i := range overflowing.All {
		s, home := x.homeOf(b.Hashes[i])
		cpucache.Want(&lines, &s[s.next(home)])
	}
	lines.Load()
	for i := range overflowing.All {
		b.Values[i] = x.GuessOne(b.Hashes[i])
		guessed |= cpucache.PickIf(b.Values[i] != None, i)
	}
	b.Guessed, b.Unsure = guessed, overflowing&^guessed
}

var noBucket bucket

// Vacancy is the quick way in for a new value. It returns a slot for hash i if one look at
// its home shows that no value has that hash and that there is room, as it mostly does.
// Since Locate, the index may only have been added to.
func (x *Index) Vacancy(b *Batch, i int) (slot int, ok bool) {
	if !x.takes(b, 1) {
		return 0, false
	}
	free := b.homes[i].match(0)
	return free.first(), free != 0 && b.homes[i].lacks(b.Hashes[i]) && x.hasRoomIn(b.segments[i])
}

// takes reports whether n more values can go straight to the homes of a batch.
func (x *Index) takes(b *Batch, n int) bool {
	return b.moves == x.moves && !x.segments.IsShared() && x.len+n <= len(x.sizes)*segmentValues
}

func (x *Index) hasRoomIn(n int32) bool {
	return int(x.sizes[n]) < len(x.segments.Page(int(n)))*maxLoad
}

// lacks reports whether a hash that has this home is certainly absent.
func (b *bucket) lacks(hash uint64) bool { return b.passed == 0 && b.match(tagOf(hash)) == 0 }

// Fill is Insert into the slot that Vacancy has just given.
func (x *Index) Fill(b *Batch, i, slot int, value uint32) {
	b.homes[i].tags[slot], b.homes[i].values[slot] = tagOf(b.Hashes[i]), value
	x.sizes[b.segments[i]]++
	x.len++
}

// FillAll is Vacancy and Fill for some of a batch's values, and returns those that found no slot.
// If they are known to be new, it needs only room.
func (x *Index) FillAll(b *Batch, which cpucache.Picks, areNew bool) (left cpucache.Picks) {
	if !x.takes(b, which.Len()) {
		return which
	}
	for i := range which.All {
		home := b.homes[i]
		free := home.match(0)
		if free != 0 && (areNew || home.lacks(b.Hashes[i])) && x.hasRoomIn(b.segments[i]) {
			x.Fill(b, i, free.first(), b.Values[i])
		} else {
			left |= 1 << i
		}
	}
	return left
}

// guess has no branch on whether there is a candidate; see [cpucache.Picks].
func (b *bucket) guess(hash uint64) uint32 {
	slots := b.match(tagOf(hash))
	value := b.values[min(slots.first(), bucketSlots-1)]
	if slots == 0 {
		value = None
	}
	return value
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
