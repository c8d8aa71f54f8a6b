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
	members [][]byte
	scores  []float64
}

// NewBuilder returns a builder for about n members.
func NewBuilder(n int) *Builder {
	if n <= packed.MaxEntries {
		return &Builder{set: new(Set)}
	}
	return &Builder{tree: newTree(reservedDict(n))}
}

func reservedDict(n int) *dict.Dict {
	names := dict.Make()
	names.Reserve(n)
	return &names
}

// Add adds a member, whose bytes must stay as they are until Build. It panics if
// score is NaN.
func (b *Builder) Add(member []byte, score float64) {
	if b.set != nil {
		b.set.Add(member, score)
		return
	}
	mustBeNumber(score)
	b.members, b.scores = append(b.members, member), append(b.scores, score)
	if len(b.members) == cpucache.Batch {
		b.flush()
	}
}

func (b *Builder) addRange(s *Set, from, to int) {
	for member, score := range s.Ascend(from, to) {
		b.Add(member, score)
	}
}

func (b *Builder) flush() {
	var hashes [cpucache.Batch]uint64
	var guesses [cpucache.Batch]dict.ID
	b.tree.names.Guess(b.members, hashes[:], guesses[:])
	for i, member := range b.members {
		if b.set != nil || !b.push(member, b.scores[i], hashes[i], guesses[i]) {
			b.finish().Add(member, b.scores[i])
		}
	}
	b.members, b.scores = b.members[:0], b.scores[:0]
}

// push puts a member in the next slot, if that is where it belongs.
func (b *Builder) push(member []byte, score float64, hash uint64, guess dict.ID) bool {
	t := b.tree
	if t.len > 0 && (score < b.lastScore || score == b.lastScore && bytes.Compare(member, b.lastName) < 0) {
		return false
	}
	id, added := t.names.AddGuessed(member, hash, guess)
	if !added {
		return false
	}
	slot := t.len % builtNode
	if slot == 0 {
		t.newLeaf()
	}
	l := t.leaves.At(t.leafCount - 1) // never shared
	l.ids[slot], l.scores[slot] = id, score
	*t.dense.Extend(id) = placeIn(t.leafCount-1, slot)
	t.len++
	b.lastName, b.lastScore = member, score
	return true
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
	if b.set == nil {
		b.flush()
	}
	if b.finish().large != nil {
		b.set.pack()
	}
	return b.set
}
