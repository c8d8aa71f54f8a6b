package zset

// A branch that falls below sparseBranch merges with a sibling, if together they
// are within packedBranch.
const (
	sparseBranch = width / 2
	packedBranch = width - 8
)

func (t *tree) newBranch(height int16) uint32 {
	node := t.branchCount
	t.branchCount++
	b := t.branches.Extend(node)
	b.height = height
	b.truncate(0)
	return node
}

// freeBranch drops a branch that has been detached. The last branch, whose old
// number it returns, takes its number.
func (t *tree) freeBranch(node uint32) (last uint32) {
	t.branchCount--
	last = t.branchCount
	if node != last {
		t.copyBranch(node, last)
		up := t.branches.At(node).up
		t.branches.Edit(up.node()).children[up.slot()] = node
	}
	t.branches.Truncate(last)
	return last
}

func (t *tree) copyBranch(to, from uint32) {
	b := t.branches.Edit(to)
	*b = *t.branches.At(from)
	t.adopt(to, 0)
}

// adopt tells the children of a branch, from slot first on, where they hang.
func (t *tree) adopt(node uint32, first int) {
	b := t.branches.At(node)
	for i := first; i < int(b.size); i++ {
		if b.height == 1 {
			*t.leafUps.Edit(b.children[i]) = placeIn(node, i)
		} else {
			t.branches.Edit(b.children[i]).up = placeIn(node, i)
		}
	}
}

// copySlots copies the slots of source from slot from on, to slot to of b and on.
// They become the last slots of b.
func (b *branch) copySlots(to int, source *branch, from int) {
	end := source.size
	copy(b.counts[to:], source.counts[from:end])
	copy(b.children[to:], source.children[from:end])
	copy(b.scores[to:], source.scores[from:end])
	copy(b.rests[to:], source.rests[from:end])
	b.size = int32(to-from) + end
}

func (b *branch) truncate(size int32) {
	b.size = size
	copy(b.scores[size:], emptyLeaf.scores[:])
	clear(b.rests[size:]) // lets the names go
}

func (b *branch) total() (n uint32) {
	for _, count := range b.counts[:b.size] {
		n += count
	}
	return n
}

// attach inserts an empty child into a branch that has room. The caller fills
// the child and sets the bound between it and its sibling.
func (t *tree) attach(at place, child uint32) {
	b, i := t.branches.Edit(at.node()), at.slot()
	b.copySlots(i+1, b, i)
	b.counts[i], b.children[i] = 0, child
	t.adopt(at.node(), i)
}

// detach takes an empty child out of its branch.
func (t *tree) detach(at place) {
	b, i := t.branches.Edit(at.node()), at.slot()
	b.copySlots(i, b, i+1)
	b.truncate(b.size)
	t.adopt(at.node(), i)
}

// splitBranch takes one step towards splitting a full branch: it splits the
// highest full branch above it, or adds a level if that is the root.
func (t *tree) splitBranch(node uint32) {
	old := t.branches.At(node)
	height, up := old.height, old.up
	switch {
	case node == root:
		child := t.newBranch(height)
		t.copyBranch(child, root)
		b := t.branches.Edit(root)
		b.truncate(1)
		b.height++
		b.counts[0], b.children[0] = uint32(t.len), child
		t.adopt(root, 0)

	case t.branches.At(up.node()).size == width:
		t.splitBranch(up.node())

	default:
		sibling := t.newBranch(height)
		t.attach(up+1, sibling)
		left, right, parent := t.branches.Edit(node), t.branches.Edit(sibling), t.branches.Edit(up.node())
		right.copySlots(0, left, width/2)
		left.truncate(width / 2)
		t.adopt(sibling, 0)
		i := up.slot()
		parent.counts[i], parent.counts[i+1] = left.total(), right.total()
		parent.scores[i+1], parent.rests[i+1] = right.scores[0], right.rests[0]
	}
}

// shrinkBranch tidies up after a branch has lost a child.
func (t *tree) shrinkBranch(node uint32) {
	for node != root {
		empty, ok := t.emptyBranchNear(node)
		if !ok {
			return
		}
		up := t.branches.At(empty).up
		t.detach(up)
		node = up.node()
		if t.freeBranch(empty) == node {
			node = empty
		}
	}
	for b := t.branches.At(root); b.size == 1 && b.height > 1; b = t.branches.At(root) {
		only := b.children[0]
		t.copyBranch(root, only)
		t.freeBranch(only)
	}
}

// emptyBranchNear returns node if it is empty, or else a branch that it empties
// by merging node with a sibling, if that is called for.
func (t *tree) emptyBranchNear(node uint32) (empty uint32, ok bool) {
	b := t.branches.At(node)
	if b.size == 0 || b.size >= sparseBranch {
		return node, b.size == 0
	}
	parent := t.branches.Edit(b.up.node())
	for i := max(b.up.slot(), 1); i <= b.up.slot()+1 && i < int(parent.size); i++ {
		left, right := t.branches.Edit(parent.children[i-1]), t.branches.Edit(parent.children[i])
		if first := int(left.size); left.size+right.size <= packedBranch {
			right.scores[0], right.rests[0] = parent.scores[i], parent.rests[i]
			left.copySlots(first, right, 0)
			parent.counts[i-1] += parent.counts[i]
			t.adopt(parent.children[i-1], first)
			return parent.children[i], true
		}
	}
	return 0, false
}
