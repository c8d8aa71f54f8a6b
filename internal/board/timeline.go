package board

import (
	"slices"
	"sort"
	"time"

	"github.com/rankd/rankd/period"
)

// A timeline is, for each unit, the starts of the buckets to retain and then the
// end of the last.
type timeline [units][]int64

// timelineFor works out the buckets that a definition needs now. Those that exist
// keep their bounds, even if the zone's rules have changed since.
func (b *Board) timelineFor(def *Definition) (line timeline) {
	for unit := range units {
		n := def.retained(unit)
		if n == 0 {
			continue
		}
		around := func(ms int64) period.Period { return def.Calendar.At(unit, time.UnixMilli(ms)) }
		current, bounds := around(b.clock), b.tracks[unit].bounds()
		if bounds == nil || bounds[len(bounds)-1] < def.Calendar.Add(current, -n).Start.UnixMilli() {
			bounds = []int64{current.Start.UnixMilli()}
		}
		for last := bounds[len(bounds)-1]; last <= b.clock; last = bounds[len(bounds)-1] {
			bounds = append(bounds, around(last).End.UnixMilli())
		}
		slices.Reverse(bounds)
		for first := bounds[len(bounds)-1]; len(bounds) <= n && first > 0; first = bounds[len(bounds)-1] {
			bounds = append(bounds, around(first-1).Start.UnixMilli())
		}
		line[unit] = bounds[:min(len(bounds), n+1)]
		slices.Reverse(line[unit])
	}
	return line
}

func (t track) bounds() (bounds []int64) {
	for i := range t {
		if bounds = append(bounds, t[i].start); i == len(t)-1 {
			bounds = append(bounds, t[i].end)
		}
	}
	return bounds
}

// Advance moves the board's clock up to now, and reports whether a period has
// begun or become final. It must precede every other use of the board.
func (b *Board) Advance(now int64) (changed bool) {
	if b.setClock(now); b.clock < b.rollAt {
		return false
	}
	b.roll(b.timelineFor(&b.def))
	return true
}

func (b *Board) setClock(now int64) {
	if now > b.clock {
		if b.clock = now; b.trending != nil {
			b.turnEpoch()
		}
	}
}

// Define gives a new board its definition.
func (b *Board) Define(def Definition, now int64) {
	b.setClock(now)
	b.define(def, b.timelineFor(&def))
}

// Alter gives the board a definition that came from [Definition.Altered]. It may
// cost as much as [Board.Entries].
func (b *Board) Alter(def Definition) error {
	line := b.timelineFor(&def)
	if def.Mode == Sum && b.magnitude >= MaxScore { // the views that it fills could overflow
		trial := b.Clone()
		defer trial.Release()
		trial.reshape(def, line)
		for _, s := range trial.Views {
			if r := trial.Read(s); r.CountBelow(-MaxScore) > 0 || r.CountThrough(MaxScore) < r.Len() {
				return errOverflow
			}
		}
	}
	b.define(def, line)
	return nil
}

// Entries returns the number of entries in all the buckets.
func (b *Board) Entries() (n int) {
	for _, k := range b.buckets {
		n += k.len()
	}
	return n
}

// retime lays the tracks out anew. fresh makes the buckets that there were not.
func (b *Board) retime(line timeline, fresh func(start, end int64) bucket) {
	var tracks [units]track
	for unit, bounds := range line {
		for i := 1; i < len(bounds); i++ {
			if k := b.bucketAt(address{unit: period.Unit(unit), start: bounds[i-1]}); k != nil {
				tracks[unit] = append(tracks[unit], *k)
			} else {
				tracks[unit] = append(tracks[unit], fresh(bounds[i-1], bounds[i]))
			}
		}
	}
	for i := range b.windows {
		w := &b.windows[i]
		b.slide(w, tracks[w.unit].last(w.length)[0].start)
	}
	for unit, old := range b.tracks {
		for _, k := range old {
			if len(tracks[unit]) == 0 || k.start < tracks[unit][0].start {
				b.depart(k.set)
			}
		}
	}
	b.tracks = tracks
}

// reshape makes the views those of a definition.
func (b *Board) reshape(def Definition, line timeline) {
	if b.def.Views != nil {
		b.finalBy, b.forgottenBy = b.finalHorizon(), b.memoryHorizon()
	}
	old := b.def
	b.def = def
	for _, v := range old.Views {
		if !def.has(v.shape) {
			b.dropView(v)
		}
	}
	for _, v := range def.Views {
		if v.kind == spanView && !old.has(v.shape) {
			b.spans = append(b.spans, span{v.name, b.fill(v.from, v.to)})
		}
	}
	b.retime(line, b.fill)
	for _, v := range def.Views {
		switch {
		case old.has(v.shape):
		case v.kind == rollingView:
			b.windows = append(b.windows, b.newWindow(v.shape))
		case v.kind == trendingView:
			b.trending = b.newTrending(v.halfLife)
		}
	}
}

// dropView leaves periods to retime, since a window may still need them.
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
		b.drop(b.trending.scores, b.trending.next)
		b.depart(b.trending.recency)
		b.trending = nil
	}
}

// fill makes a bucket from the track that nests in it and reaches back furthest.
func (b *Board) fill(start, end int64) bucket {
	var source track
	reach := min(end, b.clock+1) // from when the source has every event
	for _, t := range slices.Backward(b.tracks[:]) {
		straddles := func(bound int64) bool {
			rest := t.since(bound)
			return bound <= b.clock && len(rest) > 0 && rest[0].start < bound
		}
		if len(t) > 0 && max(t[0].start, start) < reach && !straddles(start) && !straddles(end) {
			source, reach = t.since(start), max(t[0].start, start)
			source = source[:sort.Search(len(source), func(i int) bool { return source[i].start >= end })]
		}
	}
	k := bucket{start: start, end: end, incomplete: source.isIncomplete() || start < reach && b.earliest < reach}
	if source.entries() > 0 {
		k.set = b.names.NewSet(b.def.setTies(), b.def.foldAll(source)...)
	}
	return k
}

// reschedule works out when the clock next changes anything.
func (b *Board) reschedule() {
	b.rollAt, b.due = forever, 0
	for _, k := range b.buckets {
		if b.def.Late != NeverFinal && k.end != forever && k.end > b.finalHorizon() {
			b.rollAt = min(b.rollAt, k.end+b.def.Late)
		}
	}
	for _, t := range b.tracks {
		if len(t) > 0 {
			b.rollAt = min(b.rollAt, t[len(t)-1].end)
		}
	}
}
