package zset

import (
	"math/bits"
	"runtime"
	"slices"

	"github.com/rankd/rankd/internal/base/codec"
)

// This file makes Shared sets in bulk. With freeze, one that is large is made frozen.

// Build returns a set of entries with different IDs, in any order. It may reorder them.
func (o Order) Build(entries []Entry, freeze bool) Shared {
	if len(entries) <= Few {
		slices.SortFunc(entries, func(e, other Entry) int { return o.compare(e, o.keyOf(other)) })
		return o.BuildInOrder(entries)
	}
	items := make([]item, len(entries))
	for i, e := range entries {
		items[i] = item{codec.OrderedBits(e.Score), e.ID, uint32(i)}
	}
	return o.build(items, freeze, func(it item) Entry { return entries[it.index] })
}

// Fold returns the members of some sets. One that is in several gets what combine makes of its entries,
// from the first set on. It only reads the sets and the names. No score may be -0.
func (o Order) Fold(sets []*Shared, combine func(old, e Entry) Entry, freeze bool) Shared {
	most := 0
	for _, s := range sets {
		most += s.Len()
	}
	most = min(most, o.Names.Len())

	// The totals are kept as they will be sorted, which halves the memory that a fold needs.
	items, ties := make([]item, 0, most), make([]uint64, 0, most)
	entryOf := func(it item) Entry { return Entry{it.id, codec.FromOrderedBits(it.key), ties[it.index]} }
	slots := make([]uint32, 1<<bits.Len(uint(most+most/4))) // each 0, or an item's index plus 1
	mask, handled := uint64(len(slots)-1), 0
	for _, s := range sets {
		for e := range s.All {
			slot := HashID(e.ID) & mask
			for slots[slot] != 0 && items[slots[slot]-1].id != e.ID {
				slot = (slot + 1) & mask
			}
			if i := slots[slot]; i == 0 {
				items, ties = append(items, item{codec.OrderedBits(e.Score), e.ID, uint32(len(items))}), append(ties, e.Tie)
				slots[slot] = uint32(len(items))
			} else {
				e = combine(entryOf(items[i-1]), e)
				items[i-1].key, ties[i-1] = codec.OrderedBits(e.Score), e.Tie
			}
			handled++
			if handled%yieldAfter == 0 {
				runtime.Gosched()
			}
		}
	}
	if len(items) > Few {
		return o.build(items, freeze, entryOf)
	}
	entries := make([]Entry, len(items))
	for i, it := range items {
		entries[i] = entryOf(it)
	}
	return o.Build(entries, freeze)
}

func (o Order) build(items []item, freeze bool, entryOf func(item) Entry) Shared {
	s := sorter{names: &o.Names.many.Dict}
	if o.Ties == OrderedTies {
		s.tieOf = func(it item) uint64 { return entryOf(it).Tie }
	}
	s.sort(items)
	return o.fill(len(items), freeze, func(rank int) Entry {
		e := entryOf(items[rank])
		if o.Ties == NoTies {
			e.Tie = 0
		}
		return e
	})
}

// BuildInOrder is Build for entries that are to stay in the order that they have; see [Order.Rename].
func (o Order) BuildInOrder(entries []Entry) Shared {
	for i := 0; i < len(entries) && o.Ties == NoTies; i++ {
		entries[i].Tie = 0
	}
	if len(entries) <= Few {
		return Shared{rows: rowsOf(entries)}
	}
	return o.fill(len(entries), true, func(rank int) Entry { return entries[rank] })
}

// fill returns a large set of n entries that are in order.
func (o Order) fill(n int, freeze bool, entryAt func(rank int) Entry) Shared {
	if !freeze {
		return Shared{large: o.newTree(n, entryAt).asLarge()}
	}
	var l layout
	for rank := range n {
		l = l.covering(entryAt(rank))
	}
	a := newFrozenArray(l, n)
	for rank := range n {
		a.fill(rank, entryAt(rank))
	}
	return Shared{large: a.asLarge()}
}

// newTree returns a tree of n entries that are in order.
func (o Order) newTree(n int, entryAt func(rank int) Entry) *tree {
	t := newTree(&o.Names.many.Dict)
	t.sharesNames, t.tieRule = true, o.Ties
	t.preparePlaces(n)
	t.load(n, func(_ *leaf, node uint32, from, to int) {
		for slot := range to - from {
			e, at := entryAt(from+slot), placeIn(node, slot)
			t.writeEntry(at, e.ID, key{score: e.Score, tie: e.Tie})
			t.setPlace(e.ID, at)
		}
	})
	return t
}
