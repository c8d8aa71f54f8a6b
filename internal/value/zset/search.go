package zset

import (
	"bytes"
	"math"
	"sort"

	"github.com/rankd/rankd/internal/base/dict"
)

// A node is searched in two rounds: among every eighth key, then among the seven
// between two of those. The keys of a round load and compare side by side, where
// a binary search would wait for six in turn and mispredict three.
const stride = 8

// vacant is the score of every slot that is not in use. No score is above it, so
// a search need not know how many slots are.
var vacant = math.Inf(1)

func one(b bool) int {
	if b {
		return 1
	}
	return 0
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
		i := b.childFor(&k)
		if b.height == 1 {
			return placeIn(node, i)
		}
		node = b.children[i%width]
	}
}

// childFor returns the last child whose bound is not above k.
func (b *branch) childFor(k *key) int {
	s, x := &b.scores, k.score
	i := stride * (one(s[8] < x) + one(s[16] < x) + one(s[24] < x) + one(s[32] < x) +
		one(s[40] < x) + one(s[48] < x) + one(s[56] < x))
	near := (*[stride]float64)(s[i:])
	i += one(near[1] < x) + one(near[2] < x) + one(near[3] < x) + one(near[4] < x) +
		one(near[5] < x) + one(near[6] < x) + one(near[7] < x)
	if s[(i+1)%width] != x {
		return i
	}
	return i + sort.Search(int(b.size)-i-1, func(j int) bool {
		j += i + 1
		bound := &b.rests[j]
		return s[j] != x || bound.tie > k.tie || bound.tie == k.tie && bound.name > string(k.name)
	})
}

func (l *leaf) score(position int) float64 { return l.scores[l.slot(position)] }

// countBelow returns how many entries have a score below x.
func (l *leaf) countBelow(x float64) int {
	i := stride * (one(l.score(7) < x) + one(l.score(15) < x) + one(l.score(23) < x) + one(l.score(31) < x) +
		one(l.score(39) < x) + one(l.score(47) < x) + one(l.score(55) < x))
	return i + one(l.score(i) < x) + one(l.score(i+1) < x) + one(l.score(i+2) < x) + one(l.score(i+3) < x) +
		one(l.score(i+4) < x) + one(l.score(i+5) < x) + one(l.score(i+6) < x) + one(l.score(i+7) < x)
}

// search returns how many entries of the leaf at parent are below k.
func (t *tree) search(parent place, k key) int {
	r := t.equals(parent, k.score)
	t.keepRivals(&r, parent, &k)
	for _, step := range nameSteps {
		if r.from < r.to {
			var buffer [stride]dict.ID
			ids := r.appendPivots(buffer[:0], step)
			if t.len >= dict.PrefetchFrom {
				t.names.PrefetchNames(ids)
			}
			r.narrow(t.names, ids, step, k.name)
		}
	}
	return r.from
}

// A run is the positions [from, to) of a leaf.
type run struct {
	leaf     *leaf
	from, to int
}

// equals returns the entries of the leaf at parent that have a score. Those before the run are below it.
func (t *tree) equals(parent place, score float64) run {
	node, count := t.child(parent)
	l := t.leaves.At(node)
	from := l.countBelow(score)
	if from == count || l.score(from) != score {
		return run{l, from, from}
	}
	to := count
	if l.score(count-1) != score {
		for to = from + 1; l.score(to) == score; {
			to++
		}
	}
	return run{l, from, to}
}

// keepRivals reduces a run of k's equals to those that only a comparison of names can order against it.
func (t *tree) keepRivals(r *run, parent place, k *key) {
	if t.tieRule == OrderedTies && r.from < r.to {
		node, _ := t.child(parent)
		ties, l := t.tiesOf(node), r.leaf
		r.from += sort.Search(r.to-r.from, func(i int) bool { return ties[l.slot(r.from+i)] >= k.tie })
		r.to = r.from + sort.Search(r.to-r.from, func(i int) bool { return ties[l.slot(r.from+i)] > k.tie })
	}
	if len(k.name) == 0 {
		r.to = r.from
	}
}

// nameSteps are the two rounds of a search among rivals.
var nameSteps = [...]int{stride, 1}

// appendPivots appends the ID at every step-th position of the run.
func (r *run) appendPivots(ids []dict.ID, step int) []dict.ID {
	for position := r.from + step - 1; position < r.to; position += step {
		ids = append(ids, r.leaf.ids[r.leaf.slot(position)])
	}
	return ids
}

// narrow reduces the run to the part between the two pivots around name.
func (r *run) narrow(names *dict.Dict, pivots []dict.ID, step int, name []byte) {
	for _, id := range pivots {
		if bytes.Compare(names.Name(id), name) >= 0 {
			break
		}
		r.from += step
	}
	r.to = min(r.to, r.from+step-1)
}
