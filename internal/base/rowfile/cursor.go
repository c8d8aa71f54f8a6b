package rowfile

import (
	"bytes"
	"strings"
	"time"
)

// A cursor takes the pieces of a written time from the front of a text. It knows their syntax,
// and leaves their meaning to a calendar.
type cursor struct{ rest []byte }

// A date is three numbers, in the order they were written.
type date struct {
	parts     [3]int
	order     string // if the text shows it
	shortYear bool   // no part has four digits
	dotted    bool   // as in 01.02.2027, which has the day first wherever it is usual
}

// date takes 2027-01-02, 20270102, 1/2/2027, 02.01.2027, 2 Jan 2027, Sat, January 2, 2027 and the like.
func (c *cursor) date() (d date, ok bool) {
	const compact = len("20270102")
	if digits, _ := cutDigits(c.rest); len(digits) >= compact {
		return date{parts: [3]int{c.fixed(4), c.fixed(2), c.fixed(2)}, order: yearFirst}, true
	}
	_, hasWeekday := c.name(7, func(i int) string { return time.Weekday(i).String() })
	if hasWeekday {
		c.skip(", ")
	}
	d.shortYear = true
	for i := range d.parts {
		if i > 0 {
			d.dotted = bytes.HasPrefix(c.rest, []byte("."))
			c.skip("-/., 年月")
		}
		digits := c.digits()
		switch part, _ := parseDigits(digits); {
		case len(digits) == 1 || len(digits) == 2:
			d.parts[i] = int(part)
		case len(digits) == 4 && i != 1 && d.shortYear:
			d.parts[i], d.shortYear = int(part), false
			if i == 0 {
				d.order = yearFirst
			}
		case len(digits) == 0 && i < 2:
			month, ok := c.name(12, func(i int) string { return time.Month(i + 1).String() })
			if !ok {
				return d, false
			}
			d.parts[i] = month + 1
			if d.order == "" {
				d.order = [...]string{monthFirst, dayFirst}[i]
			}
		default:
			return d, false
		}
	}
	c.skip(".日")
	return d, true
}

// clock takes a time of day, if there is one: 15:04, 15:04:05.123, 150405 or 3:04 PM.
func (c *cursor) clock(fallback time.Duration) (sinceMidnight time.Duration, ok bool) {
	const compact = len("150405")
	c.skip("Tt_, ")
	if len(c.rest) == 0 {
		return fallback, true
	}
	var hour, minute, second, milli int
	switch digits, _ := cutDigits(c.rest); len(digits) {
	case compact:
		hour, minute, second, milli = c.fixed(2), c.fixed(2), c.fixed(2), c.milliseconds()
	case 1, 2:
		hour = c.fixed(len(digits))
		if !c.take(":") {
			return 0, false
		}
		minute = c.fixed(2)
		if c.take(":") {
			second, milli = c.fixed(2), c.milliseconds()
		}
	default:
		return 0, false
	}
	c.skip(" \u00a0\u202f")
	pm := c.take("pm")
	am := !pm && c.take("am")
	if am || pm {
		if hour < 1 || hour > 12 {
			return 0, false
		}
		hour %= 12
		if pm {
			hour += 12
		}
	}
	sinceMidnight, ok = sexagesimal(hour, minute, second)
	return sinceMidnight + time.Duration(milli)*time.Millisecond, ok
}

// offset takes Z, UTC, GMT, +08, +0530, -03:30 or GMT+8. It takes no name such as CST,
// which means three zones, except as a remark after the numbers.
func (c *cursor) offset() (offset time.Duration, ok bool) {
	c.skip(" ")
	named := c.take("z") || c.take("utc") || c.take("gmt")
	start := c.rest
	west := c.take("-")
	if !west && !c.take("+") {
		return 0, named
	}
	digits, _ := cutDigits(c.rest)
	parts := [3]int{c.fixed(max(1, min(len(digits), 2)))}
	for i := 1; i < len(parts) && (c.take(":") || len(c.rest) > 0 && isDigit(c.rest[0])); i++ {
		parts[i] = c.fixed(2)
	}
	offset, ok = sexagesimal(parts[0], parts[1], parts[2])
	if !ok {
		c.rest = start
		return 0, false
	}
	if c.take(" ") {
		c.skip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	}
	if west {
		offset = -offset
	}
	return offset, true
}

func sexagesimal(hours, minutes, seconds int) (d time.Duration, ok bool) {
	ok = min(hours, minutes, seconds) >= 0 && hours < 24 && max(minutes, seconds) < 60
	return time.Duration((hours*60+minutes)*60+seconds) * time.Second, ok
}

// milliseconds takes a fraction of a second, if there is one, and rounds it down.
func (c *cursor) milliseconds() int {
	if !c.take(".") && !c.take(",") {
		return 0
	}
	padded := [3]byte{'0', '0', '0'}
	copy(padded[:], c.digits())
	ms, _ := parseDigits(padded[:])
	return int(ms)
}

// name takes one of n names, whole or shortened to three letters or more, and returns which.
func (c *cursor) name(n int, nameOf func(int) string) (i int, ok bool) {
	const shortest = 3
	size := 0
	for size < len(c.rest) && isLetter(c.rest[size]) {
		size++
	}
	for i := 0; i < n && size >= shortest; i++ {
		if name := nameOf(i); size <= len(name) && c.take(name[:size]) {
			return i, true
		}
	}
	return 0, false
}

// fixed takes a number of exactly n digits, or returns -1.
func (c *cursor) fixed(n int) int {
	number, ok := parseDigits(c.rest[:min(n, len(c.rest))])
	if !ok || len(c.rest) < n {
		return -1
	}
	c.rest = c.rest[n:]
	return int(number)
}

func (c *cursor) digits() (digits []byte) {
	digits, c.rest = cutDigits(c.rest)
	return digits
}

// take takes an ASCII word in any case, if it comes next.
func (c *cursor) take(word string) bool {
	found := len(c.rest) >= len(word) && strings.EqualFold(string(c.rest[:len(word)]), word)
	if found {
		c.rest = c.rest[len(word):]
	}
	return found
}

// skip takes any run of these characters.
func (c *cursor) skip(characters string) { c.rest = bytes.TrimLeft(c.rest, characters) }
