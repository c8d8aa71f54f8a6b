package zset

import (
	"bytes"
	"cmp"
	"slices"
	"testing"
)

func compareKeys(a, b key) int {
	return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(a.tie, b.tie), bytes.Compare(a.name, b.name))
}

// checkInvariants fails if the inside of a large set is not as its types say.
func checkInvariants(t *testing.T, s *Set) {
	t.Helper()
	if s.tree() == nil {
		return
	}
	c := checker{T: t, tree: s.tree()}
	if got := c.branch(root, nil, nil); got != c.tree.len {
		t.Fatalf("the tree holds %d entries and says %d", got, c.tree.len)
	}
	if c.leaves != c.tree.leafCount || c.branches != c.tree.branchCount {
		t.Fatalf("reached %d of %d leaves and %d of %d branches", c.leaves, c.tree.leafCount, c.branches, c.tree.branchCount)
	}
	places := c.tree.names.Len()
	if c.tree.sharesNames {
		places = c.tree.sparse.Len()
		for id := range c.tree.names.From(0) {
			places += one(!c.tree.isIndexed && c.tree.placeOf(id) != nowhere)
		}
	}
	if places != c.tree.len {
		t.Fatalf("%d places for %d entries", places, c.tree.len)
	}
}

type checker struct {
	*testing.T
	tree             *tree
	leaves, branches uint32
}

// branch checks a subtree whose keys must lie in [low, high), and counts them.
func (c *checker) branch(node uint32, low, high *key) (total int) {
	c.branches++
	b := c.tree.branches.At(node)
	if b.size == 0 || node == root && b.size == 1 && b.height > 1 {
		c.Fatalf("branch %d at height %d has %d children", node, b.height, b.size)
	}
	if slices.ContainsFunc(b.scores[b.size:], func(score float64) bool { return score != vacant }) {
		c.Fatalf("branch %d has a score in a free slot", node)
	}
	for i := range int(b.size) {
		next := high
		if i+1 < int(b.size) {
			next = &key{b.scores[i+1], b.rests[i+1].tie, []byte(b.rests[i+1].name)}
		}
		child, count := b.children[i], int(b.counts[i])
		if b.height == 1 {
			c.leaf(child, placeIn(node, i), count, low, next)
		} else if below := c.tree.branches.At(child); below.up != placeIn(node, i) || below.height != b.height-1 {
			c.Fatalf("branch %d does not know its place", child)
		} else if got := c.branch(child, low, next); got != count {
			c.Fatalf("branch %d holds %d entries and is counted as %d", child, got, count)
		}
		total, low = total+count, next
	}
	return total
}

func (c *checker) leaf(node uint32, parent place, count int, low, high *key) {
	c.leaves++
	l := c.tree.leaves.At(node)
	if *c.tree.leafUps.At(node) != parent || count == 0 && c.tree.leafCount > 1 {
		c.Fatalf("leaf %d, with %d entries, is empty or does not know its place", node, count)
	}
	if !slices.Equal(slices.Sorted(slices.Values(l.order[:])), emptyLeaf.order[:]) {
		c.Fatalf("the order of leaf %d is no permutation: %v", node, l.order)
	}
	for position := count; position < width; position++ {
		if l.score(position) != vacant {
			c.Fatalf("leaf %d has a score in a free slot", node)
		}
	}
	for position := range count {
		at := placeIn(node, l.slot(position))
		k := c.tree.keyAt(at)
		if low != nil && compareKeys(k, *low) < 0 || high != nil && compareKeys(k, *high) >= 0 {
			c.Fatalf("leaf %d holds %v, outside [%v, %v)", node, k, low, high)
		}
		if c.tree.find(k.name) != at {
			c.Fatalf("%q is not where its place says", k.name)
		}
		low = &k
	}
}
