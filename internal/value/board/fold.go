package board

import (
	"math"
	"slices"

	"github.com/rankd/rankd/internal/value/zset"
)

// A fold is the merge of a run, kept up to date event by event. Where that will not do, a
// member is folded anew from the buckets. Subtracting would be quicker, but it drifts, and
// cannot undo a best.
type fold struct {
	run
	scope scope
	sheet
	// stale are the members that have yet to be folded anew.
	stale queue
	// isPending says that the sheet is still being made, so that whoever is written to is stale.
	isPending bool
}

// A scope is the places that a fold merges. The zero scope is the main ranking.
type scope struct {
	dimension, group string
	isWide           bool // so that it has all the dimension's groups or, with no dimension, every place
}

// everything leaves out cohorts, which belong to their period.
var everything = scope{isWide: true}

func (sc scope) has(p Place) bool {
	if sc == everything {
		return p.Dimension != leagueDimension
	}
	return p.Dimension == sc.dimension && (sc.isWide || string(p.Group) == sc.group)
}

// kept returns a holding as a fold has it. Only one that may become a view for good has details:
// for a range they may be far larger than all the rest, and are looked up as they are read.
func (sc scope) kept(h holding) holding {
	if sc != everything {
		h.detail = nil
	}
	return h
}

func (sc scope) onePlace() (_ Place, isOne bool) {
	return Place{sc.dimension, []byte(sc.group)}, !sc.isWide
}

// clone also takes nil.
func (f *fold) clone() *fold {
	if f == nil {
		return nil
	}
	return &fold{run: f.run, scope: f.scope, sheet: f.sheet.clone(), stale: f.stale.clone()}
}

func (f *fold) release() {
	f.sheet.release()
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
func (b *Board) foldEvent(f *fold, e *event) {
	if !f.scope.has(e.Place) {
		return
	}
	if !f.isPending && !e.isCorrection && b.addsInAnyOrder(e.ID) {
		h := f.scope.kept(e.holding)
		wasEqual := b.ranker().count(&f.sheet, &h, false)
		// Of equal bests the older period's detail stands, which only the buckets can tell.
		if !wasEqual || b.def.Mode != Best || !b.bucketsIn(f.run).hasDetails() {
			return
		}
	}
	b.refoldAt(f, e.Place, e.ID)
}

// refoldAt folds a member anew in one place.
func (b *Board) refoldAt(f *fold, p Place, id zset.ID) {
	switch {
	case !f.scope.has(p):
	case f.isPending:
		b.refold(f, id)
	default:
		if h, found := b.def.fold(b.bucketsIn(f.run), p, id, shownSheet); found {
			b.ranker().put(&f.sheet, f.scope.kept(h))
		} else {
			b.ranker().remove(&f.sheet, p, id)
		}
	}
}

// refold does so in every place.
func (b *Board) refold(f *fold, id zset.ID) {
	if f.isPending {
		f.stale.ids = append(f.stale.ids, id)
		return
	}
	if p, isOne := f.scope.onePlace(); isOne || len(b.def.Dimensions) == 0 {
		b.refoldAt(f, p, id)
		return
	}
	r := b.ranker()
	totals := r.foldHoldings(b.bucketsIn(f.run), f.scope, id, shownSheet)
	for _, old := range f.holdings(id) {
		if _, stays := slices.BinarySearchFunc(totals, old, holding.comparePlace); !stays {
			r.remove(&f.sheet, old.Place, id)
		}
	}
	for _, h := range totals {
		r.put(&f.sheet, f.scope.kept(h))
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
	f.sheet = b.ranker().foldAll(b.bucketsIn(f.run), f.scope, f.end <= b.clock)
}

func (t track) hasDetails() bool {
	for i := range t {
		if t[i].hasDetails() {
			return true
		}
	}
	return false
}
