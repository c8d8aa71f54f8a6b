package web

import (
	"net/http"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/period"
)

// A subject is a plain sorted set, or a view of a board.
type subject struct {
	key   string
	board *board.Definition // nil for a sorted set
	view  string            // empty for a sorted set
}

// subject reads the parameters key and view, and checks that the key exists.
func (c *call) subject() (s subject, err error) {
	if s.key, err = c.required("key"); err != nil {
		return s, err
	}
	boardName, _, hasView := strings.Cut(s.key, "@")
	s.board, s.view = c.Definition([]byte(boardName)), c.query.Get("view")
	if s.board != nil {
		if hasView {
			return s, failf(http.StatusBadRequest, "give the board %.64q as key, and what follows its @ as view", boardName)
		}
		if s.view == "" {
			s.view = s.board.Views[0].Name()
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
	case s.view != "":
		return s, failf(http.StatusBadRequest, "the key %.64q is a plain sorted set, which has no views", s.key)
	}
	return s, nil
}

// cheapSubject refuses a range, which costs as much as it has members.
func (c *call) cheapSubject() (subject, error) {
	s, err := c.subject()
	if err == nil && s.isRange() {
		err = failf(http.StatusBadRequest, "a range of periods is merged on demand, so only /api/export takes one")
	}
	return s, err
}

func (s subject) isVoters() bool { return strings.HasPrefix(s.view, "voters:") }

func (s subject) isRange() bool { return !s.isVoters() && strings.Contains(s.view, "..") }

// hasMeta reports whether the subject ranks a board's members.
func (s subject) hasMeta() bool { return s.board != nil && !s.isVoters() }

// ranking returns the key that commands take.
func (s subject) ranking() string {
	if s.board == nil {
		return s.key
	}
	return s.keyOf(s.view)
}

func (s subject) keyOf(view string) string { return s.key + "@" + view }

// A series is the periods of one unit that a board retains.
type series struct {
	calendar period.Calendar
	unit     period.Unit
	keep     int
}

// series returns the one that a view such as "day", "day-1" or "day:2027-01-02" is of, or nil.
func (s subject) series(view string) *series {
	if !s.hasMeta() {
		return nil
	}
	for _, v := range s.board.Views {
		rest, found := strings.CutPrefix(view, v.Name())
		if calendar, unit, keep, ok := v.Periods(s.board); ok && found && (rest == "" || rest[0] == '-' || rest[0] == ':') {
			return &series{calendar, unit, keep}
		}
	}
	return nil
}

// nameAt returns the dated name of the period that holds a time.
func (s *series) nameAt(ms int64) string {
	return s.unit.String() + ":" + s.calendar.Name(s.calendar.At(s.unit, time.UnixMilli(ms)))
}
