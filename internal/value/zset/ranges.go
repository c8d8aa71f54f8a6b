package zset

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"sort"
	"sync"

	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/packed"
)

// Every range is a range of ranks. The Count methods turn a bound on scores or
// members into one: the scores from 10 to 20 have the ranks from CountBelow(10)
// up to CountThrough(20).

// CountBelow returns how many members have a lower score, in O(log n).
func (s *Set) CountBelow(score float64) int {
	if s.large == nil {
		return s.small.seek(nil, score)
	}
	if t := s.large.tree; t != nil && t.lens == nil {
		return t.seek(key{score: score})
	}
	return sort.Search(s.Len(), func(rank int) bool {
		_, shown := s.At(rank)
		return shown >= score
	})
}

// CountThrough returns how many members have this score or a lower one.
func (s *Set) CountThrough(score float64) int {
	if math.IsInf(score, 1) {
		return s.Len()
	}
	return s.CountBelow(math.Nextafter(score, math.Inf(1)))
}

// CountBelowMember returns how many members have bytes that sort before these.
// It is meant for sets whose scores are all equal, where it costs O(log n). In
// others the result is right only if members rise with their scores.
func (s *Set) CountBelowMember(member []byte) int {
	if rank, found := s.rankIfPlain(member); found {
		return rank
	}
	return s.searchMember(member)
}

// rankIfPlain spares a large set the comparing of names where a bound is a member, as it is
// when a client asks for the next page.
func (s *Set) rankIfPlain(member []byte) (rank int, found bool) {
	if s.large != nil && s.hasPlainOrder() {
		rank, _, found = s.Rank(member)
	}
	return rank, found
}

func (s *Set) searchMember(member []byte) int {
	if s.Len() == 0 {
		return 0
	}
	if s.large == nil {
		return s.small.countBelowMember(member)
	}
	if t := s.large.tree; t != nil && t.tieRule != OrderedTies && t.lens == nil {
		if lowest := t.scoreAt(t.placeOfRank(0)); lowest == t.scoreAt(t.placeOfRank(t.len-1)) {
			return t.seek(key{score: lowest, name: member})
		}
	}
	return sort.Search(s.Len(), func(rank int) bool {
		other, _ := s.At(rank)
		return bytes.Compare(other, member) >= 0
	})
}

// CountThroughMember is CountBelowMember, with member itself counted too.
func (s *Set) CountThroughMember(member []byte) int {
	if rank, found := s.rankIfPlain(member); found {
		return rank + 1
	}
	successor := append(make([]byte, 0, 64), member...)
	return s.searchMember(append(successor, 0))
}

// CountBelowEntry returns how many members sort before one with this score and
// tie, which need not be in the set. See [Set.TieAt].
func (s *Set) CountBelowEntry(score float64, tie uint64, member []byte) int {
	if s.large == nil {
		return s.small.seek(member, score)
	}
	if a := s.large.array; a != nil {
		return a.seek(a.order, key{score, tie, member})
	}
	if s.large.tieRule != OrderedTies {
		tie = 0
	}
	return s.large.seek(key{score, tie, member})
}

// TieAt returns the tie that orders the member with a rank: 0, unless the set has
// [OrderedTies].
func (s *Set) TieAt(rank int) uint64 {
	s.checkRange(rank, rank+1)
	if t := s.tree(); t != nil {
		return t.tieAt(t.placeOfRank(rank))
	}
	if s.large != nil && s.large.array.order.Ties == OrderedTies {
		return s.large.array.entryAt(rank).Tie
	}
	return 0
}

// At returns the member with a rank, in O(log n). It panics if there is none.
func (s *Set) At(rank int) (member []byte, score float64) {
	s.checkRange(rank, rank+1)
	if s.large == nil {
		return s.small.at(rank)
	}
	if s.large.tree == nil {
		return s.large.array.at(rank)
	}
	at := s.large.placeOfRank(rank)
	return s.large.names.Name(s.large.idAt(at)), s.large.shownAt(at)
}

// All yields every member with its score, from the lowest.
func (s *Set) All() iter.Seq2[[]byte, float64] { return s.Ascend(0, s.Len()) }

// Ascend yields the members with ranks in [from, to), from the lowest. The range
// must lie within the set, and the set must not change meanwhile.
func (s *Set) Ascend(from, to int) iter.Seq2[[]byte, float64] { return s.each(from, to, false) }

// Descend yields the same members as Ascend, from the highest.
func (s *Set) Descend(from, to int) iter.Seq2[[]byte, float64] { return s.each(from, to, true) }

func (s *Set) each(from, to int, descending bool) iter.Seq2[[]byte, float64] {
	return func(yield func([]byte, float64) bool) {
		s.Pages(from, to, descending, func(members [][]byte, scores []float64) bool {
			for i, member := range members {
				if !yield(member, scores[i]) {
					return false
				}
			}
			return true
		})
	}
}

// A page has room for a whole small set, and so for a leaf.
type page struct {
	members [packed.MaxEntries][]byte
	scores  [packed.MaxEntries]float64
}

// Whatever is passed to a callback must be on the heap.
var pagePool = sync.Pool{New: func() any { return new(page) }}

func newPage() *page     { return pagePool.Get().(*page) }
func (p *page) release() { pagePool.Put(p) }

// Pages is Ascend or Descend for several members at a time, which spares a call
// for each. The two slices are valid until yield returns.
func (s *Set) Pages(from, to int, descending bool, yield func(members [][]byte, scores []float64) bool) {
	s.checkRange(from, to)
	p := newPage()
	switch {
	case from == to:
	case s.large == nil:
		yield(s.small.read(from, to, descending, p))
	case s.large.tree == nil:
		s.large.array.pages(from, to, descending, p, yield)
	default:
		s.large.pages(from, to, descending, p, yield)
	}
	p.release()
}

func (s *Set) checkRange(from, to int) {
	if from < 0 || from > to || to > s.Len() {
		panic(fmt.Sprintf("zset: ranks [%d, %d) out of range with %d members", from, to, s.Len()))
	}
}

// Scan visits about count members in no useful order, resuming from a cursor,
// and returns the next cursor. Scanning from 0 until it returns 0 visits every
// member that stays in the set, however the set changes between calls. A small
// set is visited whole, so members repeat if a set shrinks to one meanwhile.
func (s *Set) Scan(cursor uint32, count int, visit func(member []byte, score float64)) uint32 {
	t := s.tree()
	if t == nil && s.large != nil && s.large.array.frozen != nil {
		return s.large.array.scanNames(cursor, count, visit)
	}
	if t == nil {
		for member, score := range s.All() {
			visit(member, score)
		}
		return 0
	}
	return t.names.Scan(cursor, count, func(id dict.ID) {
		if at := t.placeOf(id); at != nowhere {
			visit(t.names.Name(id), t.shownAt(at))
		}
	})
}
