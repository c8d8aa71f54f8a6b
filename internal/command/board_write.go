package command

import "github.com/rankd/rankd/internal/state"

const boardWrite = Writes | TakesViews

var boardWriteCommands = []Spec{
	{Name: "rank.add", Arity: -4, Flags: boardWrite | Grows, Keys: oneKey, Run: onBoard(rankAdd), Probe: probeEvent,
		Syntax:  "board member value [AT time] [ID id] [TIEBREAK n] [META bytes] [RETURN view] [IN dimension group]... [DETAIL bytes] [CORRECT]",
		Summary: "Counts one event in every view that holds its time."},
	{Name: "rank.vote", Arity: -4, Flags: boardWrite | Grows, Keys: oneKey, Run: onBoard(rankVote),
		Syntax:  "board member voter [ON|OFF|TOGGLE] [AT time] [ID id] [IN dimension group]...",
		Summary: "Casts or takes back a voter's one vote for a member."},
	{Name: "rank.set", Arity: -4, Flags: boardWrite | Grows, Keys: oneKey, Run: rankSet,
		Syntax:  "period [GT|LT] [INORDER] (member score)...",
		Summary: "Corrects or imports scores in one period."},
	{Name: "rank.replace", Arity: -3, Flags: boardWrite | Grows, Keys: OnlyKeys, Run: rankReplace,
		Syntax:  "period source [order]",
		Summary: "Makes one period hold just the scores of a sorted set."},
	{Name: "rank.rem", Arity: -3, Flags: boardWrite, Keys: oneKey, Run: rankRem,
		Syntax:  "(board|period) member...",
		Summary: "Erases members from one period, or from the whole board."},
	{Name: "rank.meta", Arity: -3, Flags: boardWrite | Grows, Keys: oneKey, Run: onBoard(rankMeta),
		Reader:  &Spec{Arity: 3, Flags: Reads, Run: readMeta},
		Syntax:  "board member [bytes]",
		Summary: "Sets or gives a member's display data."},
}

// onBoard makes a handler of one whose key must be a board.
func onBoard(run func(c *Call, b *state.Board, args [][]byte) error) Handler {
	return func(c *Call, args [][]byte) error {
		b, err := needBoard(c, args[1])
		if err != nil {
			return err
		}
		// A journal repeats the member for each operation, of which a write has up to four.
		if err := c.reserveMore(3 * len(args[2])); err != nil {
			return err
		}
		defer c.Tx.SaveBoard(args[1], b)
		return run(c, b, args)
	}
}

// operationSize is enough log for one operation of a journal, apart from its member.
const operationSize = 128

// workPerOperation is how many members of a plain set take as long.
const workPerOperation = 8

// expectOperations prepares for a write to many members of a board.
func expectOperations(c *Call, members int) error {
	c.ExpectWork(members * workPerOperation)
	return c.reserveMore(members * operationSize)
}

func rankMeta(c *Call, b *state.Board, args [][]byte) error {
	if len(args) > 4 {
		return WrongArity("rank.meta")
	}
	return c.AnswerBool(b.SetMeta(args[2], args[3]))
}
