package zset

import (
	"bytes"
	"cmp"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
)

// To prefetch the place where a key will go is to search for it, and searching is
// most of an insertion. So prefetchInserts leaves a hint where each search ended,
// and insert goes straight there. A hint is never trusted: it counts only if the key
// lies between the two entries that are on either side by then.

type insertHints struct {
	hints     [cpucache.Batch]hint
	next, end int // the hints that are yet to be used
}

type hint struct {
	score    float64
	leaf     uint32
	position uint8
}

// prefetchInserts searches for up to a batch of keys, all of them one step at a time.
func (t *tree) prefetchInserts(lines *cpucache.Lines, keys []key) {
	var nodes [cpucache.Batch]uint32 // all start at the root, which is 0
	var parents [cpucache.Batch]place
	for range t.branches.At(root).height {
		for i := range keys {
			parents[i] = placeIn(nodes[i], t.branches.At(nodes[i]).childFor(&keys[i]))
		}
		for i, parent := range parents[:len(keys)] {
			nodes[i], _ = t.child(parent)
		}
	}
	for _, node := range nodes[:len(keys)] {
		lines.MakeRoom(leafLines)
		t.leaves.At(node).want(lines)
	}
	lines.Load()

	var runs [cpucache.Batch]run
	for i := range keys {
		r := t.equals(parents[i], keys[i].score)
		runs[i] = r
		// What orders the first equal if there is one, and the slot to be filled.
		l := r.leaf
		_, count := t.child(parents[i])
		switch {
		case r.from == r.to:
		case t.tieRule == OrderedTies:
			t.wantTie(lines, placeIn(nodes[i], l.slot(r.from)))
		default:
			cpucache.Want(lines, &l.ids[l.slot(r.from)])
		}
		cpucache.Want(lines, &l.ids[l.slot(count)])
		t.wantTie(lines, placeIn(nodes[i], l.slot(count)))
	}
	lines.Load()
	for i := range keys {
		t.keepRivals(&runs[i], parents[i], &keys[i])
	}
	for _, step := range nameSteps {
		var starts [cpucache.Batch + 1]int
		pivots := make([]dict.ID, 0, cpucache.Batch*stride)
		for i := range keys {
			pivots = runs[i].appendPivots(pivots, step)
			starts[i+1] = len(pivots)
		}
		t.names.PrefetchNames(pivots)
		for i := range keys {
			runs[i].narrow(t.names, pivots[starts[i]:starts[i+1]], step, keys[i].name)
		}
	}

	if t.insertHints == nil {
		t.insertHints = new(insertHints)
	}
	f := t.insertHints
	f.next, f.end = 0, len(keys)
	for i := range keys {
		f.hints[i] = hint{keys[i].score, nodes[i], uint8(runs[i].from)}
	}
}

const (
	scoresPerLine = 8
	leafLines     = 1 + width/scoresPerLine
)

// want adds the lines that a search for a score reads.
func (l *leaf) want(lines *cpucache.Lines) {
	cpucache.Want(lines, &l.order)
	for i := 0; i < width; i += scoresPerLine {
		cpucache.Want(lines, &l.scores[i])
	}
}

// hintedPlace returns where k belongs, if a hint tells and the leaf has room.
func (t *tree) hintedPlace(k *key) (parent place, position int, ok bool) {
	f := t.insertHints
	if f == nil {
		return 0, 0, false
	}
	// Some of the prefetched writes turn out to need no insertion.
	const lookAhead = 8
	for i := f.next; i < min(f.end, f.next+lookAhead); i++ {
		if n := f.hints[i]; n.score == k.score && n.leaf < t.leafCount {
			f.next = i + 1
			parent, position = *t.leafUps.At(n.leaf), int(n.position)
			_, count := t.child(parent)
			return parent, position, 0 < position && position < count && count < width &&
				t.compare(n.leaf, position-1, k) < 0 && t.compare(n.leaf, position, k) > 0
		}
	}
	return 0, 0, false
}

// compare orders the entry at a position of a leaf against k.
func (t *tree) compare(node uint32, position int, k *key) int {
	at := placeIn(node, t.leaves.At(node).slot(position))
	if order := cmp.Compare(t.scoreAt(at), k.score); order != 0 {
		return order
	}
	if order := cmp.Compare(t.tieAt(at), k.tie); order != 0 {
		return order
	}
	return bytes.Compare(t.names.Name(t.idAt(at)), k.name)
}
