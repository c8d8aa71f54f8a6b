package zset

import "github.com/rankd/rankd/internal/value/zset"

// An Aggregate is a way to combine the weighted scores of a member. Where the result
// would be NaN, as for ∞ − ∞ or 0 × ∞, it is 0.
type Aggregate zset.Aggregate

// The aggregates. Count is Sum with every score taken as 1.
const (
	Sum   = Aggregate(zset.Sum)
	Min   = Aggregate(zset.Min)
	Max   = Aggregate(zset.Max)
	Count = Aggregate(zset.Count)
)

// An Input is a set to merge, and a factor for its scores.
type Input struct {
	Source *Set
	Weight float64
}

// Union returns the members that are in any input, at the cost of them all.
func Union(aggregate Aggregate, inputs ...Input) *Set {
	return (*Set)(zset.Union(zset.Aggregate(aggregate), innerInputs(inputs)...))
}

// Intersection returns the members that are in every input, at the cost of looking up
// those of the smallest in the others.
func Intersection(aggregate Aggregate, inputs ...Input) *Set {
	return (*Set)(zset.Intersection(zset.Aggregate(aggregate), innerInputs(inputs)...))
}

// Difference returns the members of first that are in none of the others.
func Difference(first *Set, others ...*Set) *Set {
	sources := make([]zset.Source, len(others))
	for i, other := range others {
		sources[i] = other.inner()
	}
	return (*Set)(zset.Difference(first.inner(), sources...))
}

func innerInputs(inputs []Input) []zset.Input {
	inner := make([]zset.Input, len(inputs))
	for i, input := range inputs {
		inner[i] = zset.Input{Source: input.Source.inner(), Weight: input.Weight}
	}
	return inner
}
