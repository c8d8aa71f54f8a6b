package board

import "github.com/rankd/rankd/period"

// Name returns what selects the view after a board's name and '@'.
func (v View) Name() string { return v.name }

// Kind returns "period", "all", "span", "rolling" or "trending".
func (v View) Kind() string {
	if v.shape == allView.shape {
		return "all"
	}
	return [...]string{periodView: "period", spanView: "span", rollingView: "rolling", trendingView: "trending"}[v.kind]
}

// Periods returns the calendar and the unit of a series of periods, and how many closed ones it keeps.
// For any other view of a definition it returns false.
func (v View) Periods(def *Definition) (_ period.Calendar, unit period.Unit, keep int, ok bool) {
	return v.calendar(def), v.unit, v.keep, v.kind == periodView
}

func (s shape) calendar(def *Definition) period.Calendar {
	c := def.Calendar
	if s.unit == period.Cycle {
		c.CycleDays, c.CycleFrom = s.length, s.firstDate
	}
	return c
}
