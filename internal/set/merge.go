package set

import (
	"iter"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/cpucache"
)

// Union returns the members that are in any of sets.
func Union(sets []*Set) *Set {
	union := new(Set)
	for _, s := range sets {
		union.addAll(s.batches)
	}
	return union
}

// Intersection returns the members that are in all of sets.
func Intersection(sets []*Set) *Set { return new(Set).addAll(intersect(sets)) }

// IntersectionLen counts the members that are in all of sets, up to limit.
func IntersectionLen(limit int, sets []*Set) (n int) {
	for batch := range intersect(sets) {
		if n += len(batch); n >= limit {
			return limit
		}
	}
	return n
}

func intersect(sets []*Set) iter.Seq[[][]byte] {
	sets = slices.Clone(sets)
	slices.SortFunc(sets, func(a, b *Set) int { return a.Len() - b.Len() })
	return sift(sets[0], sets[1:], true)
}

// Difference returns the members of the first set that are in none of the others.
func Difference(sets []*Set) *Set {
	first, others, total := sets[0], sets[1:], 0
	for _, other := range others {
		total += other.Len()
	}
	// Looking each member up in many small sets would be quadratic.
	if len(others) > 2 && total < first.Len()*len(others)/4 {
		others = []*Set{Union(others)}
	}
	return new(Set).addAll(sift(first, others, false))
}

// sift yields the members of first that all of others have, or that none has.
func sift(first *Set, others []*Set, wanted bool) iter.Seq[[][]byte] {
	return func(yield func([][]byte) bool) {
		for batch := range first.batches {
			for i := 0; i < len(others) && len(batch) > 0; i++ {
				kept := batch[:0]
				for j, found := range others[i].HasEach(batch) {
					if found == wanted {
						kept = append(kept, batch[j])
					}
				}
				batch = kept
			}
			if !yield(batch) {
				return
			}
		}
	}
}

// batches yields the members a batch at a time, in a slice that it reuses.
func (s *Set) batches(yield func([][]byte) bool) {
	batch := make([][]byte, 0, min(s.Len(), cpucache.Batch))
	for member := range s.From(0) {
		if batch = append(batch, member); len(batch) == cap(batch) {
			if !yield(batch) {
				return
			}
			batch = batch[:0]
		}
	}
	yield(batch)
}

func (s *Set) addAll(batches iter.Seq[[][]byte]) *Set {
	for batch := range batches {
		s.Add(batch...)
	}
	return s
}

// Scored is a set as the input of a sorted-set merge: every score is 1.
type Scored struct{ *Set }

// Unordered yields every member, several at a time.
func (s Scored) Unordered(yield func(members [][]byte, scores []float64) bool) {
	scores := make([]float64, min(s.Len(), cpucache.Batch))
	for batch := range s.batches {
		for i := range batch {
			scores[i] = 1
		}
		if !yield(batch, scores[:len(batch)]) {
			return
		}
	}
}

// Scores sets scores[i] to 1 if members[i] is in the set, and to NaN if not.
func (s Scored) Scores(members [][]byte, scores []float64) {
	for i, found := range s.HasEach(members) {
		if scores[i] = 1; !found {
			scores[i] = math.NaN()
		}
	}
}
