package web

import (
	"cmp"
	"math"
	"strconv"
)

const (
	defaultPage = 50
	maxEntries  = 200
)

type rankingPage struct {
	standing
	bounds
	View    *declaredView `json:"view"`
	Final   bool          `json:"final"`
	Sealed  bool          `json:"sealed"`
	Offset  int           `json:"offset"`
	Entries []entry       `json:"entries"`
}

// A declaredView is enough to put a ranking's period in words.
type declaredView struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Zone string `json:"zone"`
}

// A standing is what gives entries their scale.
type standing struct {
	Now      int64  `json:"now"`
	Total    int64  `json:"total"`
	Best     *score `json:"best"`
	Compared bool   `json:"compared"`
}

type entry struct {
	Rank     int64  `json:"rank"`
	Member   name   `json:"member"`
	Score    score  `json:"score"`
	Meta     *name  `json:"meta"`
	Detail   *name  `json:"detail"`
	Previous *int64 `json:"previous"`

	member []byte
}

// A screen is the reply of RANK.TOP, RANK.AROUND or RANK.AMONG.
type screen struct {
	bounds
	total         int64
	final, sealed bool
	entries       []entry
}

func screenOf(r reply) screen {
	fields := r.fields()
	rows := fields["entries"].list()
	s := screen{boundsOf(fields), fields["total"].int(), fields["final"].int() == 1, fields["sealed"].int() == 1, make([]entry, len(rows))}
	for i, row := range rows {
		cells := row.list()
		s.entries[i] = entry{Rank: cells[0].int(), Member: nameOf(cells[1].Data), Score: cells[2].score(), member: cells[1].Data}
		if len(cells) > 4 { // WITHMETA and WITHDETAIL
			s.entries[i].Meta, s.entries[i].Detail = optionalName(cells[3].Data), optionalName(cells[4].Data)
		}
	}
	return s
}

func readRanking(c *call) (any, error) {
	s, subjectErr := c.cheapSubject()
	offset, offsetErr := c.number("offset", 0, 0, math.MaxInt32)
	count, countErr := c.number("count", defaultPage, 1, maxEntries)
	if err := cmp.Or(offsetErr, countErr, subjectErr); err != nil {
		return nil, err
	}
	replies, err := c.together(
		words("RANK.TOP", s.ranking(), "1"),
		words("RANK.TOP", s.ranking(), strconv.Itoa(count), "OFFSET", strconv.Itoa(offset), "WITHMETA", "WITHDETAIL"))
	if err != nil {
		return nil, err
	}
	page := screenOf(replies[1])
	standing, err := c.stand(s, screenOf(replies[0]), page.entries)
	return rankingPage{standing, page.bounds, s.declaredView(), page.final, page.sealed, offset, page.entries}, err
}

// stand reads a standing from the top of a ranking, and gives entries their ranks in
// the period before. That period is named by its date, so a roll-over since the top was
// read does no harm.
func (c *call) stand(s subject, top screen, entries []entry) (standing, error) {
	result := standing{Now: c.now, Total: top.total}
	if len(top.entries) > 0 {
		result.Best = &top.entries[0].Score
	}
	periods := s.series(s.view.Base)
	if periods == nil || s.view.IsCohort() { // whose namesake in another period had other members
		return result, nil
	}

	// RANK.AMONG needs a member, even if only the total is wanted.
	among := words("RANK.AMONG", s.keyOf(periods.nameAt(top.start()-1)), strconv.Itoa(1+len(entries)), "")
	for _, e := range entries {
		among = append(among, e.member)
	}
	replies, err := c.try(among)
	if err != nil || replies[0].err() != nil { // past KEEP
		return result, err
	}
	before := screenOf(replies[0])
	ranks := make(map[string]*int64, len(before.entries))
	for i, e := range before.entries {
		ranks[e.Member.URL] = &before.entries[i].Rank
	}
	for i, e := range entries {
		entries[i].Previous = ranks[e.Member.URL]
	}
	result.Compared = before.total > 0
	return result, nil
}
