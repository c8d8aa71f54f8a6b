package zset

import "github.com/rankd/rankd/internal/base/paged"

// Size returns the bytes of heap that the set holds, in O(1). Pages that it shares with a
// clone count in full, and shared [Names] not at all.
func (s *Set) Size() int {
	if s.large == nil {
		return s.small.Size()
	}
	if s.large.tree == nil {
		return s.large.array.size()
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
