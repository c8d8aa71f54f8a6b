package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/rankd/rankd/internal/base/rowfile"
	"github.com/rankd/rankd/internal/value/board"
)

// Extras are the columns that only an event has, and only a flag names: groups, a tiebreak,
// a detail and a voter.

// extraFlag returns one flag that names such a column, or "".
func extraFlag(o *rowfile.Options) string {
	switch {
	case len(o.In) > 0:
		return "--in"
	case o.Tiebreak != "":
		return "--tiebreak"
	case o.Detail != "":
		return "--detail"
	case o.Voter != "":
		return "--voter"
	}
	return ""
}

// takeExtras refuses the flags that the target cannot honour, and notes the rest.
func (t *target) takeExtras(o *rowfile.Options) (err error) {
	switch flag := extraFlag(o); {
	case flag == "":
		return nil
	case t.kind == members:
		return fmt.Errorf("%s is for a board's events, and there is no board %q: declare it with RANK.CREATE", flag, t.key)
	case t.kind == results && flag == "--in":
		return fmt.Errorf("--in is for events: name the whole board %q, or one group's period, as in board@day/country:NZ", t.boardName)
	case t.kind == results:
		return fmt.Errorf("%s is for events: name the whole board %q", flag, t.boardName)
	}
	if t.dimensions, err = o.Dimensions(); err != nil {
		return err
	}
	t.takesVotes = o.Voter != ""
	if t.takesVotes && (o.Tiebreak != "" || o.Detail != "") {
		return errors.New("--voter cannot go with --tiebreak or --detail, which a vote does not have")
	}
	return t.tryExtras(o)
}

// tryExtras has a replica judge each flag. For a banned member it checks the options, and not the time.
func (t *target) tryExtras(o *rowfile.Options) (err error) {
	replica, member := t.server.replica(), []byte("any")
	replica.Ban(member, true)
	try := func(flag string, e board.Event) {
		e.Member = member
		_, refusal := replica.Add(&e)
		err = cmp.Or(err, blame(flag, refusal))
	}
	for _, dimension := range t.dimensions {
		try("--in", board.Event{In: []board.Place{{Dimension: dimension}}})
	}
	if o.Tiebreak != "" {
		try("--tiebreak", board.Event{Tiebreak: new(0.0)})
	}
	if o.Detail != "" {
		try("--detail", board.Event{Detail: []byte("any")})
	}
	if t.takesVotes {
		err = cmp.Or(err, blame("--voter", replica.Vote(&board.Vote{Member: member})))
	}
	return err
}

func blame(flag string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

// checkExtras returns why the server would refuse those of a row, or nil.
func (t *target) checkExtras(r *row) error {
	for i, group := range r.Groups {
		if len(group) > board.MaxGroupName {
			return fmt.Errorf("the %s has %d bytes, and a group's name has at most %d", t.dimensions[i], len(group), board.MaxGroupName)
		}
	}
	if len(r.Detail) > board.MaxDetail {
		return fmt.Errorf("the detail has %d bytes, and may have at most %d", len(r.Detail), board.MaxDetail)
	}
	if math.Abs(r.Tiebreak) > board.MaxScore {
		return fmt.Errorf("the tiebreak %v is not between -2^53 and 2^53", r.Tiebreak)
	}
	return nil
}
