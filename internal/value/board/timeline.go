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
// keep their bounds, even if the zone's rules have changed since. The result does not
// depend on how often the board has rolled over on the way.
func (b *Board) timelineFor(def *Definition) (line timeline) {
	calendar := b.calendar(def)
	for unit := range units {
		var bounds []int64
		for n, at := def.retained(unit), b.clock; n > 0 && at >= 0; n-- {
			around := b.tracks[unit].around(calendar, unit, at)
			if bounds == nil {
				bounds = append(bounds, around.to)
			}
			bounds, at = append(bounds, around.from), around.from-1
		}
		slices.Reverse(bounds)
		line[unit] = bounds
	}
	return line
}

// around returns the bounds of the bucket that holds an instant or, if the track has
// none, of one that would.
func (t track) around(calendar period.Calendar, unit period.Unit, at int64) interval {
	i := t.index(at)
	if i < len(t) && t[i].holds(at) {
		return interval{t[i].start, t[i].end}
	}
	p := calendar.At(unit, time.UnixMilli(at))
	bounds := interval{p.Start.UnixMilli(), p.End.UnixMilli()}
	if i > 0 {
		bounds.from = max(bounds.from, t[i-1].end)
	}
	return bounds
}

func (t track) bounds() (bounds []int64) {
	for i := range t {
		bounds = append(bounds, t[i].start)
	}
	if len(t) > 0 {
		bounds = append(bounds, t[len(t)-1].end)
	}
	return bounds
}

// roll begins the periods of a timeline that are new, and hides those that have left.
func (b *Board) roll(line timeline) {
	tracks := b.layOut(line, func(_ address, start, end int64) bucket { return bucket{start: start, end: end} })
	b.slideWindows(&tracks)
	b.setTracks(&tracks, b.hide)
	b.findRollAt()
}

// layOut returns the tracks of a timeline. fresh makes the buckets that there were not.
func (b *Board) layOut(line timeline, fresh func(a address, start, end int64) bucket) (tracks [units]track) {
	for unit, bounds := range line {
		for i := 1; i < len(bounds); i++ {
			a := address{unit: period.Unit(unit), start: bounds[i-1]}
			if k := b.bucketAt(a); k != nil {
				tracks[unit] = append(tracks[unit], *k)
			} else {
				tracks[unit] = append(tracks[unit], fresh(a, bounds[i-1], bounds[i]))
			}
		}
	}
	return tracks
}

// setTracks replaces the tracks, and hands over the buckets that they no longer have.
func (b *Board) setTracks(tracks *[units]track, leave func(period.Unit, bucket)) {
	for unit, old := range b.tracks {
		for _, k := range old {
			if tracks[unit].find(k.start) == nil {
				leave(period.Unit(unit), k)
			}
		}
	}
	b.tracks = *tracks
}

// findRollAt works out when a period next begins or becomes final.
func (b *Board) findRollAt() {
	b.rollAt = forever
	finalBy := b.horizons().finalBy
	for _, k := range b.buckets {
		if b.def.Late != NeverFinal && k.end != forever && k.end > finalBy {
			b.rollAt = min(b.rollAt, k.end+b.def.Late)
		}
	}
	for _, t := range b.tracks {
		if len(t) > 0 {
			b.rollAt = min(b.rollAt, t[len(t)-1].end)
		}
	}
}
