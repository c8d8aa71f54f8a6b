package zset

// builtNode is how full load makes nodes, so that a few insertions split none.
const builtNode = width - 8

// load gives a tree that has no nodes n entries. fill writes those with ranks
// [from, to) to the first slots of a leaf, and sets their places.
func (t *tree) load(n int, fill func(l *leaf, node uint32, from, to int)) {
	for from := 0; from < n; from += builtNode {
		node := t.newLeaf()
		fill(t.leaves.Edit(node), node, from, min(from+builtNode, n))
	}
	t.len = n
	t.buildBranches()
}

// buildBranches completes a tree that has only leaves, in order, each but the last
// with builtNode entries.
func (t *tree) buildBranches() {
	if t.len == 0 {
		t.newLeaf()
	}
	t.newBranch(0) // the root comes last, but must have the first number
	level := make([]subtree, t.leafCount)
	for node := range t.leafCount {
		s := &level[node]
		s.node, s.count = node, uint32(min(builtNode, t.len-int(node)*builtNode))
		if node > 0 {
			s.score, s.rest = t.boundBetween(node-1, builtNode, node)
		}
	}

	height := int16(1)
	for ; len(level) > width; height++ {
		above := level[:0] // each is written after its children have been read
		for from := 0; from < len(level); from += builtNode {
			above = append(above, t.fillBranch(t.newBranch(height), level[from:min(from+builtNode, len(level))]))
		}
		level = above
	}
	t.branches.Edit(root).height = height
	t.fillBranch(root, level)
}

// A subtree is a node with what its parent needs to know.
type subtree struct {
	node, count uint32
	score       float64
	rest        rest
}

func (t *tree) fillBranch(node uint32, children []subtree) subtree {
	b := t.branches.Edit(node)
	b.size = int32(len(children))
	for i, c := range children {
		b.children[i], b.counts[i], b.scores[i], b.rests[i] = c.node, c.count, c.score, c.rest
	}
	t.adopt(node, 0)
	return subtree{node, b.total(), children[0].score, children[0].rest}
}
