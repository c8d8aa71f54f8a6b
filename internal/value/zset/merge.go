package zset

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
)

// A Source is a collection that can be merged. [*Set] is one.
type Source interface {
	// Len returns the number of members.
	Len() int
	// Unordered yields each member once, several at a time. The two slices are
	// the callee's to overwrite, and the members stay valid throughout the merge.
	Unordered(yield func(members [][]byte, scores []float64) bool)
	// Scores sets scores[i] to the score of members[i], or to NaN if it is absent.
	Scores(members [][]byte, scores []float64)
	// Marks is Scores for a caller that only asks who is absent. The others get any number.
	Marks(members [][]byte, marks []float64)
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

func (a Aggregate) weighAll(scores []float64, weight float64) {
	for i, score := range scores {
		scores[i] = zeroIfNaN(a.weigh(score, weight))
	}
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
	if !slices.IsSortedFunc(inputs, bySize) {
		inputs = slices.Clone(inputs)
		slices.SortStableFunc(inputs, bySize)
	}
	return inputs
}

func bySize(a, b Input) int { return cmp.Compare(a.Len(), b.Len()) }

// Union returns the members that are in any input, at the cost of them all.
func Union(aggregate Aggregate, inputs ...Input) *Set {
	total, largest := 0, 0
	for _, in := range inputs {
		total, largest = total+in.Len(), max(largest, in.Len())
	}
	// Many inputs mostly overlap, so their total would be far too much.
	expected := min(total, 4*largest)
	merged := newAccumulator(expected)
	merged.allowRepeats(expected, aggregate)
	var scoresByID []float64
	for _, in := range smallestFirst(inputs) {
		pages := in.Unordered
		if s, isSet := in.Source.(*Set); isSet && s.WorthPrefetching() && s.hasPlainOrder() {
			pages = s.large.sweep(&scoresByID)
		}
		for members, scores := range pages {
			aggregate.weighAll(scores, in.Weight)
			merged.addAll(members, scores)
		}
	}
	return merged.result()
}

// Intersection returns the members that are in every input, at the cost of
// looking up those of the smallest in the others.
func Intersection(aggregate Aggregate, inputs ...Input) *Set {
	if len(inputs) == 0 {
		return new(Set)
	}
	inputs = smallestFirst(inputs)
	merged := newAccumulator(inputs[0].Len())
	var found lookup
	for members, scores := range inputs[0].Unordered {
		aggregate.weighAll(scores, inputs[0].Weight)
		for rest := inputs[1:]; len(rest) > 0 && len(members) > 0; rest = rest[1:] {
			rest[0].Scores(members, found.roomFor(members))
			for i, score := range found {
				scores[i] = aggregate.combine(scores[i], aggregate.weigh(score, rest[0].Weight))
			}
			members, scores = found.keep(true, members, scores)
		}
		merged.addAll(members, scores)
	}
	return merged.result()
}

// IntersectionLen counts the members that are in every input, up to limit.
func IntersectionLen(limit int, inputs ...Input) (n int) {
	if len(inputs) == 0 {
		return 0
	}
	inputs = smallestFirst(inputs)
	var found lookup
	for members, scores := range inputs[0].Unordered {
		for i := 1; i < len(inputs) && len(members) > 0; i++ {
			members, scores = found.sift(inputs[i].Source, true, members, scores)
		}
		n += len(members)
		if n >= limit {
			return limit
		}
	}
	return n
}

// Difference returns the members of first that are in none of the others.
func Difference(first Source, others ...Source) *Set {
	if dict.WorthPooling(first.Len(), others) {
		inputs := make([]Input, len(others))
		for i, other := range others {
			inputs[i].Source = other
		}
		others = []Source{Union(Count, inputs...)}
	}

	var found lookup
	sift := func(members [][]byte, scores []float64) ([][]byte, []float64) {
		for i := 0; i < len(others) && len(members) > 0; i++ {
			members, scores = found.sift(others[i], false, members, scores)
		}
		return members, scores
	}
	if s, isSet := first.(*Set); isSet && s.hasPlainOrder() { // which the result keeps, so it needs no sort
		b := NewBuilder()
		s.Pages(0, s.Len(), false, func(members [][]byte, scores []float64) bool {
			members, scores = sift(members, scores)
			for i, member := range members {
				b.Add(member, scores[i])
			}
			return true
		})
		return new(b.Build())
	}
	merged := newAccumulator(first.Len())
	for members, scores := range first.Unordered {
		merged.addAll(sift(members, scores))
	}
	return merged.result()
}

// hasPlainOrder reports false for a large set that may have ties or a lens.
func (s *Set) hasPlainOrder() bool {
	t := s.tree()
	return s.large == nil || t != nil && !t.sharesNames && t.lens == nil
}

// A lookup is the scores that some members have in a source, NaN where absent.
type lookup []float64

func (l *lookup) roomFor(members [][]byte) []float64 {
	*l = slices.Grow((*l)[:0], len(members))[:len(members)]
	return *l
}

// sift filters the members in place, by whether a source has them.
func (l *lookup) sift(source Source, found bool, members [][]byte, scores []float64) ([][]byte, []float64) {
	source.Marks(members, l.roomFor(members))
	return l.keep(found, members, scores)
}

// keep filters the members in place, by whether the lookup found them.
func (l lookup) keep(found bool, members [][]byte, scores []float64) ([][]byte, []float64) {
	kept := 0
	for i, score := range l {
		members[kept], scores[kept] = members[i], scores[i]
		kept += one(math.IsNaN(score) != found)
	}
	return members[:kept], scores[:kept]
}

// Marks sets marks[i] to NaN if members[i] is absent, and otherwise to any number. It
// spares a large set the reading of scores.
func (s *Set) Marks(members [][]byte, marks []float64) {
	if t := s.tree(); t == nil || t.sharesNames {
		s.Scores(members, marks)
		return
	}
	var found dict.Batch
	for batch := range slices.Chunk(members, cpucache.Batch) {
		for i, id := range s.large.names.FindAll(&found, batch) {
			marks[i] = [2]float64{math.NaN(), 1}[one(id != dict.None)]
		}
		marks = marks[len(batch):]
	}
}

// Unordered yields every member with its score, several at a time, in whichever
// order is fastest. It makes a Set a [Source].
func (s *Set) Unordered(yield func(members [][]byte, scores []float64) bool) {
	t := s.tree()
	if t == nil || !s.hasPlainOrder() {
		s.Pages(0, s.Len(), false, yield)
		return
	}
	// In the order of IDs, names and places are read straight through.
	p := newPage()
	defer p.release()
	var lines cpucache.Lines
	for first, members := range t.names.Runs(p.members[:]) {
		t.scoresAt(&lines, t.dense.Run(first, len(members)), p.scores[:])
		if !yield(members, p.scores[:len(members)]) {
			return
		}
	}
}

// sweep is Unordered for a caller that will take every member. It reads the leaves straight
// through as well, and lays their scores out by ID in some room.
func (t *tree) sweep(room *[]float64) iter.Seq2[[][]byte, []float64] {
	end := 0
	for first, n := range t.names.Pages {
		end = max(end, int(first)+n)
	}
	scores := slices.Grow((*room)[:0], end)[:end]
	*room = scores
	for node := range t.leafCount {
		l := t.leaves.At(node)
		_, count := t.child(*t.leafUps.At(node))
		for _, slot := range l.order[:count] {
			scores[l.ids[slot%width]] = l.scores[slot%width]
		}
	}
	return func(yield func([][]byte, []float64) bool) {
		p := newPage()
		defer p.release()
		for first, members := range t.names.Runs(p.members[:]) {
			if !yield(members, scores[first:][:len(members)]) {
				return
			}
		}
	}
}
