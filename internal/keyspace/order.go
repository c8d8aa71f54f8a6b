package keyspace

import (
	"bytes"
	"iter"
	"slices"

	"github.com/google/btree"

	"github.com/rankd/rankd/internal/base/dict"
)

// An order holds some keys of a table by name. It has only their IDs, and looks the names up.
type order struct {
	keys *dict.Dict
	tree *btree.BTreeG[dict.ID] // nil while it is empty

	// An ID that the dictionary lacks stands for a name during a search.
	standIn     dict.ID
	standInName []byte
}

// orderDegree gives a node of 576 bytes from 63 to 127 IDs: at most 9.2 bytes for each.
const orderDegree = 64

func (o *order) name(id dict.ID) []byte {
	if id == o.standIn {
		return o.standInName
	}
	return o.keys.Name(id)
}

func (o *order) endSearch() { o.standIn, o.standInName = dict.None, nil }

func (o *order) add(id dict.ID) {
	if o.tree == nil {
		o.endSearch()
		// A free list would keep the nodes of each table.
		o.tree = btree.NewWithFreeListG(orderDegree, func(a, b dict.ID) bool { return bytes.Compare(o.name(a), o.name(b)) < 0 },
			btree.NewFreeListG[dict.ID](0))
	}
	o.tree.ReplaceOrInsert(id)
}

// remove comes before the dictionary's.
func (o *order) remove(id dict.ID) {
	o.tree.Delete(id)
	if o.tree.Len() == 0 {
		o.tree = nil
	}
}

// renumber comes after the dictionary has given a name a new ID.
func (o *order) renumber(from, to dict.ID) {
	o.standIn, o.standInName = from, o.keys.Name(to)
	defer o.endSearch()
	o.tree.ReplaceOrInsert(to)
}

// fill fills the capacity of ids, as far as there are keys from a name on.
func (o *order) fill(ids []dict.ID, from []byte) []dict.ID {
	o.standInName = from
	defer o.endSearch()
	o.tree.AscendGreaterOrEqual(o.standIn, func(id dict.ID) bool {
		ids = append(ids, id)
		return len(ids) < cap(ids)
	})
	return ids
}

// A cursor goes through a table's order a few keys at a time, since the tree has no cursor of its own.
type cursor struct {
	table *table
	ids   []dict.ID // the present one first
	name  []byte    // of that
	room  [16]dict.ID
}

// seek and next report whether there is a key.
func (c *cursor) seek(from []byte) bool {
	c.ids = c.table.timed.fill(c.room[:0], from)
	return c.arrive()
}

func (c *cursor) next() bool {
	if len(c.ids) == 1 {
		c.seek(c.name)
	}
	c.ids = c.ids[1:]
	return c.arrive()
}

func (c *cursor) arrive() bool {
	if len(c.ids) > 0 {
		c.name = c.table.keys.Name(c.ids[0])
	}
	return len(c.ids) > 0
}

// TimedKeysFrom yields the keys whose values are [Timed], in byte order from a name on, and whether
// each is overdue. Its cost does not depend on the other keys. The database must not change meanwhile.
func (d Database) TimedKeysFrom(from []byte) iter.Seq2[[]byte, bool] {
	return func(yield func([]byte, bool) bool) {
		var cursors []*cursor // with the least name last
		insert := func(c *cursor) {
			i, _ := slices.BinarySearchFunc(cursors, c, func(a, b *cursor) int { return bytes.Compare(b.name, a.name) })
			cursors = slices.Insert(cursors, i, c)
		}
		for t := range d.tables {
			if t.timed.tree == nil {
				continue
			}
			c := &cursor{table: t}
			hasKey := c.seek(from)
			if hasKey {
				insert(c)
			}
		}
		for len(cursors) > 0 {
			c := cursors[len(cursors)-1]
			if !yield(c.name, c.table.isOverdue(c.ids[0], d.tx.Now)) {
				return
			}
			cursors = cursors[:len(cursors)-1]
			hasKey := c.next()
			if hasKey {
				insert(c)
			}
		}
	}
}
