package period_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/rankd/rankd/period"
)

// calendar returns a calendar whose weeks start on Monday.
func calendar(tb testing.TB, zone string, dayStart time.Duration) period.Calendar {
	tb.Helper()
	loc, err := period.LoadZone(zone)
	if err != nil {
		tb.Fatal(err)
	}
	return period.Calendar{Zone: loc, WeekStart: time.Monday, DayStart: dayStart}
}

func instant(tb testing.TB, text string) time.Time {
	tb.Helper()
	t, err := time.Parse("2006-01-02T15:04Z07:00", text)
	if err != nil {
		tb.Fatal(err)
	}
	return t
}

func TestNamedPeriods(t *testing.T) {
	const h, m = time.Hour, time.Minute
	for _, tc := range []struct {
		about, zone string
		dayStart    time.Duration
		unit        period.Unit
		name, start string
		length      time.Duration
	}{
		{"23-hour day", "America/New_York", 0, period.Day, "2027-03-14", "2027-03-14T00:00-05:00", 23 * h},
		{"25-hour day", "America/New_York", 0, period.Day, "2027-11-07", "2027-11-07T00:00-04:00", 25 * h},
		{"repeated hour, first", "America/New_York", 0, period.Hour, "2027-11-07T01-04:00", "2027-11-07T01:00-04:00", h},
		{"repeated hour, second", "America/New_York", 0, period.Hour, "2027-11-07T01-05:00", "2027-11-07T01:00-05:00", h},
		{"repeated minute", "Europe/London", 0, period.Minute, "2027-10-31T01:05Z", "2027-10-31T01:05Z", m},
		{"hour on the UTC half hour", "Asia/Kolkata", 0, period.Hour, "2027-01-02T13", "2027-01-02T07:30Z", h},
		{"half hour forward", "Australia/Lord_Howe", 0, period.Hour, "2027-10-03T02", "2027-10-03T02:30+11:00", 30 * m},
		{"half hour back", "Australia/Lord_Howe", 0, period.Hour, "2027-04-04T01+10:30", "2027-04-04T01:30+10:30", 30 * m},
		{"shift in mid-hour", "Pacific/Chatham", 0, period.Hour, "2027-09-26T03", "2027-09-26T03:45+13:45", 15 * m},
		{"missing midnight", "America/Santiago", 0, period.Day, "2024-09-08", "2024-09-08T01:00-03:00", 23 * h},
		{"repeated midnight", "America/Havana", 0, period.Day, "2024-11-03", "2024-11-03T00:00-04:00", 25 * h},
		{"set back across midnight", "America/St_Johns", 0, period.Day, "2010-11-07", "2010-11-07T00:00-02:30", 25 * h},
		{"before a skipped date", "Pacific/Apia", 0, period.Day, "2011-12-29", "2011-12-29T00:00-10:00", 24 * h},
		{"after a skipped date", "Pacific/Apia", 0, period.Day, "2011-12-31", "2011-12-31T00:00+14:00", 24 * h},
		{"day start after a skipped date", "Pacific/Apia", 4 * h, period.Day, "2011-12-31", "2011-12-31T04:00+14:00", 24 * h},
		{"day start before a skipped date", "Pacific/Apia", 4 * h, period.Day, "2011-12-29", "2011-12-29T04:00-10:00", 24 * h},
		{"six-day week", "Pacific/Apia", 0, period.Week, "2011-12-26", "2011-12-26T00:00-10:00", 6 * 24 * h},
		{"leap day", "UTC", 0, period.Day, "2028-02-29", "2028-02-29T00:00Z", 24 * h},
		{"leap February", "UTC", 0, period.Month, "2000-02", "2000-02-01T00:00Z", 29 * 24 * h},
		{"century without a leap day", "UTC", 0, period.Month, "2100-02", "2100-02-01T00:00Z", 28 * 24 * h},
		{"last day of a leap year", "Europe/Berlin", 0, period.Day, "2040-12-31", "2040-12-31T00:00+01:00", 24 * h},
		{"day start in a gap", "America/New_York", 2*h + 30*m, period.Day, "2027-03-14", "2027-03-14T03:00-04:00", 23*h + 30*m},
		{"day start in a gap that ends the date", "America/Nuuk", 23*h + 30*m, period.Day, "2025-03-29", "2025-03-30T00:00-01:00", 23*h + 30*m},
		{"day start repeated", "America/New_York", h + 30*m, period.Day, "2027-11-07", "2027-11-07T01:30-04:00", 25 * h},
		{"day start shifts months", "Asia/Shanghai", 4 * h, period.Month, "2027-01", "2027-01-01T04:00+08:00", 31 * 24 * h},
		{"day start leaves hours alone", "UTC", 30 * m, period.Hour, "2027-01-02T00", "2027-01-02T00:00Z", h},
		{"offset with seconds", "Africa/Monrovia", 0, period.Minute, "1971-06-01T11:15", "1971-06-01T12:00Z", m},
		{"year that holds the epoch", "America/New_York", 0, period.Year, "1969", "1969-01-01T00:00-05:00", 365 * 24 * h},
		{"last year", "Australia/Sydney", 0, period.Year, "9999", "9999-01-01T00:00+11:00", 365 * 24 * h},
	} {
		t.Run(tc.about, func(t *testing.T) {
			c := calendar(t, tc.zone, tc.dayStart)
			start := instant(t, tc.start).In(c.Zone)
			checkPeriod(t, c, period.Period{Unit: tc.unit, Start: start, End: start.Add(tc.length)})
			if got := c.Name(c.At(tc.unit, start)); got != tc.name {
				t.Errorf("Name = %q, want %q", got, tc.name)
			}
		})
	}
}

