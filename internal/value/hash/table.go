package hash

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/paged"
)

// A table is the large form. Its values lie in cells, as a dictionary's names do:
// cells of one width form a class with no holes, since the last of a class takes
// the place of one that is dropped. A cell begins with the ID of its field, which
// is how the field learns of that move.
//
// A slice for each value would cost 24 bytes more, be scanned by the garbage
// collector, and need replacing at each write in case a clone shares it.
type table struct {
	fields  dict.Dict
	places  paged.Array[place]
	classes []class
	// long has the values that fit no cell, by ID. They are never written to.
	long      paged.Array[[]byte]
	longBytes int
}

// A place says where a field's value is.
type place struct {
	cell uint32 // in the class of its length
	len  uint8  // or longValue
}

const (
	longValue = math.MaxUint8
	ownerSize = 4
	widthStep = 8
	pageCells = 256
)

type class struct {
	cells paged.Table[byte]
	len   uint32
}

func (p place) class() int { return (ownerSize + int(p.len) - 1) / widthStep }

// bounds returns the page of a place's cell, and the cell's ends within it.
func (p place) bounds() (page, start, end int) {
	width := (p.class() + 1) * widthStep
	start = int(p.cell%pageCells) * width
	return int(p.cell / pageCells), start, start + width
}

func newTable() *table {
	return &table{fields: dict.Make(), places: dict.MakeColumn[place](), long: dict.MakeColumn[[]byte]()}
}

func (t *table) cell(p place) []byte {
	page, start, end := p.bounds()
	return t.classes[p.class()].cells.Page(page)[start:end]
}

// editCell returns a cell for writing, and makes it if it is new.
func (t *table) editCell(p place) []byte {
	page, start, end := p.bounds()
	return t.classes[p.class()].cells.Extend(page, end, pageCells*(end-start))[start:end]
}

func (t *table) value(id dict.ID) []byte {
	if p := *t.places.At(id); p.len != longValue {
		return t.cell(p)[ownerSize:][:p.len]
	}
	return *t.long.At(id)
}

func (t *table) entry(id dict.ID) (field, value []byte) { return t.fields.Name(id), t.value(id) }

func (t *table) set(field, value []byte) (added bool) {
	id, added := t.fields.Add(field)
	p := place{len: uint8(min(len(value), longValue))}
	if added {
		p.cell = t.newCell(p)
	} else if old := *t.places.At(id); old.len != longValue && p.len != longValue && old.class() == p.class() {
		p.cell = old.cell
	} else {
		t.dropValue(id)
		p.cell = t.newCell(p)
	}
	*t.places.Extend(id) = p
	if p.len == longValue {
		*t.long.Extend(id) = bytes.Clone(value)
		t.longBytes += len(value)
	} else {
		cell := t.editCell(p)
		binary.LittleEndian.PutUint32(cell, id)
		copy(cell[ownerSize:], value)
	}
	return added
}

// newCell takes the next number in the class of a place, if it has a class.
func (t *table) newCell(p place) uint32 {
	if p.len == longValue {
		return 0
	}
	for len(t.classes) <= p.class() {
		t.classes = append(t.classes, class{})
	}
	c := &t.classes[p.class()]
	c.len++
	return c.len - 1
}

func (t *table) dropValue(id dict.ID) {
	p := *t.places.At(id)
	if p.len == longValue {
		t.longBytes -= len(*t.long.At(id))
		*t.long.Edit(id) = nil
		return
	}
	c := &t.classes[p.class()]
	c.len--
	last, cell := place{c.len, p.len}, t.editCell(p)
	copy(cell, t.cell(last))
	t.places.Edit(binary.LittleEndian.Uint32(cell)).cell = p.cell
	page, start, _ := last.bounds()
	c.cells.Truncate(page, start)
}

func (t *table) remove(field []byte) bool {
	id, found := t.fields.Find(field)
	if !found {
		return false
	}
	t.dropValue(id)
	last := t.fields.Remove(id)
	switch p := *t.places.At(last); {
	case last == id:
	case p.len == longValue:
		value := *t.long.At(last)
		*t.long.Extend(id) = value
	default:
		binary.LittleEndian.PutUint32(t.editCell(p), id)
	}
	t.long.Truncate(last)
	dict.Follow(&t.places, id, last)
	return true
}

func (t *table) prefetch(fields [][]byte) {
	var guessed dict.Batch
	t.fields.Guess(&guessed, fields)
	ids := slices.DeleteFunc(guessed.Values[:len(fields)], func(id dict.ID) bool { return id == dict.None })

	var lines cpucache.Lines
	t.fields.WantNames(&lines, ids)
	for _, id := range ids {
		cpucache.Want(&lines, t.places.At(id))
	}
	lines.Load()
	for _, id := range ids {
		if p := *t.places.At(id); p.len != longValue {
			cpucache.Want(&lines, &t.cell(p)[0])
		}
	}
	lines.Load()
}

func (t *table) size() int {
	size := paged.SizeOf(t) + paged.SliceSize(t.classes) + t.fields.Size() + t.places.Size() + t.long.Size() + t.longBytes
	for i := range t.classes {
		size += t.classes[i].cells.Size()
	}
	return size
}

func (t *table) clone() *table {
	classes := slices.Clone(t.classes)
	for i := range classes {
		classes[i].cells = t.classes[i].cells.Clone()
	}
	return &table{t.fields.Clone(), t.places.Clone(), classes, t.long.Clone(), t.longBytes}
}

func (t *table) release() {
	t.fields.Release()
	t.places.Release()
	t.long.Release()
	for i := range t.classes {
		t.classes[i].cells.Release()
	}
}
