package board

import (
	"time"

	"github.com/rankd/rankd/period"
)

// Time is what the records have said of the time. It is never modified.
type Time struct {
	// Now is a time that every board's clock has reached.
	Now int64
	// Trusted is what the time is at least, even if every recent jump proves false. It
	// equals Now when no jump is in doubt, and is never more.
	Trusted int64
	// Zones are the recorded rules, by the name of a definition's zone. A name that is
	// absent uses this machine's.
	Zones map[string]*time.Location
}

// CatchUp brings the board up to t, and ends the present of the last command. It must
// precede every use, and is not journalled. If t is as last time, it costs nothing.
//
// Before the zones change or either time falls, every board must have caught up with
// the old Time. It then keeps whatever higher times it has.
func (b *Board) CatchUp(t *Time) {
	b.clock = b.recorded
	if t != b.time {
		b.catchUp(t)
	}
}

func (b *Board) catchUp(t *Time) {
	b.time = t
	b.trust(t.Trusted)
	b.moveClock(t.Now)
}

// IsAtRest reports whether CatchUp and Advance would change no ranking but the trending one,
// which has a score for each instant. It only reads.
func (b *Board) IsAtRest(t *Time, now int64) bool { return t == b.time && now < b.rollAt }

// ChangesAt returns the first instant at which time alone changes an answer or the
// board's structure, or math.MaxInt64.
func (b *Board) ChangesAt() int64 {
	t := b.trending
	if t == nil {
		return b.rollAt
	}
	if !t.isFadesAtExact {
		t.findFadesAt(b.recorded)
	}
	return min(b.rollAt, t.changesAt(b.recorded))
}

// Advance sets the present of one command, but never before the recorded clock. From
// [Board.ChangesAt] on that is a change, which is journalled. Before then it becomes
// state only if the command journals an operation.
func (b *Board) Advance(now int64) {
	b.clock = max(now, b.recorded)
	mayChange := now >= b.rollAt || b.trending != nil && now >= b.trending.changesAt(b.recorded)
	if mayChange && now >= b.ChangesAt() {
		b.noteClock()
		b.moveClock(now)
	}
}

// moveClock is setClock with any roll-over that is then due.
func (b *Board) moveClock(now int64) {
	b.setClock(now)
	if b.clock >= b.rollAt {
		b.roll(b.timelineFor(b.def, b.line))
	}
}

// setClock raises the recorded clock.
func (b *Board) setClock(now int64) {
	b.recorded = max(b.recorded, now)
	b.clock = b.recorded
	if b.trending != nil {
		b.ageTrending()
	}
}

// zone returns a definition's, with the recorded rules.
func (b *Board) zone(def *Definition) *time.Location {
	if b.time != nil {
		if zone := b.time.Zones[def.Calendar.Zone.String()]; zone != nil {
			return zone
		}
	}
	return def.Calendar.Zone
}

// calendar returns that of a series, in that zone.
func (b *Board) calendar(def *Definition, s series) period.Calendar {
	c := def.Calendar
	if s.unit == period.Cycle {
		c = def.view(s.name).calendar(def)
	}
	c.Zone = b.zone(def)
	return c
}

// horizons say what has lapsed: a bucket that ends by finalBy is final, and an ID or an
// OFF that arrived by forgottenBy is forgotten.
type horizons struct{ finalBy, forgottenBy int64 }

// horizonsAt returns the horizons of an instant, but none before those of floor.
func (d *Definition) horizonsAt(now int64, floor horizons) horizons {
	if d.Late != NeverFinal {
		floor.finalBy = max(floor.finalBy, now-d.Late)
	}
	floor.forgottenBy = max(floor.forgottenBy, now-d.Dedup)
	return floor
}

func (b *Board) horizons() horizons        { return b.def.horizonsAt(b.clock, b.rare.floor) }
func (b *Board) trustedHorizons() horizons { return b.def.horizonsAt(b.trusted, b.trustedFloor()) }

func (b *Board) trustedFloor() horizons {
	if b.trusted < b.rare.alteredAt {
		return b.rare.earlierFloor
	}
	return b.rare.floor
}

// Clock returns the board's time.
func (b *Board) Clock() int64 { return b.clock }
