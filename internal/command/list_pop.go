package command

import (
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/list"
)

var listPopCommands = []Spec{
	{Name: "lpop", Arity: -2, Flags: Writes, Keys: oneKey, Run: popItems(false),
		Syntax:  "key [count]",
		Summary: "Removes and lists elements from the head."},
	{Name: "rpop", Arity: -2, Flags: Writes, Keys: oneKey, Run: popItems(true),
		Syntax:  "key [count]",
		Summary: "Removes and lists elements from the tail."},
	{Name: "lmpop", Arity: -4, Flags: Writes, Keys: countedKeys, Run: listPops.multi,
		Syntax:  "numkeys key... (LEFT|RIGHT) [COUNT count]",
		Summary: "Pops from the first of several keys that has elements."},
	{Name: "lmove", Arity: 5, Flags: Writes | Grows, Keys: twoKeys, Run: lmove,
		Syntax:  "source destination (LEFT|RIGHT) (LEFT|RIGHT)",
		Summary: "Pops an element from one list, and pushes it to another or the same."},
	{Name: "rpoplpush", Arity: 3, Flags: Writes | Grows, Keys: twoKeys, Run: rpoplpush,
		Syntax:  "source destination",
		Summary: "Is LMOVE with RIGHT LEFT."},
	{Name: "blpop", Arity: -3, Flags: Writes | Blocks, Keys: keysThenTimeout, Run: listPops.blocking(false),
		Syntax:  "key... timeout",
		Summary: "Pops the head of the first key that has one, waiting if none has."},
	{Name: "brpop", Arity: -3, Flags: Writes | Blocks, Keys: keysThenTimeout, Run: listPops.blocking(true),
		Syntax:  "key... timeout",
		Summary: "Pops the tail of the first key that has one, waiting if none has."},
	{Name: "blmpop", Arity: -5, Flags: Writes | Blocks, Keys: keySpec{countAt: 2}, Run: listPops.blockingMulti,
		Syntax:  "timeout numkeys key... (LEFT|RIGHT) [COUNT count]",
		Summary: "Is LMPOP, but waits if no key has elements."},
	{Name: "blmove", Arity: 6, Flags: Writes | Grows | Blocks, Keys: twoKeys, Run: lmove,
		Syntax:  "source destination (LEFT|RIGHT) (LEFT|RIGHT) timeout",
		Summary: "Is LMOVE, but waits if the source is empty."},
	{Name: "brpoplpush", Arity: 4, Flags: Writes | Grows | Blocks, Keys: twoKeys, Run: rpoplpush,
		Syntax:  "source destination timeout",
		Summary: "Is BLMOVE with RIGHT LEFT."},
}

var listPops = popFamily{
	low: "left", high: "right",
	taker: func(p pop) Taker { return listPop{p} },
	open: func(c *Call, key []byte) (int, error) {
		l, err := editList(c, key)
		return l.Len(), err
	},
}

type listPop struct{ pop }

func (listPop) CanTake(value keyspace.Value) bool { return holds[*state.List](value) }

func (p listPop) Take(tx *state.Tx, key []byte, w *protocol.Writer) {
	w.Array(2)
	w.Bulk(key)
	p.answer(tx, key, tx.Edit(key).(*state.List), w)
}

func (p listPop) answer(tx *state.Tx, key []byte, l *state.List, w *protocol.Writer) {
	s := p.spanOf(l.Len())
	if p.single {
		w.Bulk(l.At(s.from))
	} else {
		writeItems(w, l, s)
	}
	tx.RemoveItems(key, l, s.from, s.to)
}

func popItems(fromTail bool) Handler {
	return func(c *Call, args [][]byte) (err error) {
		p := listPop{pop{highest: fromTail, count: 1, single: len(args) == 2}}
		switch {
		case len(args) > 3:
			return WrongArity(c.Spec.Name)
		case len(args) == 3:
			p.count, err = ParseAtLeast(args[2], 0, errNegative)
			if err != nil {
				return err
			}
		}
		switch l, err := editList(c, args[1]); {
		case err != nil:
			return err
		case l.Len() > 0:
			p.answer(c.Tx, args[1], l, c.Reply)
		case p.single:
			c.Reply.Null()
		default:
			c.Reply.NullArray()
		}
		return nil
	}
}

// A listMove is the [Taker] of LMOVE.
type listMove struct {
	from, to    state.End
	destination []byte
}

func (listMove) CanTake(value keyspace.Value) bool { return holds[*state.List](value) }
func (m listMove) Destination() []byte             { return m.destination }

func (m listMove) Take(tx *state.Tx, key []byte, w *protocol.Writer) {
	if err := m.run(&Call{Tx: tx, Reply: w}, key); err != nil {
		w.Error(err.Error())
	}
}

// run needs a source that has an item.
func (m listMove) run(c *Call, key []byte) error {
	to, err := editList(c, m.destination)
	switch {
	case err != nil:
		return err
	case isView(c, m.destination): // as it may have become during a wait
		return errViewWrite
	case to.Len() == list.MaxLen:
		return errListFull
	}
	return c.AnswerBulk(c.Tx.MoveItem(key, c.Tx.Edit(key).(*state.List), m.from, m.destination, to, m.to))
}

func (m listMove) runOrWait(c *Call, args [][]byte) (err error) {
	m.destination = args[2]
	timeout := noWait
	if c.Spec.Flags&Blocks != 0 {
		timeout, err = parseTimeout(args[len(args)-1])
		if err != nil {
			return err
		}
	}
	switch l, err := editList(c, args[1]); {
	case err != nil:
		return err
	case l.Len() > 0:
		return m.run(c, args[1])
	case timeout == noWait || c.InTransaction:
		return c.Null()
	}
	return await(c, args[1:2], m, timeout)
}

func lmove(c *Call, args [][]byte) error {
	from, err := listPops.parseEnd(args[3])
	if err != nil {
		return err
	}
	to, err := listPops.parseEnd(args[4])
	if err != nil {
		return err
	}
	return listMove{from: state.End(One(from)), to: state.End(One(to))}.runOrWait(c, args)
}

func rpoplpush(c *Call, args [][]byte) error {
	return listMove{from: state.Right, to: state.Left}.runOrWait(c, args)
}
