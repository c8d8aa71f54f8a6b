package boardtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
)

// declarations maps the name of each view to the arguments that declare it.
func (d *definition) declarations() map[string]resptest.Command {
	views := map[string]resptest.Command{}
	for u, keep := range d.keep {
		views[u.String()] = u.declaration(keep)
	}
	for _, w := range d.windows {
		views[w.String()] = command("ROLLING", w)
	}
	for name, span := range d.spans {
		views[name] = command("SPAN", name, span.start, span.end)
	}
	if d.hasAll {
		views["all"] = command("PERIOD", "all")
	}
	if d.halfLife > 0 {
		views["trending"] = command("TRENDING", duration(d.halfLife))
	}
	return views
}

func (u unit) declaration(keep int) resptest.Command {
	if c, isCycle := cycles[u]; isCycle {
		return command("CYCLE", u, c.length, "FROM", c.from, "KEEP", keep)
	}
	return command("PERIOD", u, "KEEP", keep)
}

func duration(ms int64) string {
	if ms == never {
		return "never"
	}
	return fmt.Sprint(ms, "ms")
}

// create returns the RANK.CREATE of the board as it is now.
func (s *stream) create() resptest.Command {
	views := s.declarations()
	c := command("RANK.CREATE", "b", views[s.first])
	delete(views, s.first)
	for _, name := range slices.Sorted(maps.Keys(views)) {
		c = command(c, views[name])
	}
	for _, dimension := range s.dimensions {
		c = command(c, "GROUP", dimension)
	}
	if l := s.league; s.hasLeague() {
		c = command(c, "LEAGUE", l.unit, "COHORT", l.cohort, "DIVISIONS", l.divisions, "PROMOTE", l.promote, "DEMOTE", l.demote)
	}
	if s.mode == "sum" {
		c = command(c, "VOTEWEIGHT", s.voteWeight)
	}
	return command(c, "TZ", s.zone, "WEEKSTART", strings.ToLower(s.weekStart.String()[:3]),
		"DAYSTART", time.Time{}.Add(s.dayStart).Format("15:04"),
		"MODE", s.mode, "ORDER", s.order, "TIES", s.ties, "LATE", duration(s.late), "DEDUP", duration(s.dedup))
}

// alterStep makes one change to the definition.
func (s *stream) alterStep() step {
	args, change := s.alteration()
	if change == nil {
		return step{s.create(), status("OK")}
	}
	s.alter(change)
	return step{command("RANK.ALTER", "b", args), status("OK")}
}

// alteration draws a change, or none if the one drawn does not suit the board.
func (s *stream) alteration() (resptest.Command, func(*definition)) {
	declared := s.declarations()
	switch s.random.IntN(13) {
	case 0:
		late := pick(s, never, aSecond, s.pace/2, 3*s.pace)
		return command("LATE", duration(late)), func(d *definition) { d.late = late }
	case 1:
		dedup := pick(s, s.pace/2, 2*s.pace, 10*s.pace)
		return command("DEDUP", duration(dedup)), func(d *definition) { d.dedup = dedup }
	case 2, 3:
		u := pick(s, periodUnits...)
		keep := s.random.IntN(map[unit]int{hour: 30, day: 10, trio: 5, week: 4, heptad: 4, sprint: 3, month: 3, quarter: 3, year: 2}[u])
		return u.declaration(keep), func(d *definition) { d.keep[u] = keep }
	case 4:
		if w := (window{pick(s, minute, hour, day), pick(s, 1, 2, 3, 7, 23)}); declared[w.String()] == nil {
			return command("ROLLING", w), func(d *definition) { d.windows = append(d.windows, w) }
		}
	case 5:
		u, name := pick(s, minute, hour, day), pick(s, "cup", "season_2", "Final-four")
		first := s.current(u) + 1 - s.random.IntN(6)
		span := interval{s.start(u, first) + pick[int64](s, 0, 0, 0, 1), s.start(u, first+1+s.random.IntN(8))}
		if declared[name] == nil {
			return command("SPAN", name, span.start, span.end), func(d *definition) { d.spans[name] = span }
		}
	case 6:
		if s.mode == "sum" && s.halfLife == 0 {
			return command("TRENDING", duration(s.pace/4)), func(d *definition) { d.halfLife = s.pace / 4 }
		}
		return command("PERIOD", "all"), func(d *definition) { d.hasAll = true }
	case 7:
		name := pick(s, "country", "guild", "Clan_2")
		if !slices.Contains(s.dimensions, name) {
			return command("GROUP", name), func(d *definition) { d.dimensions = append(d.dimensions, name) }
		}
		if s.chance(50) {
			return command("DROP", name), func(d *definition) { d.drop(name) }
		}
	case 8, 9:
		return s.spanMove()
	default:
		// Corrections need a view of one bucket, so the last such stays.
		if s.hasLeague() {
			delete(declared, s.league.unit.String())
		}
		if name := pick(s, slices.Sorted(maps.Keys(declared))...); name != s.first && len(s.keep)+len(s.spans) > 1 {
			return command("DROP", name), func(d *definition) { d.drop(name) }
		}
	}
	return nil, nil
}

// spanMove moves those bounds of a span that have not passed.
func (s *stream) spanMove() (resptest.Command, func(*definition)) {
	for _, name := range slices.Sorted(maps.Keys(s.spans)) {
		span := s.spans[name]
		if span.end <= s.now {
			continue
		}
		if span.start > s.now {
			span.start = s.now + 1 + s.random.Int64N(s.pace)
		}
		span.end = max(s.now, span.start) + 1 + s.random.Int64N(4*s.pace)
		return command("SPAN", name, span.start, span.end), func(d *definition) { d.spans[name] = span }
	}
	return nil, nil
}

func (d *definition) drop(name string) {
	d.dimensions = slices.DeleteFunc(d.dimensions, func(dimension string) bool { return dimension == name })
	maps.DeleteFunc(d.keep, func(u unit, _ int) bool { return u.String() == name })
	d.windows = slices.DeleteFunc(d.windows, func(w window) bool { return w.String() == name })
	delete(d.spans, name)
	d.hasAll = d.hasAll && name != "all"
	if name == "trending" {
		d.halfLife = 0
	}
}
