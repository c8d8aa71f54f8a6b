package board

import (
	"iter"
	"math"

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
		if _, c := b.findMerge(b.runOf(s)); c != nil && !c.isPending {
			return c.stale.len()
		}
		return b.bucketsIn(b.runOf(s)).entries()
	case s.view.kind == trendingView:
		return b.overdue()
	case s.view.kind == rollingView:
		return b.window(s.view.shape).now.stale.len()
	}
	return 0
}

// IsEmpty is like asking Read, but takes no time.
func (b *Board) IsEmpty(s *Selection) bool {
	switch {
	case s.IsVoters() || s.view.kind == spanView:
		return b.Read(s).Len() == 0
	case s.view.kind == trendingView:
		return b.trending.recency.Len() == b.overdue()
	}
	return b.bucketsIn(b.runOf(s)).entries() == 0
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
	case s.view.kind == trendingView:
		b.moveFadedAside(math.MaxInt)
		r := b.rankingOf(s, &b.trending.scores)
		r.Set, r.epoch = r.stored.Through(b.trending.lens(b.clock)), b.trending.epoch
		return r
	}
	return b.rankingOf(s, b.setOf(s))
}

// setOf is for any view but voters and trending.
func (b *Board) setOf(s *Selection) *zset.Shared {
	switch s.view.kind {
	case spanView:
		return &b.spans[b.def.spanIndex(s.view.name)].set
	case rollingView:
		f := b.window(s.view.shape).now
		b.complete(f)
		return &f.set
	}
	return b.merged(b.runOf(s))
}

func (b *Board) rankingOf(s *Selection, set *zset.Shared) Ranking {
	view := b.ranked().View(set, s.Room)
	return Ranking{Set: view, stored: view, Ascending: b.def.Ascending}
}

// ReadMembers returns a set in which some members have their scores in a range. It merges no others.
func (b *Board) ReadMembers(s *Selection, members [][]byte) *zset.Set {
	r := b.runOf(s)
	if _, c := b.findMerge(r); c != nil && !c.isPending && c.stale.isEmpty() {
		return b.ranked().View(&c.set, s.Room)
	}
	scores := new(zset.Set)
	for _, member := range members {
		if id, found := b.names.Find(member); found {
			if e, found := b.def.fold(b.bucketsIn(r), id); found {
				scores.Add(member, e.Score)
			}
		}
	}
	return scores
}

// Counts returns how many members are banned, and how many IDs are remembered.
func (b *Board) Counts() (banned, ids int) {
	return b.rare.banned.Len(), b.recent.ids.countSince(b.horizons().forgottenBy)
}

// Banned yields the banned members. They are valid until the next change.
func (b *Board) Banned() iter.Seq[[]byte] { return b.rare.banned.From(0) }
