package board

import "github.com/rankd/rankd/internal/value/zset"

// Some reads and writes take as long as a board is large. Each has a method that prepares it in
// short steps, between which the caller lets go of the board's lock. Preparing is optional, and
// changes no state.

// A Task is what to do with no lock held, before the next step. The zero Task is only a pause.
type Task struct {
	Memory int // that it needs, in bytes
	Run    func()
}

// pause is the Task between two steps under the lock.
var pause = new(Task)

// Prepare does a step towards a quick [Board.Read], and returns nil if that needs no more.
func (b *Board) Prepare(s *Selection, cache *Cache) *Task {
	switch {
	case s.IsVoters():
	case s.isRange:
		return b.prepareRuns(cache, b.runOf(s))
	case s.view.kind == rollingView:
		return b.prepareWindow(b.window(s.view.shape), cache)
	case s.view.kind == trendingView && b.overdue() > unnoticed:
		b.moveFadedAside(unnoticed)
		return pause
	}
	return nil
}

// prepareRuns has the merges of some runs built and brought up to date.
func (b *Board) prepareRuns(cache *Cache, runs ...run) *Task {
	var builds []func() zset.Shared
	var behind *fold
	memory := 0
	for _, r := range runs {
		if buckets := b.bucketsIn(r); len(buckets) < 2 || buckets.entries() <= zset.Few/4 {
			continue
		}
		_, c := b.mergeOf(r, cache)
		if !c.isBuilt.Load() && b.bucketsIn(r).entries() > unnoticed {
			builds, memory = append(builds, c.build), memory+buildingSize*b.mostIn(r)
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
	if task := b.prepareRuns(cache, r); task != nil {
		return task
	}
	set := b.merged(r).Clone()
	f.release()
	f.set = set
	if m, c := b.findMerge(r); m != nil {
		m.drop()
		c.release()
	}
	return nil
}

// PrepareAlter is Prepare for [Board.Alter].
func (b *Board) PrepareAlter(def *Definition, cache *Cache) *Task {
	var runs []run
	def = def.shared()
	b.eachNewSlot(def, b.timelineFor(def, b.line), func(_ address, bounds interval) {
		source, _ := b.sourceFor(bounds)
		runs = append(runs, source)
	})
	return b.prepareRuns(cache, runs...)
}
