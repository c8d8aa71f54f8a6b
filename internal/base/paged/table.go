// Package paged stores arrays in pages that are copied on write.
//
// A page is a short slice, and is known by its number in a table. Structures
// built on this package link their parts by number, never by pointer. That
// gives them three properties:
//
//   - They grow and shrink a page at a time. Doubling one big slice would stall
//     its user and leave half of the memory idle.
//   - Pages of plain numbers and bytes cost the garbage collector nothing.
//   - A clone copies only the table. The original and its clones form a family
//     that shares every page until one of them edits it.
//
// A table is not safe for concurrent use, and Clone counts as an edit for that
// purpose. Different members of a family may be used concurrently, and a table
// may be read while it is being cloned.
package paged

import (
	"slices"
	"sync/atomic"
)

// A Table is a sequence of pages of E. The zero Table is empty.
type Table[E any] struct {
	pages [][]E
	room  int // the sum of their capacities
	// family counts the tables that may share pages with this one, itself
	// included. It is nil when nothing is shared.
	family *atomic.Int32
	// owned has a bit for each page that this table has to itself regardless.
	owned []uint64
	// spare is the last page that was emptied, all zeros, if it is tiny or the table large.
	// A table that hovers at the edge of a page would otherwise make garbage at each crossing.
	spare []E
}

// manyPages is the size from which a table minds garbage more than a page of slack.
const manyPages = 8

// tinyPage is the size, in bytes, up to which any table does.
const tinyPage = 64

// Len returns the number of pages.
func (t *Table[E]) Len() int { return len(t.pages) }

// Page returns page n for reading.
func (t *Table[E]) Page(n int) []E { return t.pages[n] }

// Edit returns page n for writing, first copying it if it is shared.
func (t *Table[E]) Edit(n int) []E {
	if t.family != nil {
		t.unshare(n)
	}
	return t.pages[n]
}

// IsShared reports whether Edit may have to copy a page.
func (t *Table[E]) IsShared() bool { return t.family != nil }

func (t *Table[E]) unshare(n int) {
	switch {
	case t.family.Load() == 1:
		t.family, t.owned = nil, nil
	case n/64 >= len(t.owned) || t.owned[n/64]>>(n%64)&1 == 0:
		t.Set(n, append(make([]E, 0, cap(t.pages[n])), t.pages[n]...))
	}
}

// Set makes page, which nothing else may refer to, page n. The table grows to
// hold it if need be.
func (t *Table[E]) Set(n int, page []E) {
	t.pages = reach(t.pages, n)
	t.room += cap(page) - cap(t.pages[n])
	t.pages[n] = page
	if t.family != nil {
		t.owned = reach(t.owned, n/64)
		t.owned[n/64] |= 1 << (n % 64)
	}
}

// reach appends zeros to s until it has an element i.
func reach[E any](s []E, i int) []E {
	if i < len(s) {
		return s
	}
	return append(s, make([]E, i+1-len(s))...)
}

// Extend makes page n at least length long, and returns it for writing. A page
// holds at most limit elements; new ones are zero.
func (t *Table[E]) Extend(n, length, limit int) []E {
	var page []E
	if n < len(t.pages) {
		page = t.Edit(n)
	}
	if length <= cap(page) {
		t.pages[n] = t.pages[n][:max(length, len(page))]
		return t.pages[n]
	}
	// Small tables grow their pages gradually, to stay small. In a run of full
	// pages that would only make garbage.
	capacity := min(length+length/2, limit)
	if n >= manyPages && n <= len(t.pages) && len(t.pages[n-1]) == limit {
		capacity = limit
	}
	var grown []E
	if cap(t.spare) == capacity {
		grown, t.spare = t.spare[:length], nil
	} else {
		grown = make([]E, length, capacity)
	}
	copy(grown, page)
	t.Set(n, grown)
	return grown
}

// Truncate shortens page n to length, and frees the memory that is no longer needed.
func (t *Table[E]) Truncate(n, length int) {
	if n >= len(t.pages) || length >= len(t.pages[n]) {
		return
	}
	switch page := t.pages[n]; {
	case length == 0:
		t.spare = nil
		if t.family == nil && (n >= manyPages || SliceSize(page) <= tinyPage) {
			clear(page)
			t.spare = page[:0]
		}
		t.pages[n], t.room = nil, t.room-cap(page)
		t.dropEmptyTail()
	case length < cap(page)/4 && (n < manyPages || n+1 < len(t.pages)):
		t.Set(n, slices.Clone(page[:length]))
	default:
		page = t.Edit(n)
		clear(page[length:])
		t.pages[n] = page[:length]
	}
}

func (t *Table[E]) dropEmptyTail() {
	n := len(t.pages)
	for n > 0 && t.pages[n-1] == nil {
		n--
	}
	t.pages = t.pages[:n]
	if n < cap(t.pages)/4 {
		t.pages = slices.Clone(t.pages)
	}
}

// Clone returns an independent table with the same contents, at the cost of
// one slice header per page.
func (t *Table[E]) Clone() Table[E] {
	if len(t.pages) == 0 {
		return Table[E]{}
	}
	if t.family == nil {
		t.family = new(atomic.Int32)
		t.family.Store(1)
	}
	t.family.Add(1)
	t.owned = nil
	return Table[E]{pages: slices.Clone(t.pages), room: t.room, family: t.family}
}

// Release empties the table. Calling it on a clone that has served its purpose
// is optional, but spares the rest of the family from copying pages.
func (t *Table[E]) Release() {
	if t.family != nil {
		t.family.Add(-1)
	}
	*t = Table[E]{}
}

// IsAsCloned reports whether neither the table nor a clone of it has been edited since.
func (t *Table[E]) IsAsCloned(clone *Table[E]) bool {
	return slices.EqualFunc(t.pages, clone.pages, func(page, other []E) bool {
		return len(page) == len(other) && (len(page) == 0 || &page[0] == &other[0])
	})
}
