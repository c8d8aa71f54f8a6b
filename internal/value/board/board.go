// Package board keeps several rankings of one stream of events. docs/boards.md
// says what users see, and rules.go decides the rare cases.
//
// # Vocabulary
//
// A bucket is the ranking of the events in one stretch of time. A span is a bucket with
// a name, and "all" is the span with no bounds. A series is the periods of one calendar
// unit. Its grid has the bounds of those that are retained, and its track has a bucket
// for those that hold anything. A run is some consecutive periods, and a fold is their
// merge, kept up to date: a window's, or a range's that is being read.
//
// A bucket or a fold is a sheet: a main ranking, and one for each group. Each of those is a place,
// and what a member has there is a holding.
//
// All of a board's rankings are over one dictionary of names. Boards that are alike share
// their definition and their grids.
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
// A Board is not safe for concurrent use, even by readers, except as [Board.IsReady] says. Clones are independent.
package board

import (
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/value/zset"
)

// Instants beyond all others.
const (
	dawn    = math.MinInt64
	forever = math.MaxInt64
)

// A Board is a set of views and the events that they have counted. A server may have a million,
// so the struct fits 256 bytes, and whatever a small board can do without is behind a pointer.
type Board struct {
	def  *Definition
	line *timeline
	totals

	names    zset.Names
	spans    []bucket // as in the definition
	tracks   []track  // as in the timeline
	windows  []window
	trending *trending

	extras *paged.Array[*extra] // by ID; nil until a member has one
	owner  *owner
	recent *recent
	rare   *rare

	time                     *Time // the last that it has caught up with
	clock, recorded, trusted int64
	rollAt                   int64 // when a period next begins or becomes final
	freeAt                   int64 // a trusted time before which nothing more can be freed

	journal *codec.Encoder // which a small board has only while there are operations to flush
}

// totals are what a board remembers of its past, besides the rankings.
type totals struct {
	stamp            uint64 // the latest of any event
	earliest, latest int64  // the times of the first and the last event
	// No score can be further from 0 than magnitude, so most boards can skip a check.
	magnitude float64
}

// undefined is the definition of a board that has yet to be given one.
var undefined = &Definition{Late: NeverFinal}

// New returns a board with no views, which needs Define or Replay.
func New() *Board {
	return &Board{def: undefined, line: &noTimeline, earliest: forever, recent: &noRecent, rare: &noRare, rollAt: forever, freeAt: forever}
}

// Definition returns what the board is declared as. It is never modified.
func (b *Board) Definition() *Definition { return b.def }

// Len returns the number of names that are stored. That includes those of members that are
// in no view, until they are freed, so unlike any other answer it is not state.
func (b *Board) Len() int { return b.names.Len() }

// ranked is the order of the board's rankings, and untied that of its sets of times.
func (b *Board) ranked() zset.Order { return zset.Order{Names: &b.names, Ties: b.def.setTies()} }
func (b *Board) untied() zset.Order { return zset.Order{Names: &b.names} }

// Clone returns an independent board that shares its pages. It also shares sets
// of voters and of groups, which nobody may clone concurrently; see [Board.Copy].
func (b *Board) Clone() *Board {
	c := *b
	c.names, c.recent, c.rare, c.journal = b.names.Clone(), b.recent.clone(), b.rare.clone(), nil
	if b.extras != nil {
		c.extras, b.owner, c.owner = new(b.extras.Clone()), new(owner), new(owner)
	}
	c.spans, c.tracks, c.windows = slices.Clone(b.spans), slices.Clone(b.tracks), slices.Clone(b.windows)
	for i, t := range c.tracks {
		c.tracks[i] = slices.Clone(t)
	}
	if b.trending != nil {
		c.trending = new(*b.trending)
		c.trending.shown = nil
	}
	for k := range c.allBuckets {
		*k = k.clone()
	}
	for _, s := range c.trending.sets() {
		*s = s.Clone()
	}
	for i := range c.windows {
		w := &c.windows[i]
		w.now, w.next = w.now.clone(), w.next.clone()
	}
	return &c
}

// Copy is Clone for a board that will live under another lock. It costs a step for
// each name.
func (b *Board) Copy() *Board {
	c := b.Clone()
	for id := range c.withExtras {
		c.editExtra(id)
	}
	ownGroups := func(s *sheet) {
		for _, p := range s.partitions() {
			for id := range p.names.All {
				p.edit(id)
			}
		}
	}
	for k := range c.allBuckets {
		for _, s := range k.sheets() {
			ownGroups(s)
		}
	}
	for f := range c.folds {
		ownGroups(&f.sheet)
	}
	return c
}

// Release frees a clone, so that its original stops copying pages.
func (b *Board) Release() {
	for k := range b.allBuckets {
		k.release()
	}
	for _, s := range b.trending.sets() {
		s.Release()
	}
	for i := range b.windows {
		b.windows[i].release()
	}
	b.names.Release()
	if b.extras != nil {
		b.extras.Release()
	}
	b.recent.release()
	b.rare.release()
}
