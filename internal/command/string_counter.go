package command

import (
	"math"
	"strconv"

	"github.com/rankd/rankd/internal/base/longdouble"
	"github.com/rankd/rankd/internal/state"
)

var counterCommands = []Spec{
	{Name: "incr", Arity: 2, Flags: Writes | Grows, Keys: oneKey, Run: incr,
		Syntax:  "key",
		Summary: "Adds 1 to a counter."},
	{Name: "decr", Arity: 2, Flags: Writes | Grows, Keys: oneKey, Run: decr,
		Syntax:  "key",
		Summary: "Takes 1 from a counter."},
	{Name: "incrby", Arity: 3, Flags: Writes | Grows, Keys: oneKey, Run: incrby,
		Syntax:  "key increment",
		Summary: "Adds an integer to a counter."},
	{Name: "decrby", Arity: 3, Flags: Writes | Grows, Keys: oneKey, Run: decrby,
		Syntax:  "key decrement",
		Summary: "Takes an integer from a counter."},
	{Name: "incrbyfloat", Arity: 3, Flags: Writes | Grows, Keys: oneKey, Run: incrbyfloat,
		Syntax:  "key increment",
		Summary: "Adds any number to a counter."},
	{Name: "increx", Arity: -2, Flags: Writes | Grows, Keys: oneKey, Run: increx,
		Syntax:  "key [BYINT integer|BYFLOAT number] [LBOUND least] [UBOUND most] [SATURATE] [" + deadlineSyntax + "|PERSIST] [ENX]",
		Summary: "Adds to a counter within bounds, and changes its deadline."},
}

const errOverflow Error = "ERR increment or decrement would overflow"

// maxIntText is the length of the longest int64.
const maxIntText = 20

func addInts(a, b int64) (sum int64, fits bool) { return a + b, (a+b > a) == (b > 0) }

func incr(c *Call, args [][]byte) error { return addToCounter(c, args[1], 1) }
func decr(c *Call, args [][]byte) error { return addToCounter(c, args[1], -1) }

func incrby(c *Call, args [][]byte) error {
	n, err := ParseInt(args[2])
	if err != nil {
		return err
	}
	return addToCounter(c, args[1], n)
}

func decrby(c *Call, args [][]byte) error {
	n, err := ParseInt(args[2])
	if err != nil {
		return err
	} else if n == math.MinInt64 {
		return Error("ERR decrement would overflow")
	}
	return addToCounter(c, args[1], -n)
}

func addToCounter(c *Call, key []byte, increment int64) error {
	s, err := readString(c, key)
	if err != nil {
		return err
	}
	old, err := ParseInt(digitsOf(s))
	if err != nil {
		return err
	}
	sum, fits := addInts(old, increment)
	if !fits {
		return errOverflow
	}
	var digits [maxIntText]byte
	c.Tx.SetString(key, strconv.AppendInt(digits[:0], sum, 10), state.KeepDeadline)
	c.Reply.Int(sum)
	return nil
}

func incrbyfloat(c *Call, args [][]byte) error {
	s, err := readString(c, args[1])
	if err != nil {
		return err
	}
	old, isOldFloat := longdouble.Parse(digitsOf(s))
	increment, isFloat := longdouble.Parse(args[2])
	if !isOldFloat || !isFloat {
		return errNotFloat
	}
	text, err := addFloats(c, old, increment)
	if err != nil {
		return err
	}
	setString(c, args[1], text, state.KeepDeadline)
	return c.AnswerBulk(text)
}

// addFloats formats a sum, and makes room for it in the log.
func addFloats(c *Call, a, b longdouble.Float) ([]byte, error) {
	sum := a.Add(b)
	if sum.IsInf() {
		return nil, Error("ERR increment would produce NaN or Infinity")
	}
	text := sum.Text()
	return text, c.reserveMore(len(text))
}
