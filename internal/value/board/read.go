package board

import (
	"iter"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/value/zset"
)

// nobody is the ranking of an empty view. Nothing may write to it.
var nobody = new(zset.Set)

// Work returns about how many members Read has to handle. That is none, unless it
// merges a range or the background work is behind.
func (b *Board) Work(s *Selection) (members int) {
	switch {
	case s.IsVoters():
	case s.isRange:
		if _, c := b.findMerge(b.runOf(s), b.scopeToMerge(s)); c != nil && !c.isPending {
			return c.stale.len()
		}
		return b.entriesIn(b.runOf(s), b.scopeToMerge(s))
	case s.view.kind == trendingView:
		return b.overdue()
	case s.view.kind == rollingView:
		return b.window(s.view.shape).now.stale.len()
	}
	return 0
}

// IsReady reports whether a view needs no work at all, so that any number of goroutines may
// Select and Read it at once.
func (b *Board) IsReady(s *Selection) bool {
	switch {
	case s.IsVoters() || s.isRange || s.isSums || s.view.kind == trendingView:
		return false
	case s.view.kind == rollingView && !b.window(s.view.shape).now.stale.isEmpty():
		return false
	}
	return b.ranked().IsBound(b.sheetFor(s).setAt(s.place))
}

// IsEmpty is like asking Read, but merges nothing.
func (b *Board) IsEmpty(s *Selection) bool {
	switch {
	case s.IsVoters() || s.view.kind == trendingView && b.rare.concealed.Len() > 0:
		return b.Read(s).Len() == 0
	case s.view.kind == trendingView:
		return b.trending.recency.Len() == b.overdue()
	}
	return !slices.ContainsFunc(b.bucketsOf(s), func(k bucket) bool {
		return s.isSums && k.partition(s.place.Dimension) != nil || k.setAt(s.place).Len() > 0
	})
}

// Read returns a view's ranking, which is valid until the board is next used for
// anything but reading.
func (b *Board) Read(s *Selection) Ranking {
	switch {
	case s.IsVoters():
		if voters := b.extraNamed(s.votersOf).voters; voters != nil {
			return Ranking{Set: voters.Through(math.Floor), stored: voters}
		}
		return RankingOf(nobody)
	case s.isSums:
		if p := b.sheetFor(s).partition(s.place.Dimension); p != nil {
			p.rankSums(math.MaxInt)
			return RankingOf(p.byName().View(&p.sums, s.Room))
		}
		return RankingOf(nobody)
	case s.view.kind == trendingView:
		b.moveFadedAside(math.MaxInt)
		return b.rankingOf(s, &sheet{set: *b.shownTrending()}, Place{})
	}
	r := b.rankingOf(s, b.sheetFor(s), s.place)
	if s.isRange {
		r.parts = b.bucketsOf(s)
	}
	return r
}

// sheetFor is for any view but voters and trending.
func (b *Board) sheetFor(s *Selection) *sheet {
	switch s.view.kind {
	case spanView:
		return &b.bucketsOf(s)[0].sheet
	case rollingView:
		f := b.window(s.view.shape).now
		b.complete(f)
		return &f.sheet
	}
	if !s.isRange { // which spares the scope's allocation
		return b.merged(b.runOf(s), everything)
	}
	return b.merged(b.runOf(s), b.scopeToMerge(s))
}

func (b *Board) rankingOf(s *Selection, sheet *sheet, p Place) Ranking {
	view := b.ranked().View(sheet.setAt(p), s.Room)
	r := Ranking{Set: view, Ascending: b.def.Ascending, stored: view, board: b, sheet: sheet, place: p}
	if s.view.kind == trendingView {
		r.Set, r.epoch = view.Through(b.trending.lens(b.clock)), b.trending.epoch
	}
	return r
}

// ReadMembers returns a set in which some members have their scores in a range, which must not be
// one of sums. It merges no others.
func (b *Board) ReadMembers(s *Selection, members [][]byte) *zset.Set {
	r := b.runOf(s)
	if _, c := b.findMerge(r, b.scopeToMerge(s)); c != nil && !c.isPending && c.stale.isEmpty() {
		return b.ranked().View(c.setAt(s.place), s.Room)
	}
	scores := new(zset.Set)
	for _, member := range members {
		if id, found := b.names.Find(member); found {
			if h, found := b.def.fold(b.bucketsIn(r), s.place, id, shownSheet); found {
				scores.Add(member, h.Score)
			}
		}
	}
	return scores
}

// Counts are how many names are in each of a board's lists, and how many IDs it remembers.
type Counts struct{ Banned, BannedVoters, Concealed, IDs int }

// Counts costs a step for each thousand IDs.
func (b *Board) Counts() Counts {
	r := b.rare
	return Counts{r.banned.Len(), r.bannedVoters.Len(), r.concealed.Len(), b.recent.ids.countSince(b.horizons().forgottenBy)}
}

// Banned yields the banned members. They are valid until the next change.
func (b *Board) Banned() iter.Seq[[]byte] { return b.rare.banned.From(0) }
