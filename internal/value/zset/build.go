package zset

import (
	"bytes"
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/packed"
)

// A Builder makes a set from members that come in ascending order, in O(n) and ten
// times as fast as [Set.Add]. If one is out of order, or comes again, the result
// and the cost are those of Set.Add.
type Builder struct {
	set *Set // takes members one by one, unless it is nil

	// Until then they fill the leaves of a tree that has no branches yet, and no index.
	tree *tree
	leaf *leaf // the last one

	// Or, if they are few, a list. They wait for it to make room for a batch at a time.
	list    small
	seen    packed.Filter
	pending int
	members [cpucache.Batch][]byte
	scores  [cpucache.Batch]float64

	lastName  []byte
	lastScore float64
	hasLast   bool
}

// NewBuilder returns a builder for about n members.
func NewBuilder(n int) *Builder {
	b := new(Builder) // on the caller's stack, if this is inlined
	if n > packed.MaxEntries {
		b.startTree()
	}
	return b
}

func (b *Builder) startTree() { b.tree = newTree(newDict()) }

func newDict() *dict.Dict {
	names := dict.Make()
	return &names
}

// Add adds a member, whose bytes must stay as they are until Build. It panics if
// score is NaN.
func (b *Builder) Add(member []byte, score float64) {
	mustBeNumber(score)
	isNext := score > b.lastScore || !b.hasLast || score == b.lastScore && bytes.Compare(member, b.lastName) > 0
	b.lastName, b.lastScore, b.hasLast = member, score, true
	switch {
	case b.set != nil:
		b.set.Add(member, score)
	case isNext && b.tree != nil:
		b.push(member, score)
	case isNext && b.fitsList(member):
		if b.pending == len(b.members) {
			b.flush()
		}
		b.members[b.pending], b.scores[b.pending] = member, score
		b.pending++
	default:
		b.finish()
		b.set.Add(member, score)
	}
}

// fitsList reports whether a member is new to the list, and within its limits.
func (b *Builder) fitsList(member []byte) bool {
	if b.list.Len()+b.pending == packed.MaxEntries || len(member) > packed.MaxName {
		return false
	}
	if b.seen.Add(member) {
		return true
	}
	_, _, found := b.list.Find(member, scoreSize)
	return !found && !slices.ContainsFunc(b.members[:b.pending], func(other []byte) bool { return bytes.Equal(other, member) })
}

func (b *Builder) addRange(s *Set, from, to int) {
	for member, score := range s.Ascend(from, to) {
		b.Add(member, score)
	}
}

func (b *Builder) flush() {
	b.list.Grow(b.members[:b.pending], scoreSize)
	for i, member := range b.members[:b.pending] {
		b.list.insertAt(b.list.End(), member, b.scores[i])
	}
	b.pending = 0
}

// push puts a member in the next slot.
func (b *Builder) push(member []byte, score float64) {
	t := b.tree
	id, slot := t.names.Append(member), t.len%builtNode
	if slot == 0 {
		b.leaf = t.leaves.At(t.newLeaf()) // never shared
	}
	b.leaf.ids[slot], b.leaf.scores[slot] = id, score
	*t.dense.Extend(id) = placeIn(t.leafCount-1, slot)
	t.len++
}

// finish turns the list or the leaves so far into a set.
func (b *Builder) finish() {
	if b.tree == nil {
		b.flush()
		b.set = &Set{small: b.list}
		return
	}
	repeats := b.tree.names.Index()
	b.tree.buildBranches()
	b.set = &Set{large: b.tree.asLarge()}
	if len(repeats) > 0 {
		withRepeats := b.set
		b.set = new(Set)
		for member, score := range withRepeats.All() {
			b.set.Add(member, score)
		}
	}
}

// Build returns the set. The builder must not be used again.
func (b *Builder) Build() *Set {
	if b.set == nil {
		b.finish()
	}
	if b.set.large != nil {
		b.set.pack()
	}
	return b.set
}
