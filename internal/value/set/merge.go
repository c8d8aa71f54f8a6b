package set

import (
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/packed"
	"github.com/rankd/rankd/internal/base/protocol"
)

// A Merge is the result of merging sets. It points into them, so they must not change.
type Merge struct {
	Whole *Set     // all of whose members are in the result
	Rest  [][]byte // the other members, each once
}

var nothing Set

// Len returns the number of members.
func (m Merge) Len() int { return m.Whole.Len() + len(m.Rest) }

// Set returns the result as a set, which may share pages with a merged one.
func (m Merge) Set() *Set {
	s := new(Set)
	switch {
	case len(m.Rest) <= m.Whole.Len()/4: // a clone costs nothing, unless its index has to grow by much
		*s = *m.Whole.Clone()
	case m.Whole.Len() > 0 && !m.isLarge():
		s.Add(append(slices.AppendSeq(make([][]byte, 0, m.Len()), m.Whole.From(0)), m.Rest...)...)
		return s
	case m.isLarge():
		s.setLarge(dict.Make())
		var room [cpucache.Batch][]byte
		var ids [cpucache.Batch]dict.ID
		for from := 0; from < m.Whole.Len(); from += cpucache.Batch {
			s.large().AppendAll(m.Whole.appendBatch(room[:0], from), ids[:])
		}
		for batch := range slices.Chunk(m.Rest, len(ids)) {
			s.large().AppendAll(batch, ids[:])
		}
		s.large().Index()
		return s
	}
	s.Add(m.Rest...)
	return s
}

// isLarge reports true only if the result cannot have a small form. It needs some Rest.
func (m Merge) isLarge() bool {
	_, isInteger := protocol.ParseInt(m.Rest[0])
	return m.Len() > MaxCompact || m.Len() > packed.MaxEntries && !isInteger
}

// Union is the members that are in any of sets, which it reorders.
func Union(sets []*Set) Merge {
	slices.SortStableFunc(sets, func(a, b *Set) int { return b.Len() - a.Len() })
	// A few sets can be looked up in each other. More would make that quadratic.
	const few = 3
	if len(sets) > few {
		sets = []*Set{sets[0], pool(sets[1:])}
	}
	m := Merge{Whole: sets[0]}
	for i := 1; i < len(sets); i++ {
		m.Rest = sieve{sets[:i], false}.appendAll(m.Rest, sets[i])
	}
	return m
}

// Intersection is the members that are in all of sets, which it reorders.
func Intersection(sets []*Set) Merge {
	smallest, others := intersect(sets)
	return Merge{&nothing, others.appendAll(nil, smallest)}
}

// IntersectionLen counts the members of the Intersection, up to limit.
func IntersectionLen(limit int, sets []*Set) (n int) {
	smallest, others := intersect(sets)
	var room [cpucache.Batch][]byte
	for from := 0; from < smallest.Len() && n < limit; from += cpucache.Batch {
		n += len(others.sift(smallest.appendBatch(room[:0], from)))
	}
	return min(n, limit)
}

func intersect(sets []*Set) (smallest *Set, others sieve) {
	slices.SortStableFunc(sets, func(a, b *Set) int { return a.Len() - b.Len() })
	return sets[0], sieve{sets[1:], true}
}

// Difference is the members of the first set that are in none of the others.
func Difference(sets []*Set) Merge {
	first, others := sets[0], sets[1:]
	if dict.WorthPooling(first.Len(), others) {
		others = []*Set{pool(others)}
	}
	return Merge{&nothing, sieve{others, false}.appendAll(nil, first)}
}

func pool(sets []*Set) *Set {
	all := new(Set)
	for _, s := range sets {
		all.addAll(s)
	}
	return all
}

func (s *Set) addAll(other *Set) {
	var room [cpucache.Batch][]byte
	for from := 0; from < other.Len(); from += cpucache.Batch {
		s.Add(other.appendBatch(room[:0], from)...)
	}
}

// A sieve passes the members that all of its sets have, or that none has.
type sieve struct {
	sets   []*Set
	wanted bool
}

// sift filters a batch in place.
func (v sieve) sift(batch [][]byte) [][]byte {
	for i := 0; i < len(v.sets) && len(batch) > 0; i++ {
		kept := batch[:0]
		for j, found := range v.sets[i].HasEach(batch) {
			if found == v.wanted {
				kept = append(kept, batch[j])
			}
		}
		batch = kept
	}
	return batch
}

// appendAll appends the members of s that pass.
func (v sieve) appendAll(members [][]byte, s *Set) [][]byte {
	var room [cpucache.Batch][]byte
	for from := 0; from < s.Len(); from += cpucache.Batch {
		batch := v.sift(s.appendBatch(room[:0], from))
		if len(members)+len(batch) > cap(members) {
			members = slices.Grow(members, len(members)+len(batch)) // append would do so in small steps
		}
		members = append(members, batch...)
	}
	return members
}

// appendBatch appends up to a batch of members, from a number on.
func (s *Set) appendBatch(batch [][]byte, from int) [][]byte {
	for member := range s.From(from) {
		batch = append(batch, member)
		if len(batch) == cpucache.Batch {
			break
		}
	}
	return batch
}
