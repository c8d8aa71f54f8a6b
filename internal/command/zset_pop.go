package command

import (
	"math"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

var zsetPopCommands = []Spec{
	{Name: "zpopmin", Arity: -2, Flags: Writes, Keys: oneKey, Run: zpop(false),
		Syntax:  "key [count]",
		Summary: "Removes and lists the members with the lowest scores."},
	{Name: "zpopmax", Arity: -2, Flags: Writes, Keys: oneKey, Run: zpop(true),
		Syntax:  "key [count]",
		Summary: "Removes and lists the members with the highest scores."},
	{Name: "zmpop", Arity: -4, Flags: Writes, Keys: countedKeys, Run: zmpop,
		Syntax:  "numkeys key... (MIN|MAX) [COUNT count]",
		Summary: "Pops from the first of several keys that has members."},
	{Name: "bzpopmin", Arity: -3, Flags: Writes | Blocks, Keys: keySpec{first: 1, last: -2}, Run: bzpop(false),
		Syntax:  "key... timeout",
		Summary: "Pops the lowest member of the first key that has one, waiting if none has."},
	{Name: "bzpopmax", Arity: -3, Flags: Writes | Blocks, Keys: keySpec{first: 1, last: -2}, Run: bzpop(true),
		Syntax:  "key... timeout",
		Summary: "Pops the highest member of the first key that has one, waiting if none has."},
	{Name: "bzmpop", Arity: -5, Flags: Writes | Blocks, Keys: keySpec{countAt: 2}, Run: bzmpop,
		Syntax:  "timeout numkeys key... (MIN|MAX) [COUNT count]",
		Summary: "Is ZMPOP, but waits if no key has members."},
}

// A pop takes members from one end of a sorted set. It is a [Taker].
type pop struct {
	highest bool
	count   int
	// single chooses the reply [key, member, score] over [key, [[member, score]...]].
	single bool
}

func (p pop) spanIn(z *state.SortedSet) span {
	return span{to: z.Len(), descending: p.highest}.take(p.count)
}

func (p pop) remove(tx *state.Tx, key []byte, z *state.SortedSet) {
	s := p.spanIn(z)
	tx.RemoveRanks(key, z, s.from, s.to)
}

func (pop) CanTake(value keyspace.Value) bool {
	_, ok := value.(*state.SortedSet)
	return ok
}

func (p pop) Take(tx *state.Tx, key []byte, w *protocol.Writer) {
	z := tx.Edit(key).(*state.SortedSet)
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
	p.remove(tx, key, z)
}

func zpop(highest bool) Handler {
	return func(c *Call, args [][]byte) (err error) {
		p, shape := pop{highest: highest, count: 1}, flat
		switch {
		case len(args) > 3:
			return ErrSyntax
		case len(args) == 3:
			if p.count, err = ParseAtLeast(args[2], 0, errNegative); err != nil {
				return err
			}
			shape = scored(c.Reply, true)
		}
		z, err := editSorted(c, args[1])
		if err != nil {
			return err
		}
		c.ExpectWork(min(p.count, z.Len()))
		writeSpan(c.Reply, z, p.spanIn(z), shape)
		p.remove(c.Tx, args[1], z)
		return nil
	}
}

// noWait is the timeout of a pop that does not block.
const noWait time.Duration = -1

// popFirst pops from the first of keys that has members, or waits for one to.
func popFirst(c *Call, keys [][]byte, p pop, timeout time.Duration) error {
	for _, key := range keys {
		z, err := editSorted(c, key)
		if err != nil {
			return err
		}
		if z.Len() > 0 {
			c.ExpectWork(min(p.count, z.Len()))
			p.Take(c.Tx, key, c.Reply)
			return nil
		}
	}
	if timeout == noWait || c.InTransaction {
		c.Reply.NullArray()
		return nil
	}
	timedOut := c.Caller.Block(keys, timeout, p)
	if timedOut {
		c.Reply.NullArray()
	}
	return nil
}

func bzpop(highest bool) Handler {
	return func(c *Call, args [][]byte) error {
		timeout, err := parseTimeout(args[len(args)-1])
		if err != nil {
			return err
		}
		return popFirst(c, args[1:len(args)-1], pop{highest: highest, count: 1, single: true}, timeout)
	}
}

func zmpop(c *Call, args [][]byte) error {
	keys, p, err := parseMultiPop(args[1:])
	if err != nil {
		return err
	}
	return popFirst(c, keys, p, noWait)
}

func bzmpop(c *Call, args [][]byte) error {
	keys, p, err := parseMultiPop(args[2:])
	if err != nil {
		return err
	}
	timeout, err := parseTimeout(args[1])
	if err != nil {
		return err
	}
	return popFirst(c, keys, p, timeout)
}

// parseMultiPop takes the arguments from numkeys on.
func parseMultiPop(args [][]byte) (keys [][]byte, p pop, err error) {
	n, err := ParseAtLeast(args[0], 1, errNoKeyCount)
	if err != nil {
		return nil, p, err
	}
	if n > len(args)-2 {
		return nil, p, ErrSyntax
	}
	keys, end, options := args[1:1+n], args[1+n], args[2+n:]
	p = (pop{highest: Is(end, "max"), count: 1})
	if !p.highest && !Is(end, "min") {
		return nil, p, ErrSyntax
	}
	if len(options) >= 2 && Is(options[0], "count") {
		if p.count, err = ParseAtLeast(options[1], 1, "ERR count should be greater than 0"); err != nil {
			return nil, p, err
		}
		options = options[2:]
	}
	if len(options) > 0 {
		return nil, p, ErrSyntax
	}
	return keys, p, nil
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
