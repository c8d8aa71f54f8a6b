package zset

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/cpucache"
)

// A Source is a collection that can be merged. [*Set] is one.
type Source interface {
	// Len returns the number of members.
	Len() int
	// All yields each member once. Its bytes stay valid throughout the merge.
	All() iter.Seq2[[]byte, float64]
	// Scores sets scores[i] to the score of members[i], or to NaN if it is absent.
	Scores(members [][]byte, scores []float64)
}

// An Input is a source, and a factor for its scores.
type Input struct {
	Source
	Weight float64
}

// An Aggregate is a way to combine the weighted scores of a member. Where the
// result would be NaN, as for ∞ − ∞ or 0 × ∞, it is 0.
type Aggregate uint8

// The aggregates. Count is Sum with every score taken as 1.
const (
	Sum Aggregate = iota
	Min
	Max
	Count
)

func (a Aggregate) weigh(score, weight float64) float64 {
	if a == Count {
		return weight
	}
	return float64(score * weight) // the conversion forbids a fused multiply-add
}

func (a Aggregate) combine(total, score float64) float64 {
	switch {
	case a == Sum || a == Count:
		return zeroIfNaN(total + score)
	case a == Min && score < total, a == Max && score > total:
		return score
	}
	return total
}

func zeroIfNaN(score float64) float64 {
	if math.IsNaN(score) {
		return 0
	}
	return score
}

// smallestFirst fixes the order in which scores are added up. It is Redis's, so
// that sums of fractions round alike.
func smallestFirst(inputs []Input) []Input {
	inputs = slices.Clone(inputs)
	slices.SortStableFunc(inputs, func(a, b Input) int { return cmp.Compare(a.Len(), b.Len()) })
	return inputs
}

// Union returns the members that are in any input, at the cost of them all.
func Union(aggregate Aggregate, inputs ...Input) *Set {
	total, largest := 0, 0
	for _, in := range inputs {
		total, largest = total+in.Len(), max(largest, in.Len())
	}
	// Many inputs mostly overlap, so their total would be far too much.
	b := NewBuilder(min(total, 4*largest))
	b.aggregate = aggregate
	for _, in := range smallestFirst(inputs) {
		for member, score := range in.All() {
			b.Add(member, zeroIfNaN(aggregate.weigh(score, in.Weight)))
		}
	}
	return b.Build()
}

// Intersection returns the members that are in every input, at the cost of
// looking up those of the smallest in the others.
func Intersection(aggregate Aggregate, inputs ...Input) *Set {
	if len(inputs) == 0 {
		return new(Set)
	}
	b := NewBuilder(slices.MinFunc(inputs, func(a, b Input) int { return a.Len() - b.Len() }).Len())
	for found := range intersect(aggregate, inputs) {
		b.addBatch(found)
	}
	return b.Build()
}

// IntersectionLen counts the members that are in every input, up to limit.
func IntersectionLen(limit int, inputs ...Input) (n int) {
	if len(inputs) == 0 {
		return 0
	}
	for found := range intersect(Sum, inputs) {
		if n += found.len; n >= limit {
			return limit
		}
	}
	return n
}

func intersect(aggregate Aggregate, inputs []Input) iter.Seq[*batch] {
	inputs = smallestFirst(inputs)
	return func(yield func(*batch) bool) {
		var scores [cpucache.Batch]float64
		for b := range batches(inputs[0]) {
			for i, score := range b.scores[:b.len] {
				b.scores[i] = zeroIfNaN(aggregate.weigh(score, inputs[0].Weight))
			}
			for _, in := range inputs[1:] {
				in.Scores(b.members[:b.len], scores[:])
				for i, score := range scores[:b.len] {
					b.scores[i] = aggregate.combine(b.scores[i], aggregate.weigh(score, in.Weight))
				}
				if b.filter(&scores, true); b.len == 0 {
					break
				}
			}
			if !yield(b) {
				return
			}
		}
	}
}

// Difference returns the members of first that are in none of the others.
func Difference(first Source, others ...Source) *Set {
	total := 0
	for _, other := range others {
		total += other.Len()
	}
	// Looking each member up in many small sets would be quadratic.
	if len(others) > 2 && total < first.Len()*len(others)/4 {
		inputs := make([]Input, len(others))
		for i, other := range others {
			inputs[i].Source = other
		}
		others = []Source{Union(Count, inputs...)}
	}

	result := NewBuilder(first.Len())
	var scores [cpucache.Batch]float64
	for b := range batches(first) {
		for i := 0; i < len(others) && b.len > 0; i++ {
			others[i].Scores(b.members[:b.len], scores[:])
			b.filter(&scores, false)
		}
		result.addBatch(b)
	}
	return result.Build()
}

// batches yields the members of a source a batch at a time.
func batches(source Source) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		var b batch
		for member, score := range source.All() {
			if b.add(member, score) {
				if !yield(&b) {
					return
				}
				b.len = 0
			}
		}
		yield(&b)
	}
}

// filter keeps the members that a lookup found, or those that it did not.
func (b *batch) filter(lookup *[cpucache.Batch]float64, found bool) {
	kept := 0
	for i := range b.len {
		if math.IsNaN(lookup[i]) != found {
			b.members[kept], b.scores[kept] = b.members[i], b.scores[i]
			kept++
		}
	}
	b.len = kept
}

func (b *Builder) addBatch(from *batch) {
	for i := range from.len {
		b.Add(from.members[i], from.scores[i])
	}
}
