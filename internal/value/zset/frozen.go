package zset

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/rankd/rankd/internal/base/paged"
)

// A frozen is what a long table needs besides its rows, which then never change. Edits are
// noted beside them, so that erasing one member from a year of periods thaws none. A frozen
// never changes either: an edit makes another.
type frozen struct {
	// index has open addressing. A slot is 0, or a row plus 1 under some bits of its ID's hash.
	index   []uint32
	rowMask uint32
	rows    int

	gone  []int32    // the rows that have been removed, in order
	added []addition // in order
}

// An addition is an entry that belongs just before a row.
type addition struct {
	Entry
	before int32
}

// maxEdits is how many a frozen set takes before it thaws. Each lookup goes through the additions.
const maxEdits = 1024

func newFrozen(rows int) *frozen {
	return &frozen{index: make([]uint32, rows+rows/4+1), rowMask: 1<<bits.Len(uint(rows)) - 1, rows: rows}
}

func (f *frozen) edits() int { return len(f.gone) + len(f.added) }
func (f *frozen) len() int   { return f.rows - len(f.gone) + len(f.added) }

func (f *frozen) size() int {
	return paged.SizeOf(f) + paged.SliceSize(f.index) + paged.SliceSize(f.gone) + paged.SliceSize(f.added)
}

// home returns where the search for an ID starts, and what its slot holds above the row.
func (f *frozen) home(id ID) (slot int, tag uint32) {
	hash := HashID(id)
	return int(hash >> 32 * uint64(len(f.index)) >> 32), uint32(hash) &^ f.rowMask
}

func (f *frozen) next(slot int) int {
	if slot+1 == len(f.index) {
		return 0
	}
	return slot + 1
}

func (f *frozen) indexRow(id ID, row int) {
	slot, tag := f.home(id)
	for f.index[slot] != 0 {
		slot = f.next(slot)
	}
	f.index[slot] = tag | uint32(row+1)
}

// rankOf returns the rank of an ID.
func (f *frozen) rankOf(t *table, id ID) (rank int, found bool) {
	for i := range f.added {
		if f.added[i].ID == id {
			return f.rankOfAdded(i), true
		}
	}
	for slot, tag := f.home(id); f.index[slot] != 0; slot = f.next(slot) {
		if row := int32(f.index[slot]&f.rowMask) - 1; f.index[slot]&^f.rowMask == tag && t.idAt(int(row)) == id {
			gone, isGone := slices.BinarySearch(f.gone, row)
			return int(row) - gone + sort.Search(len(f.added), func(i int) bool { return f.added[i].before > row }), !isGone
		}
	}
	return 0, false
}

func (f *frozen) rankOfAdded(i int) int {
	gone, _ := slices.BinarySearch(f.gone, f.added[i].before)
	return i + int(f.added[i].before) - gone
}

// locate returns the first addition and the first row that are not below a rank, and whether it is
// the addition that has it.
func (f *frozen) locate(rank int) (added, row int, isAdded bool) {
	added = sort.Search(len(f.added), func(i int) bool { return f.rankOfAdded(i) >= rank })
	kept := rank - added
	row = kept + sort.Search(len(f.gone), func(i int) bool { return int(f.gone[i])-i > kept })
	return added, row, added < len(f.added) && f.rankOfAdded(added) == rank
}

func (f *frozen) read(t *table, rank int) Entry {
	if f.edits() == 0 {
		return t.read(rank)
	}
	added, row, isAdded := f.locate(rank)
	if isAdded {
		return f.added[added].Entry
	}
	return t.read(row)
}

func (f frozen) without(rank int) *frozen {
	added, row, isAdded := f.locate(rank)
	if isAdded {
		f.added = slices.Concat(f.added[:added], f.added[added+1:])
	} else {
		i, _ := slices.BinarySearch(f.gone, int32(row))
		f.gone = slices.Concat(f.gone[:i], []int32{int32(row)}, f.gone[i:])
	}
	return &f
}

func (f frozen) with(rank int, e Entry) *frozen {
	added, row, isAdded := f.locate(rank)
	before := int32(row)
	if isAdded {
		before = f.added[added].before
	}
	f.added = slices.Concat(f.added[:added], []addition{{e, before}}, f.added[added:])
	return &f
}

// A Freezer gives a set its smallest form, a few entries at a time.
type Freezer struct {
	source Shared
	next   int // the first pass finds the layout, and the second fills result
	layout layout
	result *array
}

// WorthFreezing reports whether a [Freezer] would make the set much smaller or quicker.
func (s *Shared) WorthFreezing() bool {
	return s.large != nil && (s.large.tree != nil || s.large.array.frozen.edits() > maxEdits/4)
}

// NewFreezer starts on a set that is worth freezing.
func NewFreezer(s *Shared) *Freezer { return &Freezer{source: s.Clone()} }

// Step handles up to limit entries, and at the end changes the form of the set. It gives up if that has
// been written to meanwhile. Either way it reports that it has ended, and must not be used again.
func (f *Freezer) Step(s *Shared, limit int) (hasEnded bool) {
	if !s.IsAsCloned(&f.source) {
		f.source.Release()
		return true
	}
	n := s.Len()
	to := min(f.next+limit, n)
	for e := range f.source.Range(f.next, to) {
		if f.result == nil {
			f.layout = f.layout.covering(e)
		} else {
			f.result.fill(f.next, e)
		}
		f.next++
	}
	switch {
	case to < n:
		return false
	case f.result == nil:
		f.result, f.next = newFrozenArray(f.layout, n), 0
		return false
	}
	f.source.Release()
	s.Release()
	*s = Shared{large: f.result.asLarge()}
	return true
}
