// Package set is the plain set: members with no scores and no order.
//
// A small set is a packed list, and a large one a dictionary. The rules for
// concurrency, clones and the lifetime of members are those of package zset.
package set

import (
	"bytes"
	"iter"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/packed"
)

// A Set is a set of byte strings. The zero Set is empty.
type Set struct {
	small packed.List // the members, while large is nil
	large *dict.Dict
}

// Len returns the number of members.
func (s *Set) Len() int {
	if s.large != nil {
		return s.large.Len()
	}
	return s.small.Len()
}

// Has reports whether member is in the set.
func (s *Set) Has(member []byte) (found bool) {
	if s.large != nil {
		_, found = s.large.Find(member)
	} else {
		_, _, found = s.small.Find(member, 0)
	}
	return found
}

// HasEach yields the index of each of members with whether it is in the set. On
// a large set it is several times faster than Has in a loop.
func (s *Set) HasEach(members [][]byte) iter.Seq2[int, bool] {
	return func(yield func(int, bool) bool) {
		if s.large == nil {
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
			for i, id := range s.large.FindAll(&found, batch) {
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
	if s.large == nil {
		members = s.addSmall(members)
	}
	switch len(members) {
	case 0:
	case 1:
		s.large.Add(members[0])
	default:
		var guessed dict.Batch
		for batch, rest := cpucache.Split(members); len(batch) > 0; batch, rest = cpucache.Split(rest) {
			s.large.Prefetch(&guessed, batch)
			for i, member := range batch {
				s.large.AddGuessed(&guessed, i, member)
			}
		}
	}
	return s.Len() - before
}

// addSmall adds members until one needs the large form, and returns those that are left.
func (s *Set) addSmall(members [][]byte) (rest [][]byte) {
	var seen *packed.Filter
	if len(members) >= packed.FilterFrom {
		seen = new(packed.Filter)
		for member := range s.From(0) {
			seen.Add(member)
		}
	}
	hasGrown := false
	for i, member := range members {
		switch {
		case !seen.Add(member) && s.Has(member):
			continue
		case !s.small.HasRoom(member):
			s.unpack()
			return members[i:]
		case !hasGrown && i+1 < len(members):
			s.small.Grow(members[i:], 0)
			hasGrown = true
		}
		s.small.Insert(s.small.End(), member, nil)
	}
	if hasGrown {
		s.small.Fit()
	}
	return nil
}

// Grow prepares an empty set for n members.
func (s *Set) Grow(n int) {
	if n > packed.MaxEntries {
		s.unpack()
		s.large.Reserve(n)
	}
}

// Remove takes a member out, and reports whether it was there.
func (s *Set) Remove(member []byte) bool {
	if s.large == nil {
		_, offset, found := s.small.Find(member, 0)
		if found {
			s.small.Delete(offset, 1)
		}
		return found
	}
	id, found := s.large.Find(member)
	if found {
		s.large.Remove(id)
		s.repack()
	}
	return found
}

// At returns member i, for 0 ≤ i < Len. Any change renumbers the members.
func (s *Set) At(i int) []byte {
	if s.large != nil {
		return s.large.Name(s.large.At(i))
	}
	member, _ := s.small.Entry(s.small.Skip(packed.First, i))
	return member
}

// From yields the members from number i on.
func (s *Set) From(i int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if s.large != nil {
			for id := range s.large.From(i) {
				if !yield(s.large.Name(id)) {
					return
				}
			}
			return
		}
		for offset := s.small.Skip(packed.First, i); offset < s.small.End(); {
			var member []byte
			member, offset = s.small.Entry(offset)
			if !yield(member) {
				return
			}
		}
	}
}

// Scan visits about count members from a cursor; see [zset.Set.Scan].
func (s *Set) Scan(cursor uint32, count int, visit func(member []byte)) uint32 {
	if s.large != nil {
		return s.large.Scan(cursor, count, func(id dict.ID) { visit(s.large.Name(id)) })
	}
	for member := range s.From(0) {
		visit(member)
	}
	return 0
}

// Prefetch loads into the processor's cache what looking up members will touch.
func (s *Set) Prefetch(members [][]byte) {
	if s.large == nil {
		return
	}
	var guessed dict.Batch
	for batch, rest := cpucache.Split(members); len(batch) > 0; batch, rest = cpucache.Split(rest) {
		s.large.Prefetch(&guessed, batch)
	}
}

// Dict returns the members of a large set, or nil, so that the holder of many can prefetch them together.
func (s *Set) Dict() *dict.Dict { return s.large }

// Clone returns an independent copy. That of a large set shares its pages.
func (s *Set) Clone() *Set {
	if s.large == nil {
		return &Set{small: bytes.Clone(s.small)}
	}
	large := s.large.Clone()
	return &Set{large: &large}
}

// Release empties the set, so that its clones stop copying pages.
func (s *Set) Release() {
	if s.large != nil {
		s.large.Release()
	}
	*s = Set{}
}

// unpack changes to the large form.
func (s *Set) unpack() {
	large := dict.Make()
	for member := range s.From(0) {
		large.Add(member)
	}
	*s = Set{large: &large}
}

// repack changes a set that has shrunk to the small form, if its members allow.
func (s *Set) repack() {
	if s.Len() > packed.Repack {
		return
	}
	var small packed.List
	for member := range s.From(0) {
		if !small.HasRoom(member) {
			return
		}
		small.Insert(small.End(), member, nil)
	}
	s.Release()
	s.small = small
}

// Packed returns the one allocation of the compact form, or nil, so that the holder
// of many can prefetch them together. Its bytes mean nothing to the caller.
func (s *Set) Packed() []byte { return s.small }
