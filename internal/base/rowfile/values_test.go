package rowfile

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/period"
)

func TestScores(t *testing.T) {
	for text, want := range map[string]float64{
		"007": 7, "+5": 5, "−5": -5, ".5": 0.5, "5.": 5, "1,5": 1.5, "0,123": 0.123, "1234,567": 1234.567, "1.2345": 1.2345,
		"1,234.5": 1234.5, "1.234,5": 1234.5, "1,234,567": 1234567, "1.234.567": 1234567, "12,34,567": 1234567,
		"1 234": 1234, "1\u202f234,5": 1234.5, "1'234.5": 1234.5, "1,5E+03": 1500, "1e-3": 0.001,
		"99999999999999999999": 1e20, "inf": math.Inf(1), "-Infinity": math.Inf(-1),
	} {
		if got, err := new(notation).parse([]byte(text)); got != want || err != nil {
			t.Errorf("%q: got %v, %v, want %v", text, got, err, want)
		}
	}
	for cause, texts := range map[string][]string{
		"not a number": {"NaN", "-", ".", "1e", "0x10", "1_000", "5%", "$5", "(5)", "1,2,3", "1.23.456", "1 2", "1,234 567", "--1", "1:30"},
		"ambiguous":    {"1,234", "-12.345", "999,000"},
		"beyond":       {"1e999"},
		"missing":      {"", " "},
	} {
		for _, text := range texts {
			if got, err := new(notation).parse([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%q: got %v, %v, want %q", text, got, err, cause)
			}
		}
	}
}

func FuzzScore(f *testing.F) {
	f.Add("-1,234.5e3")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := (&notation{mark: '.'}).parse([]byte(text))
		want, wantErr := strconv.ParseFloat(text, 64)
		plain := wantErr == nil && !strings.ContainsAny(text, "xX_") && !math.IsNaN(want)
		if math.IsNaN(got) || plain && (err != nil || got != want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	})
}

func TestTimes(t *testing.T) {
	zone, err := period.LoadZone("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	// A text may begin with a date order and a colon.
	parse := func(text string) (int64, error) {
		c := calendar{zone: zone}
		if order, rest, _ := strings.Cut(text, ": "); rest != "" {
			c.order, c.given, text = order, true, rest
		}
		return c.parse([]byte(text))
	}
	for want, texts := range map[string][]string{
		"2027-01-13T20:04:05Z": {
			"2027-01-13T20:04:05Z", "2027-01-13t20:04:05z", "2027-01-14T04:04:05+08:00", "2027-01-13 20:04:05+00", "2027-01-14 01:34:05+0530",
			"2027-01-13 20:04:05 UTC", "2027-01-13 15:04:05 -0500 EST", "2027-01-13 21:04:05 GMT+1", "2027-01-13 15:04:05", "2027/1/13 15:04:05",
			"1/13/2027 3:04:05 PM", "13/01/2027, 15:04:05", "13.01.2027 15:04:05", "Wed, 13 Jan 2027 20:04:05 GMT", "January 13, 2027 3:04:05\u202fpm",
			"20270113T200405Z", "20270113150405", "2027年1月13日 15:04:05", "1799870645", "1799870645000", "1799870645000999", "1799870645000999999",
		},
		"2027-01-13T20:04:05.12Z": {"2027-01-13 20:04:05.120999+00", "2027-01-13 15:04:05,12", "1799870645.12", "1799870645120.0"},
		"2027-02-01T05:00:00Z": {
			"2027-02-01", "20270201", "01.02.2027", "1. Feb. 2027", "2027-02-01 12:00 AM", "dmy: 01/02/2027", "mdy: 02.01.2027",
			"mdy: 2/1/27", "ymd: 27-02-01", "mdy: 01-Feb-27", "ymd: Feb 1 27", "dmy: 2027-02-01",
		},
		"2027-02-02T17:00:00Z": {"2/2/2027 12:00 PM"},
		"2027-03-14T07:30:00Z": {"2027-03-14 02:30", "2027-03-14 03:30"}, // skipped
		"2027-11-07T05:30:00Z": {"2027-11-07 01:30"},                     // repeated
		"2027-11-07T07:00:00Z": {"2027-11-07 02:00"},
	} {
		for _, text := range texts {
			ms, err := parse(text)
			if got := time.UnixMilli(ms).UTC().Format(time.RFC3339Nano); got != want || err != nil {
				t.Errorf("%q: got %s, %v, want %s", text, got, err, want)
			}
		}
	}
	for want, texts := range map[error][]string{
		errDateOrder: {"01/02/2027", "1-2-2027 10:00", "ymd: 01/02/2027"},
		errShortYear: {"13/02/27"},
		errNoSuchDay: {"2027-02-29", "13/13/2027", "mdy: 13/01/2027", "2027-00-10"},
		errTooEarly:  {"1970-01-01T00:00:00Z"},
		errNotATime: {
			"0", "46402", "46402.5", "202701131504", "12:00", "2027-01", "soon", "2027-01-13 24:00", "2027-01-13 10:60",
			"2027-01-13 13:00 PM", "2027-01-13 10:00 CST", "2027-01-13 10:00+", "2027-01-13 10:00+25", "-1799870645",
		},
	} {
		for _, text := range texts {
			if ms, err := parse(text); !errors.Is(err, want) {
				t.Errorf("%q: got %d, %v, want %v", text, ms, err, want)
			}
		}
	}
}

func TestADateDecidesTheOrder(t *testing.T) {
	c := calendar{zone: time.UTC}
	_, first := c.parse([]byte("13/01/2027"))
	ms, second := c.parse([]byte("01/02/2027"))
	if err := cmp.Or(first, second); err != nil || time.UnixMilli(ms).UTC().Month() != time.February {
		t.Errorf("got %d, %v", ms, err)
	}
	if _, err := c.parse([]byte("01/13/2027")); !errors.Is(err, errNoSuchDay) {
		t.Errorf("the other order gave %v", err)
	}
}

func FuzzTime(f *testing.F) {
	f.Add("2027-01-13T20:04:05.5+08:00")
	f.Add("Wed, 13 Jan 2027 3:04 PM GMT-5")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := (&calendar{zone: time.UTC}).parse([]byte(text))
		if want, wantErr := time.Parse(time.RFC3339, text); err == nil && wantErr == nil && got != want.UnixMilli() {
			t.Errorf("%q: got %d, want %d", text, got, want.UnixMilli())
		}
	})
}
