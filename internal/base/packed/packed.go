// Package packed is the compact form of small collections: a short list of different
// names, each with a number, in a single allocation.
//
//	header | prefix | tags | sizes | entries
//
// An entry is a number and a name. Its size is a byte, and so is its tag, which comes
// from a hash of the name. A search scans the tags and adds up the sizes, many at a time,
// and so reads one entry. A chain of entries that each give their own size would be a byte
// shorter for each, but a search would wait for every link in turn; see BenchmarkFind.
//
// An entry holds only the bytes in which the list's numbers differ. The high bytes that they
// share are the prefix, and low bytes that are all zero are left out. A whole score below a
// million takes 4 bytes at most, and equal scores take none.
//
// No read of a list writes to it.
package packed

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// Past these limits a collection changes to its large form. They are Redis's,
// so the same collections come back whole from a single SCAN call.
const (
	MaxEntries = 128
	MaxName    = 64
)

// Repack is the size at which a shrinking collection changes back. It lies well
// below MaxEntries, so that no collection keeps changing form.
const Repack = MaxEntries / 4

// A List is a sequence of entries. The zero List is empty.
//
// It is one word, where a slice would be three: there may be millions of lists.
type List struct {
	// Head is the first byte of the allocation, or nil. It is zero for as long as
	// every number has been, so a holder can tell such a list from forms of its own.
	Head *byte
}

type header struct {
	layout   layout
	len      uint8
	capacity [2]byte // of the allocation
}

const headerSize = int(unsafe.Sizeof(header{}))

// A body is a list's whole allocation, spare room included.
type body []byte

// emptyBody stands in for that of the zero List. It is long enough to load a prefix from.
var emptyBody [headerSize + wordSize]byte

func (l List) header() *header { return (*header)(unsafe.Pointer(l.Head)) } // as newBody wrote it

func (l List) body() body {
	if l.Head == nil {
		return emptyBody[:]
	}
	return unsafe.Slice(l.Head, binary.LittleEndian.Uint16(l.header().capacity[:]))
}

// newBody takes no more than the allocator rounds up to.
func newBody(size int) body {
	b := slices.Grow(body(nil), max(size, len(emptyBody)))
	b = b[:cap(b)]
	binary.LittleEndian.PutUint16(b.header().capacity[:], uint16(len(b)))
	return b
}

func (b body) list() List      { return List{&b[0]} }
func (b body) header() *header { return b.list().header() }

// starts returns the offsets of the three columns.
func (h *header) starts() (tags, sizes, entries int) {
	tags = headerSize + h.layout.prefix()
	return tags, tags + int(h.len), tags + 2*int(h.len)
}

// offsetOf returns where entry i begins, or for the one after the last where the list ends.
func (b body) offsetOf(i int) int {
	_, sizes, entries := b.header().starts()
	return entries + sum(b[sizes:sizes+i])
}

const wordSize = 8

// sum adds up to MaxEntries sizes, a word at a time in four lanes of 16 bits.
func sum(sizes []byte) (total int) {
	const evenBytes, allLanes = 0x00ff00ff_00ff00ff, 0x00010001_00010001
	var lanes uint64
	for ; len(sizes) >= wordSize; sizes = sizes[wordSize:] {
		word := binary.LittleEndian.Uint64(sizes)
		lanes += word&evenBytes + word>>8&evenBytes
	}
	if cap(sizes) >= wordSize { // one more word spares a loop whose end is hard to predict
		word := binary.LittleEndian.Uint64(sizes[:wordSize]) & (1<<(8*len(sizes)&63) - 1)
		return int((lanes + word&evenBytes + word>>8&evenBytes) * allLanes >> 48)
	}
	for _, size := range sizes {
		total += int(size)
	}
	return total + int(lanes*allLanes>>48)
}

// Len returns the number of entries.
func (l List) Len() int {
	if l.Head == nil {
		return 0
	}
	return int(l.header().len)
}

