package zset

import (
	"bytes"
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

	// Members gather on a page while they are few, and otherwise in names and scores.
	// They are ordered at the end.
	few    *page
	fewLen int
	seen   packed.Filter // of those on the page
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
		return &accumulator{few: newPage()}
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

// addFew puts members on the page, and returns those that it has no room for.
func (a *accumulator) addFew(members [][]byte, scores []float64) ([][]byte, []float64) {
	p := a.few
	for i, member := range members {
		at := -1
		if a.mayRepeat && !a.seen.Add(member) {
			at = slices.IndexFunc(p.members[:a.fewLen], func(other []byte) bool { return bytes.Equal(other, member) })
		}
		switch {
		case at >= 0:
			p.scores[at] = a.aggregate.combine(p.scores[at], scores[i])
		case a.fewLen == len(p.members):
			return members[i:], scores[i:]
		default:
			p.members[a.fewLen], p.scores[a.fewLen] = member, scores[i]
			a.fewLen++
		}
	}
	return nil, nil
}

// outgrowPage moves the few members to where many go.
func (a *accumulator) outgrowPage() {
	p := a.few
	a.few, a.names, a.scores = nil, newDict(), dict.MakeColumn[float64]()
	a.addAll(p.members[:a.fewLen], p.scores[:])
	p.release()
}

// fewInOrder returns the members on the page as a set.
func (a *accumulator) fewInOrder() *Set {
	p, b := a.few, NewBuilder()
	defer p.release()
	var room [packed.MaxEntries]uint8
	order := room[:a.fewLen]
	for i := range order {
		order[i] = uint8(i)
	}
	slices.SortFunc(order, func(i, j uint8) int {
		return 1 - 2*one(precedes(p.members[i], p.scores[i], p.members[j], p.scores[j])) // no two are equal
	})
	for _, i := range order {
		b.Add(p.members[i], p.scores[i])
	}
	return new(b.Build())
}

func (a *accumulator) addAll(members [][]byte, scores []float64) {
	a.sinceYield += len(members)
	if a.sinceYield >= yieldAfter {
		a.sinceYield = 0
		runtime.Gosched()
	}
	switch {
	case a.few != nil:
		members, scores = a.addFew(members, scores)
		if len(members) > 0 {
			a.outgrowPage()
			a.addAll(members, scores)
		}
	case a.mayRepeat:
		a.combineAll(members, scores)
	default:
		a.appendAll(members, scores)
	}
}

func (a *accumulator) appendAll(members [][]byte, scores []float64) {
	var room [cpucache.Batch]dict.ID
	for batch := range slices.Chunk(members, len(room)) {
		ids := room[:len(batch)]
		a.names.AppendAll(batch, ids)
		dict.ExtendAll(&a.scores, ids)
		for i, id := range ids {
			*a.scores.At(id) = scores[i] // never shared
		}
		scores = scores[len(batch):]
	}
}

func (a *accumulator) combineAll(members [][]byte, scores []float64) {
	var lines cpucache.Lines
	var guessed dict.Batch
	for batch := range slices.Chunk(members, cpucache.Batch) {
		a.names.Guess(&guessed, batch)
		if a.names.Len() >= dict.PrefetchFrom {
			a.names.WantGuessed(&lines, &guessed)
			for i := range guessed.Guessed.All {
				cpucache.Want(&lines, a.scores.At(guessed.Values[i]))
			}
			lines.Load()
		}
		ids, added := a.names.AddAllGuessed(&guessed, batch)
		for i := range (cpucache.FirstOf(len(batch)) &^ added).All {
			total := a.scores.At(ids[i]) // never shared
			*total = a.aggregate.combine(*total, scores[i])
		}
		dict.ExtendAll(&a.scores, ids)
		for i := range added.All {
			*a.scores.At(ids[i]) = scores[i]
		}
		scores = scores[len(batch):]
	}
}

func (a *accumulator) result() *Set {
	if a.few != nil {
		return a.fewInOrder()
	}
	if a.mayRepeat {
		a.names.Trim()
	} else {
		a.names.Index()
	}
	t := newTree(a.names)
	for first, n := range a.names.Pages {
		t.dense.Extend(first + dict.ID(n-1))
	}
	items := sortByScore(a.names, &a.scores)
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
