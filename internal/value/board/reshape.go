package board

import (
	"cmp"
	"fmt"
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
	if err := cmp.Or(b.checkMoves(def), b.checkReshape(def)); err != nil {
		return err
	}
	for _, s := range def.spans {
		if slices.Contains(def.moved, s.name) {
			b.moveSpan(s.name, s.bounds)
		}
	}
	b.define(def.shared())
	return nil
}

// checkMoves returns why a definition cannot move the bounds of spans as it does, or nil.
func (b *Board) checkMoves(def *Definition) error {
	for _, s := range def.spans {
		if !slices.Contains(def.moved, s.name) {
			continue
		}
		old := b.def.view(s.name).bounds
		for _, bound := range [...][2]int64{{old.start, s.bounds.start}, {old.end, s.bounds.end}} {
			if passed := min(bound[0], bound[1]); bound[0] != bound[1] && passed <= b.clock {
				return fmt.Errorf("a bound of %s cannot move from or to %s, which has passed: to start the span afresh, DROP it first", s.name, formatTime(passed))
			}
		}
	}
	return nil
}

// moveSpan is the operation.
func (b *Board) moveSpan(name string, bounds interval) {
	bounds.encode(b.note(opMoveSpan, []byte(name)))
	def := new(*b.def)
	def.Views = slices.Clone(def.Views)
	def.view(name).bounds = bounds
	def.derive()
	b.editRare().history = b.rare.history.after(b.def, def)
	b.def, b.spans[def.spanIndex(name)].interval = def.shared(), bounds
}

// Entries returns the number of entries in all the buckets.
func (b *Board) Entries() (n int) {
	for _, k := range b.buckets {
		n += k.len()
	}
	return n
}

// eachNewSlot visits the spans of a definition and the periods of its timeline that the board lacks.
func (b *Board) eachNewSlot(def *Definition, line *timeline, visit func(address, interval)) {
	for _, s := range def.spans {
		if !b.def.has(s) && !slices.Contains(def.moved, s.name) {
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
		l = lineage{isNew: map[address]bool{}, heirs: map[address][]address{}}
		l.dropped = b.reshapeDimensions(def)
		b.eachNewSlot(def, line, func(a address, bounds interval) { filled[a] = b.fill(l, a, bounds) })
		b.closeDefinition(def)
		b.rare.dropWork()
	} else if def.League != nil {
		b.editRare().league = newLeague()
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
		if s, _ := b.slotAt(a); k.hasMembers() || k.isMarked() {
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
		b.departBucket(b.spans[b.def.spanIndex(v.name)])
	case rollingView:
		b.window(v.shape).release()
		b.windows = slices.DeleteFunc(b.windows, func(w window) bool { return w.isOf(v.shape) })
	case trendingView:
		for _, s := range b.trending.sets() {
			b.depart(sheet{set: *s})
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
	k.sheet = b.mergedCopy(source)
	// A sealed part still shows members that have since been concealed or banned.
	for id := range b.concealedIDs {
		b.ranker().take(&k.sheet, id)
		for _, h := range b.ranker().foldHoldings(parts, everything, id, b.sheetsOf(id)) {
			b.ranker().put(&k.editNotes().shadow, h)
		}
	}
	if slices.ContainsFunc(parts, func(part bucket) bool { return part.isSealed() }) {
		for member := range b.Banned() {
			if id, found := b.names.Find(member); found && k.has(id) {
				b.ranker().take(b.sheetOf(&k, id), id)
			}
		}
	}
	return k
}
