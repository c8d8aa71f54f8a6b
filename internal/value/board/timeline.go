package board

import (
	"slices"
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
		for len(bounds) > 1 && bounds[len(bounds)-2] > b.clock { // after a rewind
			bounds = bounds[:len(bounds)-1]
		}
		if len(bounds) < 2 || bounds[len(bounds)-1] < def.Calendar.Add(current, -n).Start.UnixMilli() {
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

// Advance brings the board's clock to now, and reports whether a period has begun
// or become final, or the board has rewound. It must precede every other use.
func (b *Board) Advance(now int64) (changed bool) {
	if b.undoesLeap(now) {
		return b.Rewind(now) == nil
	}
	if b.setClock(now); b.clock < b.rollAt {
		return false
	}
	b.roll(b.timelineFor(&b.def))
	return true
}

// setClock moves the clock, if that is forward.
func (b *Board) setClock(now int64) {
	if now <= b.clock {
		return
	}
	if now-b.clock > patience {
		b.noteLeap(now)
	}
	if b.clock = now; b.trending != nil {
		b.turnEpoch()
	}
}

// A bucketMaker makes a bucket that a board did not have.
type bucketMaker func(a address, start, end int64) bucket

func emptyBucket(_ address, start, end int64) bucket { return bucket{start: start, end: end} }

// layOut returns a track with these bounds. fresh makes the buckets that there were not.
func (b *Board) layOut(unit period.Unit, bounds []int64, fresh bucketMaker) (t track) {
	for i := 1; i < len(bounds); i++ {
		a := address{unit: unit, start: bounds[i-1]}
		if k := b.bucketAt(a); k != nil {
			t = append(t, *k)
		} else {
			t = append(t, fresh(a, bounds[i-1], bounds[i]))
		}
	}
	return t
}

// retime lays all the tracks out anew, and has the windows follow.
func (b *Board) retime(line timeline, fresh bucketMaker) {
	var tracks [units]track
	for unit, bounds := range line {
		tracks[unit] = b.layOut(period.Unit(unit), bounds, fresh)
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
