package zset

import (
	"bytes"

	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/hashindex"
	"github.com/rankd/rankd/internal/base/paged"
)

// width is the number of slots in a leaf or a branch. At 64 a leaf's order is
// one cache line, and a million members need three levels of branches.
const (
	slotBits = 6
	width    = 1 << slotBits
)

// A place is a node's number and one of its slots.
type place uint32

const nowhere = ^place(0)

func placeIn(node uint32, slot int) place { return place(node<<slotBits) | place(slot) }

func (p place) node() uint32 { return uint32(p >> slotBits) }
func (p place) slot() int    { return int(p % width) }

// A leaf holds up to width entries in 13 cache lines. An entry keeps its slot
// while others come and go, so only order shifts, and places stay true.
type leaf struct {
	// order lists the slots: those in use by position, then the free ones. The
	// number in use is the count that the parent keeps.
	order  [width]uint8
	scores [width]float64
	ids    [width]dict.ID
}

func (l *leaf) slot(position int) int { return int(l.order[position%width] % width) }

// A branch has from 1 to width children, all leaves or all branches.
type branch struct {
	size     int32
	height   int16 // 1 if the children are leaves
	up       place // in the parent
	counts   [width]uint32
	children [width]uint32
	// Child i holds the keys from the bound (scores[i], rests[i]) up to the next
	// bound. Bound 0 is unused: the parent has it.
	scores [width]float64
	rests  [width]rest
}

// A rest completes a bound that falls among equal scores. It owns its bytes,
// because the member that it was made from may go, and its ID be reused.
type rest struct {
	tie  uint64
	name string
}

// A key is what entries are ordered by.
type key struct {
	score float64
	tie   uint64
	name  []byte
}

// root is the number of the root, which is always a branch.
const root = 0

// A tree is the large form of a set. Leaves and branches are each numbered from
// 0 without gaps. No leaf is empty, unless it is the only one.
type tree struct {
	form  large
	names *dict.Dict
	len   int

	// What every lookup reads comes first, to share a cache line.
	sharesNames bool
	isIndexed   bool // whether places are in sparse
	tieRule     Ties
	lens        func(float64) float64 // if it is a view of its origin; see Set.Through

	leaves    paged.Array[leaf]
	leafUps   paged.Array[place] // apart from the leaves, to stay cached
	leafCount uint32

	branches    paged.Array[branch]
	branchCount uint32

	ties paged.Array[uint64] // by place, unless the rule is NoTies

	// The place of each ID is in one of these; see places.go.
	dense  paged.Array[place]
	sparse hashindex.Index

	insertHints *insertHints // nil until writes are prefetched
	origin      *tree
}

// Pages of 8 to 13 KiB take about a microsecond to copy on write.
const (
	leafPageShift   = 4
	branchPageShift = 2
	upPageShift     = 11
)

// newTree returns a tree with no nodes yet; see load.
func newTree(names *dict.Dict) *tree {
	return &tree{
		names:    names,
		leaves:   paged.MakeArray[leaf](leafPageShift),
		leafUps:  paged.MakeArray[place](upPageShift),
		branches: paged.MakeArray[branch](branchPageShift),
		ties:     paged.MakeArray[uint64](leafPageShift + slotBits),
		dense:    dict.MakeColumn[place](),
	}
}

func (t *tree) asLarge() *large {
	t.form.tree = t
	return &t.form
}

// clone returns a copy whose IDs refer to names, a clone of t.names.
func (t *tree) clone(names *dict.Dict) *tree {
	c := *t
	c.names, c.insertHints, c.origin = names, nil, nil
	if t.origin != nil { // which must know that its pages are shared
		t = t.origin
	}
	c.leaves, c.leafUps, c.branches = t.leaves.Clone(), t.leafUps.Clone(), t.branches.Clone()
	c.ties, c.dense, c.sparse = t.ties.Clone(), t.dense.Clone(), t.sparse.Clone()
	return &c
}

func (t *tree) isAsCloned(clone *tree) bool {
	return t.leaves.IsAsCloned(&clone.leaves) && t.ties.IsAsCloned(&clone.ties)
}

func (t *tree) release() {
	t.leaves.Release()
	t.leafUps.Release()
	t.branches.Release()
	t.ties.Release()
	t.dense.Release()
	t.sparse.Release()
}

// find returns the place of a member, or nowhere.
func (t *tree) find(member []byte) place {
	if id, found := t.names.Find(member); found {
		return t.placeOf(id)
	}
	return nowhere
}

