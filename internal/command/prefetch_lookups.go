package command

import (
	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/packed"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/zset"
)

// prefetchLookups prefetches the way to each key that some commands name, and on to their members.
func prefetchLookups(c *Call, batch []protocol.Command, specs []*Spec, which commandSet, hints *[Window]keyspace.Hint) {
	if which == 0 {
		return
	}
	const most = 16 * Window // more leave the cache again
	l := lookups{batch: batch, specs: specs}
	var previous []byte
	for total := 0; which != 0; which = which.rest() {
		i := which.first()
		s := specs[i]
		l.opensValues = l.opensValues || !s.Group.isGeneric
		keys := s.Keys.leading(batch[i])
		for j := 0; j < len(keys) && total < most; j += s.Keys.step() {
			if !isSameKey(keys[j], previous) {
				l.keys[l.len], l.commands[l.len], l.isFirst[l.len] = keys[j], i, j == 0
				previous, l.len, total = keys[j], l.len+1, total+1
			}
			if l.len == Window {
				l.prefetch(c.Tx, hints)
			}
		}
	}
	if l.len >= fewToPrefetch {
		l.prefetch(c.Tx, hints)
	}
}

// lookups are keys that wait to be prefetched together.
type lookups struct {
	batch []protocol.Command
	specs []*Spec

	len         int
	keys        [Window][]byte
	commands    [Window]int  // that name them
	isFirst     [Window]bool // among the keys of its command
	opensValues bool
}

// prefetch empties the list, and gives each command the hint for its first key.
func (l *lookups) prefetch(tx *state.Tx, hints *[Window]keyspace.Hint) {
	var found [Window]keyspace.Hint
	var opener keyspace.Opener
	if l.opensValues {
		opener = l.prefetchMembers
	}
	tx.Prefetch(l.keys[:l.len], found[:], opener)
	for i, command := range l.commands[:l.len] {
		if l.isFirst[i] {
			hints[command] = found[i]
		}
	}
	l.len = 0
}

// prefetchMembers prefetches the member that each command names.
func (l *lookups) prefetchMembers(values [Window]keyspace.Value) {
	sets, probes := make([]*zset.Set, 0, Window), make([]zset.Probe, 0, Window)
	dicts, names := make([]*dict.Dict, 0, Window), make([][]byte, 0, Window)
	var lists packed.Searches
	for i, command := range l.commands[:l.len] {
		var p zset.Probe
		spec := l.specs[command]
		if spec.Probe == nil {
			continue
		}
		var list packed.List
		var d *dict.Dict
		switch value := values[i].(type) {
		case *state.SortedSet:
			list = value.List()
			if !value.IsCompact() {
				spec.Probe.fill(&p, l.batch[command])
				sets, probes = append(sets, &value.Set), append(probes, p)
			}
		case *state.Set:
			list, d = value.List(), value.Dict()
		case *state.Hash:
			d = value.Dict()
		}
		switch {
		case d != nil:
			spec.Probe.fill(&p, l.batch[command])
			dicts, names = append(dicts, d), append(names, p.Member)
		case list.Len() > 0 && spec.Flags&Writes != 0:
			lists.AddWrite(list)
		case list.Len() > 0:
			spec.Probe.fill(&p, l.batch[command])
			lists.Add(list, p.Member)
		}
	}
	lists.Prefetch()
	if len(sets) >= fewToPrefetch {
		zset.PrefetchEach(sets, probes)
	}
	if len(dicts) >= fewToPrefetch {
		var lines cpucache.Lines
		for _, d := range dicts {
			cpucache.WantAll(&lines, d)
		}
		lines.Load()
		dict.PrefetchEach(dicts, names, make([]dict.ID, Window))
	}
}
