package zset

import (
	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
)

// PrefetchEach is [Set.Prefetch] for operations on different sets: probes[i] is for sets[i]. It
// serves many sets of middling size, which overflow the cache only together. Unlike Prefetch
// it only reads them.
func PrefetchEach(sets []*Set, probes []Probe) {
	var room [cpucache.Batch]walk
	walks := room[:0]
	for i, s := range sets {
		if t := s.tree(); t != nil && !t.sharesNames {
			walks = append(walks, walk{tree: t, Probe: probes[i]})
		}
		if len(walks) == len(room) || i == len(sets)-1 {
			prefetchWalks(walks)
			walks = walks[:0]
		}
	}
}

// A walk is how far a probe has come in its tree.
type walk struct {
	*tree
	Probe
	at   place
	node uint32 // on the way down to where it will go
}

// prefetchWalks takes each step for all walks, and loads the lines that they want for the next.
func prefetchWalks(walks []walk) {
	var lines cpucache.Lines
	for i := range walks {
		cpucache.WantAll(&lines, walks[i].tree)
	}
	lines.Load()
	var dicts [cpucache.Batch]*dict.Dict
	var members [cpucache.Batch][]byte
	var ids [cpucache.Batch]dict.ID
	for i := range walks {
		dicts[i], members[i] = walks[i].names, walks[i].Member
	}
	dict.PrefetchEach(dicts[:len(walks)], members[:], ids[:])
	for i, id := range ids[:len(walks)] {
		if id != dict.None {
			cpucache.Want(&lines, walks[i].dense.At(id))
		}
	}
	lines.Load()
	for i, id := range ids[:len(walks)] {
		w := &walks[i]
		w.at = nowhere
		if id != dict.None {
			w.at = *w.dense.At(id)
		}
		w.wantScores(&lines, []place{w.at})
		if w.Intent >= ToRank {
			w.wantPositions(&lines, []place{w.at})
		}
	}
	lines.Load()

	writes := walks[:0]
	for i := range walks {
		w := &walks[i]
		if w.Intent >= ToRank {
			w.wantParents(&lines, []place{w.at})
		}
		if w.Intent == ToIncrement && w.at != nowhere {
			w.Score += w.scoreAt(w.at)
		}
		if w.Intent >= ToSet {
			writes = append(writes, *w)
		}
	}
	lines.Load()
	prefetchDescents(&lines, writes)
}

// prefetchDescents prefetches the way from the root to the leaf in which each score belongs.
func prefetchDescents(lines *cpucache.Lines, walks []walk) {
	for len(walks) > 0 {
		for i := range walks {
			cpucache.WantAll(lines, &walks[i].branches.At(walks[i].node).scores)
		}
		lines.Load()
		deeper := walks[:0]
		for _, w := range walks {
			b := w.branches.At(w.node)
			w.node = b.children[b.childFor(&key{score: w.Score, name: w.Member})]
			if b.height == 1 {
				cpucache.WantAll(lines, w.leaves.At(w.node))
			} else {
				deeper = append(deeper, w)
			}
		}
		walks = deeper
	}
	lines.Load()
}
