package zset

import (
	"slices"

	"github.com/rankd/rankd/internal/cpucache"
	"github.com/rankd/rankd/internal/dict"
	"github.com/rankd/rankd/internal/packed"
	"github.com/rankd/rankd/internal/paged"
)

// A Builder makes a set from many members at once, in O(n) and several times
// faster than [Set.Add]. They may come in any order; sorted input is fastest.
type Builder struct {
	// aggregate combines the scores of a member that is added again.
	aggregate Aggregate

	// Few members go straight into a set. Many go into names and scores, and are
	// ordered at the end.
	few    *Set
	names  *dict.Dict
	scores paged.Array[float64]

	// What Add has taken, until there is a batch.
	pending       [][]byte
	pendingScores []float64
}

// NewBuilder returns a builder for about n members.
func NewBuilder(n int) *Builder {
	if n <= packed.MaxEntries {
		return &Builder{few: new(Set)}
	}
	return newLargeBuilder(n)
}

func newLargeBuilder(n int) *Builder {
	names := dict.Make()
	names.Reserve(n)
	return &Builder{names: &names, scores: dict.MakeColumn[float64]()}
}

// Add adds a member, whose bytes must stay as they are until Build. The scores
// of a member that is added twice are summed. It panics if score is NaN.
func (b *Builder) Add(member []byte, score float64) {
	mustBeNumber(score)
	if b.few != nil {
		b.addFew(member, score)
		return
	}
	b.pending, b.pendingScores = append(b.pending, member), append(b.pendingScores, score)
	if len(b.pending) == cpucache.Batch {
		b.flush()
	}
}

func (b *Builder) flush() {
	b.addAll(b.pending, b.pendingScores)
	b.pending, b.pendingScores = b.pending[:0], b.pendingScores[:0]
}

func (b *Builder) addFew(member []byte, score float64) {
	b.few.Update(member, func(old float64, found bool) (float64, bool) {
		if found {
			return b.aggregate.combine(old, score), true
		}
		return score, true
	})
}

func (b *Builder) addRange(s *Set, from, to int) {
	s.Pages(from, to, false, func(members [][]byte, scores []float64) bool {
		b.addAll(members, scores)
		return true
	})
}

func (b *Builder) addAll(members [][]byte, scores []float64) {
	if b.few != nil {
		for i, member := range members {
			b.addFew(member, scores[i])
		}
		return
	}
	var lines cpucache.Lines
	var hashes [cpucache.Batch]uint64
	var ids [cpucache.Batch]dict.ID
	for batch := range slices.Chunk(members, cpucache.Batch) {
		b.names.Guess(batch, hashes[:], ids[:])
		b.names.WantNames(&lines, ids[:len(batch)])
		for _, id := range ids[:len(batch)] {
			if id != dict.None {
				cpucache.Want(&lines, b.scores.At(id))
			}
		}
		lines.Load()
		for i, member := range batch {
			if id, added := b.names.AddGuessed(member, hashes[i], ids[i]); added {
				*b.scores.Extend(id) = scores[i]
			} else {
				total := b.scores.At(id) // never shared
				*total = b.aggregate.combine(*total, scores[i])
			}
		}
		scores = scores[len(batch):]
	}
}

// Build returns the set. The builder must not be used again.
func (b *Builder) Build() *Set {
	if b.few != nil {
		return b.few
	}
	s := &Set{large: b.buildTree()}
	s.pack()
	return s
}

func (b *Builder) buildTree() *tree {
	b.flush()
	b.names.Trim()
	t := newTree(b.names)
	items := make([]item, 0, b.names.Len())
	for id := range b.names.From(0) {
		items = append(items, item{key: orderedBits(*b.scores.At(id)), id: id})
	}
	for i := len(items) - 1; i >= 0; i-- { // from the end, to make each page in one go
		if !t.dense.Has(items[i].id) {
			t.dense.Extend(items[i].id)
		}
	}
	(&sorter{names: b.names}).sort(items)
	t.load(len(items), func(l *leaf, node uint32, from, to int) {
		for slot, it := range items[from:to] {
			l.ids[slot], l.scores[slot] = it.id, fromOrderedBits(it.key)
			if l.scores[slot] == 0 { // the sort key has lost the sign
				l.scores[slot] = *b.scores.At(it.id)
			}
		}
		var lines cpucache.Lines
		for _, id := range l.ids[:to-from] {
			cpucache.Want(&lines, t.dense.At(id))
		}
		lines.Load()
		for slot, id := range l.ids[:to-from] {
			*t.dense.At(id) = placeIn(node, slot)
		}
	})
	return t
}

// builtNode is how full load makes nodes, so that a few insertions split none.
const builtNode = width - 8

// load gives a tree that has no nodes n entries. fill writes those with ranks
// [from, to) to the first slots of a leaf, and sets their places.
func (t *tree) load(n int, fill func(l *leaf, node uint32, from, to int)) {
	t.newBranch(0) // the root comes last, but must have the first number
	t.len = n
	level := make([]subtree, 0, n/builtNode+1)
	for from := 0; from < max(n, 1); from += builtNode {
		s := subtree{node: t.newLeaf(), count: uint32(min(builtNode, n-from))}
		if n > 0 {
			fill(t.leaves.Edit(s.node), s.node, from, from+int(s.count))
		}
		if from > 0 {
			s.score, s.rest = t.boundBetween(s.node-1, builtNode, s.node)
		}
		level = append(level, s)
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
