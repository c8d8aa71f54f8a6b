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
		return b.bucketsOf(s).entries()
	case s.view.kind == trendingView:
		return b.overdue()
	case s.view.kind == rollingView:
		return b.window(s.view.name).now.backlog()
	}
	return 0
}

// IsEmpty is like asking Read, but merges no range.
func (b *Board) IsEmpty(s *Selection) bool {
	if s.isRange {
		return b.bucketsOf(s).entries() == 0
	}
	return b.Read(s).Len() == 0
}

// Read returns a view's ranking, which is valid until the board is next used for
// anything but reading.
func (b *Board) Read(s *Selection) Ranking {
	r := Ranking{stored: nobody, Ascending: b.def.Ascending}
	var lens func(float64) float64
	switch {
	case s.IsVoters():
		if voters := b.extraNamed(s.votersOf).voters; voters != nil {
			r.stored, lens = voters, math.Floor
		}
		r.Ascending = false
	case s.view.kind == spanView:
		r.stored = b.bucketAt(address{span: s.view.name}).set
	case s.view.kind == rollingView:
		w := b.window(s.view.name)
		b.refresh(w, &w.now, math.MaxInt)
		r.stored = w.now.set
	case s.view.kind == trendingView:
		b.moveAllFaded()
		r.stored, r.epoch, lens = b.trending.scores, b.trending.epoch, b.trending.lens(b.clock)
	case s.isRange:
		r.stored = b.names.NewView(b.def.setTies(), b.def.foldAll(b.bucketsOf(s))...)
	default:
		for _, k := range b.bucketsOf(s) {
			r.stored = k.set
		}
	}
	if r.stored == nil {
		r.stored = nobody
	}
	r.Set = r.stored
	if lens != nil {
		r.Set = r.stored.Through(lens)
	}
	return r
}

// Counts returns how many members are banned, and how many IDs are remembered.
func (b *Board) Counts() (banned, ids int) {
	return b.banned.Len(), b.ids.Len() - countThrough(b.ids, b.horizons().forgottenBy)
}

// Banned yields the banned members. They are valid until the next change.
func (b *Board) Banned() iter.Seq[[]byte] { return b.banned.From(0) }
