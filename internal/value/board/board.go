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
// Instants are Unix milliseconds. A stamp is an event's time in nanoseconds, which
// leaves room for the events of one millisecond to have an order.
//
// A board reads no clock. It has three times, in rising order:
//
//   - The trusted time is what the time is at least, even if the clock has jumped.
//   - The recorded clock is the latest that a [Time] or a journal has given.
//   - The clock is the present of one command. It is state only once it is journalled,
//     and until then stays short of [Board.ChangesAt].
//
// Periods, IDs and trending scores lapse. What has lapsed by the clock is in no answer.
// Until it has lapsed by the trusted time too it is hidden, and [Board.UndoJump] can
// bring it back. After that it is garbage, which [Board.Maintain] frees. The rejected
// alternative is to keep a copy of the board from before each jump, which would double
// memory and work after every long restart.
//
// # State
//
// A board's state is a function of its journals and of the sequence of Times. It does
// not depend on which of those Times the board has seen, on reads, or on Maintain.
// [Board.Encode] writes that state and nothing else: no garbage, and no window.
//
// Each exported write checks everything first, and then makes its change out of
// the operations in operations.go. Those note themselves in a journal, with every
// time resolved, for [Board.Replay].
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
	"github.com/rankd/rankd/internal/value/zset"
	"github.com/rankd/rankd/period"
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

	hidden [units]track // the buckets that have left, which may have holes between them
	// returned are the members that have former lives, by when the first of those lapses.
	returned *zset.Set
	// departed are rankings that have been dropped, whose members may now be in none.
	departed []*zset.Set

	time                     *Time // the last that it has caught up with
	clock, recorded, trusted int64
	rollAt                   int64 // when a period next begins or becomes final
	freeAt                   int64 // a trusted time before which nothing more can be freed
	maintainedAt             int64 // by the wall clock

	journal codec.Encoder
}

// totals are what a board remembers of its past, besides the rankings.
type totals struct {
	stamp            uint64 // the latest of any event
	earliest, latest int64  // the times of the first and the last event
	// floor is the horizons at alteredAt, below which no change of LATE or DEDUP takes
	// them. earlierFloor stands in for it until that time is trusted.
	floor, earlierFloor horizons
	alteredAt           int64
	grownAt             int64 // when a track was last made longer
	// No score can be further from 0 than magnitude, and unless fractional is set
	// they are all whole. Most boards can thus skip a check, and add in any order.
	magnitude  float64
	fractional bool
}

// New returns a board with no views, which needs Define or Replay.
func New() *Board {
	return &Board{
		def:      Definition{Late: NeverFinal},
		earliest: forever, floor: horizons{dawn, dawn}, earlierFloor: horizons{dawn, dawn},
		names:  zset.NewNames(),
		extras: dict.MakeColumn[*extra](),
		owner:  new(owner),
		banned: new(set.Set),
		ids:    new(zset.Set), offs: new(zset.Set), offTimes: new(zset.Set),
		rollAt: forever, freeAt: forever,
	}
}

// Definition returns what the board is declared as. It must not be modified.
func (b *Board) Definition() *Definition { return &b.def }

// Len returns the number of names that are stored. That includes those of members that are
// in no view, until they are freed, so unlike any other answer it is not state.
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
		c.tracks[unit], c.hidden[unit] = slices.Clone(b.tracks[unit]), slices.Clone(b.hidden[unit])
	}
	c.spans, c.windows = slices.Clone(b.spans), slices.Clone(b.windows)
	if b.trending != nil {
		c.trending = new(*b.trending)
		rebind(&c.trending.next)
	}
	for _, s := range c.storedSets() {
		rebind(s.set)
	}
	for i := range c.windows {
		for _, f := range c.windows[i].folds() {
			rebind(&f.set)
			rebindAll(&f.stale)
		}
	}
	rebind(&c.returned)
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
