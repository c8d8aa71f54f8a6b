package command

import (
	"math"
	"time"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/protocol"
)

var zsetPopCommands = []spec{
	{name: "zpopmin", arity: -2, flags: writes, keys: oneKey, run: zpop(false),
		syntax:  "key [count]",
		summary: "Removes and lists the members with the lowest scores."},
	{name: "zpopmax", arity: -2, flags: writes, keys: oneKey, run: zpop(true),
		syntax:  "key [count]",
		summary: "Removes and lists the members with the highest scores."},
	{name: "zmpop", arity: -4, flags: writes, keys: countedKeys, run: zmpop,
		syntax:  "numkeys key... (MIN|MAX) [COUNT count]",
		summary: "Pops from the first of several keys that has members."},
	{name: "bzpopmin", arity: -3, flags: writes | blocks, keys: keySpec{first: 1, last: -2}, run: bzpop(false),
		syntax:  "key... timeout",
		summary: "Pops the lowest member of the first key that has one, waiting if none has."},
	{name: "bzpopmax", arity: -3, flags: writes | blocks, keys: keySpec{first: 1, last: -2}, run: bzpop(true),
		syntax:  "key... timeout",
		summary: "Pops the highest member of the first key that has one, waiting if none has."},
	{name: "bzmpop", arity: -5, flags: writes | blocks, keys: keySpec{countAt: 2}, run: bzmpop,
		syntax:  "timeout numkeys key... (MIN|MAX) [COUNT count]",
		summary: "Is ZMPOP, but waits if no key has members."},
}

// A pop takes members from one end of a sorted set. It is a [session.Taker].
type pop struct {
	highest bool
	count   int
	// single chooses the reply [key, member, score] over [key, [[member, score]...]].
	single bool
}

func (p pop) spanIn(z *sortedSet) span {
	return span{to: z.Len(), descending: p.highest}.take(p.count)
}

func (p pop) remove(tx *keyspace.Tx, key []byte, z *sortedSet) {
	if s := p.spanIn(z); s.len() > 0 {
		z.RemoveRange(s.from, s.to)
		save(tx, key, z)
	}
}

func (pop) CanTake(value keyspace.Value) bool {
	_, ok := value.(*sortedSet)
	return ok
}

func (p pop) Take(tx *keyspace.Tx, key []byte, w *protocol.Writer) {
	z := tx.Edit(key).(*sortedSet)
	if p.single {
		w.Array(3)
		w.Bulk(key)
		member, score := z.At(p.spanIn(z).from)
		flat.write(w, member, score)
	} else {
		w.Array(2)
		w.Bulk(key)
		writeSpan(w, z, p.spanIn(z), nested)
	}
	s := p.spanIn(z)
	p.remove(tx, key, z)
	if tx.Logs() {
		tx.Record(new(rewrite).spell("ZREMRANGEBYRANK", [][]byte{key}, int64(s.from), int64(s.to-1))...)
	}
}

func zpop(highest bool) handler {
	return func(c *Client, args [][]byte) (err error) {
		p, shape := pop{highest: highest, count: 1}, flat
		switch {
		case len(args) > 3:
			return errSyntax
		case len(args) == 3:
			if p.count, err = parseAtLeast(args[2], 0, errNegative); err != nil {
				return err
			}
			shape = scored(c.reply, true)
		}
		z, err := c.editSorted(args[1])
		if err != nil {
			return err
		}
		c.expectWork(min(p.count, z.Len()))
		writeSpan(c.reply, z, p.spanIn(z), shape)
		p.remove(c.Tx, args[1], z)
		return nil
	}
}

// noWait is the timeout of a pop that does not block.
const noWait time.Duration = -1

// popFirst pops from the first of keys that has members, or waits for one to.
func (c *Client) popFirst(keys [][]byte, p pop, timeout time.Duration) error {
	for _, key := range keys {
		z, err := c.editSorted(key)
		if err != nil {
			return err
		}
		if z.Len() > 0 {
			c.expectWork(min(p.count, z.Len()))
			p.Take(c.Tx, key, c.reply)
			return nil
		}
	}
	if timeout == noWait || c.inExec || c.Conn == nil {
		c.reply.NullArray()
		return nil
	}
	c.endStreak()
	c.Command = c.spec.name
	defer c.startClock()
	switch c.Block(keys, timeout, p) {
	case session.TimedOut:
		c.reply.NullArray()
	case session.Left:
		c.hasLeft = true
	}
	return nil
}

func bzpop(highest bool) handler {
	return func(c *Client, args [][]byte) error {
		timeout, err := parseTimeout(args[len(args)-1])
		if err != nil {
			return err
		}
		return c.popFirst(args[1:len(args)-1], pop{highest: highest, count: 1, single: true}, timeout)
	}
}

func zmpop(c *Client, args [][]byte) error {
	keys, p, err := parseMultiPop(args[1:])
	if err != nil {
		return err
	}
	return c.popFirst(keys, p, noWait)
}

func bzmpop(c *Client, args [][]byte) error {
	keys, p, err := parseMultiPop(args[2:])
	if err != nil {
		return err
	}
	timeout, err := parseTimeout(args[1])
	if err != nil {
		return err
	}
	return c.popFirst(keys, p, timeout)
}

// parseMultiPop takes the arguments from numkeys on.
func parseMultiPop(args [][]byte) (keys [][]byte, p pop, err error) {
	n, err := parseAtLeast(args[0], 1, errNoKeyCount)
	if err != nil {
		return nil, p, err
	}
	if n > len(args)-2 {
		return nil, p, errSyntax
	}
	keys, end, options := args[1:1+n], args[1+n], args[2+n:]
	if p = (pop{highest: is(end, "max"), count: 1}); !p.highest && !is(end, "min") {
		return nil, p, errSyntax
	}
	if len(options) >= 2 && is(options[0], "count") {
		if p.count, err = parseAtLeast(options[1], 1, "ERR count should be greater than 0"); err != nil {
			return nil, p, err
		}
		options = options[2:]
	}
	if len(options) > 0 {
		return nil, p, errSyntax
	}
	return keys, p, nil
}

// parseTimeout reads seconds, rounding up to a millisecond. 0 means for ever.
func parseTimeout(arg []byte) (time.Duration, error) {
	seconds, ok := protocol.ParseDouble(arg)
	ms := math.Ceil(seconds * 1000)
	switch {
	case !ok:
		return 0, replyError("ERR timeout is not a float or out of range")
	case ms >= math.MaxInt64:
		return 0, replyError("ERR timeout is out of range")
	case ms < 0:
		return 0, replyError("ERR timeout is negative")
	}
	const longest = float64(math.MaxInt64 / time.Millisecond) // 292 years
	return time.Duration(min(ms, longest)) * time.Millisecond, nil
}
