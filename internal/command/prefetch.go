package command

import (
	"bytes"
	"math/bits"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/zset"
)

// A commandSet has a bit for each command of a window.
type commandSet uint64

func (s commandSet) len() int         { return bits.OnesCount64(uint64(s)) }
func (s commandSet) first() int       { return bits.TrailingZeros64(uint64(s)) }
func (s commandSet) rest() commandSet { return s & (s - 1) }

// fewToPrefetch is the number of commands, or of keys, below which prefetching gains nothing.
const fewToPrefetch = 3

// Prefetch loads into the processor's cache what a window of commands will touch. It is only
// a hint, so it need not predict what the commands do to each other, nor keep its locks
// until they run.
func (c *Call) Prefetch(batch []protocol.Command, specs []*Spec, hints *[Window]keyspace.Hint, isHeapLarge bool) {
	var keyed, probed commandSet
	for i, s := range specs {
		if s != nil && (s.Keys.first > 0 || s.Keys.countAt > 0) {
			keyed |= 1 << i
			probed |= commandSet(One(s.Probe != nil)) << i
		}
	}
	switch done := prefetchGroups(c, batch, specs, probed); {
	case c.Tx.IsLarge():
		prefetchLookups(c, batch, specs, keyed&^done, hints)
	case isHeapLarge:
		prefetchLookups(c, batch, specs, probed&^done, hints)
	}
}

// prefetchGroups prefetches the commands that share a large value with several others. It returns
// those that need no more prefetching, which are all if they name few other keys.
func prefetchGroups(c *Call, batch []protocol.Command, specs []*Spec, all commandSet) (done commandSet) {
	for todo, others := all, 0; todo != 0; {
		first := batch[todo.first()]
		var sameKey commandSet
		for rest := todo; rest != 0; rest = rest.rest() {
			if isSameKey(batch[rest.first()][1], first[1]) {
				sameKey |= 1 << rest.first()
			}
		}
		todo &^= sameKey
		if sameKey.len() >= fewToPrefetch && prefetchKey(c, batch, specs, sameKey) {
			done |= sameKey
			continue
		}
		others++
		if others > fewToPrefetch {
			return done
		}
	}
	return all
}

// isSameKey looks at the last byte first. Keys tend to differ there, and that is quicker than a call.
func isSameKey(key, other []byte) bool {
	last := len(key) - 1
	return len(key) == len(other) && (last < 0 || key[last] == other[last]) && bytes.Equal(key, other)
}

// prefetchKey prefetches some commands of one key, and reports whether its value is large enough for that.
func prefetchKey(c *Call, batch []protocol.Command, specs []*Spec, which commandSet) bool {
	first := batch[which.first()]
	flags := Shares
	for rest := which; rest != 0; rest = rest.rest() {
		flags &= specs[rest.first()].Flags
	}
	if err := c.Lock(first[1:2], keyspace.Hint{}, flags); err != nil {
		return false
	}
	key := first[1]
	value := c.Tx.Get(key)
	switch value.(type) {
	case nil:
		value = viewToPrefetch(c, key)
	case *state.Board:
		if c.Tx.IsShared() {
			value = viewToPrefetch(c, key)
		} else {
			value = c.Tx.Board(key)
		}
	}
	if value == nil || value.Len() < LongWork {
		return false
	}
	switch value.(type) {
	case *state.Set, *state.Hash:
		prefetchNamed(batch, specs, which, value)
		return true
	}
	var probes [Window]zset.Probe
	var commands [Window]protocol.Command
	n := 0
	for ; which != 0; which, n = which.rest(), n+1 {
		specs[which.first()].Probe.fill(&probes[n], batch[which.first()])
		commands[n] = batch[which.first()]
	}
	switch value := value.(type) {
	case *state.SortedSet:
		value.Prefetch(probes[:n])
	case *state.Board:
		value.Prefetch(probes[:n], func(i int, dimension string) []byte { return probeGroup(commands[i], dimension) })
	}
	return true
}

// prefetchNamed prefetches the members of a set, or the fields of a hash, that some commands name.
// A read names nothing else, but may name several.
func prefetchNamed(batch []protocol.Command, specs []*Spec, which commandSet, value keyspace.Value) {
	const mostOfOne = 8 // more fill a batch well enough by themselves
	var room [Window * mostOfOne][]byte
	names := room[:0]
	for ; which != 0; which = which.rest() {
		args := batch[which.first()][2:]
		if specs[which.first()].Flags&Writes != 0 || len(args) > mostOfOne {
			args = args[:1]
		}
		names = append(names, args...)
	}
	for some, rest := cpucache.Split(names); len(some) > 0; some, rest = cpucache.Split(rest) {
		switch value := value.(type) {
		case *state.Set:
			value.Prefetch(some)
		case *state.Hash:
			value.Prefetch(some)
		}
	}
}

// viewToPrefetch returns the view that a key names, if it can be read with no work.
func viewToPrefetch(c *Call, key []byte) keyspace.Value {
	if v, err := viewAt(c, key); err == nil && v.board != nil && !v.IsRange() && v.board.Work(&v.Selection) == 0 {
		return &state.SortedSet{Set: *v.board.Read(&v.Selection).Set}
	}
	return nil
}

// A prober gives the fields of a [zset.Probe] for a command.
type prober func(args [][]byte) (member []byte, score float64, intent zset.Intent)

func (probe prober) fill(p *zset.Probe, args [][]byte) { p.Member, p.Score, p.Intent = probe(args) }

func probeLookup(args [][]byte) ([]byte, float64, zset.Intent) { return args[2], 0, zset.ToScore }
func probeRank(args [][]byte) ([]byte, float64, zset.Intent)   { return args[2], 0, zset.ToRank }

// probeWrite looks at the last score and member, whatever options precede them.
func probeWrite(intent zset.Intent) prober {
	return func(args [][]byte) ([]byte, float64, zset.Intent) {
		score, _ := protocol.ParseDouble(args[len(args)-2])
		return args[len(args)-1], score, intent
	}
}

func probeEvent(args [][]byte) ([]byte, float64, zset.Intent) {
	value, _ := protocol.ParseDouble(args[3])
	return args[2], value, zset.ToIncrement
}

// probeGroup returns what most likely follows IN and a dimension, or nil.
func probeGroup(args [][]byte, dimension string) []byte {
	for i := 5; i+1 < len(args); i++ {
		if string(args[i]) == dimension {
			return args[i+1]
		}
	}
	return nil
}
