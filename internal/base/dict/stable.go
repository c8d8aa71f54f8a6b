package dict

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/rankd/rankd/internal/base/paged"
)

// A Stable is a dictionary in which a name keeps its ID for as long as it stays. A removed
// name leaves a vacant cell for the next of its width, and a page goes once all its cells
// are vacant. That suits callers who hold an ID in too many places to follow a Remove.
type Stable struct {
	// Dict is for looking names up. Its ways of going through them include vacant cells.
	Dict
	vacant []pageBits         // by page
	roomy  map[uint8][]uint32 // for each width, the pages that have a vacant cell
}

type pageBits [pageCells / 64]uint64

func (p *pageBits) count() (n int) {
	for _, word := range p {
		n += bits.OnesCount64(word)
	}
	return n
}

// NewStable returns a dictionary in which first[i] has the ID i, unless it is nil. There may be
// up to 1024, and each takes an allocation.
func NewStable(first [][]byte) *Stable {
	s := &Stable{Dict: Make(), roomy: map[uint8][]uint32{}}
	for _, name := range first {
		id := s.storeIn(longWidth, name)
		if name == nil {
			s.markVacant(id)
		} else {
			s.index.Insert(s.hash(name), id, (*indexKeys)(&s.Dict))
		}
	}
	return s
}

// Add returns the ID of name, which it copies in if it is new.
func (s *Stable) Add(name []byte) (id ID, added bool) {
	hash := s.hash(name)
	if id, found := s.find(name, hash); found {
		return id, false
	}
	width := widthFor(name)
	pages := s.roomy[width]
	if len(pages) == 0 {
		return s.addAbsent(name, hash), true
	}
	page := pages[len(pages)-1]
	vacant := &s.vacant[page]
	word := slices.IndexFunc(vacant[:], func(word uint64) bool { return word != 0 })
	id = page<<pageShift | ID(word*64+bits.TrailingZeros64(vacant[word]))
	vacant[word] &= vacant[word] - 1
	if *vacant == (pageBits{}) {
		s.roomy[width] = pages[:len(pages)-1]
	}
	s.write(id, width, name)
	s.index.Insert(hash, id, (*indexKeys)(&s.Dict))
	return id, true
}

// Has reports whether any number is the ID of a name.
func (s *Stable) Has(id ID) bool {
	page := id >> pageShift
	if int(page) >= len(s.widths) || s.isVacant(id) {
		return false
	}
	c := s.classOf(s.widths[page])
	return page != c.pages[len(c.pages)-1] || id <= c.id(c.len-1)
}

func (s *Stable) isVacant(id ID) bool {
	page := int(id >> pageShift)
	return page < len(s.vacant) && s.vacant[page][id%pageCells/64]>>(id%64)&1 != 0
}

// Remove takes out the name with this ID. If that frees its page it returns the page's first ID,
// from which a column can be truncated, and otherwise None.
func (s *Stable) Remove(id ID) (freed ID) {
	s.index.Remove(s.hashOf(id), id, (*indexKeys)(&s.Dict))
	page := id >> pageShift
	if s.widths[page] == longWidth {
		*s.long.Edit(id) = nil
	}
	s.markVacant(id)
	if s.vacant[page].count() < pageCells {
		return None
	}
	s.cells.Truncate(int(page), 0)
	s.long.Truncate(page << pageShift)
	return page << pageShift
}

func (s *Stable) markVacant(id ID) {
	page := id >> pageShift
	for int(page) >= len(s.vacant) {
		s.vacant = append(s.vacant, pageBits{})
	}
	if width := s.widths[page]; s.vacant[page] == (pageBits{}) {
		s.roomy[width] = append(s.roomy[width], page)
	}
	s.vacant[page][id%pageCells/64] |= 1 << (id % 64)
}

// All yields the ID of every name, in the order of memory.
func (s *Stable) All(yield func(ID) bool) {
	for id := range s.From(0) {
		if !s.isVacant(id) && !yield(id) {
			return
		}
	}
}

// Estimate returns the sum of size for every name, from at most so many samples.
func (s *Stable) Estimate(samples int, size func(ID) int) int {
	cells := 0
	for _, c := range s.classes {
		cells += c.len
	}
	return paged.Estimate(cells, samples, func(i int) int {
		if id := s.At(i); !s.isVacant(id) {
			return size(id)
		}
		return 0
	})
}

// Clone returns an independent copy that shares pages.
func (s *Stable) Clone() *Stable {
	c := &Stable{s.Dict.Clone(), slices.Clone(s.vacant), maps.Clone(s.roomy)}
	for width, pages := range c.roomy {
		c.roomy[width] = slices.Clone(pages)
	}
	return c
}

// Size returns the bytes that the dictionary holds.
func (s *Stable) Size() int { return s.Dict.Size() + paged.SliceSize(s.vacant) }
