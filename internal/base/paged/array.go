package paged

import "github.com/rankd/rankd/internal/base/cpucache"

// An Array addresses the elements of a [Table] by a single number, whose high
// bits are the page. Pages may be short or missing, so it can have gaps.
//
// A pointer into an Array stays valid until the next Extend, Truncate or Clone. A
// pointer from At misses later edits if the page was shared.
type Array[E any] struct {
	shift uint8 // beside the table's pages, since a read needs just those two
	table Table[E]
}

// MakeArray returns an empty array with 1<<shift elements to a page.
func MakeArray[E any](shift uint8) Array[E] { return Array[E]{shift: shift} }

func (a *Array[E]) split(i uint32) (page, offset int) {
	shift := a.shift & 31 // the mask spares a range check on each shift
	return int(i >> shift), int(i & (1<<shift - 1))
}

// At returns element i for reading.
func (a *Array[E]) At(i uint32) *E {
	page, offset := a.split(i)
	return &a.table.pages[page][offset]
}

// WantHeader adds the lines that At reads of the array itself.
func (a *Array[E]) WantHeader(lines *cpucache.Lines) {
	cpucache.Want(lines, &a.shift)
	cpucache.Want(lines, &a.table.room) // just past the pages
}

// Has reports whether element i exists.
func (a *Array[E]) Has(i uint32) bool {
	page, offset := a.split(i)
	return page < len(a.table.pages) && offset < len(a.table.pages[page])
}

// Run returns those of n elements from i on that exist on its page, for reading.
func (a *Array[E]) Run(i uint32, n int) []E {
	if !a.Has(i) {
		return nil
	}
	page, offset := a.split(i)
	rest := a.table.pages[page][offset:]
	return rest[:min(n, len(rest))]
}

// Edit returns element i for writing.
func (a *Array[E]) Edit(i uint32) *E {
	page, offset := a.split(i)
	return &a.table.Edit(page)[offset]
}

// Extend is Edit for an element that may not exist yet.
func (a *Array[E]) Extend(i uint32) *E {
	page, offset := a.split(i)
	return &a.table.Extend(page, offset+1, 1<<a.shift)[offset]
}

// Truncate drops element i and those after it on the same page.
func (a *Array[E]) Truncate(i uint32) { a.table.Truncate(a.split(i)) }

// Clone returns an independent copy that shares pages; see [Table.Clone].
func (a *Array[E]) Clone() Array[E] { return Array[E]{a.shift, a.table.Clone()} }

// Release empties the array; see [Table.Release].
func (a *Array[E]) Release() { a.table.Release() }

// IsAsCloned is [Table.IsAsCloned].
func (a *Array[E]) IsAsCloned(clone *Array[E]) bool { return a.table.IsAsCloned(&clone.table) }
