package zset

import (
	"math"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/packed"
)

// An Intent is what is about to be done to a member.
type Intent uint8

// The intents, each of which touches more memory than the one before.
const (
	ToScore     Intent = iota // read its score
	ToRank                    // read its rank, or remove it
	ToSet                     // give it the probe's score
	ToIncrement               // add the probe's score to its own
)

// A Probe describes an operation that is about to be done.
type Probe struct {
	Member []byte
	Score  float64
	Intent Intent
}

// WorthPrefetching reports whether the set is large enough for Prefetch to do anything.
func (s *Set) WorthPrefetching() bool { return s.tree() != nil && s.large.len >= dict.PrefetchFrom }

// Prefetch loads into the processor's cache what the probed operations will touch,
// with their misses overlapped. Prefetching a few dozen operations and then doing
// them in the same order takes about half as long as just doing them.
//
// It changes no member. But for a write it leaves hints in the set, and then needs the same
// locking as that write.
func (s *Set) Prefetch(probes []Probe) {
	if s.WorthPrefetching() {
		for batch, rest := cpucache.Split(probes); len(batch) > 0; batch, rest = cpucache.Split(rest) {
			s.large.prefetch(batch)
		}
	}
}

func (t *tree) prefetch(probes []Probe) {
	var names [cpucache.Batch][]byte
	var places [cpucache.Batch]place
	n, furthest := len(probes), ToScore
	for i := range probes {
		names[i], furthest = probes[i].Member, max(furthest, probes[i].Intent)
	}
	var lines cpucache.Lines
	var guessed dict.Batch
	t.names.Guess(&guessed, names[:n])
	t.names.WantNames(&lines, guessed.Values[:n])
	t.placesOf(&lines, guessed.Values[:n], places[:])
	t.wantScores(&lines, places[:n])
	if furthest >= ToRank {
		t.wantPositions(&lines, places[:n])
	}
	if furthest >= ToSet {
		for _, at := range places[:n] {
			t.wantTie(&lines, at)
		}
	}
	lines.Load()
	if furthest >= ToRank {
		t.wantParents(&lines, places[:n])
		lines.Load()
	}

	if furthest < ToSet {
		return
	}
	keys := make([]key, 0, cpucache.Batch)
	for i, probe := range probes {
		if probe.Intent == ToIncrement && places[i] != nowhere {
			probe.Score += t.scoreAt(places[i])
		}
		if probe.Intent >= ToSet {
			keys = append(keys, key{score: probe.Score, name: probe.Member})
		}
	}
	t.prefetchInserts(&lines, keys)
}

// scoresAt sets scores to those shown at some places, and to NaN for nowhere.
func (t *tree) scoresAt(lines *cpucache.Lines, places []place, scores []float64) {
	if t.len >= dict.PrefetchFrom {
		t.wantScores(lines, places)
		lines.Load()
	}
	for i, at := range places {
		scores[i] = math.NaN()
		if at != nowhere {
			scores[i] = t.scoreAt(at)
		}
	}
	for i := 0; i < len(places) && t.lens != nil; i++ {
		if places[i] != nowhere {
			scores[i] = t.lens(scores[i])
		}
	}
}

func (t *tree) wantScores(lines *cpucache.Lines, places []place) {
	for _, at := range places {
		if at != nowhere {
			cpucache.Want(lines, &t.leaves.At(at.node()).scores[at.slot()])
		}
	}
}

func (t *tree) wantTie(lines *cpucache.Lines, at place) {
	if t.tieRule != NoTies && at != nowhere {
		cpucache.Want(lines, t.ties.At(uint32(at)))
	}
}

func (t *tree) wantPositions(lines *cpucache.Lines, places []place) {
	for _, at := range places {
		if at != nowhere {
			cpucache.Want(lines, &t.leaves.At(at.node()).order)
			cpucache.Want(lines, t.leafUps.At(at.node()))
		}
	}
}

func (t *tree) wantParents(lines *cpucache.Lines, places []place) {
	for _, at := range places {
		if at != nowhere {
			parent := *t.leafUps.At(at.node())
			b, i := t.branches.At(parent.node()), parent.slot()
			cpucache.Want(lines, &b.up)
			cpucache.Want(lines, &b.counts[i])
			cpucache.Want(lines, &b.children[i])
			cpucache.Want(lines, &b.scores[i])
		}
	}
}

func (t *tree) prefetchRemoval(ids []dict.ID) {
	var lasts [cpucache.Batch]dict.ID
	var lines cpucache.Lines
	t.names.PrefetchRemoval(ids, lasts[:])
	for _, last := range lasts[:len(ids)] {
		if at := *t.dense.At(last); at != nowhere {
			cpucache.Want(&lines, &t.leaves.At(at.node()).ids[at.slot()])
		}
	}
	lines.Load()
}

// Packed returns the start of a compact set's memory, or nil for a large one, so that a
// caller with many sets can load them into the processor's cache together. The
// bytes must not be interpreted or modified.
func (s *Set) Packed() []byte { return s.small.Start() }

// List returns the members of a compact set, or else an empty list, for [packed.PrefetchEach].
func (s *Set) List() packed.List { return s.small.List }
