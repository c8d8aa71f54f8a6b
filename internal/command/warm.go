package command

import (
	"bytes"
	"math/bits"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/protocol"
	"github.com/rankd/rankd/zset"
)

// warm loads into the processor's cache what a window of commands will touch,
// one key at a time. It is only a hint, so it need not foresee what the commands
// do to each other, nor keep its locks until they run.
func (c *Client) warm(batch []protocol.Command, specs []*spec, hints *[window]keyspace.Hint) {
	if c.Tx.IsLarge() {
		c.warmLookups(batch, specs, hints)
	}
	var todo uint64
	for i, s := range specs {
		if s != nil && s.probe != nil {
			todo |= 1 << i
		}
	}
	// Commands on keys of their own share no misses; stop looking after a few.
	for loners := 0; todo&(todo-1) != 0 && loners < 3; {
		first := batch[bits.TrailingZeros64(todo)]
		var sameKey uint64
		for rest := todo; rest != 0; rest &= rest - 1 {
			if i := bits.TrailingZeros64(rest); bytes.Equal(batch[i][1], first[1]) {
				sameKey |= 1 << i
			}
		}
		if todo &^= sameKey; sameKey&(sameKey-1) == 0 {
			loners++
			continue
		}
		c.Tx.Lock(first[1:2])
		c.warmKey(first[1], batch, specs, sameKey)
	}
}

// warmLookups warms the way to each key that a window names.
func (c *Client) warmLookups(batch []protocol.Command, specs []*spec, hints *[window]keyspace.Hint) {
	const few, most = 3, 16 * window // fewer gain nothing, and more leave the cache again
	var l lookups
	var previous []byte
	total := 0
	for i, s := range specs {
		if s == nil || s.keys == (keySpec{}) {
			continue
		}
		l.opensValues = l.opensValues || s.group != keyGroup
		keys := s.keys.leading(batch[i])
		for j := 0; j < len(keys) && total < most; j += s.keys.step() {
			if !bytes.Equal(keys[j], previous) {
				l.keys[l.len], l.commands[l.len], l.isFirst[l.len] = keys[j], i, j == 0
				previous, l.len, total = keys[j], l.len+1, total+1
			}
			if l.len == window {
				l.warm(c.Tx, hints)
			}
		}
	}
	if l.len >= few {
		l.warm(c.Tx, hints)
	}
}

// lookups are keys that wait to be warmed together.
type lookups struct {
	len         int
	keys        [window][]byte
	commands    [window]int  // that name them
	isFirst     [window]bool // among the keys of its command
	opensValues bool
}

// warm empties the list, and gives each command the hint for its first key.
func (l *lookups) warm(tx *keyspace.Tx, hints *[window]keyspace.Hint) {
	var found [window]keyspace.Hint
	tx.Warm(l.keys[:l.len], found[:], l.opensValues)
	for i, command := range l.commands[:l.len] {
		if l.isFirst[i] {
			hints[command] = found[i]
		}
	}
	l.len = 0
}

func (c *Client) warmKey(key []byte, batch []protocol.Command, specs []*spec, which uint64) {
	value := c.Tx.Get(key)
	switch value.(type) {
	case nil:
		value = c.viewToWarm(key)
	case *boardValue:
		value = c.boardAt(key)
	}
	if value == nil || value.Len() < longWork {
		return
	}
	var probes [window]zset.Probe
	n := 0
	for ; which != 0; which &= which - 1 {
		i := bits.TrailingZeros64(which)
		p := &probes[n]
		p.Member, p.Score, p.Intent = specs[i].probe(batch[i])
		n++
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
