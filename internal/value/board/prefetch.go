package board

import (
	"slices"

	"github.com/rankd/rankd/internal/value/zset"
)

// Prefetch loads into the processor's cache what some events of the present will touch
// or, if the probes are all reads, what reading the first view will. It may change
// the probes.
func (b *Board) Prefetch(probes []zset.Probe) {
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
	for s := range b.takers(b.clock, false).all {
		b.ranked().Prefetch(&b.bucketIn(s).set, probes)
		for f := range b.folds {
			if f.covers(s.address) {
				b.ranked().Prefetch(&f.set, probes)
			}
		}
	}
}
