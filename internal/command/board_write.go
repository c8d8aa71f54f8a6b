package command

const boardWrite = writes | takesViews

var boardWriteCommands = []spec{
	{name: "rank.add", arity: -4, flags: boardWrite | grows, keys: oneKey, run: onBoard(rankAdd), probe: probeEvent,
		syntax:  "board member value [AT time] [ID id] [TIEBREAK n] [META bytes] [RETURN view]",
		summary: "Counts one event in every view that holds its time."},
	{name: "rank.vote", arity: -4, flags: boardWrite | grows, keys: oneKey, run: onBoard(rankVote),
		syntax:  "board member voter [ON|OFF|TOGGLE] [AT time] [ID id]",
		summary: "Casts or takes back a voter's one vote for a member."},
	{name: "rank.set", arity: -4, flags: boardWrite | grows, keys: oneKey, run: rankSet,
		syntax:  "period [INORDER] (member score)...",
		summary: "Corrects or imports scores in one period."},
	{name: "rank.replace", arity: -3, flags: boardWrite | grows, keys: onlyKeys, run: rankReplace,
		syntax:  "period source [order]",
		summary: "Makes one period hold just the scores of a sorted set."},
	{name: "rank.rem", arity: -3, flags: boardWrite, keys: oneKey, run: rankRem,
		syntax:  "(board|period) member...",
		summary: "Erases members from one period, or from the whole board."},
	{name: "rank.ban", arity: -3, flags: boardWrite, keys: oneKey, run: onBoard(rankBan),
		syntax:  "board member [ON|OFF]",
		summary: "Erases a member and ignores its later events."},
	{name: "rank.meta", arity: -3, flags: boardWrite | grows, keys: oneKey, run: onBoard(rankMeta),
		reader:  &spec{arity: 3, flags: reads, run: readMeta},
		syntax:  "board member [bytes]",
		summary: "Sets or gives a member's display data."},
}

// onBoard makes a handler of one whose key must be a board.
func onBoard(run func(c *Client, b *boardValue, args [][]byte) error) handler {
	return func(c *Client, args [][]byte) error {
		b, err := c.needBoard(args[1])
		if err != nil {
			return err
		}
		// A journal repeats the member for each operation, of which a write has up to four.
		if err := c.reserveMore(3 * len(args[2])); err != nil {
			return err
		}
		defer b.save(c.Tx, args[1])
		return run(c, b, args)
	}
}

// operationSize is enough log for one operation of a journal, apart from its member.
const operationSize = 128

// expectOperations prepares for a write to many members of a board.
func (c *Client) expectOperations(members int) error {
	const workPerMember = 8
	c.expectWork(members * workPerMember)
	return c.reserveMore(members * operationSize)
}

func rankBan(c *Client, b *boardValue, args [][]byte) error {
	on := len(args) == 3 || is(args[3], "on")
	switch {
	case len(args) > 4:
		return replyError("ERR RANK.BAN takes one member, and then only ON or OFF")
	case !on && !is(args[3], "off"):
		return errorf("ERR RANK.BAN takes ON or OFF after the member, not %.64q", args[3])
	}
	return c.answerBool(b.Ban(args[2], on))
}

func rankMeta(c *Client, b *boardValue, args [][]byte) error {
	if len(args) > 4 {
		return wrongArity("rank.meta")
	}
	return c.answerBool(b.SetMeta(args[2], args[3]))
}
