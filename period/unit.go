package period

import (
	"fmt"
	"slices"
)

// A Unit is a kind of period.
type Unit uint8

// The units. Their numbers are stored in files and never change.
const (
	Minute Unit = iota
	Hour
	Day
	Week
	Month
	Year
	Quarter
	Cycle // of [Calendar.CycleDays]
)

// Usual lengths, in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

var unitNames = [...]string{"minute", "hour", "day", "week", "month", "year", "quarter", "cycle"}

// String returns the unit's name in lower case.
func (u Unit) String() string {
	if u > Cycle {
		return fmt.Sprintf("Unit(%d)", uint8(u))
	}
	return unitNames[u]
}

// ParseUnit returns the unit whose String is exactly name.
func ParseUnit(name string) (Unit, bool) {
	i := slices.Index(unitNames[:], name)
	if i < 0 {
		return 0, false
	}
	return Unit(i), true
}
