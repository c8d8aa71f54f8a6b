package zset

import (
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/packed"
)

// A Builder makes a set from members that come in ascending order, in O(n) and ten
// times as fast as [Set.Add]. If one is out of order, or comes again, the result
// and the cost are those of Set.Add.
type Builder struct {
	// Members wait on a page. If they all fit that, they become a small set.
	page    *page
	pending int

	// Otherwise they fill the leaves of a tree that has no branches yet, and no index.
	tree      *tree
	leaf      *leaf // the last one
	lastName  []byte
	lastScore float64

	set *Set // takes them one by one instead, unless it is nil
}

// NewBuilder returns a builder of an empty set.
func NewBuilder() *Builder { return &Builder{page: newPage()} }

func newDict() *dict.Dict {
	names := dict.Make()
	return &names
}

// Add adds a member, whose bytes must stay as they are until Build. If score is NaN, this or a
// later call panics.
func (b *Builder) Add(member []byte, score float64) {
	members, scores := b.Room()
	members[0], scores[0] = member, score
	b.pending++
}

// Room returns space for one member or more, with their scores. To fill some and call Added is
// to Add them, without a call for each.
func (b *Builder) Room() (members [][]byte, scores []float64) {
	if b.pending == packed.MaxEntries {
		b.flush()
	}
	return b.page.members[b.pending:], b.page.scores[b.pending:]
}

// Added takes the first n members of the latest Room.
func (b *Builder) Added(n int) { b.pending += n }

func (b *Builder) addRange(s *Set, from, to int) {
	for member, score := range s.Ascend(from, to) {
		b.Add(member, score)
	}
}

// isInOrder reports whether the pending members rise, from the last in the tree on. NaN never does.
func (b *Builder) isInOrder() bool {
	members, scores := b.page.members[:b.pending], b.page.scores[:b.pending]
	for i := 1; i < len(members); i++ {
		if !precedes(members[i-1], scores[i-1], members[i], scores[i]) {
			return false
		}
	}
	if len(members) == 0 {
		return true
	}
	mustBeNumber(scores[0])
	return b.leaf == nil || precedes(b.lastName, b.lastScore, members[0], scores[0])
}

// flush empties the page.
func (b *Builder) flush() {
	members, scores := b.page.members[:b.pending], b.page.scores[:b.pending]
	if b.tree == nil {
		b.tree = newTree(newDict())
	}
	if b.set == nil && !b.isInOrder() {
		b.set = new(b.completeTree())
	}
	if b.set == nil {
		b.push(members, scores)
	} else {
		for i, member := range members {
			b.set.Add(member, scores[i])
		}
	}
	b.pending = 0
}

// push puts members in the next slots.
func (b *Builder) push(members [][]byte, scores []float64) {
	t := b.tree
	var room [packed.MaxEntries]dict.ID
	ids := room[:len(members)]
	t.names.AppendAll(members, ids)
	dict.ExtendAll(&t.dense, ids)
	for i, id := range ids {
		slot := t.len % builtNode
		if slot == 0 {
			b.leaf = t.leaves.At(t.newLeaf()) // never shared
		}
		b.leaf.ids[slot], b.leaf.scores[slot] = id, scores[i]
		*t.dense.At(id) = placeIn(t.leafCount-1, slot)
		t.len++
	}
	if last := len(members) - 1; last >= 0 {
		b.lastName, b.lastScore = members[last], scores[last]
	}
}

// completeTree turns the leaves so far into a set.
func (b *Builder) completeTree() Set {
	repeats := b.tree.names.Index()
	b.tree.buildBranches()
	s := Set{large: b.tree.asLarge()}
	if len(repeats) == 0 {
		return s
	}
	var once Set
	for member, score := range s.All() {
		once.Add(member, score)
	}
	return once
}

// finish returns the set, which is large unless its members were out of order or came again.
func (b *Builder) finish() Set {
	b.flush()
	b.page.release()
	if b.set != nil {
		return *b.set
	}
	return b.completeTree()
}

// Build returns the set. The builder must not be used again.
func (b *Builder) Build() Set {
	if b.tree == nil && b.isInOrder() {
		if list, fits := makeSmall(b.page.members[:b.pending], b.page.scores[:]); fits {
			b.page.release()
			return Set{small: list}
		}
	}
	s := b.finish()
	if s.large != nil {
		s.pack()
	}
	return s
}
