package period_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/period"
)

var accepted = []struct {
	zone       string
	unit       period.Unit
	text, name string
}{
	{"UTC", period.Week, "2027-01-03", "2026-12-28"},
	{"UTC", period.Month, "2027-01-31", "2027-01"},
	{"UTC", period.Year, "2027-06", "2027"},
	{"UTC", period.Year, "2027-12-31", "2027"},
	{"UTC", period.Hour, "2027-01-02T13Z", "2027-01-02T13"},
	{"UTC", period.Hour, "2027-01-02T13+00:00", "2027-01-02T13"},
	{"America/St_Johns", period.Hour, "2027-01-02T13-03:30", "2027-01-02T13"},
	{"America/New_York", period.Hour, "2027-11-07T01", "2027-11-07T01-04:00"},
	{"America/New_York", period.Minute, "2027-11-07T01:59", "2027-11-07T01:59-04:00"},
	{"Pacific/Apia", period.Month, "2011-12-30", "2011-12"},
}

var refused = []struct {
	zone      string
	unit      period.Unit
	text, why string
}{
	{"UTC", period.Day, "", "wrong form"},
	{"UTC", period.Day, "2027-1-2", "wrong form"},
	{"UTC", period.Day, "2027-01-02T13", "wrong form"},
	{"UTC", period.Week, "2027-W01", "wrong form"},
	{"UTC", period.Month, "2027", "wrong form"},
	{"UTC", period.Year, "+027", "wrong form"},
	{"UTC", period.Hour, "2027-01-02T13:00", "wrong form"},
	{"UTC", period.Day, "2027-02-29", "day out of range"},
	{"UTC", period.Month, "2027-13", "month out of range"},
	{"UTC", period.Hour, "2027-01-02T24", "hour out of range"},
	{"Pacific/Apia", period.Day, "2011-12-30", "does not exist in Pacific/Apia"},
	{"America/New_York", period.Hour, "2027-03-14T02", "does not exist"},
	{"Australia/Lord_Howe", period.Minute, "2027-10-03T02:29", "does not exist"},
	{"Asia/Shanghai", period.Hour, "2027-01-02T13Z", "is +08:00"},
	{"America/New_York", period.Hour, "2027-11-07T01-06:00", "is -04:00 or -05:00"},
}

func TestParseAccepts(t *testing.T) {
	for _, tc := range accepted {
		c := calendar(t, tc.zone, 4*time.Hour)
		if p, err := c.Parse(tc.unit, tc.text); err != nil || c.Name(p) != tc.name {
			t.Errorf("%s: Parse(%v, %q) = %v, %v, want %s", tc.zone, tc.unit, tc.text, p, err, tc.name)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, tc := range refused {
		_, err := calendar(t, tc.zone, 4*time.Hour).Parse(tc.unit, tc.text)
		if err == nil || !strings.Contains(err.Error(), tc.why) || !strings.Contains(err.Error(), "use YYYY") {
			t.Errorf("%s: Parse(%v, %q) fails with %v, want %q and the accepted form", tc.zone, tc.unit, tc.text, err, tc.why)
		}
	}
}

func FuzzParse(f *testing.F) {
	for i, tc := range accepted {
		f.Add(uint8(i), uint16(0), uint8(tc.unit), tc.text)
	}
	for i, tc := range refused {
		f.Add(uint8(i), uint16(150), uint8(tc.unit), tc.text)
	}
	f.Fuzz(func(t *testing.T, zone uint8, dayStart uint16, unit uint8, text string) {
		c := calendar(t, oddZones[int(zone)%len(oddZones)].name, time.Duration(dayStart%(24*60))*time.Minute)
		p, err := c.Parse(period.Unit(unit)%(period.Year+1), text)
		switch {
		case err != nil && strings.ContainsAny(err.Error(), "\r\n"):
			t.Fatalf("error %q is not one line", err)
		case err == nil && p.Start.Year() >= 0: // the first week of year 0 starts before it
			checkPeriod(t, c, p)
		}
	})
}
