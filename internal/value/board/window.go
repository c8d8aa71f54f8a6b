package board

import "slices"

// A window is the fold of a series' last few periods. When it moves, only the members of
// the bucket that leaves are affected.
//
// They are folded anew ahead of the boundary, a few at a time, in a copy-on-write
// clone that takes the same events meanwhile. At the boundary the clone is swapped
// in. If it is not ready, as after downtime, writes still go on, and a read of the window
// has the job finished first; see [Board.Prepare].
type window struct {
	length int
	now    *fold
	next   *fold // nil until the boundary is near
}

// folds returns now and next, or now alone.
func (w *window) folds() []*fold {
	if w.next == nil {
		return []*fold{w.now}
	}
	return []*fold{w.now, w.next}
}

func (w *window) release() {
	for _, f := range w.folds() {
		f.release()
	}
}

func (w *window) isOf(s shape) bool { return w.length == s.length && w.now.unit == s.unit }

func (b *Board) window(s shape) *window {
	return &b.windows[slices.IndexFunc(b.windows, func(w window) bool { return w.isOf(s) })]
}

// newWindow returns a window in which every member is stale.
func (b *Board) newWindow(s shape) window {
	f := &fold{run: b.line.gridOf(s.series()).last(s.length), scope: everything}
	f.end = forever
	for _, k := range b.bucketsIn(f.run) {
		f.stale.push(k.sheet.clone())
	}
	return window{length: s.length, now: f}
}

// slideWindows has the windows follow a timeline that is about to be set.
func (b *Board) slideWindows(line *timeline) {
	for i := range b.windows {
		w := &b.windows[i]
		start := line.gridOf(w.now.series).last(w.length).start
		if start == w.now.start {
			continue
		}
		if w.next != nil {
			w.now.release()
			w.now, w.next = w.next, nil
		}
		b.leaveOut(w.now, start)
	}
}

// leaveOut marks the members of a fold's buckets that are before an instant as stale.
func (b *Board) leaveOut(f *fold, before int64) {
	covered := b.bucketsIn(f.run)
	leaving := covered[:covered.index(before)]
	if leaving.entries() == covered.entries() {
		f.release()
		leaving = nil
	}
	for _, k := range leaving {
		f.stale.push(k.sheet.clone())
	}
	f.start = before
}

// windowsDueAt returns the wall time from which Maintain has work to do on windows. It leaves
// out what the first read can do unnoticed.
func (b *Board) windowsDueAt() int64 {
	at := int64(forever)
	for i := range b.windows {
		w := &b.windows[i]
		if w.next != nil && !w.next.stale.isEmpty() || w.now.stale.len() > unnoticed {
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
	const lead = 30_000
	if w.length == 1 || w.now.len() <= unnoticed {
		return forever
	}
	current := b.line.gridOf(w.now.series).current()
	if w.next == nil {
		return current.end - lead
	}
	// The position after that has to wait for the roll-over, which may lag behind the wall clock.
	return max(current.end+(current.end-current.start)-lead, b.rare.retryAt)
}

// maintainWindows does a step of the work on windows, and reports whether there was any.
func (b *Board) maintainWindows(now int64) (worked bool) {
	for i := range b.windows {
		w := &b.windows[i]
		switch at := b.prepareAt(w); {
		case at == forever || now < at:
		case w.next != nil:
			b.editRare().retryAt = now + retryInterval
		case w.now.stale.isEmpty():
			w.next = w.now.clone()
			b.leaveOut(w.next, b.line.gridOf(w.now.series).last(w.length-1).start)
		}
		for _, f := range w.folds() {
			if !f.stale.isEmpty() {
				b.refresh(f, step)
				return true
			}
		}
	}
	return false
}
