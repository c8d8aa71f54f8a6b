package command

import (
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
	{Name: "zmpop", Arity: -4, Flags: Writes, Keys: countedKeys, Run: sortedPops.multi,
		Syntax:  "numkeys key... (MIN|MAX) [COUNT count]",
		Summary: "Pops from the first of several keys that has members."},
	{Name: "bzpopmin", Arity: -3, Flags: Writes | Blocks, Keys: keysThenTimeout, Run: sortedPops.blocking(false),
		Syntax:  "key... timeout",
		Summary: "Pops the lowest member of the first key that has one, waiting if none has."},
	{Name: "bzpopmax", Arity: -3, Flags: Writes | Blocks, Keys: keysThenTimeout, Run: sortedPops.blocking(true),
		Syntax:  "key... timeout",
		Summary: "Pops the highest member of the first key that has one, waiting if none has."},
	{Name: "bzmpop", Arity: -5, Flags: Writes | Blocks, Keys: keySpec{countAt: 2}, Run: sortedPops.blockingMulti,
		Syntax:  "timeout numkeys key... (MIN|MAX) [COUNT count]",
		Summary: "Is ZMPOP, but waits if no key has members."},
}

var sortedPops = popFamily{
	low: "min", high: "max",
	taker: func(p pop) Taker { return sortedPop{p} },
	open: func(c *Call, key []byte) (int, error) {
		z, err := editSorted(c, key)
		if err != nil {
			return 0, err
		}
		return z.Len(), nil
	},
}

type sortedPop struct{ pop }

func (p sortedPop) remove(tx *state.Tx, key []byte, z *state.SortedSet) {
	s := p.spanOf(z.Len())
	tx.RemoveRanks(key, z, s.from, s.to)
}

func (sortedPop) CanTake(value keyspace.Value) bool { return holds[*state.SortedSet](value) }

func (p sortedPop) Take(tx *state.Tx, key []byte, w *protocol.Writer) {
	z := tx.Edit(key).(*state.SortedSet)
	if p.single {
		w.Array(3)
		w.Bulk(key)
		member, score := z.At(p.spanOf(z.Len()).from)
		flat.write(w, member, score)
	} else {
		w.Array(2)
		w.Bulk(key)
		writeSpan(w, z, p.spanOf(z.Len()), nested)
	}
	p.remove(tx, key, z)
}

func zpop(highest bool) Handler {
	return func(c *Call, args [][]byte) (err error) {
		p, shape := sortedPop{pop{highest: highest, count: 1}}, flat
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
		writeSpan(c.Reply, z, p.spanOf(z.Len()), shape)
		p.remove(c.Tx, args[1], z)
		return nil
	}
}
