package zset

import (
	"bytes"
	"slices"

	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/paged"
)

// Names is a dictionary of members that several sets share, such as the daily and weekly
// rankings of the same players. Each name is stored once, and one lookup gives an ID that
// serves in all of the sets. The zero Names is empty.
//
// A Names and its sets are one unit for locking. Removing a member from a set leaves its name.
type Names struct {
	few  cells // the names, while many is nil
	many *dict.Stable
}

// An ID stands for a member of a [Names] until that is forgotten.
type ID = dict.ID

// cells are a few short names: the width of a cell, the number of names, and then the cells. Each
// is a length and a name, and its position is its ID. A dictionary would take a kilobyte more.
type cells []byte

const (
	cellsHeader = 2
	maxCells    = 64 // below Few, so that every tree has a dictionary
	maxCellName = 127
	vacantCell  = 0xff // as a length
)

// len returns the number of cells, vacant or not.
func (c cells) len() int {
	if c == nil {
		return 0
	}
	return (len(c) - cellsHeader) / int(c[0])
}

func (c cells) cell(id ID) []byte { return c[cellsHeader+int(id)*int(c[0]):] }

// name returns nil for a vacant cell.
func (c cells) name(id ID) []byte {
	if cell := c.cell(id); cell[0] != vacantCell {
		return cell[1 : 1+cell[0]]
	}
	return nil
}

func (c cells) find(name []byte) (ID, bool) {
	n := len(name)
	if c == nil || n >= int(c[0]) {
		return 0, false
	}
	for id, at := ID(0), cellsHeader; at < len(c); id, at = id+1, at+int(c[0]) {
		// Names tend to differ at the end.
		if int(c[at]) == n && (n == 0 || c[at+n] == name[n-1] && bytes.Equal(c[at+1:at+1+n], name)) {
			return id, true
		}
	}
	return 0, false
}

// with returns the cells with a name in one of them, which may be the one after the last.
func (c cells) with(id ID, name []byte) cells {
	width, n := len(name)+1, max(c.len(), int(id)+1)
	if c != nil {
		width = max(width, int(c[0]))
	}
	size := cellsHeader + n*width
	if size > cap(c) || width != int(c[0]) {
		wider := append(slices.Grow(cells(nil), size), byte(width), 0)[:size]
		for old := range ID(c.len()) {
			wider[1] = c[1]
			copy(wider.cell(old), c.cell(old)[:c[0]])
		}
		c = wider
	}
	c = c[:size]
	c[1]++
	c.cell(id)[0] = byte(copy(c.cell(id)[1:], name))
	return c
}

// Len returns the number of names.
func (n *Names) Len() int {
	switch {
	case n.many != nil:
		return n.many.Len()
	case n.few != nil:
		return int(n.few[1])
	}
	return 0
}

// Find returns the ID of a member.
func (n *Names) Find(member []byte) (ID, bool) {
	if n.many != nil {
		return n.many.Find(member)
	}
	return n.few.find(member)
}

// Guess prefetches up to a batch of names, and sets ids to what are very likely theirs, or to [dict.None].
func (n *Names) Guess(names [][]byte, ids []ID) {
	if n.many != nil {
		var b dict.Batch
		n.many.Prefetch(&b, names)
		copy(ids, b.Values[:len(names)])
		return
	}
	for i, name := range names {
		var found bool
		if ids[i], found = n.few.find(name); !found {
			ids[i] = dict.None
		}
	}
}

// Has reports whether any number is the ID of a member.
func (n *Names) Has(id ID) bool {
	if n.many != nil {
		return n.many.Has(id)
	}
	return int(id) < n.few.len() && n.few.name(id) != nil
}

// Name returns the member with an ID.
func (n *Names) Name(id ID) []byte {
	if n.many != nil {
		return n.many.Name(id)
	}
	return n.few.name(id)
}

// Add returns the ID of a member, giving it one if it is new.
func (n *Names) Add(member []byte) (id ID, added bool) {
	if n.many != nil {
		return n.many.Add(member)
	}
	if id, found := n.few.find(member); found {
		return id, false
	}
	if n.Len() == maxCells || len(member) > maxCellName {
		n.grow()
		return n.many.Add(member)
	}
	if id = ID(n.few.len()); n.Len() < int(id) {
		id = 0
		for n.Has(id) {
			id++
		}
	}
	n.few = n.few.with(id, member)
	return id, true
}

// grow moves the names to a dictionary, with the IDs that they have.
func (n *Names) grow() {
	first := make([][]byte, n.few.len())
	for id := range first {
		first[id] = n.few.name(ID(id))
	}
	*n = Names{many: dict.NewStable(first)}
}

// Forget frees the name of a member that is in no set. It may return an ID from which a
// column can be truncated, and otherwise returns [dict.None].
func (n *Names) Forget(id ID) (freed ID) {
	switch {
	case n.Len() == 1:
		n.Release()
	case n.many != nil:
		return n.many.Remove(id)
	default:
		n.few.cell(id)[0] = vacantCell
		n.few[1]--
	}
	return dict.None
}

// All yields every ID.
func (n *Names) All(yield func(ID) bool) {
	if n.many != nil {
		n.many.All(yield)
		return
	}
	for id := range ID(n.few.len()) {
		if n.Has(id) && !yield(id) {
			return
		}
	}
}

// Estimate returns the sum of size for every member, from at most about so many samples.
func (n *Names) Estimate(samples int, size func(ID) int) (sum int) {
	if n.many != nil {
		return n.many.Estimate(samples, size)
	}
	for id := range n.All {
		sum += size(id)
	}
	return sum
}

// Clone returns an independent copy, in which the IDs are the same.
func (n *Names) Clone() Names {
	if n.many != nil {
		return Names{many: n.many.Clone()}
	}
	return Names{few: slices.Clone(n.few)}
}

// Release empties the names; see [Set.Release].
func (n *Names) Release() {
	if n.many != nil {
		n.many.Release()
	}
	*n = Names{}
}

// Size returns the bytes that the names hold; see [Set.Size].
func (n *Names) Size() int {
	if n.many != nil {
		return paged.SizeOf(n.many) + n.many.Size()
	}
	return cap(n.few)
}
