package period

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	yearLayout   = "2006"
	monthLayout  = "2006-01"
	dateLayout   = "2006-01-02"
	hourLayout   = "2006-01-02T15"
	minuteLayout = "2006-01-02T15:04"
)

// forms says how each unit is written. Name uses the first layout.
var forms = [...]struct {
	layouts []string
	help    string
}{
	Minute:  {[]string{minuteLayout}, "YYYY-MM-DDThh:mm, with an optional UTC offset (Z, +08:00, -03:30)"},
	Hour:    {[]string{hourLayout}, "YYYY-MM-DDThh, with an optional UTC offset (Z, +08:00, -03:30)"},
	Day:     {[]string{dateLayout}, "YYYY-MM-DD"},
	Week:    {[]string{dateLayout}, "YYYY-MM-DD, any date of the week"},
	Month:   {[]string{monthLayout, dateLayout}, "YYYY-MM or YYYY-MM-DD"},
	Year:    {[]string{yearLayout, monthLayout, dateLayout}, "YYYY, YYYY-MM or YYYY-MM-DD"},
	Quarter: {[]string{dateLayout, monthLayout}, "YYYY-MM-DD or YYYY-MM, any of the quarter"},
	Cycle:   {[]string{dateLayout}, "YYYY-MM-DD, any date of the cycle"},
}

var errMalformed = errors.New("wrong form")

// Name returns p's local name: "2027-01-02T13:05", "2027-01-02T13",
// "2027-01-02" for a day or the week, quarter or cycle that starts with it, "2027-01" or "2027".
// A minute or hour that the wall clock shows twice carries its UTC offset both
// times. Parse turns a name back into p, up to the local year 9999.
func (c Calendar) Name(p Period) string {
	start, layout := p.Start.Unix(), forms[p.Unit].layouts[0]
	if p.Unit >= Day {
		return civil(c.dateAt(start) * day).Format(layout)
	}
	name := c.local(start).Format(layout)
	if len(c.occurrences(p.Unit, c.reading(start))) > 1 {
		name += c.offsetName(start)
	}
	return name
}

// Parse returns the period of unit u that holds a local date, written as Name
// writes it. A week takes any of its dates, and a month or year also takes a
// fuller date. A minute or hour may carry its UTC offset; without one, a
// repeated time means the first. A minute, hour or day that the zone skipped is
// an error, and so is an offset that was not in force.
func (c Calendar) Parse(u Unit, text string) (Period, error) {
	parse := c.parseDate
	if u < Day {
		parse = c.parseTime
	}
	p, err := parse(u, text)
	if err != nil {
		return Period{}, fmt.Errorf("invalid %s %.40q: %w; use %s", u, text, err, forms[u].help)
	}
	return p, nil
}

func (c Calendar) parseDate(u Unit, text string) (Period, error) {
	reading, err := parseReading(u, text)
	if err != nil {
		return Period{}, err
	}
	p := c.numbered(u, c.number(u, dateOf(reading)))
	if p.Start.Equal(p.End) {
		return Period{}, c.errSkipped()
	}
	return p, nil
}

func (c Calendar) parseTime(u Unit, text string) (Period, error) {
	end := min(len(text), len(forms[u].layouts[0]))
	reading, err := parseReading(u, text[:end])
	if err != nil {
		return Period{}, err
	}
	offset := text[end:]
	if offset == "+00:00" || offset == "-00:00" {
		offset = "Z"
	}
	if offset != "" && !strings.ContainsAny(offset[:1], "Z+-") {
		return Period{}, errMalformed
	}
	starts := c.occurrences(u, reading)
	if len(starts) == 0 {
		return Period{}, c.errSkipped()
	}
	var inForce []string
	for _, start := range starts {
		if offset == "" || offset == c.offsetName(start) {
			return c.at(u, start), nil
		}
		inForce = append(inForce, c.offsetName(start))
	}
	return Period{}, fmt.Errorf("the UTC offset in %s at that time is %s", c.zone(), strings.Join(inForce, " or "))
}

// parseReading reads text in the one of u's layouts that has its length.
func parseReading(u Unit, text string) (int64, error) {
	for _, layout := range forms[u].layouts {
		if len(text) != len(layout) {
			continue
		}
		t, err := time.Parse(layout, text)
		if err == nil && t.Format(layout) == text {
			return t.Unix(), nil
		}
		if bad, ok := errors.AsType[*time.ParseError](err); ok && strings.HasSuffix(bad.Message, "out of range") {
			return 0, errors.New(strings.TrimPrefix(bad.Message, ": "))
		}
	}
	return 0, errMalformed
}

// occurrences returns the starts, earliest first, of the periods that begin
// while the wall clock shows the same minute or hour as reading. There are none
// if the clock jumped over it, and two if the clock was set back.
func (c Calendar) occurrences(u Unit, reading int64) (starts []int64) {
	length := int64(hour)
	if u == Minute {
		length = minute
	}
	reading = floor(reading, length)
	for s := range c.stretches(reading-maxOffset, reading+maxOffset) {
		start := max(s.start, reading-s.offset)
		if u == Minute {
			// An offset can have seconds, as Liberia's did until 1972.
			start = floor(start+minute-1, minute)
		}
		if start < min(s.end, reading+length-s.offset) {
			starts = append(starts, start)
		}
	}
	return starts
}

func (c Calendar) offsetName(t int64) string {
	if c.offset(t)%minute != 0 {
		return c.local(t).Format("Z07:00:00")
	}
	return c.local(t).Format("Z07:00")
}

func (c Calendar) errSkipped() error {
	return fmt.Errorf("it does not exist in %s, whose clocks jump over it", c.zone())
}
