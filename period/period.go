// Package period is calendar arithmetic: which minute, hour, day, week, month, quarter,
// year or cycle holds an instant, where that period ends, and what it is called. It
// reads no clock, and a Calendar is safe for concurrent use.
//
// In any calendar, the periods of one unit tile time: there is no gap, no
// overlap and no empty period, whatever the zone does to its wall clock.
//
//   - Minutes are UTC minutes.
//   - An hour begins whenever the wall clock reads hh:00 and whenever the UTC
//     offset changes. A repeated hour is two periods, and a half-hour shift
//     makes a period of 30 minutes.
//   - A day begins when the wall clock first reaches or passes the calendar's
//     day start on that date, so a clock that is set back never returns to the
//     previous day. A date that the zone skipped has no period.
//   - Longer periods begin when their first day does.
//
// Inside the package an instant is Unix seconds, a reading is what the wall
// clock shows, as seconds since it showed 1970-01-01 00:00, and a date is days
// since 1970-01-01. Readings become instants by a walk over the zone's offsets,
// because time.Date leaves its choice unspecified for missing and repeated ones.
package period

import "time"

// A Calendar says where periods begin. The zero Calendar is UTC, with days
// from midnight and weeks from Sunday.
type Calendar struct {
	// Zone sets the wall clock. Nil is UTC.
	Zone *time.Location
	// WeekStart is the first day of a week.
	WeekStart time.Weekday
	// DayStart is the wall-clock time at which days, and so longer
	// periods, begin: whole minutes, less than 24 hours. With 04:00, the day
	// named 2027-01-02 runs from 04:00 on that date.
	DayStart time.Duration
	// CycleDays is the length of a [Cycle], and 0 means 1. One begins on the date that
	// CycleFrom shows, and the others lie before and after it.
	CycleDays int
	CycleFrom time.Time
}

// A Period is the time from Start up to, but not including, End. The periods
// that one Calendar returns have their bounds in its zone and compare with ==.
type Period struct {
	Unit       Unit
	Start, End time.Time
}

// At returns the period of unit u that holds t.
func (c Calendar) At(u Unit, t time.Time) Period {
	return c.at(u, t.Unix())
}

// Add returns the period n after p, or before it if n is negative, counting
// only periods that exist. For hours and days it costs a few zone look-ups for
// each change of offset on the way, so callers should bound an untrusted n.
func (c Calendar) Add(p Period, n int) Period {
	start := p.Start.Unix()
	switch p.Unit {
	case Minute:
		return c.at(Minute, start+int64(n)*minute)
	case Hour:
		return c.seek(p, int64(n), hour, c.hoursBetween)
	case Day:
		return c.seek(p, int64(n), day, c.daysBetween)
	}
	if _, days := c.cycle(); p.Unit == Cycle && days == 1 { // of which the zone may skip one
		p.Unit = Day
		return c.at(Cycle, c.Add(p, n).Start.Unix())
	}
	return c.numbered(p.Unit, c.number(p.Unit, c.dateAt(start))+int64(n))
}

// Expiry returns when p stops being among the current period and the keep
// closed ones before it.
func (c Calendar) Expiry(p Period, keep int) time.Time {
	return c.Add(p, keep).End
}

func (c Calendar) at(u Unit, t int64) Period {
	switch u {
	case Minute:
		start := floor(t, minute)
		return c.period(Minute, start, start+minute)
	case Hour:
		return c.hourAt(t)
	default:
		return c.numbered(u, c.number(u, c.dateAt(t)))
	}
}

// seek moves n periods from p, for a unit that a zone can add to or take from.
// It leaps as if every period had the usual length, counts how many it really
// passed, and goes again for the difference. A leap of one is always exact.
func (c Calendar) seek(p Period, n, usual int64, between func(from, to int64) int64) Period {
	for n != 0 {
		start := p.Start.Unix()
		if n > 0 {
			p = c.at(p.Unit, p.End.Unix()+(n-1)*usual)
			n -= between(start, p.Start.Unix())
		} else {
			p = c.at(p.Unit, start-1+(n+1)*usual)
			n += between(p.Start.Unix(), start)
		}
	}
	return p
}

func (c Calendar) period(u Unit, start, end int64) Period {
	return Period{Unit: u, Start: c.local(start), End: c.local(end)}
}

// floor rounds n down to a multiple of step, also below zero.
func floor(n, step int64) int64 {
	return n - (n%step+step)%step
}
