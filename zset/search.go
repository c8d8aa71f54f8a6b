package zset

import (
	"bytes"
	"sort"

	"github.com/rankd/rankd/internal/dict"
)

// ones is -1 if b is true and 0 if not. Binary searches mask their steps with
// it, because a jump there would be mispredicted every other time.
func ones(b bool) int {
	var n int
	if b {
		n = 1
	}
	return -n
}

// seek returns how many entries are below k.
func (t *tree) seek(k key) int {
	parent := t.descend(k)
	return t.rankOf(parent, t.search(parent, k))
}

// descend returns where the leaf hangs in which k belongs.
func (t *tree) descend(k key) (parent place) {
	for node := uint32(root); ; {
		b := t.branches.At(node)
		i := b.childFor(k)
		if b.height == 1 {
			return placeIn(node, i)
		}
		node = b.children[i%width]
	}
}

// childFor returns the last child whose bound is not above k.
func (b *branch) childFor(k key) int {
	i := 0
	for n := uint(b.size); n > 1; n -= n / 2 {
		i += int(n/2) & ones(b.scores[(uint(i)+n/2)%width] < k.score)
	}
	if i+1 == int(b.size) || b.scores[i+1] != k.score {
		return i
	}
	return i + sort.Search(int(b.size)-i-1, func(j int) bool {
		j += i + 1
		bound := &b.rests[j]
		return b.scores[j] != k.score || bound.tie > k.tie ||
			bound.tie == k.tie && bound.name > string(k.name)
	})
}

// search returns how many entries of the leaf at parent are below k.
func (t *tree) search(parent place, k key) int {
	node, count := t.child(parent)
	if count == 0 {
		return 0
	}
	l := t.leaves.At(node)
	from := 0
	for n := uint(count); n > 1; n -= n / 2 {
		from += int(n/2) & ones(l.scores[l.slot(from+int(n/2))] < k.score)
	}
	from -= ones(l.scores[l.slot(from)] < k.score)
	if from == count || l.scores[l.slot(from)] != k.score {
		return from
	}

	to := count
	if l.scores[l.slot(count-1)] != k.score {
		for to = from + 1; l.scores[l.slot(to)] == k.score; {
			to++
		}
	}
	if t.hasTies {
		ties := t.ties.At(node)
		from += sort.Search(to-from, func(i int) bool { return ties[l.slot(from+i)] >= k.tie })
		to = from + sort.Search(to-from, func(i int) bool { return ties[l.slot(from+i)] > k.tie })
	}
	if len(k.name) == 0 {
		return from
	}
	return t.searchNames(l, from, to, k.name)
}

// searchNames places name among the positions [from, to), which differ only in
// name. Each name is a cache miss away, and a binary search would wait for six
// in turn. This waits twice: for every eighth name, then for the seven between.
func (t *tree) searchNames(l *leaf, from, to int, name []byte) int {
	const pivots = 8
	for _, stride := range [...]int{width / pivots, 1} {
		var ids [pivots]dict.ID
		n := 0
		for position := from + stride - 1; position < to; position += stride {
			ids[n] = l.ids[l.slot(position)]
			n++
		}
		t.names.WarmNames(ids[:n])
		for _, id := range ids[:n] {
			if bytes.Compare(t.names.Name(id), name) >= 0 {
				break
			}
			from += stride
		}
		to = min(to, from+stride-1)
	}
	return from
}
