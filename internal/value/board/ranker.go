package board

import (
	"slices"

	"github.com/rankd/rankd/internal/value/zset"
)

// A ranker writes to sheets by the rules of a board, and keeps their groups' sums and memberships true.
type ranker struct {
	zset.Order
	def *Definition
}

func (b *Board) ranker() ranker { return ranker{b.ranked(), b.def} }

// editGroup returns a group for writing, which may be new.
func (s *sheet) editGroup(p Place) (*partition, zset.ID, *group) {
	part := s.partition(p.Dimension)
	if part == nil {
		part = newPartition(p.Dimension)
		s.editAnnex().partitions = append(s.partitions(), part)
	}
	id, _ := part.names.Add(p.Group)
	return part, id, part.edit(id)
}

// noteSum follows a change of a group's sum.
func (r ranker) noteSum(part *partition, id zset.ID, g *group) {
	if !g.isUnranked && r.def.hasSums(part.dimension) {
		g.isUnranked, part.unranked = true, append(part.unranked, id)
	}
}

// merge is [zset.Order.Merge] in one place, and returns what the member had there.
func (r ranker) merge(s *sheet, p Place, e zset.Entry, combine func(old, e zset.Entry) zset.Entry) (old zset.Entry, existed bool) {
	score := e.Score
	noting := func(found, e zset.Entry) zset.Entry {
		e = combine(found, e)
		old, existed, score = found, true, e.Score
		return e
	}
	if p.isMain() {
		r.Merge(&s.set, e, noting)
		return old, existed
	}
	part, id, g := s.editGroup(p)
	r.Merge(&g.set, e, noting)
	if !existed {
		part.members.add(e.ID, id)
	}
	if !existed || score != old.Score {
		g.sum.Add(-old.Score)
		g.sum.Add(score)
		r.noteSum(part, id, g)
	}
	return old, existed
}

func takeNew(_, e zset.Entry) zset.Entry { return e }

// put gives a member a holding, in place of any that it has there.
func (r ranker) put(s *sheet, h holding) {
	r.merge(s, h.Place, h.Entry, takeNew)
	s.setDetail(h.Place, h.ID, h.detail)
}

// count combines a holding with any that the member has there, and reports whether their scores were equal.
func (r ranker) count(s *sheet, h *holding, keepsTie bool) (wasEqual bool) {
	combine := r.def.combine
	if keepsTie {
		combine = func(old, e zset.Entry) zset.Entry {
			return zset.Entry{ID: e.ID, Score: old.Score + e.Score, Tie: old.Tie}
		}
	}
	old, existed := r.merge(s, h.Place, h.Entry, combine)
	if (h.detail != nil || s.hasDetails()) && (!existed || r.def.beats(h.Entry, old)) {
		s.setDetail(h.Place, h.ID, h.detail)
	}
	return existed && old.Score == h.Score
}

// correct sets a score, which ends the detail of any other.
func (r ranker) correct(s *sheet, p Place, e zset.Entry, keepsTie bool) {
	old, _ := r.merge(s, p, e, func(old, e zset.Entry) zset.Entry {
		if keepsTie {
			e.Tie = old.Tie
		}
		return e
	})
	if old.Score != e.Score {
		s.setDetail(p, e.ID, nil)
	}
}

// remove takes a member out of one place, if it is there.
func (r ranker) remove(s *sheet, p Place, member zset.ID) {
	old, found := s.setAt(p).Get(member)
	if !found {
		return
	}
	s.setDetail(p, member, nil)
	if p.isMain() {
		r.Delete(&s.set, member)
	} else {
		part, id, g := s.editGroup(p)
		r.Delete(&g.set, member)
		part.members.remove(member, id)
		g.sum.Add(-old.Score)
		if g.set.Len() == 0 {
			part.drop(id)
		} else {
			r.noteSum(part, id, g)
		}
	}
	s.tidy()
}

// take removes a member from every place, and returns what it had.
func (r ranker) take(s *sheet, member zset.ID) []holding {
	if !s.has(member) {
		return nil
	}
	holdings := s.holdings(member)
	for _, h := range holdings {
		r.remove(s, h.Place, member)
	}
	return holdings
}

// transfer takes a member's holdings to another sheet, in which it has none.
func (r ranker) transfer(from, to *sheet, member zset.ID) {
	for _, h := range r.take(from, member) {
		r.put(to, h)
	}
}

// rename gives a member's exact positions to one that has none, and drops its details.
func (r ranker) rename(s *sheet, from, to zset.ID) {
	for _, h := range s.holdings(from) {
		s.setDetail(h.Place, from, nil)
		if h.isMain() {
			r.Rename(&s.set, from, to)
			continue
		}
		part, id, g := s.editGroup(h.Place)
		r.Rename(&g.set, from, to)
		part.members.add(to, id)
		part.members.remove(from, id)
	}
}

// install makes a set the ranking of a place that has none.
func (r ranker) install(s *sheet, p Place, set zset.Shared) {
	switch {
	case p.isMain():
		s.set = set
	case set.Len() > 0:
		part, id, g := s.editGroup(p)
		g.set = set
		for e := range set.All {
			part.members.add(e.ID, id)
			g.sum.Add(e.Score)
		}
		r.noteSum(part, id, g)
	}
}

// foldAll merges some buckets within a scope, at the cost of their entries there. It only reads them.
func (r ranker) foldAll(buckets track, sc scope, freeze bool) (s sheet) {
	sets := make([]*zset.Shared, 0, len(buckets))
	foldPlace := func(p Place, buckets track) {
		sets = sets[:0]
		for i := range buckets {
			sets = append(sets, buckets[i].setAt(p))
		}
		r.install(&s, p, r.Fold(sets, r.def.combine, freeze))
	}
	if p, isOne := sc.onePlace(); isOne {
		foldPlace(p, buckets)
	} else {
		for i := range buckets {
			for p := range buckets[i].sets {
				if sc.has(p) && s.setAt(p).Len() == 0 {
					foldPlace(p, buckets[i:])
				}
			}
		}
	}
	for i := 0; i < len(buckets) && sc == everything; i++ {
		for h := range buckets[i].details {
			if sc.has(h.Place) && s.detail(h.Place, h.ID) == nil {
				total, _ := r.def.fold(buckets, h.Place, h.ID, shownSheet)
				s.setDetail(h.Place, h.ID, total.detail)
			}
		}
	}
	return s
}

// foldHoldings returns a member's holdings in the merge of some buckets, in the order of their places.
func (r ranker) foldHoldings(buckets track, sc scope, id zset.ID, sheetOf func(*bucket) *sheet) (totals []holding) {
	var parts []holding
	for i := range buckets {
		parts = sheetOf(&buckets[i]).appendHoldings(parts, id)
	}
	slices.SortStableFunc(parts, holding.comparePlace)
	totals = parts[:0]
	for _, h := range parts {
		if n := len(totals); n > 0 && totals[n-1].comparePlace(h) == 0 {
			r.def.accumulate(&totals[n-1], &h)
		} else if sc.has(h.Place) {
			totals = append(totals, h)
		}
	}
	return totals
}
