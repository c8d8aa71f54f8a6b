package dict

import (
	"iter"
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/paged"
)

// Names that should all differ, as those of a snapshot or an intersection do, are best
// stored first and indexed after. The index is then made once, at its true size.

// Append copies a name into a dictionary that has had nothing but Appends. Until Index is
// called, only Append, AppendAll and Name may be.
func (d *Dict) Append(name []byte) ID { return d.store(name) }

// AppendAll is Append for several names, and sets their IDs. Those of one width that come
// in a row share the search for a page.
func (d *Dict) AppendAll(names [][]byte, ids []ID) {
	for len(names) > 0 {
		width := widthFor(names[0])
		c := d.classOf(width)
		n, most := 1, min(len(names), pageCells-c.len%pageCells)
		for width != longWidth && n < most && (len(names[n]) == len(names[0]) || widthFor(names[n]) == width) {
			n++
		}
		first := d.takeCells(c, n)
		d.write(first+ID(n-1), width, names[n-1]) // which makes room for those before
		if n > 1 {
			cells := d.cells.Page(int(first >> pageShift))[int(first%pageCells)*int(width):]
			for i, name := range names[:n-1] {
				putName(cells[i*int(width):], name)
			}
		}
		for i := range ids[:n] {
			ids[i] = first + ID(i)
		}
		names, ids = names[n:], ids[n:]
	}
}

// ExtendAll extends a column for some new IDs, which rise within each page.
func ExtendAll[E any](column *paged.Array[E], ids []ID) {
	for _, id := range slices.Backward(ids) { // from the end, to extend each page once
		if !column.Has(id) {
			column.Extend(id)
		}
	}
}

// Index ends a run of Appends. It returns the IDs of any names that came again, in the
// order of [Dict.From], and leaves them out of the index. Before any other change they
// must be passed to [Dict.Discard], the last first.
func (d *Dict) Index() (repeats []ID) {
	total := 0
	for _, c := range d.classes {
		total += c.len
	}
	d.index.Reserve(total)

	var b Batch
	var room [cpucache.Batch][]byte
	for first, names := range d.Runs(room[:]) {
		for i, name := range names {
			b.Hashes[i], b.Values[i] = d.hash(name), first+ID(i)
		}
		d.index.Locate(&b, len(names))
		left := d.index.FillAll(&b, cpucache.FirstOf(len(names)), false)
		for i := range left.All {
			if _, found := d.find(names[i], b.Hashes[i]); found {
				repeats = append(repeats, b.Values[i])
			} else {
				d.index.Insert(b.Hashes[i], b.Values[i], (*indexKeys)(d))
			}
		}
	}
	return repeats
}

// run fills names with those that lie side by side on a page, from an ID on.
func (d *Dict) run(first ID, names [][]byte) [][]byte {
	width := int(d.widths[first>>pageShift])
	if width == longWidth {
		copy(names, d.long.Run(first, len(names)))
		return names
	}
	cells := d.cells.Page(int(first >> pageShift))[int(first%pageCells)*width:]
	for i := range names {
		names[i] = nameIn(cells[i*width:])
	}
	return names
}

// Pages yields the first ID of each page and how many follow from it, in the order of memory.
func (d *Dict) Pages(yield func(first ID, n int) bool) {
	for _, c := range d.classes {
		for from := 0; from < c.len; from += pageCells {
			if !yield(c.id(from), min(c.len-from, pageCells)) {
				return
			}
		}
	}
}

// Runs yields every name in the order of memory, as many at a time as fit room and lie on one page.
// Their IDs count up from the first.
func (d *Dict) Runs(room [][]byte) iter.Seq2[ID, [][]byte] {
	return func(yield func(first ID, names [][]byte) bool) {
		for first, n := range d.Pages {
			for i := 0; i < n; i += len(room) {
				if !yield(first+ID(i), d.run(first+ID(i), room[:min(len(room), n-i)])) {
					return
				}
			}
		}
	}
}
