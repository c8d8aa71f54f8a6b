package command

import (
	"bytes"

	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/protocol"
	"github.com/rankd/rankd/zset"
)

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
		var p zset.Probe
		probe := l.specs[command].probe
		if probe == nil {
			continue
		}
		switch value := values[i].(type) {
		case *sortedSet:
			if !value.IsCompact() {
				probe.fill(&p, l.batch[command])
				sets, probes = append(sets, &value.Set), append(probes, p)
			}
		case interface{ Dict() *dict.Dict }:
			if d := value.Dict(); d != nil {
				probe.fill(&p, l.batch[command])
				dicts, names = append(dicts, d), append(names, p.Member)
			}
		}
	}
	if len(sets) >= fewToWarm {
		zset.WarmEach(sets, probes)
	}
	if len(dicts) >= fewToWarm {
		dict.WarmEach(dicts, names, make([]dict.ID, window))
	}
}
