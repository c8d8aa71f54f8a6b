package period

import "time"

// epochWeekday is the weekday of date 0.
const epochWeekday = time.Thursday

// dayStart returns the instant at which a date's day begins. For a skipped
// date that is when the next one does, which leaves it no time of its own.
func (c Calendar) dayStart(date int64) int64 {
	t := c.reach(date*day + int64(c.DayStart/time.Second))
	if dateOf(c.reading(t)) > date && dateOf(c.reading(t-1)) < date {
		return c.dayStart(date + 1)
	}
	return t
}

// dateAt returns the date of the day that holds t. The wall clock gives only a
// first guess, since it may have jumped across the day's start.
func (c Calendar) dateAt(t int64) int64 {
	date := dateOf(c.reading(t) - int64(c.DayStart/time.Second))
	for c.dayStart(date) > t {
		date--
	}
	for c.dayStart(date+1) <= t {
		date++
	}
	return date
}

// daysBetween counts the days from one that starts at from up to a later one
// that starts at to.
func (c Calendar) daysBetween(from, to int64) int64 {
	n := c.dateAt(to) - c.dateAt(from)
	last := dateOf(c.reading(from))
	for s := range c.stretches(from, to+1) {
		skipped := dateOf(s.start+s.offset) - last - 1
		n -= max(skipped, 0)
		last = dateOf(s.end - 1 + s.offset)
	}
	return n
}

// number returns the serial number of the day, or longer period, that holds
// a date. Neighbours have consecutive numbers.
func (c Calendar) number(u Unit, date int64) int64 {
	switch u {
	case Week:
		return floor(date-int64(c.WeekStart-epochWeekday), 7) / 7
	case Month:
		y, m, _ := civil(date * day).Date()
		return int64(y)*12 + int64(m-time.January)
	case Year:
		return int64(civil(date * day).Year())
	case Quarter:
		return floor(c.number(Month, date), 3) / 3
	case Cycle:
		from, days := c.cycle()
		return floor(date-from, days) / days
	default:
		return date
	}
}

// firstDate returns the earliest date whose number is n.
func (c Calendar) firstDate(u Unit, n int64) int64 {
	switch u {
	case Week:
		return n*7 + int64(c.WeekStart-epochWeekday)
	case Month:
		return dateOf(time.Date(0, time.January+time.Month(n), 1, 0, 0, 0, 0, time.UTC).Unix())
	case Year:
		return c.firstDate(Month, n*12)
	case Quarter:
		return c.firstDate(Month, n*3)
	case Cycle:
		from, days := c.cycle()
		return from + n*days
	default:
		return n
	}
}

// cycle returns the first date of cycle 0, and the length of each.
func (c Calendar) cycle() (from, days int64) {
	_, offset := c.CycleFrom.Zone()
	return dateOf(c.CycleFrom.Unix() + int64(offset)), int64(max(c.CycleDays, 1))
}

// numbered returns the day, or longer period, whose number is n.
func (c Calendar) numbered(u Unit, n int64) Period {
	return c.period(u, c.dayStart(c.firstDate(u, n)), c.dayStart(c.firstDate(u, n+1)))
}

func dateOf(reading int64) int64 {
	return floor(reading, day) / day
}

// civil returns a Time whose fields show a reading.
func civil(reading int64) time.Time {
	return time.Unix(reading, 0).UTC()
}
