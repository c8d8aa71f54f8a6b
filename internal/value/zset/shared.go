package zset

import (
	"iter"
	"slices"
	"sort"

	"github.com/rankd/rankd/internal/base/paged"
)

// Ties says what a set does with the tie that each of its entries is put with.
type Ties uint8

// The ways to treat ties.
const (
	NoTies      Ties = iota
	OrderedTies      // equal scores are ordered by tie, and only then by member
	CarriedTies      // ties are kept, but do not affect the order
)

// An Entry is a member of a set over shared names.
type Entry struct {
	ID    ID
	Score float64
	Tie   uint64
}

// A Shared is a set over shared names. The zero Shared is empty. It has three forms:
//
//   - Up to [Few] entries are a table, of about 10 bytes each.
//   - More are a tree, of about 36.
//   - A [Freezer] turns those into a table with an index, of about 16, which takes few writes.
//
// It does not know its names, so that a million small sets need not point to them. Whatever
// has to compare members is a method of an [Order].
type Shared struct {
	rows  rows // the entries, while large is nil
	large *large
}

// Few is the most entries that a table without an index has. At that size a tree is no longer
// mostly empty nodes.
const Few = 256

// An Order is what some Shared sets are ordered by.
type Order struct {
	Names *Names
	Ties  Ties
}

// tree returns nil unless the set is one.
func (s *Shared) tree() *tree {
	if s.large == nil {
		return nil
	}
	return s.large.tree
}

// array returns the set if it is no tree.
func (s *Shared) array() array {
	if s.large == nil {
		return array{table: s.rows.table()}
	}
	return array{table: s.large.array.table, frozen: s.large.array.frozen}
}

// Len returns the number of entries.
func (s *Shared) Len() int {
	if s.large == nil {
		return s.rows.len()
	}
	return s.large.count()
}

// IsFrozen reports whether the set is in the form that a Freezer gives it.
func (s *Shared) IsFrozen() bool { return s.large != nil && s.large.tree == nil }

func (t *tree) entryAt(at place) Entry { return Entry{t.idAt(at), t.scoreAt(at), t.storedTieAt(at)} }

// Get returns the entry of a member.
func (s *Shared) Get(id ID) (e Entry, found bool) {
	if t := s.tree(); t != nil {
		if at := t.placeOf(id); at != nowhere {
			return t.entryAt(at), true
		}
		return e, false
	}
	a := s.array()
	if rank, found := a.rankOf(id); found {
		return a.entryAt(rank), true
	}
	return e, false
}

// Has reports whether a member has an entry.
func (s *Shared) Has(id ID) bool {
	_, found := s.Get(id)
	return found
}

// Rank returns the rank of a member.
func (s *Shared) Rank(id ID) (rank int, found bool) {
	t := s.tree()
	if t == nil {
		a := s.array()
		return a.rankOf(id)
	}
	if at := t.placeOf(id); at != nowhere {
		return t.rankAt(at), true
	}
	return 0, false
}

// At returns the entry with a rank, which there must be.
func (s *Shared) At(rank int) Entry {
	if t := s.tree(); t != nil {
		return t.entryAt(t.placeOfRank(rank))
	}
	a := s.array()
	return a.entryAt(rank)
}

// All yields every entry, from the lowest.
func (s *Shared) All(yield func(Entry) bool) { s.Range(0, s.Len())(yield) }

// Range yields the entries with ranks in [from, to), from the lowest.
func (s *Shared) Range(from, to int) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		t, rank := s.tree(), from
		if t == nil {
			for a := s.array(); rank < to && yield(a.entryAt(rank)); {
				rank++
			}
			return
		}
		for rank < to {
			parent, position := t.positionOfRank(rank)
			node, count := t.child(parent)
			for _, slot := range t.leaves.At(node).order[position:min(count, position+to-rank)] {
				if !yield(t.entryAt(placeIn(node, int(slot)))) {
					return
				}
			}
			rank += count - position
		}
	}
}

// CountBelow returns how many entries have a lower score.
func (s *Shared) CountBelow(score float64) int {
	if t := s.tree(); t != nil {
		return t.seek(key{score: score})
	}
	a := s.array()
	return sort.Search(a.len(), func(rank int) bool { return a.entryAt(rank).Score >= score })
}

// Clone returns an independent copy, which shares all that is large.
func (s *Shared) Clone() Shared {
	if t := s.tree(); t != nil {
		return Shared{large: t.clone(nil).asLarge()}
	}
	return Shared{slices.Clone(s.rows), s.large}
}

// IsAsCloned reports whether the set is known to be as it was when a clone was made.
func (s *Shared) IsAsCloned(clone *Shared) bool {
	if t, other := s.tree(), clone.tree(); t != nil && other != nil {
		return t.isAsCloned(other)
	}
	return s.large == clone.large && slices.Equal(s.rows, clone.rows)
}

// Release empties the set; see [Set.Release].
func (s *Shared) Release() {
	if t := s.tree(); t != nil {
		t.release()
	}
	*s = Shared{}
}

// Size returns the bytes that the set holds; see [Set.Size].
func (s *Shared) Size() int {
	switch {
	case s.large == nil:
		return cap(s.rows)
	case s.large.tree == nil:
		return paged.SizeOf(s.large.array) + s.large.array.size()
	}
	return s.large.size()
}

// Prefetch is [Set.Prefetch].
func (o Order) Prefetch(s *Shared, probes []Probe) {
	if t := o.treeOf(s); t != nil {
		(&Set{large: &t.form}).Prefetch(probes)
	}
}

// treeOf returns a set's tree, ready to compare names, or nil.
func (o Order) treeOf(s *Shared) *tree {
	t := s.tree()
	if !o.IsBound(s) {
		t.names = &o.Names.many.Dict
	}
	return t
}

