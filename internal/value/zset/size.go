package zset

import "github.com/rankd/rankd/internal/base/paged"

// Size returns the bytes of heap that the set holds, in O(1). Pages that it shares with a
// clone count in full, and shared [Names] not at all.
func (s *Set) Size() int {
	if s.large == nil {
		return s.small.Size()
	}
	return s.large.size()
}

// IsCompact reports whether the set is in the form for small ones.
func (s *Set) IsCompact() bool { return s.large == nil }

// boundSamples is how many bounds size measures. Their names are a fiftieth of
// the members' at most, so a rough figure will do.
const boundSamples = 8

func (t *tree) size() int {
	size := paged.SizeOf(t) + paged.SizeOf(t.insertHints) +
		t.leaves.Size() + t.leafUps.Size() + t.branches.Size() + t.ties.Size() + t.dense.Size() + t.sparse.Size()
	if !t.sharesNames {
		size += paged.SizeOf(t.names) + t.names.Size()
	}
	return size + paged.Estimate(int(t.branchCount)*width, boundSamples, func(i int) int {
		return len(t.branches.At(place(i).node()).rests[place(i).slot()].name)
	})
}

// Size returns the bytes that the names and all their sets hold; see [Set.Size].
func (n *Names) Size() int {
	size := n.dict.Size() + paged.SliceSize(n.sets)
	for _, s := range n.sets {
		size += paged.SizeOf(s) + s.Size()
	}
	return size
}

// At returns the ID of name i in an order of no meaning, for 0 ≤ i < Len.
func (n *Names) At(i int) ID { return n.dict.At(i) }
