package command

import (
	"bytes"
	"math/bits"

	"github.com/rankd/rankd/internal/dict"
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
		if s != nil && s.keys != (keySpec{}) {
			keyed |= 1 << i
			probed |= commandSet(one(s.probe != nil)) << i
		}
	}
	grouped := c.warmGroups(batch, specs, probed)
	switch {
	case c.Tx.IsLarge():
		c.warmLookups(batch, specs, keyed&^grouped, hints)
	case !c.replaying && c.engine.IsHeapLarge():
		c.warmLookups(batch, specs, probed&^grouped, hints)
	}
}

// warmGroups warms the commands that share a key with several others, and returns them.
func (c *Client) warmGroups(batch []protocol.Command, specs []*spec, todo commandSet) (grouped commandSet) {
	const patience = 3 // keys with few commands, after which there are likely no others
	for loners := 0; todo.len() >= fewToWarm && loners < patience; {
		first := batch[todo.first()]
		var sameKey commandSet
		for rest := todo; rest != 0; rest = rest.rest() {
			if bytes.Equal(batch[rest.first()][1], first[1]) {
				sameKey |= 1 << rest.first()
			}
		}
		if todo &^= sameKey; sameKey.len() < fewToWarm {
			loners++
			continue
		}
		c.Tx.Lock(first[1:2])
		c.warmKey(first[1], batch, specs, sameKey)
		grouped |= sameKey
	}
	return grouped
}

// warmLookups warms the way to each key that some commands name, and on to their members.
func (c *Client) warmLookups(batch []protocol.Command, specs []*spec, which commandSet, hints *[window]keyspace.Hint) {
	if which == 0 {
		return
	}
	const most = 16 * window // more leave the cache again
	l := lookups{batch: batch, specs: specs}
	var previous []byte
	for total := 0; which != 0; which = which.rest() {
		i := which.first()
		s := specs[i]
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
	if l.len >= fewToWarm {
		l.warm(c.Tx, hints)
	}
}

// lookups are keys that wait to be warmed together.
type lookups struct {
	batch []protocol.Command
	specs []*spec

	len         int
	keys        [window][]byte
	commands    [window]int  // that name them
	isFirst     [window]bool // among the keys of its command
	opensValues bool
}

// warm empties the list, and gives each command the hint for its first key.
func (l *lookups) warm(tx *keyspace.Tx, hints *[window]keyspace.Hint) {
	var found [window]keyspace.Hint
	var opener keyspace.Opener
	if l.opensValues {
		opener = l.warmMembers
	}
	tx.Warm(l.keys[:l.len], found[:], opener)
	for i, command := range l.commands[:l.len] {
		if l.isFirst[i] {
			hints[command] = found[i]
		}
	}
	l.len = 0
}

// warmMembers warms the member that each command names, in the values that are not compact.
func (l *lookups) warmMembers(values [window]keyspace.Value) {
	sets, probes := make([]*zset.Set, 0, window), make([]zset.Probe, 0, window)
	dicts, names := make([]*dict.Dict, 0, window), make([][]byte, 0, window)
	for i, command := range l.commands[:l.len] {
		s := l.specs[command]
		if s.probe == nil {
			continue
		}
		switch value := values[i].(type) {
		case *sortedSet:
			if !value.IsCompact() {
				sets, probes = append(sets, &value.Set), append(probes, s.probeFor(l.batch[command]))
			}
		case interface{ Dict() *dict.Dict }:
			if d := value.Dict(); d != nil {
				dicts, names = append(dicts, d), append(names, s.probeFor(l.batch[command]).Member)
			}
		}
	}
	zset.WarmEach(sets, probes)
	dict.WarmEach(dicts, names, make([]dict.ID, window))
}

func (c *Client) warmKey(key []byte, batch []protocol.Command, specs []*spec, which commandSet) {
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
	for ; which != 0; which, n = which.rest(), n+1 {
		probes[n] = specs[which.first()].probeFor(batch[which.first()])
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

func (s *spec) probeFor(args [][]byte) (p zset.Probe) {
	p.Member, p.Score, p.Intent = s.probe(args)
	return p
}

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
