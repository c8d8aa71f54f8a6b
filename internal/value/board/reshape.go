package board

import (
	"slices"
	"sort"
)

// Define gives a new board its definition.
func (b *Board) Define(def *Definition, t *Time, now int64) {
	b.CatchUp(t)
	b.Advance(now)
	b.define(def.shared())
}

// Alter gives the board a definition that came from [Definition.Altered]. Unless it has been
// prepared, it may cost as much as [Board.Entries].
func (b *Board) Alter(def *Definition) error {
	def = def.shared()
	if err := b.checkReshape(def); err != nil {
		return err
	}
	b.define(def)
	return nil
}

// Entries returns the number of entries in all the buckets.
func (b *Board) Entries() (n int) {
	for _, k := range b.buckets {
		n += k.set.Len()
	}
	return n
}

// eachNewSlot visits the spans of a definition and the periods of its timeline that the board lacks.
func (b *Board) eachNewSlot(def *Definition, line *timeline, visit func(address, interval)) {
	for _, s := range def.spans {
		if !b.def.has(s) {
			visit(spanAddress(s.name), s.bounds)
		}
	}
	for _, g := range line.grids {
		for _, bounds := range g.periods {
			a := address{g.series, bounds.start}
			if _, found := b.slotAt(a); !found {
				visit(a, bounds)
			}
		}
	}
}

// reshape makes the views those of a definition, which must be shared.
func (b *Board) reshape(def *Definition, line *timeline) {
	old := b.def
	var l lineage
	filled := map[address]bucket{}
	if old != undefined {
		l = lineage{map[address]bool{}, map[address][]address{}}
		b.eachNewSlot(def, line, func(a address, bounds interval) { filled[a] = b.fill(l, a, bounds) })
		b.closeDefinition(def)
		b.rare.dropWork()
	}
	for _, v := range old.Views {
		if !def.has(v.shape) {
			b.dropView(v)
		}
	}
	spans := make([]bucket, len(def.spans))
	for n, s := range def.spans {
		spans[n].interval = s.bounds
		if old.has(s) {
			spans[n] = b.spans[old.spanIndex(s.name)]
		}
	}
	b.def, b.spans = def, spans
	b.slideWindows(line)
	b.setTimeline(line, b.discard)
	for a, k := range filled {
		if s, _ := b.slotAt(a); k.set.Len() > 0 || k.lacks != nil {
			*b.open(s) = k
		}
	}
	for _, v := range def.Views {
		switch {
		case old.has(v.shape):
		case v.kind == rollingView:
			b.windows = append(b.windows, b.newWindow(v.shape))
		case v.kind == trendingView:
			b.trending = b.newTrending(v.halfLife)
			l.noteNew(trendingAddress)
		}
	}
	b.inheritVotes(l)
	b.discardPairs(b.rare.floor.forgottenBy)
	b.trimHidden()
	b.findRollAt()
	b.estimateFreeAt()
	b.scheduleFreezing(b.clock)
}

// closeDefinition keeps what must be known of the present definition under the next.
func (b *Board) closeDefinition(next *Definition) {
	r := b.editRare()
	r.history = r.history.after(b.def, next)
	r.floor, r.earlierFloor, r.alteredAt = b.horizons(), b.trustedHorizons(), b.clock
	if slices.ContainsFunc(next.retentions, func(r retention) bool { return r.periods > b.def.retained(r.series) }) {
		r.grownAt = b.clock
	}
}

// dropView leaves periods to the timeline, since a window may still need them.
func (b *Board) dropView(v View) {
	switch v.kind {
	case spanView:
		b.depart(b.spans[b.def.spanIndex(v.name)].set)
	case rollingView:
		b.window(v.shape).release()
		b.windows = slices.DeleteFunc(b.windows, func(w window) bool { return w.isOf(v.shape) })
	case trendingView:
		for _, s := range b.trending.sets() {
			b.depart(*s)
		}
		b.trending = nil
	}
}

// sourceFor returns the periods to fill a new bucket from: those of the series that nests
// in it and reaches back furthest. They have every event from reach on.
func (b *Board) sourceFor(target interval) (source run, reach int64) {
	reach = min(target.end, b.clock+1)
	for _, g := range slices.Backward(b.line.grids) {
		straddles := func(bound int64) bool {
			p, found := g.holding(bound)
			return bound <= b.clock && found && p.start < bound
		}
		if from := max(g.periods[0].start, target.start); from < reach && !straddles(target.start) && !straddles(target.end) {
			last := sort.Search(len(g.periods), func(i int) bool { return g.periods[i].start >= target.end }) - 1
			source, reach = run{g.series, interval{from, g.periods[last].end}}, from
		}
	}
	return source, reach
}

// fill makes a bucket out of those that the board has, and notes that in a lineage.
func (b *Board) fill(l lineage, a address, bounds interval) bucket {
	source, reach := b.sourceFor(bounds)
	parts := b.bucketsIn(source)
	isIncomplete, gaps := parts.isIncomplete(), []interval(nil)
	if bounds.start < reach && b.earliest < reach {
		isIncomplete, gaps = true, []interval{{bounds.start, reach}}
	}
	for _, part := range parts {
		gaps = append(gaps, part.gaps()...)
	}
	l.noteNew(a)
	for _, p := range b.line.gridOf(source.series).periods {
		if from := (address{source.series, p.start}); source.holds(p.start) {
			l.heirs[from] = append(l.heirs[from], a)
		}
	}
	k := bucket{interval: bounds}
	k.setLacks(isIncomplete, gaps)
	if parts.entries() > 0 {
		k.set = b.merged(source).Clone()
	}
	return k
}
