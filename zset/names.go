package zset

import (
	"slices"

	"github.com/rankd/rankd/internal/dict"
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

// NewSet returns an empty set over these names. With tieBreak, members with
// equal scores are ordered by the tie given to [Set.Put] before their bytes,
// which takes 8 more bytes an entry.
func (n *Names) NewSet(tieBreak bool) *Set {
	t := newTree(&n.dict)
	t.sharesNames, t.hasTies = true, tieBreak
	t.load(0, nil)
	s := &Set{large: t}
	n.sets = append(n.sets, s)
	return s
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
	if last = n.dict.Remove(id); last == id {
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

// Get returns the score and tie of a member of a set from [Names.NewSet].
func (s *Set) Get(id ID) (score float64, tie uint64, found bool) {
	at := s.large.placeOf(id)
	if at == nowhere {
		return 0, 0, false
	}
	return s.large.scoreAt(at), s.large.tieAt(at), true
}

// Put sets the score and tie of a member of a set from [Names.NewSet]. It panics
// if score is NaN.
func (s *Set) Put(id ID, score float64, tie uint64) {
	mustBeNumber(score)
	t := s.large
	if !t.hasTies {
		tie = 0
	}
	t.put(id, t.placeOf(id), key{score, tie, t.names.Name(id)})
}

// Delete removes a member from a set from [Names.NewSet], and reports whether it
// was there.
func (s *Set) Delete(id ID) (found bool) {
	at := s.large.placeOf(id)
	if at != nowhere {
		parent, position := s.large.positionOf(at)
		s.large.cut(parent, position, id)
	}
	return at != nowhere
}
