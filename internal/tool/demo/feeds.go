package demo

import (
	"fmt"
	"time"
)

const (
	arenaKey  = "demo:arena"
	hotKey    = "demo:hot"
	lapsKey   = "demo:laps"
	seasonKey = "demo:season"
	tagsKey   = "demo:tags"
)

// laps keeps each driver's best time in seconds, the lowest first.
type laps struct{ crowd }

func (laps) declare() []command {
	return []command{{"RANK.CREATE", lapsKey, "PERIOD", "week", "PERIOD", "day", "PERIOD", "all", "MODE", "best", "ORDER", "asc"}}
}

// A batch of laps counts only for its best, so it is sent as one.
func (l laps) event(at time.Time, _ int) []command {
	const perfectLap = 81.0
	driver := l.pick(at)
	seconds := perfectLap + 6*(1-l.strength(driver, at)) + 2*l.random.ExpFloat64()
	return []command{{"RANK.ADD", lapsKey, driver.name, fmt.Sprintf("%.3f", seconds), "AT", at.UnixMilli()}}
}

// season adds up a game's points. One season is over and the next is half run.
type season struct{ crowd }

func (s season) declare() []command {
	midnight := s.start.Truncate(day)
	days := func(n time.Duration) int64 { return midnight.Add(n * day).UnixMilli() }
	return []command{{
		"RANK.CREATE", seasonKey,
		"SPAN", "season2", days(-14), days(14),
		"SPAN", "season1", days(-42), days(-14),
		"PERIOD", "day", "PERIOD", "week",
	}}
}

func (s season) event(at time.Time, batch int) []command {
	points := batch + s.random.IntN(9*batch)
	return []command{{"RANK.ADD", seasonKey, s.pick(at).name, points, "AT", at.UnixMilli()}}
}

// tags counts uses in a plain sorted set, as code written for Redis does.
type tags struct{ crowd }

func (tags) declare() []command { return nil }

func (t tags) event(at time.Time, batch int) []command {
	return []command{{"ZINCRBY", tagsKey, 1 + t.random.IntN(batch), t.pick(at).name}}
}
