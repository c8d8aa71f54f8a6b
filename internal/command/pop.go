package command

import (
	"math"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
)

// A pop takes from one end of a sorted set or a list.
type pop struct {
	highest bool
	count   int
	// single says that the reply has the one that is taken, and not an array.
	single bool
}

func (p pop) spanOf(length int) span { return span{to: length, descending: p.highest}.take(p.count) }

func (pop) Destination() []byte { return nil }

func holds[T keyspace.Value](value keyspace.Value) bool {
	_, ok := value.(T)
	return ok
}

// A popFamily is the pops of one type that take several keys.
type popFamily struct {
	low, high string // the words for its ends
	taker     func(pop) Taker
	// open returns the length of a key's value, if that is of the type.
	open func(c *Call, key []byte) (int, error)
}

// noWait is the timeout of a pop that does not block.
const noWait time.Duration = -1

// popFirst pops from the first of keys that exists, or waits for one to.
func (f *popFamily) popFirst(c *Call, keys [][]byte, p pop, timeout time.Duration) error {
	for _, key := range keys {
		length, err := f.open(c, key)
		if err != nil {
			return err
		}
		if length > 0 {
			c.ExpectWork(min(p.count, length))
			f.taker(p).Take(c.Tx, key, c.Reply)
			return nil
		}
	}
	if timeout == noWait || c.InTransaction {
		c.Reply.NullArray()
		return nil
	}
	return await(c, keys, f.taker(p), timeout)
}

func await(c *Call, keys [][]byte, taker Taker, timeout time.Duration) error {
	timedOut, err := c.Caller.Block(keys, timeout, taker)
	if timedOut {
		c.Reply.NullArray()
	}
	return err
}

func (f *popFamily) blocking(highest bool) Handler {
	return func(c *Call, args [][]byte) error {
		timeout, err := parseTimeout(args[len(args)-1])
		if err != nil {
			return err
		}
		return f.popFirst(c, args[1:len(args)-1], pop{highest: highest, count: 1, single: true}, timeout)
	}
}

func (f *popFamily) multi(c *Call, args [][]byte) error {
	keys, p, err := f.parseMulti(args[1:])
	if err != nil {
		return err
	}
	return f.popFirst(c, keys, p, noWait)
}

func (f *popFamily) blockingMulti(c *Call, args [][]byte) error {
	keys, p, err := f.parseMulti(args[2:])
	if err != nil {
		return err
	}
	timeout, err := parseTimeout(args[1])
	if err != nil {
		return err
	}
	return f.popFirst(c, keys, p, timeout)
}

func (f *popFamily) parseEnd(arg []byte) (isHigh bool, _ error) {
	isHigh = Is(arg, f.high)
	if !isHigh && !Is(arg, f.low) {
		return false, ErrSyntax
	}
	return isHigh, nil
}

// parseMulti takes the arguments from numkeys on.
func (f *popFamily) parseMulti(args [][]byte) (keys [][]byte, p pop, err error) {
	n, err := ParseAtLeast(args[0], 1, errNoKeyCount)
	if err != nil {
		return nil, p, err
	}
	if n > len(args)-2 {
		return nil, p, ErrSyntax
	}
	keys, options := args[1:1+n], args[2+n:]
	p.count = 1
	p.highest, err = f.parseEnd(args[1+n])
	if err == nil && len(options) >= 2 && Is(options[0], "count") {
		p.count, err = ParseAtLeast(options[1], 1, "ERR count should be greater than 0")
		options = options[2:]
	}
	if err == nil && len(options) > 0 {
		err = ErrSyntax
	}
	return keys, p, err
}

// parseTimeout reads seconds, rounding up to a millisecond. 0 means for ever.
func parseTimeout(arg []byte) (time.Duration, error) {
	seconds, ok := protocol.ParseDouble(arg)
	ms := math.Ceil(seconds * 1000)
	switch {
	case !ok:
		return 0, Error("ERR timeout is not a float or out of range")
	case ms >= math.MaxInt64:
		return 0, Error("ERR timeout is out of range")
	case ms < 0:
		return 0, Error("ERR timeout is negative")
	}
	const longest = float64(math.MaxInt64 / time.Millisecond) // 292 years
	return time.Duration(min(ms, longest)) * time.Millisecond, nil
}
