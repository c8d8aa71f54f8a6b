package board

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rankd/rankd/internal/value/zset"
)

// A merge is the fold of a run that somebody has asked for: the readers of a range, a window that
// is far behind, or a RANK.ALTER that is about to fill a period. It is made once, from clones and
// with no lock held, and from then on follows the board's writes. Making it anew after each write
// would be no use for a range that reaches today.
//
// No answer depends on whether a merge exists, so its [Cache] may drop it at any moment.
type merge struct {
	content atomic.Pointer[content] // nil once it is dropped
	size    int
	// isWanted says that it has been asked for since its cache last looked.
	isWanted atomic.Bool
	// isRead says that it has served its first reader, so that others may take its place.
	isRead atomic.Bool
}

type content struct {
	fold
	build   func() sheet // which does its work once, for any number of callers
	isBuilt atomic.Bool
}

// maxMerges is how many ranges of a board are kept. Each makes events dearer.
const maxMerges = 16

const (
	entrySize = 36
	// buildingFactor is how many times its size a merge takes while it is being made.
	buildingFactor = 2
)

func (m *merge) drop() { m.content.Store(nil) }

// fold returns nil once the merge is dropped.
func (m *merge) fold() *fold {
	if c := m.content.Load(); c != nil {
		return &c.fold
	}
	return nil
}

// findMerge returns nils if there is none.
func (b *Board) findMerge(r run, sc scope) (*merge, *content) {
	for _, m := range b.rare.merges {
		if c := m.content.Load(); c != nil && c.run == r && c.scope == sc {
			return m, c
		}
	}
	return nil, nil
}

// mergeOf returns the merge of a run, which may have yet to be built.
func (b *Board) mergeOf(r run, sc scope, cache *Cache) (*merge, *content) {
	if m, c := b.findMerge(r, sc); m != nil {
		m.isWanted.Store(true)
		return m, c
	}
	buckets, names := slices.Clone(b.bucketsIn(r)), b.names.Clone()
	for i := range buckets {
		buckets[i] = bucket{sheet: buckets[i].sheet.clone()}
	}
	def, isClosed := b.def, r.end <= b.clock
	c := &content{run: r, scope: sc, isPending: true}
	c.build = sync.OnceValue(func() sheet {
		merged := ranker{zset.Order{Names: &names, Ties: def.setTies()}, def}.foldAll(buckets, sc, isClosed)
		for i := range buckets {
			buckets[i].release()
		}
		names.Release()
		c.isBuilt.Store(true)
		return merged
	})
	m := &merge{size: b.sizeOfMerge(r, sc)}
	m.content.Store(c)
	m.isWanted.Store(true)
	b.pruneMerges(maxMerges - 1)
	w := &b.editRare().work
	w.merges = append(w.merges, m)
	cache.add(m)
	return m, c
}

// entriesIn returns how many holdings the buckets of a run have within a scope.
func (b *Board) entriesIn(r run, sc scope) (n int) {
	buckets := b.bucketsIn(r)
	if sc == everything {
		return buckets.entries()
	}
	p, isOne := sc.onePlace()
	for i := range buckets {
		if isOne {
			n += buckets[i].setAt(p).Len()
		} else if part := buckets[i].partition(sc.dimension); part != nil {
			n += part.members.len()
		}
	}
	return n
}

// sizeOfMerge estimates the most bytes that their merge may take.
func (b *Board) sizeOfMerge(r run, sc scope) int {
	size := entrySize * min(b.entriesIn(r, sc), b.names.Len())
	if !sc.isWide {
		return size
	}
	for _, k := range b.bucketsIn(r) {
		for _, p := range k.partitions() {
			if sc.has(Place{Dimension: p.dimension}) {
				size += p.size()
			}
		}
		if sc == everything && k.annex != nil {
			size += k.annex.details.Size()
		}
	}
	return size
}

// scopeToMerge returns a range's own scope or, once several groups of a dimension are being read, that of them all.
func (b *Board) scopeToMerge(s *Selection) scope {
	const several = 4
	own := s.scope()
	if !s.IsGroup() {
		return own
	}
	r, wide, others := b.runOf(s), scope{dimension: own.dimension, isWide: true}, 0
	for _, m := range b.rare.merges {
		switch f := m.fold(); {
		case f == nil || f.run != r || f.scope.dimension != own.dimension:
		case f.scope == own || f.scope == wide && !f.isPending:
			return f.scope
		default:
			others++
		}
	}
	if others >= several && b.entriesIn(r, own) > fewToMerge {
		return wide
	}
	return own
}

// install ends the wait for a set, and makes it now if nobody has.
func (c *content) install() {
	if c.isPending {
		c.sheet, c.isPending, c.build = c.build(), false, nil
	}
}

// pruneMerges forgets the merges that are of no more use, and all but the latest so many that have been read.
func (b *Board) pruneMerges(keep int) {
	if len(b.rare.merges) == 0 {
		return
	}
	for _, m := range slices.Backward(b.rare.merges) {
		c := m.content.Load()
		if c == nil {
			continue
		}
		if m.isRead.Load() {
			keep--
		}
		if _, isRetained := b.line.gridOf(c.series).holding(c.start); !isRetained || keep < 0 && m.isRead.Load() {
			m.drop()
		} else if c.isBuilt.Load() {
			c.install()
		}
	}
	b.rare.merges = slices.DeleteFunc(b.rare.merges, func(m *merge) bool { return m.fold() == nil })
}

// merged returns the merge of a run at once, however long that takes. It is for reading, is valid until
// the next write, and may have more places than its scope.
func (b *Board) merged(r run, sc scope) *sheet {
	buckets := b.bucketsIn(r)
	switch len(buckets) {
	case 0:
		return &noSheet
	case 1:
		return &buckets[0].sheet
	}
	m, c := b.findMerge(r, sc)
	if m == nil {
		return new(b.ranker().foldAll(buckets, sc, r.end <= b.clock))
	}
	c.install()
	b.complete(&c.fold)
	m.markRead()
	return &c.sheet
}

func (b *Board) dropMerges(isUnwanted func(*fold) bool) {
	for _, m := range b.rare.merges {
		if f := m.fold(); f != nil && isUnwanted(f) {
			m.drop()
		}
	}
}

// mergedCopy returns a sheet of everything in a run, to keep and to write to.
func (b *Board) mergedCopy(r run) (c sheet) {
	if buckets := b.bucketsIn(r); len(buckets) == 1 && buckets[0].isSealed() {
		c = b.resorted(&buckets[0].sheet)
	} else if buckets.entries() > 0 {
		c = b.merged(r, everything).clone()
	}
	c.dropDimension(leagueDimension)
	return c
}

// isPinned reports whether a set is being made that does not yet follow the board's writes. No name
// may be freed meanwhile, since that set may have to compare it.
func (b *Board) isPinned() bool {
	return len(b.rare.replacements) > 0 ||
		slices.ContainsFunc(b.rare.merges, func(m *merge) bool { f := m.fold(); return f != nil && f.isPending })
}

func (m *merge) markRead() {
	if !m.isRead.Load() {
		m.isRead.Store(true)
	}
}
