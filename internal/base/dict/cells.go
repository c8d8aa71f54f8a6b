package dict

import (
	"bytes"
	"iter"
	"math/bits"
	"slices"
)

const (
	// With 1024 cells to a page, the usual widths fill one of the Go
	// allocator's size classes exactly.
	pageShift = 10
	pageCells = 1 << pageShift

	// maxWidth is the widest cell. A longer name has an allocation of its own,
	// and a cell of longWidth.
	maxWidth  = 240
	longWidth = 0
)

// A class is the cells of one width. Only its last page can have room.
type class struct {
	width uint8
	len   int
	pages []uint32
}

// widthFor rounds up to the next even width, and in larger steps for longer
// names, so that there are few classes and at most a fifth of a cell is idle.
func widthFor(name []byte) uint8 {
	need := len(name) + 1
	if need > maxWidth {
		return longWidth
	}
	step := max(2, 1<<bits.Len(uint(need))/16)
	return uint8((need + step - 1) &^ (step - 1))
}

func (d *Dict) classOf(width uint8) *class {
	for i := range d.classes {
		if d.classes[i].width == width {
			return &d.classes[i]
		}
	}
	d.classes = append(d.classes, class{width: width})
	return &d.classes[len(d.classes)-1]
}

func (c *class) id(i int) ID { return c.pages[i/pageCells]<<pageShift | ID(i%pageCells) }

// Name returns the name with this ID. It must not be modified, and is valid
// until the dictionary changes.
func (d *Dict) Name(id ID) []byte {
	if cell := d.cell(id); len(cell) != longWidth {
		return nameIn(cell)
	}
	return *d.long.At(id)
}

func (d *Dict) cell(id ID) []byte {
	width := int(d.widths[id>>pageShift])
	if width == longWidth {
		return nil
	}
	start := int(id%pageCells) * width
	return d.cells.Page(int(id >> pageShift))[start : start+width]
}

func nameIn(cell []byte) []byte { return cell[1 : 1+int(cell[0])] }

// At returns the ID of name i in an order of no meaning, for 0 ≤ i < Len.
func (d *Dict) At(i int) ID {
	c := 0
	for ; i >= d.classes[c].len; c++ {
		i -= d.classes[c].len
	}
	return d.classes[c].id(i)
}

// From yields At(i), At(i+1) and so on, which is the order of memory.
func (d *Dict) From(i int) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		next := i
		for c := range d.classes {
			for ; next < d.classes[c].len; next++ {
				if !yield(d.classes[c].id(next)) {
					return
				}
			}
			next -= d.classes[c].len
		}
	}
}

// store copies name into a new cell at the end of its class.
func (d *Dict) store(name []byte) ID { return d.storeIn(widthFor(name), name) }

func (d *Dict) storeIn(width uint8, name []byte) ID {
	id := d.takeCells(d.classOf(width), 1)
	d.write(id, width, name)
	return id
}

// takeCells adds n cells, which must fit one page, to the end of a class.
func (d *Dict) takeCells(c *class, n int) (first ID) {
	if c.len%pageCells == 0 {
		c.pages = append(c.pages, d.takePage(c.width))
	}
	c.len += n
	return c.id(c.len - n)
}

func (d *Dict) write(id ID, width uint8, name []byte) {
	if width == longWidth {
		*d.long.Extend(id) = bytes.Clone(name)
		return
	}
	start := int(id%pageCells) * int(width)
	putName(d.cells.Extend(int(id>>pageShift), start+int(width), pageCells*int(width))[start:], name)
}

func putName(cell, name []byte) {
	cell[0] = byte(len(name))
	copy(cell[1:], name)
}

func (d *Dict) takePage(width uint8) uint32 {
	if len(d.freePages) == 0 {
		d.widths = append(d.widths, width)
		return uint32(len(d.widths) - 1)
	}
	// The lowest number first, so that page tables can shrink from the end.
	page := d.freePages[len(d.freePages)-1]
	d.freePages = d.freePages[:len(d.freePages)-1]
	d.widths[page] = width
	return page
}

// fillFromEnd overwrites the cell of id with the last of its class, which it
// drops and returns.
func (d *Dict) fillFromEnd(id ID) (last ID) {
	c := d.classOf(d.widths[id>>pageShift])
	c.len--
	last = c.id(c.len)

	if width := int(c.width); width == longWidth {
		Follow(&d.long, id, last)
	} else {
		to, from := int(id%pageCells)*width, int(last%pageCells)*width
		copy(d.cells.Edit(int(id >> pageShift))[to:to+width], d.cells.Page(int(last >> pageShift))[from:])
		d.cells.Truncate(int(last>>pageShift), from)
	}
	if c.len%pageCells == 0 {
		c.pages = c.pages[:len(c.pages)-1]
		d.freePage(last >> pageShift)
	}
	return last
}

// freePage keeps freePages in descending order.
func (d *Dict) freePage(page uint32) {
	at, _ := slices.BinarySearchFunc(d.freePages, page, func(a, b uint32) int { return int(b) - int(a) })
	d.freePages = slices.Insert(d.freePages, at, page)
}
