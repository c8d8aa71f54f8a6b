package web

import (
	"cmp"
	"strings"

	"github.com/rankd/rankd/internal/value/board"
)

type keyDescription struct {
	listedKey
	Now   int64             `json:"now"`
	Board *boardDescription `json:"board"`
}

type boardDescription struct {
	Definition []string               `json:"definition"`
	Zone       string                 `json:"zone"`
	Order      string                 `json:"order"`
	Mode       string                 `json:"mode"`
	Members    int64                  `json:"members"`
	Views      []viewDescription      `json:"views"`
	Dimensions []dimensionDescription `json:"dimensions"`
	League     *leagueDescription     `json:"league"`
}

type dimensionDescription struct {
	Name       string `json:"name"`
	Incomplete bool   `json:"incomplete"`
}

type leagueDescription struct {
	Period    string `json:"period"`
	Cohort    int    `json:"cohort"`
	Divisions int    `json:"divisions"`
	Promote   int    `json:"promote"`
	Demote    int    `json:"demote"`
}

type viewDescription struct {
	Name    string              `json:"name"`
	Kind    string              `json:"kind"`
	Periods []periodDescription `json:"periods"`
}

type periodDescription struct {
	Name string `json:"name"`
	bounds
	Size       int64 `json:"size"`
	Final      bool  `json:"final"`
	Incomplete bool  `json:"incomplete"`
	Sealed     bool  `json:"sealed"`
}

type bounds struct {
	Start *int64 `json:"start"`
	End   *int64 `json:"end"`
}

// start is for a period, whose null can only be the first instant of 1970.
func (b bounds) start() int64 { return *cmp.Or(b.Start, new(int64)) }

func boundsOf(fields map[string]reply) bounds {
	return bounds{fields["start"].instant(), fields["end"].instant()}
}

func describeKey(c *call) (any, error) {
	s, err := c.subject()
	if err != nil {
		return nil, err
	}
	d := keyDescription{Now: c.now, Key: nameOf([]byte(s.key)), Kind: kindSortedSet}
	if s.board == nil {
		replies, err := c.do(words("ZCARD", s.key))
		if err != nil {
			return nil, err
		}
		d.Size = replies[0].int()
		return d, nil
	}
	replies, err := c.do(words("RANK.INFO", s.key))
	if err != nil {
		return nil, err
	}
	if d.Board, err = describeBoard(replies[0].fields()); err != nil {
		return nil, err
	}
	d.Kind, d.Size = kindBoard, d.Board.Views[0].Periods[0].Size
	return d, nil
}

// describeBoard goes by RANK.INFO alone, whose views and definition agree.
func describeBoard(info map[string]reply) (*boardDescription, error) {
	d := &boardDescription{Members: info["members"].int(), Order: "desc"}
	for _, word := range info["definition"].list() {
		d.Definition = append(d.Definition, word.text())
	}
	def, err := board.Parse(d.Definition)
	if err != nil {
		return nil, err
	}
	d.Zone, d.Mode = def.Calendar.Zone.String(), def.Mode.String()
	if def.Ascending {
		d.Order = "asc"
	}
	if l := def.League; l != nil {
		d.League = &leagueDescription{l.Period, l.Cohort, l.Divisions, l.Promote, l.Demote}
	}
	for _, entry := range info["dimensions"].list() {
		fields := entry.fields()
		d.Dimensions = append(d.Dimensions, dimensionDescription{fields["name"].text(), fields["incomplete"].int() == 1})
	}

	periods := map[string][]periodDescription{}
	for _, entry := range info["views"].list() {
		fields := entry.fields()
		view, _, _ := strings.Cut(fields["name"].text(), ":")
		periods[view] = append(periods[view], periodDescription{
			Name: fields["name"].text(), bounds: boundsOf(fields), Size: fields["size"].int(),
			Final: fields["final"].int() == 1, Incomplete: fields["incomplete"].int() == 1, Sealed: fields["sealed"].int() == 1,
		})
	}
	for _, v := range def.Views {
		d.Views = append(d.Views, viewDescription{v.Name(), v.Kind(), periods[v.Name()]})
	}
	return d, nil
}
