package command

import (
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/board"
)

// parseAt gives 0 if there is no AT.
func parseAt(arg []byte) (int64, error) {
	if arg == nil {
		return 0, nil
	}
	at, err := board.ParseTime(arg)
	return at, boardError(err)
}

// IN is read apart, and is here for an error to list.
var addOptionNames = []string{"at", "id", "tiebreak", "meta", "return", "detail", "in", "correct"}

// parseEvent reads the arguments of RANK.ADD, and returns the view that RETURN names, or nil.
func parseEvent(c *Call, def *board.Definition, args [][]byte, e *board.Event) (returned []byte, _ error) {
	var options [8][]byte
	in, err := parseEventOptions(c, def, args[4:], addOptionNames, len(options)-1, options[:])
	if err != nil {
		return nil, err
	}
	at, tiebreak := options[0], options[2]
	*e = board.Event{Member: args[2], ID: options[1], Meta: options[3], Detail: options[5], In: in, IsCorrection: options[7] != nil}
	if e.Value, err = board.ParseValue(args[3]); err != nil {
		return nil, boardError(err)
	}
	if e.At, err = parseAt(at); err != nil {
		return nil, err
	}
	if tiebreak != nil {
		n, err := board.ParseValue(tiebreak)
		if err != nil {
			return nil, Errorf("ERR TIEBREAK %v", err)
		}
		e.Tiebreak = &n
	}
	return options[4], nil
}

func rankAdd(c *Call, b *state.Board, args [][]byte) error {
	var e board.Event
	returned, err := parseEvent(c, b.Definition(), args, &e)
	if err != nil {
		return err
	}
	if returned != nil {
		return addAndReturn(c, b, &e, returned)
	}
	counted, err := b.Add(&e)
	if err != nil {
		return boardError(err)
	}
	return c.AnswerBool(counted)
}

func addAndReturn(c *Call, b *state.Board, e *board.Event, viewName []byte) error {
	s, err := b.Select(viewName)
	switch {
	case err != nil:
		return boardError(err)
	case s.Gone != nil:
		return boardError(s.Gone)
	case s.IsRange() || s.IsVoters() || s.IsSums():
		return Error("ERR RETURN takes one period or another declared view, not a range, sums or voters")
	}
	s.Room = &c.viewRoom
	ranking, err := readView(c, b, &s)
	if err != nil {
		return err
	}
	before, _, wasThere := ranking.Position(e.Member)
	counted, err := b.Add(e)
	if err != nil {
		return boardError(err)
	}
	ranking = b.Read(&s)
	after, score, isThere := ranking.Position(e.Member)

	w := c.Reply
	w.Array(4)
	w.Int(int64(One(counted)))
	if isThere {
		w.Int(int64(after + 1))
		w.Double(score)
	} else {
		w.Null()
		w.Null()
	}
	if !wasThere {
		return c.Null()
	}
	return c.Answer(before + 1)
}

var voteOptionNames = []string{"at", "id", "in", "on", "off", "toggle"}

// parseVote reads the arguments of RANK.VOTE.
func parseVote(c *Call, def *board.Definition, args [][]byte) (board.Vote, error) {
	var options [6][]byte
	in, err := parseEventOptions(c, def, args[4:], voteOptionNames, 3, options[:])
	if err != nil {
		return board.Vote{}, err
	}
	v, choices := board.Vote{Member: args[2], Voter: args[3], ID: options[1], In: in}, 0
	for i, given := range options[3:] {
		if given != nil {
			v.Choice, choices = board.Choice(i), choices+1
		}
	}
	if choices > 1 {
		return v, Error("ERR give only one of ON, OFF and TOGGLE")
	}
	v.At, err = parseAt(options[0])
	return v, err
}

func rankVote(c *Call, b *state.Board, args [][]byte) error {
	v, err := parseVote(c, b.Definition(), args)
	if err != nil {
		return err
	}
	if err := b.Vote(&v); err != nil {
		return boardError(err)
	}
	voted, voters := b.Voted(v.Member, v.Voter)
	c.Reply.Array(2)
	c.Reply.Int(int64(One(voted)))
	return c.Answer(voters)
}
