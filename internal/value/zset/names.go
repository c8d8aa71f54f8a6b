package zset

import (
	"slices"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/dict"
)

// Names is a dictionary of members that several sets share, such as the daily
// and weekly rankings of the same players. Each name is stored once, and one
// lookup gives an ID that serves in all of the sets.
//
// A Names and its sets are one unit for locking. Removing a member from a set
// leaves its name; [Names.Forget] removes that.
type Names struct {
	dict dict.Dict
	sets []*Set
}

// An ID stands for a member of a [Names] until the next Forget.
type ID = dict.ID

// NewNames returns an empty dictionary.
func NewNames() *Names { return &Names{dict: dict.Make()} }

// Len returns the number of names.
func (n *Names) Len() int { return n.dict.Len() }

// Find returns the ID of a member.
func (n *Names) Find(member []byte) (ID, bool) { return n.dict.Find(member) }

// Add returns the ID of a member, giving it one if it is new.
func (n *Names) Add(member []byte) (id ID, added bool) { return n.dict.Add(member) }

// Name returns the member with an ID.
func (n *Names) Name(id ID) []byte { return n.dict.Name(id) }

// Ties says what a set does with the tie that each of its entries is put with.
type Ties uint8

// The ways to treat ties. Those that keep them take 8 more bytes an entry.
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

// NewSet returns a set over these names, built in bulk from entries with
// different IDs, in any order.
func (n *Names) NewSet(ties Ties, entries ...Entry) *Set { return n.attach(n.build(ties, entries)) }

// NewView is NewSet for a set that will only be read, and only until the names
// change. It needs no Drop.
func (n *Names) NewView(ties Ties, entries ...Entry) *Set { return &Set{large: n.build(ties, entries)} }

func (n *Names) attach(t *tree) *Set {
	s := &Set{large: t}
	n.sets = append(n.sets, s)
	return s
}

func (n *Names) build(ties Ties, entries []Entry) *tree {
	t := newTree(&n.dict)
	t.sharesNames, t.tieRule = true, ties
	items := make([]item, len(entries))
	for i, e := range entries {
		items[i] = item{codec.OrderedBits(e.Score), e.ID, uint32(i)}
	}
	s := sorter{names: &n.dict}
	if ties == OrderedTies {
		s.tieOf = func(it item) uint64 { return entries[it.index].Tie }
	}
	s.sort(items)
	if len(entries) > 0 {
		t.sparse.Reserve(len(entries))
	}
	t.load(len(items), func(_ *leaf, node uint32, from, to int) {
		for slot, it := range items[from:to] {
			e, at := entries[it.index], placeIn(node, slot)
			t.writeEntry(at, e.ID, key{score: e.Score, tie: e.Tie})
			t.setPlace(e.ID, at)
		}
	})
	return t
}

// Clone returns an independent copy of the names, with no sets; see [Names.Copy].
func (n *Names) Clone() *Names { return &Names{dict: n.dict.Clone()} }

// Copy returns a clone of s over these names. s must be over the same ones, or over
// those that they have just been cloned from.
func (n *Names) Copy(s *Set) *Set { return n.attach(s.large.clone(&n.dict)) }

// Release empties the names and all their sets; see [Set.Release].
func (n *Names) Release() {
	for _, s := range n.sets {
		s.large.release()
	}
	n.dict.Release()
	n.sets = nil
}

// Drop releases a set that came from NewSet.
func (n *Names) Drop(s *Set) {
	n.sets = slices.DeleteFunc(n.sets, func(other *Set) bool { return other == s })
	s.large.release()
	*s = Set{}
}

// Forget removes a member from every set and frees its name, at the cost of a
// lookup in each set. It returns the ID that falls out of use: if that is
// another one, its member is known by id from now on.
func (n *Names) Forget(id ID) (last ID) {
	for _, s := range n.sets {
		s.Delete(id)
	}
	last = n.dict.Remove(id)
	if last == id {
		return last
	}
	for _, s := range n.sets {
		if t, at := s.large, s.large.placeOf(last); at != nowhere {
			t.clearPlace(last, at)
			t.leaves.Edit(at.node()).ids[at.slot()] = id
			t.setPlace(id, at)
		}
	}
	return last
}

// The methods below are for sets over shared names.

func (t *tree) entryAt(at place) Entry { return Entry{t.idAt(at), t.scoreAt(at), t.storedTieAt(at)} }

// Get returns the entry of a member.
func (s *Set) Get(id ID) (e Entry, found bool) {
	if at := s.large.placeOf(id); at != nowhere {
		return s.large.entryAt(at), true
	}
	return e, false
}

// EntryAt returns the entry with a rank.
func (s *Set) EntryAt(rank int) Entry {
	s.checkRange(rank, rank+1)
	return s.large.entryAt(s.large.placeOfRank(rank))
}

// Entries yields every entry, from the lowest.
func (s *Set) Entries(yield func(Entry) bool) {
	for t, rank := s.large, 0; rank < t.len; {
		parent, _ := t.positionOfRank(rank)
		node, count := t.child(parent)
		for _, slot := range t.leaves.At(node).order[:count] {
			if !yield(t.entryAt(placeIn(node, int(slot)))) {
				return
			}
		}
		rank += count
	}
}

// Put adds or replaces an entry. It panics if its score is NaN.
func (s *Set) Put(e Entry) { s.Merge(e, nil) }

// Merge is Put, except that if the member has an entry, combine makes the new one
// from that and e.
func (s *Set) Merge(e Entry, combine func(old, e Entry) Entry) {
	t, at := s.large, s.large.placeOf(e.ID)
	if at != nowhere && combine != nil {
		e = combine(t.entryAt(at), e)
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
func (s *Set) Delete(id ID) (found bool) {
	at := s.large.placeOf(id)
	if at != nowhere {
		parent, position := s.large.positionOf(at)
		s.large.removeEntries(parent, position, id)
	}
	return at != nowhere
}

// All yields every ID.
func (n *Names) All(yield func(ID) bool) { n.dict.From(0)(yield) }
