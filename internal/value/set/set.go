// Package set is the plain set: members with no scores and no order.
//
// A small set is sorted integers or a packed list, and a large one a dictionary. The rules for
// concurrency, clones and the lifetime of members are those of package zset.
package set

import (
	"iter"
	"slices"
	"strconv"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/packed"
)

// Len returns the number of members.
func (s *Set) Len() int {
	switch s.form() {
	case listForm:
		return s.list().Len()
	case largeForm:
		return s.large().Len()
	}
	return s.integers().count
}

// Has reports whether member is in the set.
func (s *Set) Has(member []byte) (found bool) {
	switch s.form() {
	case listForm:
		_, _, found = s.list().Find(member)
	case largeForm:
		_, found = s.large().Find(member)
	default:
		_, found = s.integers().find(member)
	}
	return found
}

// HasEach yields the index of each of members with whether it is in the set. On
// a large set it is several times faster than Has in a loop.
func (s *Set) HasEach(members [][]byte) iter.Seq2[int, bool] {
	return func(yield func(int, bool) bool) {
		if s.IsCompact() {
			for i, member := range members {
				if !yield(i, s.Has(member)) {
					return
				}
			}
			return
		}
		var found dict.Batch
		for start := 0; start < len(members); start += cpucache.Batch {
			batch, _ := cpucache.Split(members[start:])
			for i, id := range s.large().FindAll(&found, batch) {
				if !yield(start+i, id != dict.None) {
					return
				}
			}
		}
	}
}

// Add puts members in the set, and returns how many were new.
func (s *Set) Add(members ...[]byte) (added int) {
	before := s.Len()
	if s.head == nil || s.IsIntegers() {
		members = s.addIntegers(members)
	}
	if len(members) > 0 && s.IsIntegers() && !s.pack() {
		s.unpack()
	}
	if len(members) > 0 && s.IsCompact() {
		members = s.addToList(members)
	}
	switch len(members) {
	case 0:
	case 1:
		s.large().Add(members[0])
	default:
		var guessed dict.Batch
		names := s.large()
		for batch, rest := cpucache.Split(members); len(batch) > 0; batch, rest = cpucache.Split(rest) {
			names.Prefetch(&guessed, batch)
			for i, member := range batch {
				names.AddGuessed(&guessed, i, member)
			}
		}
	}
	return s.Len() - before
}

// noNumbers are those of a list's entries.
var noNumbers [packed.MaxEntries]uint64

// addToList adds members until one needs the large form, and returns those that are left.
func (s *Set) addToList(members [][]byte) (rest [][]byte) {
	if s.head == nil {
		if list, fits := packed.Make(members, noNumbers[:]); fits {
			s.head = list.Head
			return nil
		}
		if len(members) > packed.MaxEntries {
			s.startLarge(members)
			return nil
		}
	}
	for i, member := range members {
		list := s.list()
		switch {
		case s.Has(member):
		case list.HasRoom(member):
			list.Insert(list.Len(), member, 0)
			s.head = list.Head
		default:
			s.unpack()
			return members[i:]
		}
	}
	return nil
}

// startLarge fills an empty set with members that are too many for a list, unless they repeat.
func (s *Set) startLarge(members [][]byte) {
	s.unpack()
	s.large().Reserve(min(len(members), MaxCompact))
	s.Add(members...)
	s.pack()
}

// MaxCompact is the most members that a set of a small form can have. An empty set takes that
// many fastest in one call of Add.
const MaxCompact = maxIntegers

// Grow prepares an empty set for n members.
func (s *Set) Grow(n int) {
	if n > MaxCompact {
		s.unpack()
		s.large().Reserve(n)
	}
}

// Remove takes a member out, and reports whether it was there.
func (s *Set) Remove(member []byte) bool {
	switch s.form() {
	case listForm:
		list := s.list()
		i, _, found := list.Find(member)
		if found {
			list.Delete(i, 1)
			s.head = list.Head
		}
		return found
	case largeForm:
		id, found := s.large().Find(member)
		if found {
			s.large().Remove(id)
			s.repack()
		}
		return found
	}
	v := s.integers()
	i, found := v.find(member)
	if found && v.count == 1 {
		s.head = nil
	} else if found {
		s.head = v.resized(i, -1).head
	}
	return found
}

// At returns member i, for 0 ≤ i < Len. Any change renumbers the members.
func (s *Set) At(i int) []byte {
	switch s.form() {
	case listForm:
		member, _ := s.list().At(i)
		return member
	case largeForm:
		return s.large().Name(s.large().At(i))
	}
	return strconv.AppendInt(nil, s.integers().at(i), 10)
}

// From yields the members from number i on.
func (s *Set) From(i int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) { s.each(i, yield) }
}

func (s *Set) each(i int, yield func([]byte) bool) {
	switch s.form() {
	case listForm:
		c := s.list().From(i)
		for range s.list().Len() - i {
			member, _ := c.Next()
			if !yield(member) {
				return
			}
		}
	case largeForm:
		names := s.large()
		for id := range names.From(i) {
			if !yield(names.Name(id)) {
				return
			}
		}
	default:
		s.integers().each(i, yield)
	}
}

// Scan visits about count members from a cursor; see [zset.Set.Scan].
func (s *Set) Scan(cursor uint32, count int, visit func(member []byte)) uint32 {
	if names := s.Dict(); names != nil {
		return names.Scan(cursor, count, func(id dict.ID) { visit(names.Name(id)) })
	}
	for member := range s.From(0) {
		visit(member)
	}
	return 0
}

// Prefetch loads into the processor's cache what looking up members will touch.
func (s *Set) Prefetch(members [][]byte) {
	if s.IsCompact() {
		return
	}
	var guessed dict.Batch
	for batch, rest := cpucache.Split(members); len(batch) > 0; batch, rest = cpucache.Split(rest) {
		s.large().Prefetch(&guessed, batch)
	}
}

// Clone returns an independent copy. That of a large set shares its pages.
func (s *Set) Clone() *Set {
	c := new(Set)
	switch s.form() {
	case listForm:
		c.head = s.list().Clone().Head
	case largeForm:
		c.setLarge(s.large().Clone())
	default:
		c.head = s.integers().clone().head
	}
	return c
}

// Release empties the set, so that its clones stop copying pages.
func (s *Set) Release() {
	if names := s.Dict(); names != nil {
		names.Release()
	}
	*s = Set{}
}

// unpack changes to the large form.
func (s *Set) unpack() {
	small := *s
	s.setLarge(dict.Make())
	for member := range small.From(0) {
		s.large().AddAbsent(member)
	}
}

// pack changes to a list, if the members allow.
func (s *Set) pack() (fits bool) {
	if s.Len() > packed.MaxEntries {
		return false
	}
	list, fits := packed.Make(slices.AppendSeq(make([][]byte, 0, s.Len()), s.From(0)), noNumbers[:])
	if fits {
		s.Release()
		s.head = list.Head
	}
	return fits
}

// repack changes a large set that has shrunk to a list, if its members allow.
func (s *Set) repack() {
	if s.Len() > packed.Repack {
		return
	}
	for member := range s.From(0) {
		if len(member) > packed.MaxName {
			return
		}
	}
	s.pack()
}
