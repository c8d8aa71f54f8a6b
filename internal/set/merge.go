package set

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/cpucache"
)

// A Merge is the result of merging sets, worked out as it is read. They must not
// change meanwhile.
type Merge struct {
	whole *Set               // is in the result, if it is not nil
	rest  iter.Seq[[][]byte] // the other members, each once
}

// Members lists the result. They point into the merged sets.
func (m Merge) Members() (members [][]byte) {
	if m.whole != nil {
		members = slices.AppendSeq(make([][]byte, 0, m.whole.Len()), m.whole.From(0))
	}
	for batch := range m.rest {
		if len(members)+len(batch) > cap(members) {
			members = slices.Grow(members, len(members)+len(batch)) // append would do so in small steps
		}
		members = append(members, batch...)
	}
	return members
}

// Set returns the result as a set, which may share pages with a merged one.
func (m Merge) Set() *Set {
	s, whole, rest := new(Set), cmp.Or(m.whole, new(Set)), Merge{rest: m.rest}.Members()
	// A clone costs nothing, but its index would be rebuilt often if it grew by much.
	if len(rest) <= whole.Len()/4 {
		s = whole.Clone()
	} else {
		s.Grow(whole.Len() + len(rest))
		s.addAll(whole.batches)
	}
	s.Add(rest...)
	return s
}

// Union is the members that are in any of sets.
func Union(sets []*Set) Merge {
	sets = bySize(sets)
	slices.Reverse(sets)
	// A few sets can be looked up in each other. More would make that quadratic.
	const few = 3
	if len(sets) > few {
		others := new(Set)
		for _, s := range sets[1:] {
			others.addAll(s.batches)
		}
		sets = []*Set{sets[0], others}
	}
	return Merge{sets[0], func(yield func([][]byte) bool) {
		for i := 1; i < len(sets); i++ {
			for batch := range sift(sets[i], sets[:i], false) {
				if !yield(batch) {
					return
				}
			}
		}
	}}
}

func bySize(sets []*Set) []*Set {
	return slices.SortedStableFunc(slices.Values(sets), func(a, b *Set) int { return a.Len() - b.Len() })
}

// Intersection is the members that are in all of sets.
func Intersection(sets []*Set) Merge { return Merge{rest: intersect(sets)} }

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
	sets = bySize(sets)
	return sift(sets[0], sets[1:], true)
}

// Difference is the members of the first set that are in none of the others.
func Difference(sets []*Set) Merge {
	first, others, total := sets[0], sets[1:], 0
	for _, other := range others {
		total += other.Len()
	}
	// Looking each member up in many small sets would be quadratic.
	if len(others) > 2 && total < first.Len()*len(others)/4 {
		others = []*Set{Union(others).Set()}
	}
	return Merge{rest: sift(first, others, false)}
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

func (s *Set) addAll(batches iter.Seq[[][]byte]) {
	for batch := range batches {
		s.Add(batch...)
	}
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
