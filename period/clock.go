package period

import (
	"cmp"
	"iter"
	"time"
)

// maxOffset exceeds every UTC offset, so it bounds how far an instant can be
// from its reading.
const maxOffset = day

// A stretch is the instants [start, end), which share one UTC offset.
type stretch struct {
	start, end, offset int64
}

func (c Calendar) zone() *time.Location {
	return cmp.Or(c.Zone, time.UTC)
}

func (c Calendar) local(t int64) time.Time {
	return time.Unix(t, 0).In(c.zone())
}

func (c Calendar) offset(t int64) int64 {
	_, offset := c.local(t).Zone()
	return int64(offset)
}

func (c Calendar) reading(t int64) int64 {
	return t + c.offset(t)
}

// stretches splits [from, to) wherever the offset changes, and nowhere else.
func (c Calendar) stretches(from, to int64) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		s := stretch{start: from, offset: c.offset(from)}
		for t := c.steadyUntil(from, to); t < to; t = c.steadyUntil(t, to) {
			if offset := c.offset(t); offset != s.offset {
				s.end = t
				if !yield(s) {
					return
				}
				s = stretch{start: t, offset: offset}
			}
		}
		s.end = to
		yield(s)
	}
}

// steadyUntil returns the next instant after t at which the offset may change,
// or limit if it never will.
func (c Calendar) steadyUntil(t, limit int64) int64 {
	_, end := c.local(t).ZoneBounds()
	switch {
	case end.IsZero():
		return limit
	case end.Unix() <= t:
		// Where a zone follows a yearly rule, ZoneBounds ends each year after
		// 365 days, which on the last day of a leap year is in the past.
		return floor(t, day) + day
	default:
		return end.Unix()
	}
}

// reach returns the first instant at which the wall clock shows reading or later.
func (c Calendar) reach(reading int64) (t int64) {
	for s := range c.stretches(reading-maxOffset, reading+maxOffset) {
		t = max(s.start, reading-s.offset)
		if t < s.end {
			break
		}
	}
	return t
}
