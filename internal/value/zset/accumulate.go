package zset

import (
	"runtime"
	"slices"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/packed"
	"github.com/rankd/rankd/internal/base/paged"
)

// An accumulator makes the result of a merge: a set from members that come in any order.
type accumulator struct {
	mayRepeat bool
	aggregate Aggregate // combines the scores of a member that comes again

	// Few members go straight into a set. Many go into names and scores, and are
	// ordered at the end.
	few    *Set
	names  *dict.Dict
	scores paged.Array[float64]

	sinceYield int
}

// yieldAfter members, about 2 ms, a merge lets the garbage collector run. On one core a
// collection would otherwise stay open, and slow every write of a pointer, for 20 ms.
const yieldAfter = 1 << 14

// newAccumulator prepares for up to n members, each of which comes once.
func newAccumulator(n int) *accumulator {
	if n <= packed.MaxEntries {
		return &accumulator{few: new(Set)}
	}
	return &accumulator{names: newDict(), scores: dict.MakeColumn[float64]()}
}

// allowRepeats lets about n members come any number of times.
func (a *accumulator) allowRepeats(n int, aggregate Aggregate) {
	a.mayRepeat, a.aggregate = true, aggregate
	if a.few == nil {
		a.names.Reserve(n)
	}
}

func (a *accumulator) addFew(member []byte, score float64) {
	a.few.Update(member, func(old float64, found bool) (float64, bool) {
		if found {
			return a.aggregate.combine(old, score), true
		}
		return score, true
	})
}

func (a *accumulator) addAll(members [][]byte, scores []float64) {
	a.sinceYield += len(members)
	if a.sinceYield >= yieldAfter {
		a.sinceYield = 0
		runtime.Gosched()
	}
	switch {
	case a.few != nil:
		a.few.small.Grow(members, scoreSize)
		for i, member := range members {
			a.addFew(member, scores[i])
		}
	case a.mayRepeat:
		a.combineAll(members, scores)
	default:
		for i, member := range members {
			*a.scores.Extend(a.names.Append(member)) = scores[i]
		}
	}
}

func (a *accumulator) combineAll(members [][]byte, scores []float64) {
	var lines cpucache.Lines
	var guessed dict.Batch
	for batch := range slices.Chunk(members, cpucache.Batch) {
		a.names.Guess(&guessed, batch)
		if a.names.Len() >= dict.PrefetchFrom {
			a.prefetch(&lines, guessed.Values[:len(batch)])
		}
		for i, member := range batch {
			if id, added := a.names.AddGuessed(&guessed, i, member); added {
				*a.scores.Extend(id) = scores[i]
			} else {
				total := a.scores.At(id) // never shared
				*total = a.aggregate.combine(*total, scores[i])
			}
		}
		scores = scores[len(batch):]
	}
}

func (a *accumulator) prefetch(lines *cpucache.Lines, ids []dict.ID) {
	a.names.WantNames(lines, ids)
	for _, id := range ids {
		if id != dict.None {
			cpucache.Want(lines, a.scores.At(id))
		}
	}
	lines.Load()
}

func (a *accumulator) result() *Set {
	if a.few != nil {
		a.few.small.Fit()
		return a.few
	}
	if a.mayRepeat {
		a.names.Trim()
	} else {
		a.names.Index()
	}
	t := newTree(a.names)
	items := make([]item, 0, a.names.Len())
	for id := range a.names.From(0) {
		items = append(items, item{key: codec.OrderedBits(*a.scores.At(id)), id: id})
	}
	for _, item := range slices.Backward(items) { // from the end, to make each page in one go
		if !t.dense.Has(item.id) {
			t.dense.Extend(item.id)
		}
	}
	(&sorter{names: a.names}).sort(items)
	t.load(len(items), func(l *leaf, node uint32, from, to int) {
		for slot, it := range items[from:to] {
			l.ids[slot], l.scores[slot] = it.id, codec.FromOrderedBits(it.key)
			if l.scores[slot] == 0 { // the sort key has lost the sign
				l.scores[slot] = *a.scores.At(it.id)
			}
		}
		var lines cpucache.Lines
		for _, id := range l.ids[:to-from] {
			cpucache.Want(&lines, t.dense.At(id))
		}
		lines.Load()
		for slot, id := range l.ids[:to-from] {
			*t.dense.At(id) = placeIn(node, slot)
		}
	})
	s := &Set{large: t.asLarge()}
	s.pack()
	return s
}
