package boardtest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// awkwardGroups could be taken for a member, for no group, or for more of a key.
var awkwardGroups = []string{"m:1", "", "a/b:c..day@\x00\xff"}

func (s *stream) group(dimension string) group {
	n := s.random.IntN(max(s.groups, len(awkwardGroups)))
	if n < len(awkwardGroups) {
		return group{dimension, awkwardGroups[n]}
	}
	return group{dimension, strconv.Itoa(n)}
}

// isWhole reports whether the key can take a suffix.
func (v view) isWhole() bool {
	return v.buckets != nil && strings.Contains(v.key, "@") && !strings.Contains(v.key, "/")
}

func (s *stream) hasCohorts(v view) bool {
	return s.hasLeague() && !v.merges && v.buckets[0].name == "" && v.buckets[0].unit == s.league.unit
}

// dimensionsOf lists the dimensions that a view has, the league among them.
func (s *stream) dimensionsOf(v view) []string {
	if s.hasCohorts(v) {
		return append(slices.Clone(s.dimensions), leagueDimension)
	}
	return s.dimensions
}

func (s *stream) groupView(v view, g group) view {
	v.key += "/" + g.dimension + ":" + g.name
	v.invalid = v.invalid || !slices.Contains(s.dimensionsOf(v), g.dimension)
	return s.over(v, sharesOf(g, v.buckets))
}

func (s *stream) sumsView(v view, dimension string) view {
	v.key += "/" + dimension
	v.ofGroups, v.invalid = true, v.invalid || s.order == "asc" || !slices.Contains(s.dimensions, dimension)
	v.rankingWith = func(string) []event { return s.sums(dimension, v.buckets) }
	return v
}

// groupViews lists the views of the groups that a view has.
func (s *stream) groupViews(v view) []view {
	var views []view
	for _, dimension := range s.dimensionsOf(v) {
		for _, g := range s.groupsIn(dimension, v.buckets) {
			views = append(views, s.groupView(v, g))
		}
	}
	return views
}

// groupFor draws a group, which the view may well lack.
func (s *stream) groupFor(v view, dimension string) group {
	if dimension != leagueDimension {
		return s.group(dimension)
	}
	if cohorts := s.groupsIn(dimension, v.buckets); len(cohorts) > 0 && s.chance(90) {
		return pick(s, cohorts...)
	}
	return group{dimension, fmt.Sprint(1+s.random.IntN(2), "-", 1+s.random.IntN(3))}
}

func (s *stream) atTimesAGroupOf(v view) view {
	if dimensions := s.dimensionsOf(v); len(dimensions) > 0 && s.chance(40) {
		return s.groupView(v, s.groupFor(v, pick(s, dimensions...)))
	}
	return v
}

// anyPartOf draws a group's view or a view of sums, and at times one that is not there.
func (s *stream) anyPartOf(v view) view {
	dimension := pick(s, "country", "guild", "Clan_2", leagueDimension)
	if dimensions := s.dimensionsOf(v); len(dimensions) > 0 && s.chance(90) {
		dimension = pick(s, dimensions...)
	}
	if s.chance(35) {
		return s.sumsView(v, dimension)
	}
	return s.groupView(v, s.groupFor(v, dimension))
}

// entryOf draws a name that the view may hold.
func (s *stream) entryOf(v view) string {
	switch {
	case v.ofGroups:
		return s.group("").name
	case s.placeholders > 0 && s.chance(10):
		return placeholder(s.placeholders)
	}
	return s.member()
}

func (s *stream) groupsRead(v view) step {
	member, want := s.entryOf(v), fields{}
	c := command("RANK.GROUPS", v.key, member)
	if v.invalid || v.expired {
		return step{c, refusal{}}
	}
	for _, dimension := range s.dimensionsOf(v) {
		var names list
		for _, g := range s.groupsIn(dimension, v.buckets) {
			if slices.ContainsFunc(sharesOf(g, v.buckets), func(b bucket) bool { return s.histories[b][member] != nil && s.shows(b, member) }) {
				names = append(names, g.name)
			}
		}
		want[dimension] = names
	}
	return step{c, want}
}

// groupAudit reads the whole of a view's groups and sums.
func (s *stream) groupAudit(v view) []step {
	views := s.groupViews(v)
	for _, dimension := range s.dimensions {
		if s.order == "desc" {
			views = append(views, s.sumsView(v, dimension))
		}
	}
	var steps []step
	for _, v := range views {
		steps = append(steps, step{command(s.inOrder(), v.key, 0, -1, "WITHSCORES"), scored(v.ranking())})
	}
	return steps
}

func (s *stream) moveStep() step {
	member, to := s.member(), s.group(pick(s, "country", "guild"))
	c := command("RANK.MOVE", "b", member, to.dimension, to.name)
	if !s.knows(to) {
		return step{c, refusal{}}
	}
	return step{c, bit(s.move(member, to))}
}

func (s *stream) divisionStep() step {
	member := s.member()
	c := command("RANK.DIVISION", "b", member)
	switch {
	case !s.hasLeague():
		return step{c, refusal{}}
	case s.chance(50) && !s.banned[member]:
		s.setDivision(member, 1+s.random.IntN(s.league.divisions))
		c = command(c, s.division(member))
	}
	return step{c, s.division(member)}
}
