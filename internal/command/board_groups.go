package command

import (
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/board"
)

var groupCommands = []Spec{
	{Name: "rank.groups", Arity: 3, Flags: Reads, Keys: oneKey, Run: rankGroups,
		Syntax:  "view member",
		Summary: "Gives the groups of each dimension that hold a member in a view."},
	{Name: "rank.move", Arity: 5, Flags: boardWrite | Grows, Keys: oneKey, Run: onBoard(rankMove),
		Syntax:  "board member dimension group",
		Summary: "Combines a member's entries in a dimension into one group, in every period that is not final."},
	{Name: "rank.division", Arity: -3, Flags: boardWrite | Grows, Keys: oneKey, Run: onBoard(rankDivision),
		Reader:  &Spec{Arity: 3, Flags: Reads, Run: readDivision},
		Syntax:  "board member [n]",
		Summary: "Sets or gives the division of a member's next cohort."},
}

// parseEventOptions is parseOptions that also takes any number of IN clauses. The places that it
// returns are valid for as long as the command runs.
func parseEventOptions(c *Call, def *board.Definition, args [][]byte, names []string, flags int, values [][]byte) (in []board.Place, _ error) {
	for len(args) > 0 {
		width := 3
		switch {
		case !Is(args[0], "in"):
			var err error
			if width, err = parseOption(args, names, flags, values); err != nil {
				return nil, err
			}
		case len(args) < width:
			return nil, Error("ERR IN needs a dimension and a group")
		case in == nil:
			in = append(c.placeRoom[:0], def.Place(args[1], args[2]))
		case len(in) == board.MaxDimensions:
			return nil, Errorf("ERR IN is given more often than a board has dimensions, which is at most %d", board.MaxDimensions)
		default:
			in = append(in, def.Place(args[1], args[2]))
		}
		args = args[width:]
	}
	return in, nil
}

func rankGroups(c *Call, args [][]byte) error {
	v, err := needView(c, args[1])
	if err != nil {
		return err
	}
	if err := v.CheckHasGroups(); err != nil {
		return boardError(err)
	}
	c.Reply.Map(len(v.board.DimensionsOf(&v.Selection)))
	v.board.Groups(&v.Selection, args[2], func(dimension string, groups [][]byte) {
		c.Reply.BulkString(dimension)
		c.Reply.Array(len(groups))
		c.Reply.Bulks(groups)
	})
	return nil
}

func rankMove(c *Call, b *state.Board, args [][]byte) error {
	hasMoved, err := b.Move(args[2], b.Definition().Place(args[3], args[4]))
	return answerBoard(c, hasMoved, err)
}

func rankDivision(c *Call, b *state.Board, args [][]byte) error {
	if len(args) > 4 {
		return WrongArity("rank.division")
	}
	division, ok := protocol.ParseInt(args[3])
	if !ok {
		return Errorf("ERR a division is a number from 1 up, not %.64q", args[3])
	}
	if err := b.SetDivision(args[2], division); err != nil {
		return boardError(err)
	}
	return c.Answer(int(division))
}

func readDivision(c *Call, args [][]byte) error {
	b, err := needBoard(c, args[1])
	if err != nil {
		return err
	}
	division, err := b.Division(args[2])
	if err != nil {
		return boardError(err)
	}
	return c.Answer(division)
}
