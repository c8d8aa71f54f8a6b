package board

// Some reads and writes take as long as a board is large. Each has a method that prepares it in
// short steps, between which the caller lets go of the board's lock. Preparing is optional, and
// changes no state.

// A Task is what to do with no lock held, before the next step. The zero Task is only a pause.
type Task struct {
	Memory int // that it needs, in bytes
	Run    func()
}

// fewToMerge is how many entries each read may merge for itself.
const fewToMerge = 64

// pause is the Task between two steps under the lock.
var pause = new(Task)

// Prepare does a step towards a quick [Board.Read], and returns nil if that needs no more.
func (b *Board) Prepare(s *Selection, cache *Cache) *Task {
	if task := b.prepareView(s, cache); task != nil || !s.isSums {
		return task
	}
	// A step grows with what is left, so that it outruns the writes.
	if p := b.sheetFor(s).partition(s.place.Dimension); p != nil && len(p.unranked) > 4*unnoticed {
		p.rankSums(4*unnoticed + len(p.unranked)/256)
		return pause
	}
	return nil
}

func (b *Board) prepareView(s *Selection, cache *Cache) *Task {
	switch {
	case s.IsVoters():
	case s.isRange:
		return b.prepareRuns(cache, b.scopeToMerge(s), b.runOf(s))
	case s.view.kind == rollingView:
		return b.prepareWindow(b.window(s.view.shape), cache)
	case s.view.kind == trendingView && b.overdue() > unnoticed:
		b.moveFadedAside(unnoticed)
		return pause
	}
	return nil
}

// prepareRuns has the merges of some runs built and brought up to date.
func (b *Board) prepareRuns(cache *Cache, sc scope, runs ...run) *Task {
	var builds []func() sheet
	var behind *fold
	memory := 0
	for _, r := range runs {
		entries := b.entriesIn(r, sc)
		if len(b.bucketsIn(r)) < 2 || entries <= fewToMerge {
			continue
		}
		m, c := b.mergeOf(r, sc, cache)
		if !c.isBuilt.Load() && entries > unnoticed {
			builds, memory = append(builds, c.build), memory+buildingFactor*m.size
			continue
		}
		c.install()
		if c.stale.len() > unnoticed {
			behind = &c.fold
		}
	}
	if builds != nil {
		return &Task{memory, func() {
			for _, build := range builds {
				build()
			}
		}}
	}
	if behind == nil {
		return nil
	}
	b.refresh(behind, unnoticed)
	return pause
}

func (b *Board) prepareWindow(w *window, cache *Cache) *Task {
	f := w.now
	if f.stale.len() <= unnoticed {
		return nil
	}
	if !b.isFarBehind(f) {
		b.refresh(f, unnoticed)
		return pause
	}
	r := b.line.gridOf(f.series).last(w.length)
	if task := b.prepareRuns(cache, everything, r); task != nil {
		return task
	}
	f.release()
	f.sheet = b.mergedCopy(r)
	if m, c := b.findMerge(r, everything); m != nil {
		m.drop()
		c.release()
	}
	return nil
}

// PrepareAlter is Prepare for [Board.Alter].
func (b *Board) PrepareAlter(def *Definition, cache *Cache) *Task {
	var runs []run
	b.eachNewSlot(def, b.timelineFor(def.shared(), b.line), func(_ address, bounds interval) {
		source, _ := b.sourceFor(bounds)
		runs = append(runs, source)
	})
	return b.prepareRuns(cache, everything, runs...)
}