// checkPeriod checks that p's first and last instants, and its name, lead to p.
func checkPeriod(t *testing.T, c period.Calendar, p period.Period) {
	t.Helper()
	for _, at := range []time.Time{p.Start, p.End.Add(-time.Nanosecond)} {
		if got := c.At(p.Unit, at); got != p {
			t.Fatalf("%v: At(%v) = %v, want %v", c, at, got, p)
		}
	}
	if got, err := c.Parse(p.Unit, c.Name(p)); err != nil || got != p {
		t.Fatalf("%v: Parse(%q) = %v, %v, want %v", c, c.Name(p), got, err, p)
	}
}

func TestWeekAcrossNewYear(t *testing.T) {
	for weekStart, want := range map[time.Weekday]string{
		time.Saturday: "2026-12-26", time.Sunday: "2026-12-27", time.Monday: "2026-12-28",
		time.Tuesday: "2026-12-29", time.Wednesday: "2026-12-30", time.Thursday: "2026-12-31",
		time.Friday: "2027-01-01",
	} {
		c := period.Calendar{WeekStart: weekStart}
		week := c.At(period.Week, instant(t, "2027-01-01T00:00Z"))
		checkPeriod(t, c, week)
		if got := c.Name(week); got != want {
			t.Errorf("week from %v = %s, want %s", weekStart, got, want)
		}
	}
}

func TestExpiry(t *testing.T) {
	c := calendar(t, "Pacific/Apia", 0)
	p := c.At(period.Day, instant(t, "2011-12-28T12:00-10:00"))
	for keep, want := range []string{"2011-12-29T00:00-10:00", "2011-12-31T00:00+14:00", "2012-01-01T00:00+14:00"} {
		if got := c.Expiry(p, keep); !got.Equal(instant(t, want)) {
			t.Errorf("Expiry with %d kept = %v, want %s", keep, got, want)
		}
	}
}

func TestQuartersAndCycles(t *testing.T) {
	c := period.Calendar{DayStart: 4 * time.Hour, CycleDays: 14, CycleFrom: instant(t, "2027-01-04T00:00Z")}
	for _, want := range []struct {
		unit               period.Unit
		at, name, twoLater string
	}{
		{period.Quarter, "2027-02-10T00:00Z", "2027-01-01", "2027-07-01"},
		{period.Quarter, "2027-01-01T03:59Z", "2026-10-01", "2027-04-01"},
		{period.Cycle, "2027-01-20T00:00Z", "2027-01-18", "2027-02-15"},
		{period.Cycle, "2027-01-04T03:59Z", "2026-12-21", "2027-01-18"},
	} {
		p := c.At(want.unit, instant(t, want.at))
		parsed, err := c.Parse(want.unit, want.name)
		if c.Name(p) != want.name || c.Name(c.Add(p, 2)) != want.twoLater || parsed != p || err != nil {
			t.Errorf("the %v of %s is %s, and two later %s: %v", want.unit, want.at, c.Name(p), c.Name(c.Add(p, 2)), err)
		}
	}
}

func TestUnits(t *testing.T) {
	for stored, name := range []string{"minute", "hour", "day", "week", "month", "year", "quarter", "cycle"} {
		if u, ok := period.ParseUnit(name); !ok || int(u) != stored || u.String() != name {
			t.Errorf("ParseUnit(%q) = %d (%v), %v, want %d", name, u, u, ok, stored)
		}
	}
	for _, name := range []string{"", "Day", "days", period.Unit(8).String()} {
		if _, ok := period.ParseUnit(name); ok {
			t.Errorf("ParseUnit accepts %q", name)
		}
	}
}

func TestLoadZone(t *testing.T) {
	for _, name := range []string{"UTC", "Etc/GMT+8", "America/Port-au-Prince", "America/Argentina/Buenos_Aires"} {
		first, second := calendar(t, name, 0).Zone, calendar(t, name, 0).Zone
		if first != second || first.String() != name {
			t.Errorf("LoadZone(%q) = %v at %p, then %p", name, first, first, second)
		}
	}
	for _, name := range []string{"", "Local", "localtime", "right/UTC", "Asia", "Asia//Tokyo", "Asia/./Tokyo", "Mars/Olympus", "+08:00"} {
		if _, err := period.LoadZone(name); err == nil {
			t.Errorf("LoadZone accepts %q", name)
		}
	}
}

func BenchmarkCalendar(b *testing.B) {
	c := calendar(b, "America/New_York", 0)
	now := instant(b, "2027-01-02T13:05Z")
	for u := period.Minute; u <= period.Year; u++ {
		p := c.At(u, now)
		b.Run(fmt.Sprint("At/", u), func(b *testing.B) {
			for b.Loop() {
				c.At(u, now)
			}
		})
		b.Run(fmt.Sprint("Add1000/", u), func(b *testing.B) {
			for b.Loop() {
				c.Add(p, 1000)
			}
		})
	}
}
