package packed

import (
	"encoding/binary"
	"math/bits"
)

// A layout says how numbers are stored: the length of the prefix in its high four bits,
// and in the low four the width, which is how many of the following bytes each entry has.
type layout uint8

func (l layout) prefix() int { return int(l >> 4) }
func (l layout) width() int  { return int(l & 15) }

// layoutOf returns the narrowest layout for some numbers.
func layoutOf(all []uint64) layout {
	var used, differing uint64
	for _, number := range all {
		used, differing = used|number, differing|(number^all[0])
	}
	if used == 0 {
		return 0
	}
	// With the header, a tag and a size, two bytes make a word to load from; see numbers.before.
	kept := max(wordSize-bits.TrailingZeros64(used)/8, 2)
	prefix := min(bits.LeadingZeros64(differing)/8, kept)
	return layout(prefix<<4 | (kept - prefix))
}

// numbers is a list's layout and prefix, ready for use.
type numbers struct {
	shared uint64 // the prefix, in its place
	own    uint64 // a mask of the bits that each entry holds
	shift  uint   // the bits of the prefix
	width  int
}

func (b body) numbers() numbers {
	l := b.header().layout
	afterPrefix := ^uint64(0) >> (8 * uint(l>>4))
	return numbers{
		shared: binary.BigEndian.Uint64(b[headerSize:]) &^ afterPrefix,
		own:    afterPrefix &^ (afterPrefix >> (8 * uint(l&15))),
		shift:  8 * uint(l>>4) & 63,
		width:  l.width(),
	}
}

func (n numbers) fit(number uint64) bool { return number&^n.own == n.shared }

// before returns the number that ends at an offset. It loads the whole word that ends there.
func (n numbers) before(b body, end int) uint64 {
	return n.shared | binary.LittleEndian.Uint64(b[max(end, wordSize)-wordSize:])>>(n.shift&63)&n.own
}

// put stores a number that fits, at the start of an entry.
func (n numbers) put(entry []byte, number uint64) {
	number = number << (n.shift & 63) >> (8 * uint(wordSize-n.width) & 63)
	for i := range entry[:n.width] {
		entry[i], number = byte(number), number>>8
	}
}

// putWord is put for an entry that may be overwritten from there on, and so may what follows it.
func (n numbers) putWord(rest []byte, number uint64) {
	if len(rest) < wordSize {
		n.put(rest, number)
		return
	}
	binary.LittleEndian.PutUint64(rest, number<<(n.shift&63)>>(8*uint(wordSize-n.width)&63))
}