func (t *tree) scoreAt(at place) float64 { return t.leaves.At(at.node()).scores[at.slot()] }
func (t *tree) idAt(at place) dict.ID    { return t.leaves.At(at.node()).ids[at.slot()] }

// tieAt returns the tie that an entry is ordered by.
func (t *tree) tieAt(at place) uint64 {
	if t.tieRule != OrderedTies {
		return 0
	}
	return t.storedTieAt(at)
}

func (t *tree) storedTieAt(at place) uint64 {
	if t.tieRule == NoTies {
		return 0
	}
	return *t.ties.At(uint32(at))
}

// tiesOf returns the ties of a leaf, by slot.
func (t *tree) tiesOf(node uint32) []uint64 { return t.ties.Run(uint32(placeIn(node, 0)), width) }

func (t *tree) keyAt(at place) key {
	return key{t.scoreAt(at), t.tieAt(at), t.names.Name(t.idAt(at))}
}

// child returns the number and size of the node at a place in a branch.
func (t *tree) child(parent place) (node uint32, count int) {
	b := t.branches.At(parent.node())
	return b.children[parent.slot()], int(b.counts[parent.slot()])
}

// positionOf returns where an entry's leaf hangs, and its position in that leaf.
func (t *tree) positionOf(at place) (parent place, position int) {
	order := &t.leaves.At(at.node()).order
	return *t.leafUps.At(at.node()), bytes.IndexByte(order[:], byte(at.slot()))
}

func (t *tree) rankAt(at place) int { return t.rankOf(t.positionOf(at)) }

// rankOf adds to a position in a leaf everything to the left of that leaf.
func (t *tree) rankOf(parent place, position int) int {
	rank := uint32(position)
	for {
		b := t.branches.At(parent.node())
		for _, count := range b.counts[:parent.slot()] {
			rank += count
		}
		if parent.node() == root {
			return int(rank)
		}
		parent = b.up
	}
}

// positionOfRank is the inverse of rankOf.
func (t *tree) positionOfRank(rank int) (parent place, position int) {
	for node, size := uint32(root), t.len; ; {
		b := t.branches.At(node)
		var i int
		i, rank = b.childAt(rank, size)
		if b.height == 1 {
			return placeIn(node, i), rank
		}
		node, size = b.children[i], int(b.counts[i])
	}
}

// childAt returns the child that holds a rank of the branch's size entries, and
// the rank within it. It counts from the nearer end, where leaderboards are read.
func (b *branch) childAt(rank, size int) (i, within int) {
	if rank < size/2 {
		for ; rank >= int(b.counts[i]); i++ {
			rank -= int(b.counts[i])
		}
		return i, rank
	}
	for i, rank = int(b.size), rank-size; rank < 0; rank += int(b.counts[i]) {
		i--
	}
	return i, rank
}

func (t *tree) placeOfRank(rank int) place {
	parent, position := t.positionOfRank(rank)
	node, _ := t.child(parent)
	return placeIn(node, t.leaves.At(node).slot(position))
}

// pages yields a range of ranks, a leaf at a time.
func (t *tree) pages(from, to int, descending bool, p *page, yield func([][]byte, []float64) bool) {
	var ids [width]dict.ID
	for from < to {
		l, slots := t.nextRun(from, to, descending)
		n := len(slots)
		i, step := mirror(0, n, descending), 1-2*one(descending)
		for _, slot := range slots {
			ids[uint(i)%width], p.scores[uint(i)%width] = l.ids[slot%width], l.scores[slot%width]
			i += step
		}
		t.names.Names(ids[:n], p.members[:])
		for i := 0; i < n && t.lens != nil; i++ {
			p.scores[i] = t.lens(p.scores[i])
		}
		if !yield(p.members[:n], p.scores[:n]) {
			return
		}
		if descending {
			to -= n
		} else {
			from += n
		}
	}
}

// nextRun returns the leaf at one end of a range, and its slots in that range.
func (t *tree) nextRun(from, to int, atEnd bool) (*leaf, []uint8) {
	parent, position := t.positionOfRank(from + mirror(0, to-from, atEnd))
	node, count := t.child(parent)
	l := t.leaves.At(node)
	if atEnd {
		return l, l.order[max(position+1-(to-from), 0) : position+1]
	}
	return l, l.order[position:min(position+to-from, count)]
}
