package zset

import (
	"slices"

	"github.com/rankd/rankd/internal/cpucache"
	"github.com/rankd/rankd/internal/dict"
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

// warmFrom is the size below which a set stays cached when it is busy, so that
// warming it would only do the work twice.
const warmFrom = 1 << 14

// WorthWarming reports whether the set is large enough for Warm to do anything.
func (s *Set) WorthWarming() bool { return s.Len() >= warmFrom }

// Warm loads into the processor's cache what the probed operations will touch,
// with their misses overlapped. It changes nothing. Warming a few dozen
// operations and then doing them takes about half as long as just doing them.
func (s *Set) Warm(probes []Probe) {
	if s.WorthWarming() {
		for batch := range slices.Chunk(probes, cpucache.Batch) {
			s.large.warm(batch)
		}
	}
}

func (t *tree) warm(probes []Probe) {
	var names [cpucache.Batch][]byte
	var ids [cpucache.Batch]dict.ID
	var places [cpucache.Batch]place
	n, furthest := len(probes), ToScore
	for i := range probes {
		names[i], furthest = probes[i].Member, max(furthest, probes[i].Intent)
	}
	t.names.Guess(names[:n], ids[:])
	t.placesOf(ids[:n], places[:])
	t.names.WarmNames(ids[:n])

	var old [cpucache.Batch]float64
	var sum uint32
	for i, at := range places[:n] {
		if at == nowhere {
			continue
		}
		l := t.leaves.At(at.node())
		old[i] = l.scores[at.slot()]
		if furthest >= ToRank {
			sum += uint32(l.order[0]) + uint32(*t.leafUps.At(at.node()))
		}
	}
	cpucache.Keep(sum)
	if furthest >= ToSet {
		t.warmTargets(probes, &old)
	}
}

// warmTargets warms the leaves that members are about to move to.
func (t *tree) warmTargets(probes []Probe, old *[cpucache.Batch]float64) {
	var targets [cpucache.Batch]*leaf
	n := 0
	for i, probe := range probes {
		if probe.Intent == ToIncrement {
			probe.Score += old[i]
		}
		if probe.Intent >= ToSet {
			node, _ := t.child(t.descend(key{score: probe.Score, name: probe.Member}))
			targets[n] = t.leaves.At(node)
			n++
		}
	}
	var sum uint64
	for _, l := range targets[:n] {
		sum += l.touch()
	}
	cpucache.Keep(sum)
}

func (t *tree) warmRemoval(ids []dict.ID) {
	var lasts [cpucache.Batch]dict.ID
	t.names.WarmRemoval(ids, lasts[:])
	var sum dict.ID
	for _, last := range lasts[:len(ids)] {
		if at := *t.dense.At(last); at != nowhere {
			sum += t.idAt(at)
		}
	}
	cpucache.Keep(sum)
}

// touch reads each cache line that a search of the leaf may need.
func (l *leaf) touch() uint64 {
	const perLine = 8
	sum := uint64(l.order[0])
	for i := 0; i < width; i += perLine {
		sum += uint64(int64(l.scores[i]))
	}
	return sum
}
