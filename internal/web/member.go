package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/rankd/rankd/internal/base/protocol"
)

const (
	defaultNeighbours = 11
	maxHistory        = 100 // periods
)

type memberDescription struct {
	standing
	Member name              `json:"member"`
	Meta   *name             `json:"meta"`
	Detail *name             `json:"detail"`
	Groups map[string][]name `json:"groups"`
	Found  bool              `json:"found"`
	place
	Percentile *score      `json:"percentile"`
	Neighbours []entry     `json:"neighbours"`
	Unit       *string     `json:"unit"`
	History    []pastPlace `json:"history"`
	Elsewhere  []pastPlace `json:"elsewhere"`
}

// A place is nulls for a member that has none.
type place struct {
	Rank  *int64 `json:"rank"`
	Score *score `json:"score"`
}

type pastPlace struct {
	Name string `json:"name"`
	bounds
	Total int64 `json:"total"`
	place
}

func readMember(c *call) (any, error) {
	s, subjectErr := c.cheapSubject()
	member, memberErr := c.required("member")
	count, countErr := c.number("count", defaultNeighbours, 1, maxEntries)
	if err := cmp.Or(memberErr, countErr, subjectErr); err != nil {
		return nil, err
	}
	periods, err := historySeries(s, c.query.Get("unit"))
	if err != nil {
		return nil, err
	}

	batch := []protocol.Command{
		words("RANK.TOP", s.ranking(), "1"),
		words("RANK.GET", s.ranking(), member, "WITHDETAIL"),
		words("RANK.AROUND", s.ranking(), member, strconv.Itoa(count), "WITHMETA", "WITHDETAIL"),
	}
	if s.hasGroups() {
		batch = append(batch, words("RANK.GROUPS", s.key+"@"+s.view.Base, member))
	}
	replies, err := c.tryTogether(append(batch, historyCommands(s, periods, member)...)...)
	if err != nil {
		return nil, err
	}
	if err := firstError(replies[:len(batch)]); err != nil {
		return nil, err
	}

	d := memberDescription{
		Member:     nameOf([]byte(member)),
		Neighbours: screenOf(replies[2]).entries,
		History:    historyOf(periods, replies[len(batch):]),
	}
	if own := replies[1].fields(); len(own) > 0 {
		d.Found, d.Percentile, d.Detail = true, new(own["percentile"].score()), optionalName(own["detail"].Data)
		d.place = place{new(own["rank"].int()), new(own["score"].score())}
	} else if d.Elsewhere, err = c.findElsewhere(s, member); err != nil {
		return nil, err
	}
	if s.hasGroups() {
		d.Groups = groupsOf(replies[len(batch)-1])
	}
	if s.hasMeta() {
		metas, err := c.Meta([]byte(s.key), []byte(member))
		if err != nil {
			return nil, errUncommitted
		}
		d.Meta = optionalName(metas[0])
	}
	if periods != nil {
		d.Unit = &periods.name
	}
	d.standing, err = c.stand(s, screenOf(replies[0]), d.Neighbours)
	return d, err
}

// groupsOf reads the reply of RANK.GROUPS.
func groupsOf(r reply) map[string][]name {
	groups := map[string][]name{}
	for dimension, names := range r.fields() {
		groups[dimension] = nil // which is listed as empty
		for _, group := range names.list() {
			groups[dimension] = append(groups[dimension], nameOf(group.Data))
		}
	}
	return groups
}

// historySeries returns the periods of a unit or a cycle. With none given it chooses, or returns nil.
func historySeries(s subject, unit string) (*series, error) {
	switch {
	case s.view.IsCohort() && unit != "":
		return nil, failf(http.StatusBadRequest, "a cohort lasts one period, so it has no history")
	case s.view.IsCohort(), s.board == nil && unit == "":
		return nil, nil
	case unit == "":
		return defaultSeries(s), nil
	}
	if periods := s.series(unit); periods != nil && periods.name == unit {
		return periods, nil
	}
	return nil, failf(http.StatusBadRequest, "the key %.64q has no periods of the unit %.64q", s.key, unit)
}

func defaultSeries(s subject) *series {
	names := []string{s.view.Base, "day", "week", "month", "quarter", "year", "hour"}
	for _, v := range s.board.Views { // for a cycle
		names = append(names, v.Name())
	}
	for _, name := range names {
		if periods := s.series(name); periods != nil {
			return periods
		}
	}
	return nil
}

func historyCommands(s subject, periods *series, member string) (batch []protocol.Command) {
	if periods == nil {
		return nil
	}
	for back := min(periods.keep, maxHistory-1); back >= 0; back-- {
		batch = append(batch, words("RANK.AMONG", s.keyOf(periods.ago(back)), "1", member))
	}
	return batch
}

func historyOf(periods *series, replies []reply) []pastPlace {
	replies = slices.DeleteFunc(replies, func(r reply) bool { return r.err() != nil }) // KEEP may reach past 1970
	history := make([]pastPlace, len(replies))
	for i, r := range replies {
		history[i] = pastPlaceOf(r)
		history[i].Name = periods.nameAt(history[i].start())
	}
	return history
}

// pastPlaceOf reads the reply of RANK.AMONG for one member, which does not name its view.
func pastPlaceOf(r reply) pastPlace {
	s := screenOf(r)
	past := pastPlace{bounds: s.bounds, Total: s.total}
	if len(s.entries) > 0 {
		past.place = place{&s.entries[0].Rank, &s.entries[0].Score}
	}
	return past
}