// Size returns the bytes that the list holds.
func (l List) Size() int {
	if l.Head == nil {
		return 0
	}
	return len(l.body())
}

// HasRoom reports whether the limits allow one more entry with this name.
func (l List) HasRoom(name []byte) bool { return l.Len() < MaxEntries && len(name) <= MaxName }

// hashOf is plain, and a third of the cost of hash/maphash. Names that are made to collide
// can do no worse than have each of MaxEntries compared.
func hashOf(name []byte) uint64 {
	const golden = 0x9e3779b97f4a7c15
	hash, last := uint64(len(name)), uint64(0)
	switch n := len(name); {
	case n >= wordSize:
		last = binary.LittleEndian.Uint64(name[n-wordSize:])
		for ; len(name) > wordSize; name = name[wordSize:] {
			hash = bits.RotateLeft64((hash^binary.LittleEndian.Uint64(name))*golden, 29)
		}
	case n >= 4:
		last = uint64(binary.LittleEndian.Uint32(name))<<32 | uint64(binary.LittleEndian.Uint32(name[n-4:]))
	case n > 0:
		last = uint64(name[0])<<24 | uint64(name[n/2])<<16 | uint64(name[n-1])<<8
	}
	high, low := bits.Mul64(hash^last, golden)
	return high ^ low
}

func tagOf(hash uint64) byte { return byte(hash >> 56) }

// Find returns the index and number of the entry with this name.
func (l List) Find(name []byte) (index int, number uint64, found bool) {
	b := l.body()
	tags, sizes, _ := b.header().starts()
	tag, width := tagOf(hashOf(name)), b.header().layout.width()
	for ; ; index++ {
		skipped := bytes.IndexByte(b[tags+index:sizes], tag)
		if skipped < 0 {
			return 0, 0, false
		}
		index += skipped
		if offset := b.offsetOf(index); bytes.Equal(b[offset+width:offset+int(b[sizes+index])], name) {
			return index, b.numbers().before(b, offset+width), true
		}
	}
}

// At returns entry i. A name is valid until the list changes.
func (l List) At(i int) (name []byte, number uint64) {
	c := l.From(i)
	return c.Next()
}

// A Cursor reads entries in order.
type Cursor struct {
	body    body
	numbers numbers
	// These are offsets in the body, of the next entry and of its size.
	entry, size int
}

// From returns a cursor at entry i.
func (l List) From(i int) Cursor {
	b := l.body()
	_, sizes, _ := b.header().starts()
	return Cursor{b, b.numbers(), b.offsetOf(i), sizes + i}
}

// Next returns an entry, which must exist, and moves past it.
func (c *Cursor) Next() (name []byte, number uint64) {
	start := c.entry + c.numbers.width
	c.entry += int(c.body[c.size])
	c.size++
	return c.body[start:c.entry], c.numbers.before(c.body, start)
}

// Search returns how many entries are below something, in a list that has those first.
func (l List) Search(isBelow func(name []byte, number uint64) bool) (below int) {
	b := l.body()
	_, sizes, offset := b.header().starts()
	numbers := b.numbers()
	for end := l.Len(); below < end; {
		middle := (below + end) / 2
		entry := offset + sum(b[sizes+below:sizes+middle])
		start, next := entry+numbers.width, entry+int(b[sizes+middle])
		if isBelow(b[start:next], numbers.before(b, start)) {
			below, offset = middle+1, next
		} else {
			end = middle
		}
	}
	return below
}

func (l List) used() []byte { return l.body()[:l.body().offsetOf(l.Len())] }

// Clone returns an independent copy.
func (l List) Clone() List {
	if l.Head == nil {
		return l
	}
	used := l.used()
	return moved(used, len(used)).list()
}

// IsCopyOf reports whether two lists have the same entries, laid out alike.
func (l List) IsCopyOf(other List) bool {
	return l.Len() == other.Len() && l.body().header().layout == other.body().header().layout &&
		bytes.Equal(l.used()[headerSize:], other.used()[headerSize:])
}
