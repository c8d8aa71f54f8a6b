// Package list is a sequence of byte strings, its items, that is quick at both ends.
//
// A compact list is one page, inside the List itself. A large one is a run of pages with room at
// both ends, and none of them is empty. A clone shares pages until either side writes to one.
//
// An item is found by adding up the counts of pages from the nearer end, which takes about a
// microsecond among a million items. A tree would beat that only in the middle of a huge list,
// and would slow down the ends, which are what lists are for.
//
// An item that a method returns is valid until the list changes.
package list

import (
	"iter"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/paged"
)

// MaxLen is the most items that a list may have.
const MaxLen = math.MaxInt32 - 1

// A List is not safe for concurrent use, but may be read while it is being cloned. The zero
// List is empty.
type List struct {
	compact [1]page
	large   *run
}

// A run is the pages room[first:].
type run struct {
	room        []page
	first, size int // in pages, and in items
	// spare is the bytes of the latest page to be emptied. A list that hovers at the edge of a page
	// would otherwise make a new one at each crossing.
	spare []byte
	// epoch rises at each clone, which so leaves every page shared.
	epoch uint64
}

func (l *List) pages() []page {
	if r := l.large; r != nil {
		return r.room[r.first:]
	}
	return l.compact[:]
}

func (l *List) epoch() uint64 {
	if l.large == nil {
		return 0
	}
	return l.large.epoch
}

// Len returns the number of items.
func (l *List) Len() int {
	if l.large == nil {
		return int(l.compact[0].count)
	}
	return l.large.size
}

// IsCompact reports whether the list is a single page.
func (l *List) IsCompact() bool { return l.large == nil }

// Packed returns the entries of a compact list, or nil.
func (l *List) Packed() []byte { return l.compact[0].entries() }

// Size returns the bytes of heap that the list holds, from a sample of its pages.
func (l *List) Size() int {
	const samples = 64
	pages := l.pages()
	size := paged.Estimate(len(pages), samples, func(i int) int { return cap(pages[i].data) })
	if l.large != nil {
		size += paged.SizeOf(l.large) + paged.SliceSize(l.large.room) + cap(l.large.spare)
	}
	return size
}

// Clone costs 40 bytes for each page.
func (l *List) Clone() List {
	r := l.large
	if r == nil {
		clone := *l
		clone.compact[0].move(0, 0, 0)
		return clone
	}
	r.epoch++
	return List{large: &run{room: slices.Clone(l.pages()), size: r.size, epoch: r.epoch}}
}

// locate returns the page of an index from 0 to the length, and the index within that.
func (l *List) locate(index int) (n, within int) {
	pages := l.pages()
	if fromEnd := l.Len() - index; fromEnd <= index {
		for n = len(pages) - 1; fromEnd > int(pages[n].count); n-- {
			fromEnd -= int(pages[n].count)
		}
		return n, int(pages[n].count) - fromEnd
	}
	for ; index >= int(pages[n].count); n++ {
		index -= int(pages[n].count)
	}
	return n, index
}

// At returns the item at an index.
func (l *List) At(index int) []byte {
	n, within := l.locate(index)
	p := &l.pages()[n]
	item, _ := p.after(p.offsetOf(within))
	return item
}

// From yields the items from an index on.
func (l *List) From(index int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		n, within := l.locate(index)
		for pages := l.pages(); n < len(pages); n, within = n+1, 0 {
			p := &pages[n]
			for offset := p.offsetOf(within); offset < len(p.data); {
				var item []byte
				item, offset = p.after(offset)
				if !yield(item) {
					return
				}
			}
		}
	}
}

// Before yields the items before an index, the last one first.
func (l *List) Before(index int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		n, within := l.locate(index)
		for pages := l.pages(); n >= 0; n, within = n-1, pageBytes {
			p := &pages[n]
			for offset := p.offsetOf(within); offset > int(p.start); {
				var item []byte
				item, offset = p.before(offset)
				if !yield(item) {
					return
				}
			}
		}
	}
}
