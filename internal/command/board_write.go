package command

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rankd/rankd/internal/board"
	"github.com/rankd/rankd/zset"
)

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
	{name: "rank.ban", arity: -3, flags: boardWrite | grows, keys: oneKey, run: onBoard(rankBan),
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

// parseOptions reads options that come in any order, each at most once. names are
// in lower case, and those from number flags on take no value. values[i] is then
// nil, the value of names[i], or for a flag its own name.
func parseOptions(args [][]byte, names []string, flags int, values [][]byte) error {
	for len(args) > 0 {
		i := slices.IndexFunc(names, func(name string) bool { return is(args[0], name) })
		width := 1 + one(i < flags)
		switch {
		case i < 0:
			return errorf("ERR %.64q is not an option: the options are %s", args[0], strings.ToUpper(strings.Join(names, ", ")))
		case values[i] != nil:
			return errorf("ERR %s is given twice", strings.ToUpper(names[i]))
		case len(args) < width:
			return errorf("ERR %s needs a value", strings.ToUpper(names[i]))
		}
		if values[i] = args[width-1]; values[i] == nil {
			values[i] = []byte{}
		}
		args = args[width:]
	}
	return nil
}

// parseAt gives 0 if there is no AT.
func parseAt(arg []byte) (int64, error) {
	if arg == nil {
		return 0, nil
	}
	at, err := board.ParseTime(arg)
	return at, boardError(err)
}

var addOptionNames = []string{"at", "id", "tiebreak", "meta", "return"}

func rankAdd(c *Client, b *boardValue, args [][]byte) (err error) {
	var options [5][]byte
	if err := parseOptions(args[4:], addOptionNames, len(options), options[:]); err != nil {
		return err
	}
	at, tiebreak, returned := options[0], options[2], options[4]
	e := board.Event{Member: args[2], ID: options[1], Meta: options[3]}
	if e.Value, err = board.ParseValue(args[3]); err != nil {
		return boardError(err)
	}
	if e.At, err = parseAt(at); err != nil {
		return err
	}
	if tiebreak != nil {
		n, err := board.ParseValue(tiebreak)
		if err != nil {
			return errorf("ERR TIEBREAK %v", err)
		}
		e.Tiebreak = &n
	}
	if returned != nil {
		return c.addAndReturn(b, &e, returned)
	}
	counted, err := b.Add(&e)
	if err != nil {
		return boardError(err)
	}
	return c.answerBool(counted)
}

func (c *Client) addAndReturn(b *boardValue, e *board.Event, viewName []byte) error {
	s, err := b.Select(viewName)
	switch {
	case err != nil:
		return boardError(err)
	case s.Gone != nil:
		return boardError(s.Gone)
	case s.IsRange() || s.IsVoters():
		return replyError("ERR RETURN takes one period or another declared view, not a range or voters")
	}
	before, _, wasThere := c.readInPlace(b, &s).Position(e.Member)
	counted, err := b.Add(e)
	if err != nil {
		return boardError(err)
	}
	after, score, isThere := b.Read(&s).Position(e.Member)

	w := c.reply
	w.Array(4)
	w.Int(int64(one(counted)))
	if isThere {
		w.Int(int64(after + 1))
		w.Double(score)
	} else {
		w.Null()
		w.Null()
	}
	if !wasThere {
		return c.null()
	}
	return c.answer(before + 1)
}

var voteOptionNames = []string{"at", "id", "on", "off", "toggle"}

func rankVote(c *Client, b *boardValue, args [][]byte) (err error) {
	var options [5][]byte
	if err := parseOptions(args[4:], voteOptionNames, 2, options[:]); err != nil {
		return err
	}
	v, choices := board.Vote{Member: args[2], Voter: args[3], ID: options[1]}, 0
	for i, given := range options[2:] {
		if given != nil {
			v.Choice, choices = board.Choice(i), choices+1
		}
	}
	if choices > 1 {
		return replyError("ERR give only one of ON, OFF and TOGGLE")
	}
	if v.At, err = parseAt(options[0]); err != nil {
		return err
	}
	if err := b.Vote(&v); err != nil {
		return boardError(err)
	}
	voted, voters := b.Voted(v.Member, v.Voter)
	c.reply.Array(2)
	c.reply.Int(int64(one(voted)))
	return c.answer(voters)
}

// operationSize is enough log for one operation of a journal, apart from its member.
const operationSize = 128

// expectOperations prepares for a write to many members of a board.
func (c *Client) expectOperations(members int) error {
	const workPerMember = 8
	c.expectWork(members * workPerMember)
	return c.reserveMore(members * operationSize)
}

// needView is viewAt for a key that must be a board or a view.
func (c *Client) needView(key []byte) (v view, err error) {
	if v, err = c.viewAt(key); err == nil && v.board == nil {
		_, err = c.needBoard(key)
	}
	return v, err
}

// needPeriod is needView for a command that cannot take the whole board.
func (c *Client) needPeriod(command string, key []byte) (view, error) {
	v, err := c.needView(key)
	if err == nil && bytes.Equal(v.name, key) {
		err = errorf("ERR %s takes one period, as in %.64q or %.64q", command, string(key)+"@day-1", string(key)+"@all")
	}
	return v, err
}

// correct runs a correction of so many operations. Its new members tie in the order given, if any.
func (c *Client) correct(v *view, operations int, order [][]byte, correction func() (int, error)) error {
	names := 0
	for _, member := range order {
		names += len(member)
	}
	if err := c.expectOperations(operations + 2*(len(order)+(names+operationSize-1)/operationSize)); err != nil {
		return err
	}
	n, err := v.board.InOrder(&v.Selection, order, correction)
	if err != nil {
		return boardError(err)
	}
	v.board.save(c.Tx, v.name)
	return c.answer(n)
}

func rankSet(c *Client, args [][]byte) error {
	pairs := args[2:]
	inOrder := len(pairs)%2 != 0 && bytes.EqualFold(pairs[0], []byte("inorder"))
	if pairs = pairs[one(inOrder):]; len(pairs)%2 != 0 {
		return replyError("ERR RANK.SET takes pairs of a member and then its score")
	}
	v, err := c.needPeriod("RANK.SET", args[1])
	if err != nil {
		return err
	}
	n := len(pairs) / 2
	members, scores := make([][]byte, n), make([]float64, n)
	for i := range n {
		members[i] = pairs[2*i]
		if scores[i], err = board.ParseValue(pairs[2*i+1]); err != nil {
			return boardError(err)
		}
	}
	var order [][]byte
	if inOrder {
		order = members
	}
	return c.correct(&v, n, order, func() (int, error) { return v.board.Set(&v.Selection, members, scores) })
}

func rankReplace(c *Client, args [][]byte) error {
	if len(args) > 4 {
		return replyError("ERR RANK.REPLACE takes a period, a sorted set of scores, and perhaps one that orders their ties")
	}
	v, err := c.needPeriod("RANK.REPLACE", args[1])
	if err != nil {
		return err
	}
	source, ok := c.Tx.Get(args[2]).(*sortedSet)
	if !ok {
		return errorf("ERR RANK.REPLACE takes its scores from a plain sorted set, and %.64q is not one", args[2])
	}
	// The journal names each member that is set or removed, and the command names none.
	members, names := 0, 0
	for _, r := range []*zset.Set{&source.Set, c.readInPlace(v.board, &v.Selection).Set} {
		c.expectWork(r.Len())
		for member := range r.All() {
			members, names = members+1, names+len(member)
		}
	}
	var order [][]byte
	if len(args) == 4 {
		places, ok := c.Tx.Get(args[3]).(*sortedSet)
		if !ok {
			return errorf("ERR RANK.REPLACE takes its order from a plain sorted set, and %.64q is not one", args[3])
		}
		c.expectWork(places.Len())
		for member := range places.All() {
			order = append(order, bytes.Clone(member))
		}
	}
	return c.correct(&v, members+names/operationSize+1, order, func() (int, error) { return v.board.Replace(&v.Selection, &source.Set) })
}

func rankRem(c *Client, args [][]byte) error {
	v, err := c.needView(args[1])
	if err != nil {
		return err
	}
	members, n := args[2:], 0
	if err := c.expectOperations(len(members)); err != nil {
		return err
	}
	if bytes.Equal(v.name, args[1]) {
		for _, member := range members {
			n += one(v.board.Erase(member))
		}
	} else if n, err = v.board.Remove(&v.Selection, members); err != nil {
		return boardError(err)
	}
	v.board.save(c.Tx, v.name)
	return c.answer(n)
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
