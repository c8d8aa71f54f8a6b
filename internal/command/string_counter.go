package command

import (
	"math"
	"strconv"

	"github.com/rankd/rankd/internal/base/longdouble"
)

var counterCommands = []spec{
	{name: "incr", arity: 2, flags: writes | grows, keys: oneKey, run: incr,
		syntax:  "key",
		summary: "Adds 1 to a counter."},
	{name: "decr", arity: 2, flags: writes | grows, keys: oneKey, run: decr,
		syntax:  "key",
		summary: "Takes 1 from a counter."},
	{name: "incrby", arity: 3, flags: writes | grows, keys: oneKey, run: incrby,
		syntax:  "key increment",
		summary: "Adds an integer to a counter."},
	{name: "decrby", arity: 3, flags: writes | grows, keys: oneKey, run: decrby,
		syntax:  "key decrement",
		summary: "Takes an integer from a counter."},
	{name: "incrbyfloat", arity: 3, flags: writes | grows, keys: oneKey, run: incrbyfloat,
		syntax:  "key increment",
		summary: "Adds any number to a counter."},
	{name: "increx", arity: -2, flags: writes | grows, keys: oneKey, run: increx,
		syntax:  "key [BYINT integer|BYFLOAT number] [LBOUND least] [UBOUND most] [SATURATE] [" + deadlineSyntax + "|PERSIST] [ENX]",
		summary: "Adds to a counter within bounds, and changes its deadline."},
}

const errOverflow replyError = "ERR increment or decrement would overflow"

// maxIntText is the length of the longest int64.
const maxIntText = 20

func addInts(a, b int64) (sum int64, fits bool) { return a + b, (a+b > a) == (b > 0) }

func incr(c *Client, args [][]byte) error { return c.addToCounter(args[1], 1) }
func decr(c *Client, args [][]byte) error { return c.addToCounter(args[1], -1) }

func incrby(c *Client, args [][]byte) error {
	n, err := parseInt(args[2])
	if err != nil {
		return err
	}
	return c.addToCounter(args[1], n)
}

func decrby(c *Client, args [][]byte) error {
	n, err := parseInt(args[2])
	if err != nil {
		return err
	} else if n == math.MinInt64 {
		return replyError("ERR decrement would overflow")
	}
	return c.addToCounter(args[1], -n)
}

func (c *Client) addToCounter(key []byte, increment int64) error {
	s, err := c.readString(key)
	if err != nil {
		return err
	}
	old, err := parseInt(s.digits())
	if err != nil {
		return err
	}
	sum, fits := addInts(old, increment)
	if !fits {
		return errOverflow
	}
	var digits [maxIntText]byte
	c.putString(key, strconv.AppendInt(digits[:0], sum, 10), keepDeadline)
	c.reply.Int(sum)
	return nil
}

func incrbyfloat(c *Client, args [][]byte) error {
	s, err := c.readString(args[1])
	if err != nil {
		return err
	}
	old, isOldFloat := longdouble.Parse(s.digits())
	increment, isFloat := longdouble.Parse(args[2])
	if !isOldFloat || !isFloat {
		return errNotFloat
	}
	text, err := c.addFloats(old, increment)
	if err != nil {
		return err
	}
	c.setString(args[1], text, keepDeadline)
	return c.answerBulk(text)
}

// addFloats spells a sum, and makes room for it in the log.
func (c *Client) addFloats(a, b longdouble.Float) ([]byte, error) {
	sum := a.Add(b)
	if sum.IsInf() {
		return nil, replyError("ERR increment would produce NaN or Infinity")
	}
	text := sum.Text()
	return text, c.reserveMore(len(text))
}
