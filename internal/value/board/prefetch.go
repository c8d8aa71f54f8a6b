package board

import (
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/value/zset"
)

// Prefetch loads into the processor's cache what some events of the present will touch
// or, if the probes are all reads, what reading the first view will. It may change
// the probes, of which there may be up to a batch. groupOf gives the group that a probe's event names, or nil.
func (b *Board) Prefetch(probes []zset.Probe, groupOf func(probe int, dimension string) []byte) {
	if !slices.ContainsFunc(probes, func(p zset.Probe) bool { return p.Intent >= zset.ToSet }) {
		if first := b.First(); b.Work(&first) == 0 && first.view.kind != trendingView {
			b.ranked().Prefetch(&b.sheetFor(&first).set, probes)
		}
		return
	}
	if b.def.Mode != Sum {
		for i := range probes {
			probes[i].Intent = min(probes[i].Intent, zset.ToSet)
		}
	}
	prefetch := func(s *sheet) {
		b.ranked().Prefetch(&s.set, probes)
		for _, p := range s.partitions() {
			if p.members.len() >= dict.PrefetchFrom && p.dimension != leagueDimension {
				b.prefetchGroups(p, probes, groupOf)
			}
		}
	}
	for s := range b.takers(b.clock, false).all {
		prefetch(&b.bucketIn(s).sheet)
		for f := range b.folds {
			if f.covers(s.address) {
				prefetch(&f.sheet)
			}
		}
	}
}

func (b *Board) prefetchGroups(p *partition, probes []zset.Probe, groupOf func(int, string) []byte) {
	var members, groups [cpucache.Batch][]byte
	var memberIDs, groupIDs [cpucache.Batch]zset.ID
	for i := range probes {
		members[i], groups[i] = probes[i].Member, groupOf(i, p.dimension)
	}
	b.names.Guess(members[:len(probes)], memberIDs[:])
	p.names.Guess(groups[:len(probes)], groupIDs[:])

	var lines cpucache.Lines
	var sets [cpucache.Batch]*zset.Shared
	var known [cpucache.Batch]zset.Probe
	n := 0
	for i, id := range groupIDs[:len(probes)] {
		if id != dict.None {
			cpucache.WantAll(&lines, p.groups.At(id))
			sets[n], known[n], memberIDs[n] = &p.groups.At(id).set, probes[i], memberIDs[i]
			n++
		}
	}
	lines.Load()
	zset.PrefetchShared(sets[:n], memberIDs[:], known[:])
}
