package zset

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/rankd/rankd/internal/base/dict"
)

// An array is a set over shared names that lies in a table: a short one, which is searched
// from end to end, or a frozen one.
type array struct {
	form large
	table
	frozen *frozen

	// These are set only where a [Set] reads it.
	order Order
	lens  func(float64) float64
}

func newFrozenArray(l layout, n int) *array {
	return &array{table: makeTable(l, n), frozen: newFrozen(n)}
}

// fill writes a row of a new frozen array.
func (a *array) fill(row int, e Entry) {
	a.write(row, e)
	a.frozen.indexRow(e.ID, row)
}

func (a *array) asLarge() *large {
	a.form.array = a
	return &a.form
}

func (a *array) len() int {
	if a.frozen != nil {
		return a.frozen.len()
	}
	return a.rows.len()
}

func (a *array) entryAt(rank int) Entry {
	if a.frozen != nil {
		return a.frozen.read(&a.table, rank)
	}
	return a.read(rank)
}

func (a *array) rankOf(id ID) (rank int, found bool) {
	if a.frozen != nil {
		return a.frozen.rankOf(&a.table, id)
	}
	return a.scan(id)
}

// seek returns how many entries are below k.
func (a *array) seek(o Order, k key) int {
	return sort.Search(a.len(), func(rank int) bool { return o.compare(a.entryAt(rank), k) >= 0 })
}

// compare orders an entry against k.
func (o Order) compare(e Entry, k key) int {
	switch {
	case e.Score != k.score:
		return cmp.Compare(e.Score, k.score)
	case o.Ties == OrderedTies && e.Tie != k.tie:
		return cmp.Compare(e.Tie, k.tie)
	}
	return bytes.Compare(o.Names.Name(e.ID), k.name)
}

// The methods below are for a Set.

func (a *array) shown(e Entry) float64 {
	if a.lens != nil {
		return a.lens(e.Score)
	}
	return e.Score
}

func (a *array) at(rank int) (member []byte, score float64) {
	e := a.entryAt(rank)
	return a.order.Names.Name(e.ID), a.shown(e)
}

func (a *array) find(member []byte) (rank int, score float64, found bool) {
	id, found := a.order.Names.Find(member)
	if found {
		rank, found = a.rankOf(id)
	}
	if !found {
		return 0, 0, false
	}
	return rank, a.shown(a.entryAt(rank)), true
}

func (a *array) pages(from, to int, descending bool, p *page, yield func([][]byte, []float64) bool) {
	var ids [width]ID
	for done, total := 0, to-from; done < total; done += width {
		n := min(width, total-done)
		for i := range n {
			e := a.entryAt(from + mirror(done+i, total, descending))
			ids[i], p.scores[i] = e.ID, a.shown(e)
		}
		if names := a.order.Names; names.many != nil {
			names.many.Names(ids[:n], p.members[:])
		} else {
			for i, id := range ids[:n] {
				p.members[i] = names.Name(id)
			}
		}
		if !yield(p.members[:n], p.scores[:n]) {
			return
		}
	}
}

// scanNames is [Set.Scan] for a frozen array.
func (a *array) scanNames(cursor uint32, count int, visit func(member []byte, score float64)) uint32 {
	return a.order.Names.many.Scan(cursor, count, func(id dict.ID) {
		if rank, found := a.rankOf(id); found {
			visit(a.at(rank))
		}
	})
}

// clone returns a copy that has names of its own.
func (a *array) clone() *array {
	c := *a
	c.order.Names = new(a.order.Names.Clone())
	if a.frozen == nil {
		c.rows = slices.Clone(a.rows)
	}
	return &c
}

func (a *array) size() int {
	if a.frozen != nil {
		return cap(a.rows) + a.frozen.size()
	}
	return cap(a.rows)
}
