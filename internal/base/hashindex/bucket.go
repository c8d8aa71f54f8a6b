package hashindex

import (
	"encoding/binary"
	"math/bits"
)

// bucketSlots fills one cache line: 12 × (1 + 4) + 4 = 64 bytes.
const bucketSlots = 12

type bucket struct {
	// tags holds a nonzero byte of each value's hash, and 0 for a free slot.
	tags [bucketSlots]byte
	// passed counts the values that found this bucket full and went on to a
	// later one. A search ends where it is 0, so removal needs no tombstones.
	passed uint32
	values [bucketSlots]uint32
}

func tagOf(hash uint64) byte { return max(byte(hash), 1) }

// A slotSet has a bit for each slot of a bucket, where comparing a word of tags leaves
// it: bit 7 of a byte for slots 0 to 7, and bit 3 for slots 8 to 11.
type slotSet uint64

const allSlots slotSet = 0x80808080_88888888

func (s slotSet) rest() slotSet { return s & (s - 1) }

func (s slotSet) first() int {
	bit := bits.TrailingZeros64(uint64(s))
	return bit>>3 | ^bit&4<<1
}

// match returns the slots that have the given tag, comparing eight at a time.
func (b *bucket) match(tag byte) slotSet {
	const low7 = 0x7f7f7f7f_7f7f7f7f
	pattern := uint64(tag) * 0x01010101_01010101
	low := binary.LittleEndian.Uint64(b.tags[:]) ^ pattern
	high := binary.LittleEndian.Uint64(b.tags[4:]) ^ pattern
	// Adding carries into the top bit of each byte that is not zero.
	return allSlots &^ slotSet((low&low7+low7|low)&^low7|(high&low7+low7|high)&^low7>>36)
}

// A segment is a ring of buckets. A value lies in its home bucket or, if that
// was full, in the next one that had room.
type segment []bucket

// home maps an offset, a fraction of 2^64, to a bucket. It keeps order, and
// lets a segment have any number of buckets.
func (s segment) home(offset uint64) int {
	home, _ := bits.Mul64(offset, uint64(len(s)))
	return int(home)
}

func (s segment) next(i int) int {
	if i+1 == len(s) {
		return 0
	}
	return i + 1
}

func (s segment) previous(i int) int {
	if i == 0 {
		return len(s) - 1
	}
	return i - 1
}

// insert needs a free slot somewhere in the segment.
func (s segment) insert(offset uint64, tag byte, value uint32) {
	for i := s.home(offset); ; i = s.next(i) {
		b := &s[i]
		if free := b.match(0); free != 0 {
			b.tags[free.first()], b.values[free.first()] = tag, value
			return
		}
		b.passed++
	}
}

// seek returns the bucket and slot of a value that is known to be there.
func (s segment) seek(offset uint64, tag byte, value uint32) (i, slot int) {
	for i = s.home(offset); ; i = s.next(i) {
		for slots := s[i].match(tag); slots != 0; slots = slots.rest() {
			if s[i].values[slots.first()] == value {
				return i, slots.first()
			}
		}
	}
}

func (b *bucket) appendValues(values []uint32) []uint32 {
	for slots := allSlots &^ b.match(0); slots != 0; slots = slots.rest() {
		values = append(values, b.values[slots.first()])
	}
	return values
}
