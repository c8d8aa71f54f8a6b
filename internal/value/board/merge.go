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
	build   func() zset.Shared // which does its work once, for any number of callers
	isBuilt atomic.Bool
}

// maxMerges is how many ranges of a board are kept. Each makes events dearer.
const maxMerges = 8

// Bytes for each member, while a merge is being made and after.
const (
	buildingSize = 80
	entrySize    = 36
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
func (b *Board) findMerge(r run) (*merge, *content) {
	for _, m := range b.rare.merges {
		if c := m.content.Load(); c != nil && c.run == r {
			return m, c
		}
	}
	return nil, nil
}

// mergeOf returns the merge of a run, which may have yet to be built.
func (b *Board) mergeOf(r run, cache *Cache) (*merge, *content) {
	if m, c := b.findMerge(r); m != nil {
		m.isWanted.Store(true)
		return m, c
	}
	buckets, names := slices.Clone(b.bucketsIn(r)), b.names.Clone()
	for i := range buckets {
		buckets[i].set = buckets[i].set.Clone()
	}
	def, isClosed := b.def, r.end <= b.clock
	c := &content{run: r, isPending: true}
	c.build = sync.OnceValue(func() zset.Shared {
		set := def.foldAll(zset.Order{Names: &names, Ties: def.setTies()}, buckets, isClosed)
		for i := range buckets {
			buckets[i].set.Release()
		}
		names.Release()
		c.isBuilt.Store(true)
		return set
	})
	m := &merge{size: entrySize * b.mostIn(r)}
	m.content.Store(c)
	m.isWanted.Store(true)
	b.pruneMerges(maxMerges - 1)
	b.editRare().merges = append(b.rare.merges, m)
	cache.add(m)
	return m, c
}

// mostIn returns how many members a run may have.
func (b *Board) mostIn(r run) int { return min(b.bucketsIn(r).entries(), b.names.Len()) }

// install ends the wait for a set, and makes it now if nobody has.
func (c *content) install() {
	if c.isPending {
		c.set, c.isPending, c.build = c.build(), false, nil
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

// merged returns the merge of a run at once, however long that takes. It is valid until the next write.
func (b *Board) merged(r run) *zset.Shared {
	buckets := b.bucketsIn(r)
	switch len(buckets) {
	case 0:
		return &noBucket.set
	case 1:
		return &buckets[0].set
	}
	m, c := b.findMerge(r)
	if m == nil {
		return new(b.def.foldAll(b.ranked(), buckets, r.end <= b.clock))
	}
	c.install()
	b.complete(&c.fold)
	m.markRead()
	return &c.set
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