// IsBound reports whether using a set in this order writes nothing to it. That holds from its first use on.
func (o Order) IsBound(s *Shared) bool {
	t := s.tree()
	return t == nil || t.names == &o.Names.many.Dict
}

// Room is the memory of one view at a time, for a caller who would rather not allocate it.
type Room struct {
	set   Set
	array array
}

// View returns a set that is for reading and cloning only, and is valid until s or the names change.
// room may be nil.
func (o Order) View(s *Shared, room *Room) *Set {
	if room == nil {
		room = new(Room)
	}
	if t := o.treeOf(s); t != nil {
		room.set.large = &t.form
		return &room.set
	}
	room.array = s.array()
	room.array.order, room.set.large = o, room.array.asLarge()
	return &room.set
}

// NewSet returns an empty set that has all the methods of one, and [Set.Put] too. Its members'
// names must not be forgotten.
func (o Order) NewSet() *Set {
	if o.Names.many == nil {
		o.Names.grow()
	}
	return &Set{large: o.newTree(0, nil).asLarge()}
}

// Put adds or replaces an entry of a set that came from [Order.NewSet].
func (s *Set) Put(e Entry) { s.large.merge(e, nil) }

// Put adds or replaces an entry. It panics if its score is NaN.
func (o Order) Put(s *Shared, e Entry) { o.Merge(s, e, nil) }

// Merge is Put, except that if the member has an entry, combine makes the new one from that and e.
func (o Order) Merge(s *Shared, e Entry, combine func(old, e Entry) Entry) {
	if t := o.treeOf(s); t != nil {
		t.merge(e, combine)
		return
	}
	a := s.array()
	rank, found := a.rankOf(e.ID)
	var old Entry
	if found {
		old = a.entryAt(rank)
		if combine != nil {
			e = combine(old, e)
		}
	}
	mustBeNumber(e.Score)
	if o.Ties == NoTies {
		e.Tie = 0
	}
	switch {
	case found && old == e:
		return
	case a.frozen == nil && !found && a.len() == Few, a.frozen != nil && a.frozen.edits() >= maxEdits:
		o.makeTree(s).merge(e, nil)
		return
	case found:
		a.removeAt(rank)
	}
	a.insertAt(a.seek(o, o.keyOf(e)), e)
	s.store(&a)
}

// Rename gives the entry of a member to one that has none. It keeps its rank, even if its name belongs
// elsewhere among its equals. A search by name among those may then be off, so nothing more should be put in.
func (o Order) Rename(s *Shared, from, to ID) {
	if s.IsFrozen() && s.large.array.frozen.edits() >= maxEdits {
		o.makeTree(s)
	}
	t := o.treeOf(s)
	if t == nil {
		a := s.array()
		rank, _ := a.rankOf(from)
		e := a.entryAt(rank)
		a.removeAt(rank)
		a.insertAt(rank, Entry{to, e.Score, e.Tie})
		s.store(&a)
		return
	}
	at := t.placeOf(from)
	t.clearPlace(from, at)
	t.leaves.Edit(at.node()).ids[at.slot()] = to
	t.setPlace(to, at)
}

func (a *array) insertAt(rank int, e Entry) {
	if a.frozen == nil {
		a.insert(rank, e)
	} else {
		a.frozen = a.frozen.with(rank, e)
	}
}

func (o Order) keyOf(e Entry) key { return key{e.Score, e.Tie, o.Names.Name(e.ID)} }

func (a *array) removeAt(rank int) {
	if a.frozen == nil {
		a.remove(rank)
	} else {
		a.frozen = a.frozen.without(rank)
	}
}

// store makes the set an array that has been edited.
func (s *Shared) store(a *array) {
	if a.frozen == nil {
		s.rows = a.rows
	} else {
		s.large = (&array{table: a.table, frozen: a.frozen}).asLarge()
	}
}

// makeTree changes the form of an array.
func (o Order) makeTree(s *Shared) *tree {
	a := s.array()
	t := o.newTree(a.len(), a.entryAt)
	*s = Shared{large: t.asLarge()}
	return t
}

func (t *tree) merge(e Entry, combine func(old, e Entry) Entry) {
	at := t.placeOf(e.ID)
	if at != nowhere && combine != nil {
		e = combine(Entry{e.ID, t.scoreAt(at), t.storedTieAt(at)}, e) // its ID would be one more cache miss
	}
	mustBeNumber(e.Score)
	k := key{score: e.Score, name: t.names.Name(e.ID)}
	if t.tieRule == OrderedTies {
		k.tie = e.Tie
	}
	t.put(e.ID, at, k)
	if t.tieRule == CarriedTies {
		at = t.placeOf(e.ID)
		*t.ties.Edit(uint32(at)) = e.Tie
	}
}

// Delete removes a member, and reports whether it was there.
func (o Order) Delete(s *Shared, id ID) (found bool) {
	t := o.treeOf(s)
	if t == nil {
		a := s.array()
		rank, found := a.rankOf(id)
		switch {
		case !found:
			return false
		case a.frozen != nil && a.frozen.edits() >= maxEdits:
			t = o.makeTree(s)
		default:
			a.removeAt(rank)
			s.store(&a)
		}
	}
	if t != nil {
		at := t.placeOf(id)
		if at == nowhere {
			return false
		}
		parent, position := t.positionOf(at)
		t.removeEntries(parent, position, id)
		t.fitPlaces()
	}
	if n := s.Len(); s.large != nil && n <= Few/2 || s.large == nil && 4*len(s.rows) < cap(s.rows) || n == 0 {
		few := rowsOf(slices.Collect(s.All))
		s.Release()
		s.rows = few
	}
	return true
}
