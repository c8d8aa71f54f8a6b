package rowfile

import (
	"bytes"
	"errors"
	"fmt"
	"time"
)

// The orders of a date's parts.
const (
	dayFirst   = "dmy"
	monthFirst = "mdy"
	yearFirst  = "ymd"
)

const orIgnore = "; if the column does not say when an event happened, give --time none"

// These errors complete a sentence that begins with the time.
var (
	errNotATime  = errors.New("is not understood: write it as 2027-01-02 15:04:05, in RFC 3339, or in Unix milliseconds" + orIgnore)
	errNoSuchDay = errors.New("is not in the calendar")
	errDateOrder = widerFault{errors.New("is ambiguous: give --date-order dmy or mdy")}
	errShortYear = widerFault{errors.New("has a year of two digits: give --date-order dmy, mdy or ymd")}
	errTooEarly  = errors.New("is not after 1970 began" + orIgnore)
)

// A calendar is how a file writes its times.
type calendar struct {
	zone     *time.Location
	dayStart time.Duration
	order    string // of a date's parts, once a flag or a date has shown it
	given    bool   // whether a flag did
}

// parse returns Unix milliseconds, or 0 for a blank.
func (c *calendar) parse(text []byte) (int64, error) {
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return 0, nil
	}
	if ms, ok := parseUnix(text); ok {
		return ms, nil
	}
	ms, err := c.parseWritten(&cursor{text})
	if err == nil && ms <= 0 {
		err = errTooEarly
	}
	if err != nil {
		return 0, fmt.Errorf("the time %s %w", quote(text), err)
	}
	return ms, nil
}

// parseUnix reads a count since 1970, whose length tells its unit for any time from September 2001 to 2286.
// Other lengths are left to dates without separators, such as 20270102.
func parseUnix(text []byte) (ms int64, ok bool) {
	const secondDigits, milliDigits, microDigits, nanoDigits = 10, 13, 16, 19
	in := cursor{text}
	digits := in.digits()
	fraction := in.milliseconds()
	if len(in.rest) > 0 || len(digits) == 0 || digits[0] == '0' {
		return 0, false
	}
	switch len(digits) {
	case secondDigits:
		seconds, _ := parseDigits(digits)
		return int64(seconds)*1000 + int64(fraction), true
	case milliDigits, microDigits, nanoDigits:
		whole, _ := parseDigits(digits[:milliDigits])
		return int64(whole), true
	}
	return 0, false
}

// parseWritten reads a date, then perhaps a time of day, then perhaps an offset.
func (c *calendar) parseWritten(in *cursor) (int64, error) {
	written, ok := in.date()
	if !ok {
		return 0, errNotATime
	}
	sinceMidnight, ok := in.clock(c.dayStart)
	if !ok {
		return 0, errNotATime
	}
	offset, hasOffset := in.offset()
	if len(in.rest) > 0 {
		return 0, errNotATime
	}
	midnight, err := c.resolve(written)
	if err != nil {
		return 0, err
	}
	reading := midnight.Add(sinceMidnight)
	if !hasOffset {
		offset = c.offsetFor(reading)
	}
	return reading.Add(-offset).UnixMilli(), nil
}

// resolve decides which part of a date is which, and returns its midnight as if in UTC.
func (c *calendar) resolve(d date) (time.Time, error) {
	order, err := c.orderOf(d)
	if err != nil {
		return time.Time{}, err
	}
	year, month, day := d.parts[2], d.parts[1], d.parts[0]
	switch order {
	case yearFirst:
		year, day = day, year
	case monthFirst:
		month, day = day, month
	}
	if d.shortYear {
		year += 2000
	}
	midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	switch _, m, dd := midnight.Date(); {
	case int(m) == month && dd == day:
	case d.order == "" && c.order != "":
		return time.Time{}, fmt.Errorf("%w when read as %s, which --date-order or an earlier date set", errNoSuchDay, order)
	default:
		return time.Time{}, errNoSuchDay
	}
	if d.order == "" && c.order == "" && month != day {
		c.order = order
	}
	return midnight, nil
}

func (c *calendar) orderOf(d date) (string, error) {
	const months = 12
	first, second := d.parts[0], d.parts[1]
	switch {
	case d.shortYear && !c.given:
		return "", errShortYear
	case d.shortYear && c.order == yearFirst && d.order != monthFirst:
		return yearFirst, nil
	case d.order != "":
		return d.order, nil
	case c.order == dayFirst, c.order == monthFirst:
		return c.order, nil
	case second > months:
		return monthFirst, nil
	case first > months, first == second, d.dotted:
		return dayFirst, nil
	}
	return "", errDateOrder
}

// offsetFor returns the zone's offset when its clocks show a reading. Where they skip it or show
// it twice, that is the offset before the change. time.Date leaves this choice unspecified.
func (c *calendar) offsetFor(reading time.Time) time.Duration {
	const day = 24 * time.Hour // more than any offset
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(c.zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(reading.Add(-day)), offsetAt(reading.Add(day))
	if before != after && offsetAt(reading.Add(-before)) != before && offsetAt(reading.Add(-after)) == after {
		return after
	}
	return before
}
