package board

import (
	"math"

	"github.com/rankd/rankd/internal/value/zset"
)

// A fold is the merge of a run, kept up to date event by event. Where that will not do, a
// member is folded anew from the buckets. Subtracting would be quicker, but it drifts, and
// cannot undo a best.
type fold struct {
	run
	set zset.Shared
	// stale are the members that have yet to be folded anew.
	stale queue
	// isPending says that set is still being made, so that whoever is written to is stale.
	isPending bool
}

// clone also takes nil.
func (f *fold) clone() *fold {
	if f == nil {
		return nil
	}
	return &fold{run: f.run, set: f.set.Clone(), stale: f.stale.clone()}
}

func (f *fold) release() {
	f.set.Release()
	f.stale.release()
}

// folds yields those of the windows, and then those of the merges.
func (b *Board) folds(yield func(*fold) bool) {
	for i := range b.windows {
		if w := &b.windows[i]; !yield(w.now) || w.next != nil && !yield(w.next) {
			return
		}
	}
	for _, m := range b.rare.merges {
		if f := m.fold(); f != nil && !yield(f) {
			return
		}
	}
}

func (f *fold) covers(a address) bool { return f.holds(a.start) && f.series == a.series }

func (f *fold) isWindow() bool { return f.end == forever }

// addsInAnyOrder reports whether a fold can take a member's event by itself, and still
// equal the merge of its buckets to the last bit.
func (b *Board) addsInAnyOrder(id zset.ID) bool {
	return b.def.Mode != Sum || b.magnitude < MaxScore && !b.isFractional(id)
}

// foldEvent follows an event that one of the fold's buckets has taken.
func (b *Board) foldEvent(f *fold, e zset.Entry) {
	if !f.isPending && b.addsInAnyOrder(e.ID) {
		b.ranked().Merge(&f.set, e, b.def.combine)
	} else {
		b.refold(f, e.ID)
	}
}

func (b *Board) refold(f *fold, id zset.ID) {
	if f.isPending {
		f.stale.ids = append(f.stale.ids, id)
	} else if e, found := b.def.fold(b.bucketsIn(f.run), id); found {
		b.ranked().Put(&f.set, e)
	} else {
		b.ranked().Delete(&f.set, id)
	}
}

// refresh folds up to limit stale members anew.
func (b *Board) refresh(f *fold, limit int) {
	f.stale.drain(limit, func(id zset.ID) { b.refold(f, id) })
}

// isFarBehind reports whether merging all of a fold's buckets again would be quicker than
// refreshing it. A member takes about eight times as long by itself as an entry does in bulk.
// What is stale only through writes does not count, or a busy fold would never be ready.
func (b *Board) isFarBehind(f *fold) bool {
	return 8*(f.stale.len()-len(f.stale.ids)) > b.bucketsIn(f.run).entries()
}

// complete leaves no member stale, however long that takes.
func (b *Board) complete(f *fold) {
	switch {
	case f.stale.isEmpty():
	case b.isFarBehind(f):
		b.rebuild(f)
	default:
		b.refresh(f, math.MaxInt)
	}
}

// rebuild merges all of a fold's buckets again.
func (b *Board) rebuild(f *fold) {
	f.release()
	f.set = b.def.foldAll(b.ranked(), b.bucketsIn(f.run), f.end <= b.clock)
}
