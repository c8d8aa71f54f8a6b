// Package board keeps several rankings of one stream of events. docs/boards.md
// says what users see.
//
// # Vocabulary
//
// A bucket is the ranking of the events in one stretch of time. A track is the
// retained buckets of one calendar unit, oldest first and without gaps; the last
// is the current one. A span is a bucket with a name, and "all" is the span with
// no bounds. A window is the fold of a track's last few buckets.
//
// All of a board's rankings are over one dictionary of names.
//
// # Time
//
// Instants are Unix milliseconds. A board has its own clock, which only rises,
// unless a leap ahead proves to have been a mistake: see [Board.Rewind].
// What the clock decides is decided when it is asked: whether a bucket is final,
// an ID remembered, a member still trending. Freeing the memory comes later, in
// [Board.Tend], and changes no answer. So it need not be logged.
//
// A stamp is an event's time in nanoseconds, which leaves room for the events of
// one millisecond to have an order.
//
// # Changes
//
// Each exported write checks everything first, and then makes its change out of
// the operations in operations.go. Those note themselves in a journal, with every
// time and bound resolved, so that [Board.Replay] needs no clock and no calendar.
//
// A Board is not safe for concurrent use, even by readers. Clones are independent.
package board

import (
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/value/set"
	"github.com/rankd/rankd/period"
	"github.com/rankd/rankd/zset"
)

// Instants beyond all others.
const (
	dawn    = math.MinInt64
	forever = math.MaxInt64
)

const units = period.Year + 1

// A Board is a set of views and the events that they have counted.
type Board struct {
	def     Definition
	history settingHistory
	totals

	names    *zset.Names
	tracks   [units]track
	spans    []span
	windows  []window
	trending *trending

	extras paged.Array[*extra] // by ID, for the members that have any
	owner  *owner
	banned *set.Set
	ids    *zset.Set // member and event ID, by arrival
	// Votes that were taken back: member and voter, by arrival and by their own time.
	offs, offTimes *zset.Set

	// departed are rankings that have been dropped, whose members may now be in none.
	departed []*zset.Set
	rollAt   int64 // when a period next begins or becomes final
	due      int64
	leap     leap // the longest recent one

	journal     codec.Encoder
	loggedClock int64
}

// totals are what a board remembers of its past, besides the rankings.
type totals struct {
	clock    int64
	stamp    uint64 // the latest of any event
	earliest int64  // the time of the earliest event
	// What ends by finalBy is final, and what arrived by forgottenBy is forgotten,
	// whatever LATE and DEDUP have been changed to since.
	finalBy, forgottenBy int64
	// No score can be further from 0 than magnitude, and unless fractional is set
	// they are all whole. Most boards can thus skip a check, and add in any order.
	magnitude  float64
	fractional bool
}

// New returns a board with no views, which needs Define or Replay.
func New() *Board {
	return &Board{
		def:      Definition{Late: NeverFinal},
		earliest: forever, finalBy: dawn, forgottenBy: dawn,
		names:  zset.NewNames(),
		extras: dict.MakeColumn[*extra](),
		owner:  new(owner),
		banned: new(set.Set),
		ids:    new(zset.Set), offs: new(zset.Set), offTimes: new(zset.Set),
		rollAt: forever,
	}
}

// Definition returns what the board is declared as. It must not be modified.
func (b *Board) Definition() *Definition { return &b.def }

// Len returns the number of names that are stored.
func (b *Board) Len() int { return b.names.Len() }

// Clone returns an independent board that shares its pages. It also shares sets
// of voters, which nobody may clone concurrently; see [Board.Copy].
func (b *Board) Clone() *Board {
	c := *b
	c.names, c.extras, c.journal = b.names.Clone(), b.extras.Clone(), codec.Encoder{}
	b.owner, c.owner = new(owner), new(owner)
	c.banned, c.ids, c.offs, c.offTimes = b.banned.Clone(), b.ids.Clone(), b.offs.Clone(), b.offTimes.Clone()

	rebind := func(s **zset.Set) {
		if *s != nil {
			*s = c.names.Copy(*s)
		}
	}
	rebindAll := func(sets *[]*zset.Set) {
		*sets = slices.Clone(*sets)
		for i := range *sets {
			rebind(&(*sets)[i])
		}
	}
	for unit := range c.tracks {
		c.tracks[unit] = slices.Clone(b.tracks[unit])
	}
	c.spans, c.windows = slices.Clone(b.spans), slices.Clone(b.windows)
	for _, bucket := range c.buckets {
		rebind(&bucket.set)
	}
	for i := range c.windows {
		for _, f := range c.windows[i].folds() {
			rebind(&f.set)
			rebindAll(&f.stale)
		}
	}
	if b.trending != nil {
		t := *b.trending
		rebind(&t.scores)
		rebind(&t.next)
		rebind(&t.recency)
		c.trending = &t
	}
	rebindAll(&c.departed)
	return &c
}

// Copy is Clone for a board that will live under another lock. It costs a step for
// each name.
func (b *Board) Copy() *Board {
	c := b.Clone()
	for id := range c.names.All {
		if c.extraOf(id) != nil {
			c.editExtra(id)
		}
	}
	return c
}

// Release frees a clone, so that its original stops copying pages.
func (b *Board) Release() {
	b.names.Release()
	b.extras.Release()
	b.banned.Release()
	b.ids.Release()
	b.offs.Release()
	b.offTimes.Release()
}
