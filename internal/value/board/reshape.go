package board

import (
	"slices"
	"sort"

	"github.com/rankd/rankd/period"
)

// Define gives a new board its definition.
func (b *Board) Define(def Definition, t *Time, now int64) {
	b.CatchUp(t)
	b.Advance(now)
	b.define(def)
}

// Alter gives the board a definition that came from [Definition.Altered]. It may
// cost as much as [Board.Entries].
func (b *Board) Alter(def Definition) error {
	if err := b.checkReshape(def); err != nil {
		return err
	}
	b.define(def)
	return nil
}

// Entries returns the number of entries in all the buckets.
func (b *Board) Entries() (n int) {
	for _, k := range b.buckets {
		n += k.len()
	}
	return n
}

// reshape makes the views those of a definition.
func (b *Board) reshape(def Definition, line timeline) {
	old := b.def
	if old.Views != nil {
		b.closeDefinition(&def)
	}
	b.def = def
	l := lineage{map[address]bool{}, map[address][]address{}}
	fill := func(a address, start, end int64) bucket { return b.fill(l, a, start, end) }
	for _, v := range old.Views {
		if !def.has(v.shape) {
			b.dropView(v)
		}
	}
	for _, v := range def.Views {
		if v.kind == spanView && !old.has(v.shape) {
			b.spans = append(b.spans, span{v.name, fill(address{span: v.name}, v.from, v.to)})
		}
	}
	tracks := b.layOut(line, fill)
	b.slideWindows(&tracks)
	b.setTracks(&tracks, b.discard)
	for _, v := range def.Views {
		switch {
		case old.has(v.shape):
		case v.kind == rollingView:
			b.windows = append(b.windows, b.newWindow(v.shape))
		case v.kind == trendingView:
			b.trending, l.isNew[trendingAddress] = b.newTrending(v.halfLife), true
		}
	}
	b.inheritVotes(l)
	b.discardPairs(b.floor.forgottenBy)
	b.trimHidden()
	b.findRollAt()
	b.estimateFreeAt()
}

// closeDefinition keeps what must be known of the present definition under the next.
func (b *Board) closeDefinition(next *Definition) {
	b.history = b.history.after(&b.def, next)
	b.floor, b.earlierFloor, b.alteredAt = b.horizons(), b.trustedHorizons(), b.clock
	for unit := range units {
		if next.retained(unit) > b.def.retained(unit) {
			b.grownAt = b.clock
		}
	}
}

// dropView leaves periods to the timeline, since a window may still need them.
func (b *Board) dropView(v View) {
	switch v.kind {
	case spanView:
		b.depart(b.bucketAt(address{span: v.name}).set)
		b.spans = slices.DeleteFunc(b.spans, func(s span) bool { return s.name == v.name })
	case rollingView:
		for _, f := range b.window(v.name).folds() {
			b.dropFold(f)
		}
		b.windows = slices.DeleteFunc(b.windows, func(w window) bool { return w.name == v.name })
	case trendingView:
		t := b.trending
		b.drop(t.scores, t.next, t.faded.scores, t.earlier.scores)
		b.depart(t.recency, t.faded.recency, t.earlier.recency)
		b.trending = nil
	}
}

// sourceFor returns the buckets to fill a new one from: those of the track that nests
// in it and reaches back furthest. They have every event from reach on.
func (b *Board) sourceFor(start, end int64) (unit period.Unit, source track, reach int64) {
	reach = min(end, b.clock+1)
	for u, t := range slices.Backward(b.tracks[:]) {
		straddles := func(bound int64) bool {
			rest := t.since(bound)
			return bound <= b.clock && len(rest) > 0 && rest[0].start < bound
		}
		if len(t) > 0 && max(t[0].start, start) < reach && !straddles(start) && !straddles(end) {
			unit, source, reach = period.Unit(u), t.since(start), max(t[0].start, start)
			source = source[:sort.Search(len(source), func(i int) bool { return source[i].start >= end })]
		}
	}
	return unit, source, reach
}

// fill makes a bucket out of those that the board has, and notes that in a lineage.
func (b *Board) fill(l lineage, a address, start, end int64) bucket {
	unit, source, reach := b.sourceFor(start, end)
	k := bucket{start: start, end: end, incomplete: source.isIncomplete()}
	if start < reach && b.earliest < reach {
		k.incomplete, k.gaps = true, []interval{{start, reach}}
	}
	l.isNew[a] = true
	for _, part := range source {
		from := address{unit: unit, start: part.start}
		k.gaps, l.heirs[from] = append(k.gaps, part.gaps...), append(l.heirs[from], a)
	}
	if source.entries() > 0 {
		k.set = b.names.NewSet(b.def.setTies(), b.def.foldAll(source)...)
	}
	return k
}
