package zset

import "github.com/rankd/rankd/internal/base/packed"

// Through returns a view of the set in which every score reads as lens(score), in
// O(1) for a large set. lens must never decrease, so the order stays as it is,
// even where different scores come to read alike.
//
// The view is for reading and cloning only, and is valid until the set changes.
// Counting by score costs O(log² n) in it.
func (s *Set) Through(lens func(float64) float64) *Set {
	if t := s.tree(); t != nil {
		view := *t
		view.lens, view.origin = lens, t
		return &Set{large: view.asLarge()}
	}
	if s.large != nil {
		view := *s.large.array
		view.lens = lens
		return &Set{large: view.asLarge()}
	}
	view := &Set{small: small{packed.WithRoom(0, len(s.small.List))}}
	for member, score := range s.All() {
		view.small.insertAt(view.small.End(), member, lens(score))
	}
	return view
}

// shownAt returns an entry's score as readers see it.
func (t *tree) shownAt(at place) float64 {
	if t.lens != nil {
		return t.lens(t.scoreAt(at))
	}
	return t.scoreAt(at)
}
