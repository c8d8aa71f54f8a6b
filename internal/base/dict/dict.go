// Package dict gives each of a set of byte strings, its names, a 32-bit [ID].
// It holds the members of large sets and sorted sets, and the keys of a database.
//
// A name is stored once, in a cell: a length byte, then the name. Cells of one
// width form a class, and lie side by side in pages. An ID is a page number and
// a position, so it leads to its name with no table in between, and callers can
// keep data of their own under the same ID in a column; see [MakeColumn].
//
// A class has no holes: when a name is removed, the last of its class takes its
// cell and its ID. So a dictionary is as small after any history as a new one,
// with no free lists and no compaction pass. The price is that [Dict.Remove]
// renames one other entry, which the caller must follow.
//
// A Dict is not safe for concurrent use, but clones are independent.
package dict

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/rankd/rankd/internal/base/hashindex"
	"github.com/rankd/rankd/internal/base/paged"
)

// An ID stands for a name until the next Remove.
type ID = uint32

// None is the ID of no name.
const None ID = hashindex.None

// A Dict is a set of names. Make one with [Make], and do not copy it after use.
type Dict struct {
	index hashindex.Index
	seed  maphash.Seed

	cells     paged.Table[byte]
	widths    []uint8 // of the cells on each page
	freePages []uint32
	classes   []class
	long      paged.Array[[]byte] // names too long for a cell
}

// Make returns an empty dictionary.
func Make() Dict { return Dict{seed: maphash.MakeSeed(), long: MakeColumn[[]byte]()} }

// MakeColumn returns an array to be indexed by ID. Extend it for each new ID,
// and pass it to [Follow] after each removal.
func MakeColumn[E any]() paged.Array[E] { return paged.MakeArray[E](pageShift) }

// Follow updates a column after Remove(removed) returned last.
func Follow[E any](column *paged.Array[E], removed, last ID) {
	if removed != last {
		*column.Edit(removed) = *column.At(last)
	}
	column.Truncate(last)
}

// Len returns the number of names.
func (d *Dict) Len() int { return d.index.Len() }

func (d *Dict) hash(name []byte) uint64 { return maphash.Bytes(d.seed, name) }

func (d *Dict) hashOf(id ID) uint64 { return d.hash(d.Name(id)) }

// Find returns the ID of name.
func (d *Dict) Find(name []byte) (ID, bool) { return d.find(name, d.hash(name)) }

func (d *Dict) find(name []byte, hash uint64) (ID, bool) {
	return d.index.Find(hash, func(id ID) bool { return bytes.Equal(d.Name(id), name) })
}

// Add returns the ID of name, which it copies in if it is new.
func (d *Dict) Add(name []byte) (id ID, added bool) { return d.add(name, d.hash(name)) }

func (d *Dict) add(name []byte, hash uint64) (id ID, added bool) {
	if id, found := d.find(name, hash); found {
		return id, false
	}
	return d.addAbsent(name, hash), true
}

// AddAbsent is Add for a name that is known not to be there.
func (d *Dict) AddAbsent(name []byte) ID { return d.addAbsent(name, d.hash(name)) }

func (d *Dict) addAbsent(name []byte, hash uint64) ID {
	id := d.store(name)
	d.index.Insert(hash, id, (*indexKeys)(d))
	return id
}

// Remove takes out the name with this ID, and returns the ID that falls out of
// use. If that is another one, its name is known by id from now on.
func (d *Dict) Remove(id ID) (last ID) {
	d.index.Remove(d.hashOf(id), id, (*indexKeys)(d))
	return d.Discard(id)
}

// Discard is Remove for a name that is not in the index; see [Dict.Index].
func (d *Dict) Discard(id ID) (last ID) {
	last = d.fillFromEnd(id)
	if last != id {
		d.index.Replace(d.hashOf(id), last, id)
	}
	return last
}

// Scan visits about count names, resuming from a cursor, and returns the next
// cursor. Scanning from 0 until it returns 0 visits each name that stays in the
// dictionary exactly once. The visitor must not change the dictionary.
func (d *Dict) Scan(cursor uint32, count int, visit func(ID)) uint32 {
	if cursor == 0 && d.Len() <= count {
		for id := range d.From(0) {
			visit(id)
		}
		return 0
	}
	const nearEnough = 4 // half of what another step would bring
	for ids := make([]ID, 0, 32); ; {
		ids, cursor = d.index.Scan(cursor, ids[:0], (*indexKeys)(d))
		if d.Len() >= PrefetchFrom {
			d.PrefetchNames(ids)
		}
		for _, id := range ids {
			visit(id)
		}
		count -= len(ids)
		if count <= nearEnough || cursor == 0 {
			return cursor
		}
	}
}

// Reserve prepares an empty dictionary for about n names. Call Trim once they
// are in, in case there were far fewer.
func (d *Dict) Reserve(n int) { d.index.Reserve(n) }

// Trim gives back what Reserve took and was not used.
func (d *Dict) Trim() { d.index.Trim((*indexKeys)(d)) }

// Clone returns an independent copy that shares pages; see [paged.Table.Clone].
func (d *Dict) Clone() Dict {
	classes := slices.Clone(d.classes)
	for i := range classes {
		classes[i].pages = slices.Clone(classes[i].pages)
	}
	return Dict{
		index:     d.index.Clone(),
		seed:      d.seed,
		cells:     d.cells.Clone(),
		widths:    slices.Clone(d.widths),
		freePages: slices.Clone(d.freePages),
		classes:   classes,
		long:      d.long.Clone(),
	}
}

// Release empties the dictionary; see [paged.Table.Release].
func (d *Dict) Release() {
	d.index.Release()
	d.cells.Release()
	d.long.Release()
	d.widths, d.freePages, d.classes = nil, nil, nil
}

// WorthPooling reports whether gathering some collections into one costs less than
// looking n names up in each, which is quadratic if they are many and small.
func WorthPooling[C interface{ Len() int }](n int, collections []C) bool {
	total := 0
	for _, c := range collections {
		total += c.Len()
	}
	return len(collections) > 2 && total < n*len(collections)/4
}
