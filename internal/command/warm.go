package command

import (
	"bytes"
	"math/bits"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/protocol"
	"github.com/rankd/rankd/zset"
)

// A commandSet has a bit for each command of a window.
type commandSet uint64

func (s commandSet) len() int         { return bits.OnesCount64(uint64(s)) }
func (s commandSet) first() int       { return bits.TrailingZeros64(uint64(s)) }
func (s commandSet) rest() commandSet { return s & (s - 1) }

// fewToWarm is the number of commands, or of keys, below which warming gains nothing.
const fewToWarm = 3

// warm loads into the processor's cache what a window of commands will touch. It is only
// a hint, so it need not foresee what the commands do to each other, nor keep its locks
// until they run.
func (c *Client) warm(batch []protocol.Command, specs []*spec, hints *[window]keyspace.Hint) {
	var keyed, probed commandSet
	for i, s := range specs {
		if s != nil && (s.keys.first > 0 || s.keys.countAt > 0) {
			keyed |= 1 << i
			probed |= commandSet(one(s.probe != nil)) << i
		}
	}
	switch done := c.warmGroups(batch, specs, probed); {
	case c.Tx.IsLarge():
		c.warmLookups(batch, specs, keyed&^done, hints)
	case !c.replaying && c.engine.IsHeapLarge():
		c.warmLookups(batch, specs, probed&^done, hints)
	}
}

// warmGroups warms the commands that share a large value with several others. It returns
// those that need no more warming, which are all if they name few other keys.
func (c *Client) warmGroups(batch []protocol.Command, specs []*spec, all commandSet) (done commandSet) {
	for todo, others := all, 0; todo != 0; {
		first := batch[todo.first()]
		var sameKey commandSet
		for rest := todo; rest != 0; rest = rest.rest() {
			if bytes.Equal(batch[rest.first()][1], first[1]) {
				sameKey |= 1 << rest.first()
			}
		}
		if todo &^= sameKey; sameKey.len() >= fewToWarm && c.warmKey(batch, specs, sameKey) {
			done |= sameKey
		} else if others++; others > fewToWarm {
			return done
		}
	}
	return all
}

// warmKey warms some commands of one key, and reports whether its value is large enough for that.
func (c *Client) warmKey(batch []protocol.Command, specs []*spec, which commandSet) bool {
	first := batch[which.first()]
	c.Tx.Lock(first[1:2])
	key := first[1]
	value := c.Tx.Get(key)
	switch value.(type) {
	case nil:
		value = c.viewToWarm(key)
	case *boardValue:
		value = c.boardAt(key)
	}
	if value == nil || value.Len() < longWork {
		return false
	}
	var probes [window]zset.Probe
	n := 0
	for ; which != 0; which, n = which.rest(), n+1 {
		specs[which.first()].probe.fill(&probes[n], batch[which.first()])
	}
	switch value := value.(type) {
	case *sortedSet:
		value.Warm(probes[:n])
	case *boardValue:
		value.Warm(probes[:n])
	case *plainSet:
		value.Warm(membersOf(probes[:n], new([window][]byte)))
	case *hashValue:
		value.Warm(membersOf(probes[:n], new([window][]byte)))
	}
	return true
}

func membersOf(probes []zset.Probe, room *[window][]byte) [][]byte {
	for i := range probes {
		room[i] = probes[i].Member
	}
	return room[:len(probes)]
}

// viewToWarm returns the view that a key names, if it can be read with no work.
func (c *Client) viewToWarm(key []byte) keyspace.Value {
	if v, err := c.viewAt(key); err == nil && v.board != nil && !v.IsRange() && v.board.Work(&v.Selection) == 0 {
		return &sortedSet{*v.board.Read(&v.Selection).Set}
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
