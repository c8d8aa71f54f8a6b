package web

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/internal/web/listing"
	"github.com/rankd/rankd/period"
)

// A subject is a plain sorted set, or a view of a board.
type subject struct {
	key   string
	board *board.Definition // nil for a sorted set
	view  listing.View      // empty for a sorted set
}

// subject reads the parameters key and view, and checks that the key exists.
func (c *call) subject() (s subject, err error) {
	if s.key, err = c.required("key"); err != nil {
		return s, err
	}
	boardName, _, hasView := strings.Cut(s.key, "@")
	s.board, s.view = c.Definition([]byte(boardName)), listing.ParseView(c.query.Get("view"))
	if s.board != nil {
		if hasView {
			return s, failf(http.StatusBadRequest, "give the board %.64q as key, and what follows its @ as view", boardName)
		}
		if s.view.Base == "" {
			s.view.Base = s.board.Views[0].Name()
		}
		return s, nil
	}

	replies, err := c.do(words("TYPE", s.key))
	if err != nil {
		return s, err
	}
	switch holds := replies[0].text(); {
	case holds == "none":
		return s, failf(http.StatusNotFound, "there is no key %.64q in database %d", s.key, c.db)
	case holds != "zset":
		return s, failf(http.StatusBadRequest, "the key %.64q holds a %s, not a board or a sorted set", s.key, holds)
	case s.view.String() != "":
		return s, failf(http.StatusBadRequest, "the key %.64q is a plain sorted set, which has no views", s.key)
	}
	return s, nil
}

// cheapSubject refuses a range, which costs as much as it has members.
func (c *call) cheapSubject() (subject, error) {
	s, err := c.subject()
	if err == nil && s.view.IsRange() {
		err = failf(http.StatusBadRequest, "a range of periods is merged on demand, so only /api/export takes one")
	}
	return s, err
}

// hasMeta reports whether the subject ranks a board's members.
func (s subject) hasMeta() bool { return s.board != nil && s.view.RanksMembers() }

// hasGroups reports whether the subject's members may be in groups.
func (s subject) hasGroups() bool {
	return s.hasMeta() && s.view.Base != "trending" && (len(s.board.Dimensions) > 0 || s.board.League != nil)
}

// ranking returns the key that commands take.
func (s subject) ranking() string {
	if s.board == nil {
		return s.key
	}
	return s.keyOf(s.view.Base)
}

// keyOf returns the key of the subject's group or dimension, if it has one, in another view.
func (s subject) keyOf(base string) string { return s.key + "@" + base + s.view.Suffix }

// A series is the periods of one unit or cycle that a board retains.
type series struct {
	name     string
	calendar period.Calendar
	unit     period.Unit
	keep     int
}

// series returns the one that a view such as "day", "day-1" or "day:2027-01-02" is of, or nil.
func (s subject) series(base string) *series {
	if s.board == nil || s.view.IsVoters() {
		return nil
	}
	for _, v := range s.board.Views {
		rest, found := strings.CutPrefix(base, v.Name())
		if calendar, unit, keep, ok := v.Periods(s.board); ok && found && (rest == "" || rest[0] == '-' || rest[0] == ':') {
			return &series{v.Name(), calendar, unit, keep}
		}
	}
	return nil
}

// declaredView returns the view of the board's definition that the subject is, or is a period of, or nil.
func (s subject) declaredView() *declaredView {
	if s.board == nil {
		return nil
	}
	name := s.view.Base
	if periods := s.series(name); periods != nil {
		name = periods.name
	}
	for _, v := range s.board.Views {
		if v.Name() == name {
			return &declaredView{name, v.Kind(), s.board.Calendar.Zone.String()}
		}
	}
	return nil
}

// ago returns the name of the period that is so many before the running one.
func (s *series) ago(periods int) string { return s.name + "-" + strconv.Itoa(periods) }

// nameAt returns the dated name of the period that holds a time.
func (s *series) nameAt(ms int64) string {
	return s.name + ":" + s.calendar.Name(s.calendar.At(s.unit, time.UnixMilli(ms)))
}
