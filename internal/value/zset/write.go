package zset

import (
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
)

func (t *tree) update(member []byte, decide func(float64, bool) (float64, bool)) {
	at, old := nowhere, 0.0
	id, named := t.names.Find(member)
	if named {
		at = t.placeOf(id)
		if at != nowhere {
			old = t.scoreAt(at)
		}
	}
	score, store := decide(old, at != nowhere)
	if !store {
		return
	}
	mustBeNumber(score)
	if !named {
		id, _ = t.names.Add(member)
	}
	t.put(id, at, key{score: score, name: member})
}

// put gives an ID, which is now at a place or nowhere, the key k.
func (t *tree) put(id dict.ID, at place, k key) {
	if at == nowhere {
		if t.len == MaxLen {
			panic("zset: more than MaxLen members")
		}
		t.insert(id, k)
		t.fitPlaces()
		return
	}
	if t.scoreAt(at) == k.score && t.tieAt(at) == k.tie {
		return
	}
	parent, position := t.positionOf(at)
	if t.staysBetweenNeighbours(parent, position, k.score) {
		t.writeEntry(at, id, k)
		return
	}
	t.removeEntries(parent, position, id)
	t.insert(id, k)
}

// staysBetweenNeighbours catches small steps, which are common among the
// leaders. The ends of a leaf never qualify, as a bound may be in the way.
func (t *tree) staysBetweenNeighbours(parent place, position int, score float64) bool {
	// The parent is more likely cached than the neighbours, and rules out most.
	b, i := t.branches.At(parent.node()), parent.slot()
	if i > 0 && score < b.scores[i] || i+1 < width && score > b.scores[i+1] {
		return false
	}
	l := t.leaves.At(b.children[i])
	return position > 0 && position+1 < int(b.counts[i]) && l.score(position-1) < score && score < l.score(position+1)
}

func (t *tree) writeEntry(at place, id dict.ID, k key) {
	l := t.leaves.Edit(at.node())
	l.scores[at.slot()], l.ids[at.slot()] = k.score, id
	if t.tieRule != NoTies {
		*t.ties.Edit(uint32(at)) = k.tie
	}
}

func (t *tree) insert(id dict.ID, k key) {
	parent, position, hinted := t.hintedPlace(&k)
	if !hinted {
		for parent = t.descend(k); t.isFull(parent); parent = t.descend(k) {
			t.makeRoom(parent, k)
		}
		position = t.search(parent, k)
	}
	node, count := t.child(parent)
	l := t.leaves.Edit(node)
	slot := l.order[count]
	copy(l.order[position+1:], l.order[position:count])
	l.order[position] = slot

	at := placeIn(node, int(slot))
	t.writeEntry(at, id, k)
	t.setPlace(id, at)
	t.addToCounts(parent, 1)
}

func (t *tree) isFull(parent place) bool {
	_, count := t.child(parent)
	return count == width
}

// removeEntries takes the entries with these IDs, which lie side by side from a position
// on, out of the leaf at parent. Their names stay.
func (t *tree) removeEntries(parent place, position int, ids ...dict.ID) {
	node, count := t.child(parent)
	l, n := t.leaves.Edit(node), len(ids)
	for i, id := range ids {
		slot := l.slot(position + i)
		t.clearPlace(id, placeIn(node, slot))
		l.scores[slot] = vacant
	}
	rotate(l.order[position:count], n)
	t.addToCounts(parent, -n)
	if count-n <= sparseLeaf {
		t.dissolve(parent)
	}
}

// rotate moves the first n slots to the end.
func rotate(slots []uint8, n int) {
	var first [width]uint8
	copy(first[:], slots[:n])
	copy(slots[copy(slots, slots[n:]):], first[:n])
}

func (t *tree) addToCounts(parent place, delta int) {
	t.len += delta
	for {
		b := t.branches.Edit(parent.node())
		b.counts[parent.slot()] += uint32(delta)
		if parent.node() == root {
			return
		}
		parent = b.up
	}
}

func (t *tree) removeRange(from, to int) {
	for from < to {
		parent, position := t.positionOfRank(from)
		_, count := t.child(parent)
		n := min(to-from, count-position, cpucache.Batch)
		t.removeRun(parent, position, n)
		to -= n
	}
}

// removeRun removes up to a batch of members from the leaf at parent.
func (t *tree) removeRun(parent place, position, n int) {
	var buffer [cpucache.Batch]dict.ID
	ids := buffer[:n]
	node, _ := t.child(parent)
	l := t.leaves.At(node)
	for i := range ids {
		ids[i] = l.ids[l.slot(position+i)]
	}
	t.removeEntries(parent, position, ids...)
	if t.sharesNames {
		t.fitPlaces()
		return
	}
	if n > 1 {
		t.prefetchRemoval(ids)
	}
	for i, id := range ids {
		last := t.names.Remove(id)
		dict.Follow(&t.dense, id, last)
		if last == id {
			continue
		}
		// Another member has taken over id: one in the tree, or one of this run.
		if at := *t.dense.At(id); at != nowhere {
			t.leaves.Edit(at.node()).ids[at.slot()] = id
		} else {
			ids[i+slices.Index(ids[i:], last)] = id
		}
	}
}
