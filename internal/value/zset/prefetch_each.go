package zset

import (
	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
)

// PrefetchEach is [Set.Prefetch] for operations on different sets: probes[i] is for sets[i]. It
// serves many sets of middling size, which overflow the cache only together. Unlike Prefetch
// it only reads them.
func PrefetchEach(sets []*Set, probes []Probe) {
	var lines cpucache.Lines
	for _, s := range sets {
		if s.large != nil {
			lines.MakeRoom(1)
			cpucache.Want(&lines, s.large)
		}
	}
	lines.Load()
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
		walks[i].wantHeaders(&lines)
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
		walks[i].at = nowhere
		if id != dict.None {
			walks[i].at = *walks[i].dense.At(id)
		}
	}
	prefetchEntries(&lines, walks)
}

// wantHeaders adds the few lines of the tree that the walk will read, and its dictionary.
func (w *walk) wantHeaders(lines *cpucache.Lines) {
	const most = 8
	cpucache.WantAll(lines, w.names)
	lines.MakeRoom(most)
	w.leaves.WantHeader(lines)
	w.dense.WantHeader(lines)
	if w.Intent >= ToRank {
		w.leafUps.WantHeader(lines)
		w.branches.WantHeader(lines)
	}
}

// PrefetchShared is PrefetchEach for up to a batch of sets over shared names, whose members have these IDs
// or else [dict.None].
func PrefetchShared(sets []*Shared, ids []ID, probes []Probe) {
	var lines cpucache.Lines
	for _, s := range sets {
		if s.large != nil {
			cpucache.Want(&lines, s.large)
		} else if len(s.rows) > 0 {
			cpucache.Want(&lines, &s.rows[0])
			cpucache.Want(&lines, &s.rows[len(s.rows)-1])
		}
	}
	lines.Load()
	for i, s := range sets {
		if t := s.tree(); t != nil && t.isIndexed && ids[i] != dict.None {
			t.sparse.WantHome(&lines, HashID(ids[i]))
		}
	}
	lines.Load()
	walks := make([]walk, 0, cpucache.Batch)
	for i, s := range sets {
		t := s.tree()
		if t == nil {
			continue
		}
		w := walk{tree: t, Probe: probes[i], at: nowhere}
		switch {
		case ids[i] == dict.None:
		case t.isIndexed:
			w.at = place(t.sparse.GuessOne(HashID(ids[i])))
		default:
			w.at = t.placeOf(ids[i])
		}
		if w.at != nowhere {
			cpucache.Want(&lines, &t.leaves.At(w.at.node()).ids[w.at.slot()])
			t.wantTie(&lines, w.at)
		}
		walks = append(walks, w)
	}
	prefetchEntries(&lines, walks)
}

// prefetchEntries goes on from the place of each walk.
func prefetchEntries(lines *cpucache.Lines, walks []walk) {
	for i := range walks {
		w := &walks[i]
		lines.MakeRoom(3)
		w.wantScores(lines, []place{w.at})
		if w.Intent >= ToRank {
			w.wantPositions(lines, []place{w.at})
		}
	}
	lines.Load()

	writes := walks[:0]
	for i := range walks {
		w := &walks[i]
		if w.Intent >= ToRank {
			w.wantParents(lines, []place{w.at})
		}
		if w.Intent == ToIncrement && w.at != nowhere {
			w.Score += w.scoreAt(w.at)
		}
		if w.Intent >= ToSet {
			writes = append(writes, *w)
		}
	}
	lines.Load()
	prefetchDescents(lines, writes)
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
				if w.tieRule != NoTies {
					cpucache.WantAll(lines, (*[width]uint64)(w.tiesOf(w.node)))
				}
			} else {
				deeper = append(deeper, w)
			}
		}
		walks = deeper
	}
	lines.Load()
}
