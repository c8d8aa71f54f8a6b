package board

import (
	"slices"

	"github.com/rankd/rankd/internal/value/zset"
)

// A window is kept up to date event by event. When it moves, only the members of
// the bucket that leaves are affected, and each is folded anew from the buckets
// that stay. Subtracting would be quicker, but it drifts, and cannot undo a best.
//
// That is done ahead of the boundary, a few members at a time, in a copy-on-write
// clone that takes the same events meanwhile. At the boundary the clone is swapped
// in. If it is not ready, as after downtime, writes still go on, and the first read
// of the window finishes the job.
type window struct {
	shape
	now, next fold // next has no set until the boundary is near
}

// A fold is the merge of a track's buckets from an instant on.
type fold struct {
	set  *zset.Set
	from int64
	// stale are copies of buckets that have left. The members still in them have
	// yet to be folded anew.
	stale []*zset.Set
}

func (w *window) folds() [2]*fold { return [2]*fold{&w.now, &w.next} }

func (b *Board) window(name string) *window {
	return &b.windows[slices.IndexFunc(b.windows, func(w window) bool { return w.name == name })]
}

func (b *Board) newWindow(s shape) window {
	buckets := b.tracks[s.unit].last(s.length)
	return window{shape: s, now: fold{set: b.names.NewSet(b.def.setTies(), b.def.foldAll(buckets)...), from: buckets[0].start}}
}

// rebuild folds a window anew from all its buckets.
func (b *Board) rebuild(w *window) {
	b.dropFold(&w.now)
	b.dropFold(&w.next)
	*w = b.newWindow(w.shape)
}

func (b *Board) dropFold(f *fold) {
	b.drop(f.set)
	b.drop(f.stale...)
	*f = fold{}
}

// slideWindows has the windows follow the tracks that are about to be set.
func (b *Board) slideWindows(tracks *[units]track) {
	for i := range b.windows {
		w := &b.windows[i]
		b.slide(w, tracks[w.unit].last(w.length)[0].start)
	}
}

// slide has a window begin at an instant. Its track must still be as it was.
func (b *Board) slide(w *window, from int64) {
	if from == w.now.from {
		return
	}
	if w.next.set != nil {
		b.dropFold(&w.now)
		w.now, w.next = w.next, fold{}
	}
	b.leaveOut(w, &w.now, from)
}

// leaveOut marks the buckets of a fold that are before an instant as stale.
func (b *Board) leaveOut(w *window, f *fold, before int64) {
	covered := b.tracks[w.unit].since(f.from)
	leaving := covered[:covered.index(before)]
	if leaving.entries() == covered.entries() {
		b.dropFold(f)
		f.set, leaving = b.names.NewSet(b.def.setTies()), nil
	}
	for _, k := range leaving {
		if k.len() > 0 {
			f.stale = append(f.stale, b.names.Copy(k.set))
		}
	}
	f.from = before
}

// backlog returns how many members have yet to be folded anew.
func (f *fold) backlog() (members int) {
	for _, stale := range f.stale {
		members += stale.Len()
	}
	return members
}

// PrepareAt returns the wall time from which [Board.Maintain] has work to do on windows,
// or math.MaxInt64. It leaves out what the first read can do unnoticed.
func (b *Board) PrepareAt() int64 {
	at := int64(forever)
	for i := range b.windows {
		w := &b.windows[i]
		if len(w.next.stale) > 0 || w.now.backlog() > unnoticed {
			return 0
		}
		at = min(at, b.prepareAt(w))
	}
	return at
}

// prepareAt returns when to start on a window's next position.
func (b *Board) prepareAt(w *window) int64 {
	// Ten million members take some seconds. Until the boundary, each event costs
	// twice, and the pages that change are held twice.
	const lead, retry = 30_000, 1000
	current := &b.tracks[w.unit].last(1)[0]
	switch {
	case w.length == 1 || w.now.set.Len() <= unnoticed:
		return forever
	case w.next.set == nil:
		return current.end - lead
	}
	// The position after that has to wait for the roll-over, which may lag behind the wall clock.
	return max(current.end+(current.end-current.start)-lead, b.maintainedAt+retry)
}

// prepare starts on a window's next position, if it is time to.
func (b *Board) prepare(w *window, now int64) {
	if at := b.prepareAt(w); w.next.set == nil && len(w.now.stale) == 0 && at != forever && now >= at {
		w.next = fold{set: b.names.Copy(w.now.set), from: w.now.from}
		b.leaveOut(w, &w.next, b.tracks[w.unit].last(w.length - 1)[0].start)
	}
}

// refresh folds up to limit stale members anew.
func (b *Board) refresh(w *window, f *fold, limit int) {
	b.drain(&f.stale, limit, func(id zset.ID) { b.refold(w, f, id) })
}

func (b *Board) refold(w *window, f *fold, id zset.ID) {
	if e, found := b.def.fold(b.tracks[w.unit].since(f.from), id); found {
		f.set.Put(e)
	} else {
		f.set.Delete(id)
	}
}

// over stands for the windows that take in a bucket. Unlike a closure it stays on the
// stack, even inside another iterator's loop.
type over struct {
	board *Board
	address
}

func (b *Board) over(a address) over { return over{b, a} }

// folds yields those of their folds that have the bucket.
func (o over) folds(yield func(*window, *fold) bool) {
	for i := range o.board.windows {
		w := &o.board.windows[i]
		for _, f := range w.folds() {
			if o.span == "" && w.unit == o.unit && f.set != nil && f.from <= o.start && !yield(w, f) {
				return
			}
		}
	}
}
