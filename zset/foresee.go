package zset

import (
	"bytes"
	"cmp"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
)

// To warm the place where a key will go is to search for it, and searching is
// most of an insertion. So foresee notes where each of its searches ended, and
// insert goes straight there. A note is never trusted: it counts only if the key
// lies between the two entries that are on either side by then.

type foresight struct {
	notes     [cpucache.Batch]note
	next, end int // the notes that are yet to be used
}

type note struct {
	score    float64
	leaf     uint32
	position uint8
}

// foresee searches for up to a batch of keys, all of them one step at a time.
func (t *tree) foresee(lines *cpucache.Lines, keys []key) {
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
		runs[i] = t.rivals(parents[i], &keys[i])
		// The ID of the first rival if there is one, and the slot to be filled.
		l := runs[i].leaf
		_, count := t.child(parents[i])
		cpucache.Want(lines, &l.ids[l.slot(runs[i].from)])
		cpucache.Want(lines, &l.ids[l.slot(count)])
		t.wantTie(lines, placeIn(nodes[i], l.slot(count)))
	}
	lines.Load()
	for _, step := range nameSteps {
		var starts [cpucache.Batch + 1]int
		pivots := make([]dict.ID, 0, cpucache.Batch*stride)
		for i := range keys {
			pivots = runs[i].appendPivots(pivots, step)
			starts[i+1] = len(pivots)
		}
		t.names.WarmNames(pivots)
		for i := range keys {
			runs[i].narrow(t.names, pivots[starts[i]:starts[i+1]], step, keys[i].name)
		}
	}

	if t.foresight == nil {
		t.foresight = new(foresight)
	}
	f := t.foresight
	f.next, f.end = 0, len(keys)
	for i := range keys {
		f.notes[i] = note{keys[i].score, nodes[i], uint8(runs[i].from)}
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

// foreseen returns where k belongs, if a note tells and the leaf has room.
func (t *tree) foreseen(k *key) (parent place, position int, ok bool) {
	f := t.foresight
	if f == nil {
		return 0, 0, false
	}
	// Some of the foreseen writes turn out to need no insertion.
	const lookAhead = 8
	for i := f.next; i < min(f.end, f.next+lookAhead); i++ {
		if n := f.notes[i]; n.score == k.score && n.leaf < t.leafCount {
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
