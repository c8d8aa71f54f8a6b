package boardtest

import (
	"slices"
	"time"
)

// A unit is a length of period. Shorter units compare lower.
type unit int

const (
	minute unit = iota
	hour
	day
	trio
	week
	heptad
	sprint
	month
	quarter
	year
)

// A cycle is a period of so many days, one of which begins on a date.
type cycle struct {
	days         int
	length, from string // as declared
}

// One is as long as a week, and one has its date among the landmarks.
var cycles = map[unit]cycle{trio: {3, "3d", "2027-09-01"}, heptad: {7, "7d", "2026-01-05"}, sprint: {14, "2w", "2027-01-04"}}

var (
	units       = []unit{minute, hour, day, trio, week, heptad, sprint, month, quarter, year}
	periodUnits = units[hour:] // minutes exist only inside windows
)

func (u unit) String() string {
	return [...]string{"minute", "hour", "day", "trio", "week", "heptad", "sprint", "month", "quarter", "year"}[u]
}

// The model counts time in Unix milliseconds.
const (
	aSecond = int64(1000)
	aMinute = 60 * aSecond
	anHour  = 60 * aMinute
	aDay    = 24 * anHour
)

// A calendar numbers the periods of a few years. It does no date arithmetic: it
// looks at the wall clock every quarter of an hour, and notes when a period turns.
type calendar struct {
	zone      *time.Location
	weekStart time.Weekday
	dayStart  time.Duration
	starts    [year + 1][]int64
}

func newCalendar(zone *time.Location, weekStart time.Weekday, dayStart time.Duration) *calendar {
	c := &calendar{zone: zone, weekStart: weekStart, dayStart: dayStart}
	var lastOffset int
	var lastDate time.Time
	for t, end := instant("2022-01-01T00:00:00Z"), instant("2036-01-01T00:00:00Z"); t.Before(end); t = t.Add(15 * time.Minute) {
		turns := func(u unit, turned bool) {
			if turned {
				c.starts[u] = append(c.starts[u], t.UnixMilli())
			}
		}
		_, offset := t.In(zone).Zone()
		wall := t.Add(time.Duration(offset) * time.Second)
		turns(hour, wall.Minute() == 0 || offset != lastOffset)
		lastOffset = offset

		// A wall clock that is put back does not bring yesterday back.
		if date := wall.Add(-dayStart).Truncate(24 * time.Hour); date.After(lastDate) {
			turns(day, true)
			turns(week, date.Weekday() == weekStart)
			turns(month, date.Day() == 1)
			turns(quarter, date.Day() == 1 && date.Month()%3 == time.January)
			for u, cycle := range cycles {
				turns(u, int(date.Sub(must(time.Parse(time.DateOnly, cycle.from))).Hours()/24)%cycle.days == 0)
			}
			turns(year, date.YearDay() == 1)
			lastDate = date
		}
	}
	return c
}

// index returns the number of the period that holds t.
func (c *calendar) index(u unit, t int64) int {
	if u == minute {
		return int(t / aMinute)
	}
	next, _ := slices.BinarySearch(c.starts[u], t+1)
	return next - 1
}

// start returns when period i begins, which is when the one before it ends.
func (c *calendar) start(u unit, i int) int64 {
	if u == minute {
		return int64(i) * aMinute
	}
	return c.starts[u][i]
}

// date writes period i as a key does. A week, a cycle or a quarter goes by any of its days.
func (c *calendar) date(u unit, i, anyDay int) string {
	start := time.UnixMilli(c.start(u, i)).In(c.zone)
	if u == hour {
		const layout = "2006-01-02T15"
		if start.Add(-time.Minute).Format(layout) == start.Format(layout) {
			return start.Format(layout + "-07:00")
		}
		return start.Format(layout)
	}
	noon := start.Add(12*time.Hour - c.dayStart)
	switch u {
	case month:
		return noon.Format("2006-01")
	case year:
		return noon.Format("2006")
	}
	days := int((c.start(u, i+1) - c.start(u, i) + aDay/2) / aDay)
	return noon.AddDate(0, 0, anyDay%days).Format(time.DateOnly)
}

// landmarks lists the awkward instants of some fourteen months, in order: two New
// Years, a leap day, and the zone's changes of offset.
func (c *calendar) landmarks() []int64 {
	local := func(y int, m time.Month, d int) time.Time {
		return time.Date(y, m, d, 0, 0, 0, 0, c.zone).Add(c.dayStart)
	}
	first, last := local(2027, time.January, 1), local(2028, time.February, 29)
	marks := []int64{first.UnixMilli(), local(2028, time.January, 1).UnixMilli(), last.UnixMilli()}
	for _, change := first.ZoneBounds(); !change.IsZero() && change.Before(last); _, change = change.ZoneBounds() {
		marks = append(marks, change.UnixMilli())
	}
	slices.Sort(marks)
	return marks
}
