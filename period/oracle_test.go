package period_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/seed"
	"github.com/rankd/rankd/period"
)

// oddZones lists zones, each with a year in which it did something unusual.
var oddZones = []struct {
	name string
	year int
}{
	{"UTC", 1970},
	{"America/New_York", 2028},
	{"America/Santiago", 2024},      // no midnight
	{"America/Havana", 2024},        // two midnights
	{"America/St_Johns", 1988},      // two hours back at 00:01
	{"America/Nuuk", 2025},          // no 23:00
	{"America/Ciudad_Juarez", 2022}, // new rules in November
	{"Africa/Casablanca", 2025},     // back for Ramadan
	{"Antarctica/Troll", 9996},      // shifts of two hours
	{"Asia/Kathmandu", 1986},        // 15 minutes forward at New Year
	{"Australia/Lord_Howe", 2040},   // shifts of half an hour
	{"Pacific/Apia", 2011},          // no 30 December
	{"Pacific/Chatham", 2027},       // shifts at 02:45
	{"Pacific/Kiritimati", 1994},    // no 31 December
}

// watchClock finds the starts of all periods in [from, to) by looking at the
// wall clock once a minute. Of minutes, it keeps those that change the offset.
func watchClock(c period.Calendar, from, to time.Time) (starts [period.Year + 1][]time.Time) {
	var today, lastDate time.Time
	var lastOffset int
	for t := from.In(c.Zone); t.Before(to); t = t.Add(time.Minute) {
		_, offset := t.Zone()
		wall := t.UTC().Add(time.Duration(offset) * time.Second)
		date := wall.Truncate(24 * time.Hour)
		begun := today
		switch {
		case wall.Sub(date) >= c.DayStart:
			begun = date
		case date.After(lastDate): // the last date's start is past, even if it was never shown
			begun = lastDate
		}
		begins := [len(starts)]bool{
			period.Minute: offset != lastOffset,
			period.Hour:   offset != lastOffset || wall.Minute() == 0,
		}
		for today.Before(begun) && !today.IsZero() {
			today = today.AddDate(0, 0, 1)
			begins[period.Day] = true
			begins[period.Week] = begins[period.Week] || today.Weekday() == c.WeekStart
			begins[period.Month] = begins[period.Month] || today.Day() == 1
			begins[period.Year] = begins[period.Year] || today.YearDay() == 1
		}
		if today.IsZero() {
			today = begun
		}
		for u, begin := range begins {
			if begin && !lastDate.IsZero() {
				starts[u] = append(starts[u], t)
			}
		}
		lastDate, lastOffset = date, offset
	}
	return starts
}

func TestAgainstWatchingTheClock(t *testing.T) {
	rng := seed.Rand(t)
	zones := oddZones
	if testing.Short() {
		zones = zones[:2]
	}
	for _, zone := range zones {
		// Zones shift between 23:00 and 04:00, so days start there.
		lateNight := time.Duration((23*4+rng.IntN(5*4+1))%(24*4)) * 15 * time.Minute
		for _, dayStart := range []time.Duration{0, lateNight} {
			c := calendar(t, zone.name, dayStart)
			c.WeekStart = time.Weekday(rng.IntN(7))
			from := time.Date(zone.year-1, time.December, 20, 0, 0, 0, 0, time.UTC)
			starts := watchClock(c, from, from.AddDate(1, 1, 0))
			for u := period.Hour; u <= period.Year; u++ {
				checkTiling(t, rng, c, u, starts[u])
			}
			for _, shift := range starts[period.Minute] {
				var minutes []time.Time
				for m := -130; m <= 130; m++ {
					minutes = append(minutes, shift.Add(time.Duration(m)*time.Minute))
				}
				checkTiling(t, rng, c, period.Minute, minutes)
			}
		}
	}
}

// checkTiling checks the periods between consecutive starts, and steps and
// leaps among them.
func checkTiling(t *testing.T, rng *rand.Rand, c period.Calendar, u period.Unit, starts []time.Time) {
	t.Helper()
	count := len(starts) - 1
	if count < 1 {
		t.Fatalf("%v: no whole %v to check", c, u)
	}
	nth := func(i int) period.Period { return period.Period{Unit: u, Start: starts[i], End: starts[i+1]} }
	for i := range count {
		checkPeriod(t, c, nth(i))
		for _, j := range []int{max(i-3+rng.IntN(3), 0), min(i+1+rng.IntN(3), count-1), rng.IntN(count)} {
			if got := c.Add(nth(i), j-i); got != nth(j) {
				t.Fatalf("%v: Add(%v, %d) = %v, want %v", c, nth(i), j-i, got, nth(j))
			}
		}
	}
}
