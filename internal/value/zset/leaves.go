package zset

// Leaves are most of a tree's memory, so they are kept fuller than a textbook
// would: a full leaf first shares with a sibling, and three leaves become two
// when they can. Under random updates they stay about four fifths full.
const (
	// roomyLeaf is the most that a leaf may hold and still relieve a sibling.
	roomyLeaf = width - 4
	// A leaf that falls to sparseLeaf is dissolved into its siblings, if that
	// takes neither past packedLeaf.
	sparseLeaf = 48
	packedLeaf = width - 1
)

var emptyLeaf = func() (l leaf) {
	for i := range width {
		l.order[i], l.scores[i] = uint8(i), vacant
	}
	return l
}()

func (t *tree) newLeaf() uint32 {
	node := t.leafCount
	t.leafCount++
	*t.leaves.Extend(node) = emptyLeaf
	t.leafUps.Extend(node)
	if t.tieRule != NoTies {
		t.ties.Extend(uint32(placeIn(node, width-1)))
	}
	return node
}

// freeLeaf drops a leaf that has been detached. The last leaf takes its number.
func (t *tree) freeLeaf(node uint32) {
	t.leafCount--
	last := t.leafCount
	if node != last {
		parent := *t.leafUps.At(last)
		*t.leafUps.Edit(node) = parent
		t.branches.Edit(parent.node()).children[parent.slot()] = node
		if t.tieRule != NoTies {
			for slot, tie := range t.tiesOf(last) {
				*t.ties.Edit(uint32(placeIn(node, slot))) = tie
			}
		}
		l := t.leaves.Edit(node)
		*l = *t.leaves.At(last)
		_, count := t.child(parent)
		t.prefetchMove(l, l.order[:count])
		for _, slot := range l.order[:count] {
			t.movePlace(l.ids[slot], placeIn(last, int(slot)), placeIn(node, int(slot)))
		}
	}
	t.leaves.Truncate(last)
	t.leafUps.Truncate(last)
	t.ties.Truncate(uint32(placeIn(last, 0)))
}

// siblingCounts returns the sizes of the leaves on either side of the one at
// parent, counting a missing one as full.
func (t *tree) siblingCounts(parent place) (left, right int) {
	b, i := t.branches.At(parent.node()), parent.slot()
	left, right = width, width
	if i > 0 {
		left = int(b.counts[i-1])
	}
	if i+1 < int(b.size) {
		right = int(b.counts[i+1])
	}
	return left, right
}

// makeRoom takes one step towards making room for k in the full leaf at parent.
// The caller then descends again.
func (t *tree) makeRoom(parent place, k key) {
	left, right := t.siblingCounts(parent)
	size := int(t.branches.At(parent.node()).size)
	switch {
	case left <= min(right, roomyLeaf):
		t.shift(parent, parent-1, (width-left)/2)
	case right <= roomyLeaf:
		t.shift(parent, parent+1, (width-right)/2)
	case size == width:
		t.splitBranch(parent.node())

	// Scores that only rise or only fall, such as times, leave full leaves behind.
	case parent.slot() == size-1 && t.search(parent, k) == width:
		t.attach(parent+1, t.newLeaf())
		t.shift(parent, parent+1, 1)
	case parent.slot() == 0 && t.search(parent, k) == 0:
		t.attach(parent, t.newLeaf())
		t.shift(parent+1, parent, 1)

	default:
		t.attach(parent+1, t.newLeaf())
		t.shift(parent, parent+1, width/2)
	}
}

// dissolve removes the leaf at parent, if its siblings can take its entries.
func (t *tree) dissolve(parent place) {
	node, count := t.child(parent)
	left, right := t.siblingCounts(parent)
	leftRoom, rightRoom := max(packedLeaf-left, 0), max(packedLeaf-right, 0)
	if count > leftRoom+rightRoom || t.leafCount == 1 {
		return
	}
	// Leave the two siblings as even as can be.
	toLeft := min(max((count+leftRoom-rightRoom)/2, 0), count)
	t.shift(parent, parent-1, toLeft)
	t.shift(parent, parent+1, count-toLeft)
	t.detach(parent)
	t.freeLeaf(node)
	t.shrinkBranch(parent.node())
}

// shift moves n entries from one leaf to the near end of an adjacent sibling.
func (t *tree) shift(from, to place, n int) {
	if n == 0 {
		return
	}
	sourceNode, sourceCount := t.child(from)
	targetNode, targetCount := t.child(to)
	source, target := t.leaves.Edit(sourceNode), t.leaves.Edit(targetNode)

	if to < from {
		rotate(source.order[:sourceCount], n)
	}
	moving := source.order[sourceCount-n : sourceCount]
	t.prefetchMove(source, moving)
	for i, slot := range moving {
		old, at := placeIn(sourceNode, int(slot)), placeIn(targetNode, target.slot(targetCount+i))
		t.writeEntry(at, source.ids[slot], key{score: source.scores[slot], tie: t.storedTieAt(old)})
		t.movePlace(source.ids[slot], old, at)
		source.scores[slot] = vacant
	}
	if to > from {
		rotate(target.order[:targetCount+n], targetCount)
	}

	b := t.branches.Edit(from.node())
	b.counts[from.slot()] -= uint32(n)
	b.counts[to.slot()] += uint32(n)
	if upper := max(from, to).slot(); n < sourceCount {
		b.scores[upper], b.rests[upper] = t.boundBetween(b.children[upper-1], int(b.counts[upper-1]), b.children[upper])
	} else if to > from {
		b.scores[upper], b.rests[upper] = b.scores[upper-1], b.rests[upper-1]
	}
}

// boundBetween returns the shortest bound that parts two adjacent leaves.
func (t *tree) boundBetween(left uint32, leftCount int, right uint32) (float64, rest) {
	last := placeIn(left, t.leaves.At(left).slot(leftCount-1))
	first := placeIn(right, t.leaves.At(right).slot(0))
	score, tie := t.scoreAt(first), t.tieAt(first)
	if t.scoreAt(last) != score {
		return score, rest{}
	}
	if t.tieAt(last) != tie {
		return score, rest{tie: tie}
	}
	below, name := t.keyAt(last).name, t.keyAt(first).name
	common := 0
	for common < min(len(below), len(name)) && below[common] == name[common] {
		common++
	}
	return score, rest{tie, string(name[:min(common+1, len(name))])} // it is no shorter, except after a Rename
}
