package zset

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
	p := newPage()
	defer p.release()
	members, scores := s.small.read(0, s.Len(), false, p)
	for i, score := range scores {
		scores[i] = lens(score)
	}
	view, _ := makeSmall(members, scores)
	return &Set{small: view}
}

// shownAt returns an entry's score as readers see it.
func (t *tree) shownAt(at place) float64 {
	if t.lens != nil {
		return t.lens(t.scoreAt(at))
	}
	return t.scoreAt(at)
}
