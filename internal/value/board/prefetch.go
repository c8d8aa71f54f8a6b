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
			b.Read(&first).Prefetch(probes)
		}
		return
	}
	if b.def.Mode != Sum {
		for i := range probes {
			probes[i].Intent = min(probes[i].Intent, zset.ToSet)
		}
	}
	for a, k := range b.takers(b.clock) {
		if k.set != nil {
			k.set.Prefetch(probes)
		}
		for _, f := range b.over(a).folds {
			f.set.Prefetch(probes)
		}
	}
}
