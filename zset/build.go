package zset

import (
	"bytes"

	"github.com/rankd/rankd/internal/cpucache"
	"github.com/rankd/rankd/internal/dict"
	"github.com/rankd/rankd/internal/packed"
)

// A Builder makes a set from members that come in ascending order, in O(n) and ten
// times as fast as [Set.Add]. From the first that is out of order, or comes again,
// it goes on as Set.Add does.
type Builder struct {
	set *Set // takes members one by one, unless it is nil

	// Until then they fill the leaves of a tree that has no branches yet.
	tree      *tree
	lastName  []byte
	lastScore float64

	// What has been added since the last batch.
	pending int
	members [cpucache.Batch][]byte
	scores  [cpucache.Batch]float64
}

// NewBuilder returns a builder for about n members.
func NewBuilder(n int) *Builder {
	b := new(Builder) // on the caller's stack, if this is inlined
	b.start(n)
	return b
}

func (b *Builder) start(n int) {
	if n <= packed.MaxEntries {
		b.set = new(Set)
	} else {
		b.tree = newTree(reservedDict(n))
	}
}

func reservedDict(n int) *dict.Dict {
	names := dict.Make()
	names.Reserve(n)
	return &names
}

// Add adds a member, whose bytes must stay as they are until Build. It panics if
// score is NaN.
func (b *Builder) Add(member []byte, score float64) {
	mustBeNumber(score)
	b.members[b.pending], b.scores[b.pending] = member, score
	if b.pending++; b.pending == len(b.members) {
		b.flush()
	}
}

func (b *Builder) addRange(s *Set, from, to int) {
	for member, score := range s.Ascend(from, to) {
		b.Add(member, score)
	}
}

func (b *Builder) flush() {
	members, pushed := b.members[:b.pending], 0
	if b.set == nil {
		pushed = b.push(members)
	} else if b.set.large == nil {
		b.set.small.Grow(members, scoreSize)
	}
	for i := pushed; i < len(members); i++ {
		b.finish().Add(members[i], b.scores[i])
	}
	b.pending = 0
}

// push puts members in the next slots for as long as that is where they belong, and
// returns how many.
func (b *Builder) push(members [][]byte) int {
	t, lastName, lastScore := b.tree, b.lastName, b.lastScore
	var guessed dict.Batch
	t.names.Guess(&guessed, members)
	var l *leaf
	for i, member := range members {
		score := b.scores[i]
		if score <= lastScore && t.len > 0 && (score < lastScore || bytes.Compare(member, lastName) < 0) {
			return i
		}
		id, added := t.names.AddGuessed(&guessed, i, member)
		if !added {
			return i
		}
		slot := t.len % builtNode
		if slot == 0 {
			t.newLeaf()
		}
		if slot == 0 || l == nil {
			l = t.leaves.At(t.leafCount - 1) // never shared
		}
		l.ids[slot], l.scores[slot] = id, score
		*t.dense.Extend(id) = placeIn(t.leafCount-1, slot)
		t.len++
		lastName, lastScore = member, score
	}
	b.lastName, b.lastScore = lastName, lastScore
	return len(members)
}

// finish turns the leaves so far into a set, unless that has been done.
func (b *Builder) finish() *Set {
	if b.set == nil {
		b.tree.names.Trim()
		b.tree.buildBranches()
		b.set = &Set{large: b.tree}
	}
	return b.set
}

// Build returns the set. The builder must not be used again.
func (b *Builder) Build() *Set {
	if b.flush(); b.finish().large != nil {
		b.set.pack()
	}
	b.set.small.Fit()
	return b.set
}
