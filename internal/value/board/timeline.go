package board

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/intern"
	"github.com/rankd/rankd/period"
)

// An interval is the time from one instant up to another.
type interval struct{ start, end int64 }

func (i interval) holds(at int64) bool { return i.start <= at && at < i.end }

// A series is the periods of a unit or of a named cycle, or else the one span with a name.
type series struct {
	name string
	unit period.Unit
}

func (s series) isSpan() bool { return s.name != "" && s.unit != period.Cycle }

func (s series) compare(other series) int {
	return cmp.Or(cmp.Compare(s.unit, other.unit), cmp.Compare(s.name, other.name))
}

// A grid is the retained periods of a series, oldest first and without gaps. The last is the
// current one. So "three days ago" is an index, and placing an event needs no calendar.
type grid struct {
	series
	periods []interval
}

// index returns the first period that ends after an instant, or their number.
func (g *grid) index(at int64) int {
	if n := len(g.periods); n > 0 && g.periods[n-1].holds(at) {
		return n - 1
	}
	return sort.Search(len(g.periods), func(i int) bool { return g.periods[i].end > at })
}

func (g *grid) holding(at int64) (_ interval, found bool) {
	if i := g.index(at); i < len(g.periods) && g.periods[i].holds(at) {
		return g.periods[i], true
	}
	return interval{}, false
}

func (g *grid) current() interval { return g.periods[len(g.periods)-1] }

// last returns the run of the last n periods, or of all if they are fewer.
func (g *grid) last(n int) run {
	return run{g.series, interval{g.periods[max(len(g.periods)-n, 0)].start, g.current().end}}
}

// around returns the period that holds an instant or, if the grid has none, one that would.
func (g *grid) around(calendar period.Calendar, at int64) interval {
	i := g.index(at)
	if i < len(g.periods) && g.periods[i].holds(at) {
		return g.periods[i]
	}
	p := calendar.At(g.unit, time.UnixMilli(at))
	bounds := interval{p.Start.UnixMilli(), p.End.UnixMilli()}
	if i > 0 {
		bounds.start = max(bounds.start, g.periods[i-1].end)
	}
	return bounds
}

// A timeline has a grid for each series that a definition retains, in the same order. It is
// never modified, and boards share it.
type timeline struct{ grids []grid }

var (
	noTimeline timeline
	timelines  intern.Table[timeline]
)

func shareTimeline(grids []grid) *timeline {
	line := &timeline{grids}
	var e codec.Encoder
	line.encode(&e)
	for _, g := range grids {
		address{series: g.series}.encode(&e)
	}
	return timelines.Get(e.Buffer, func() *timeline { return line })
}

// index returns the number of a series, or -1.
func (line *timeline) index(s series) int {
	for n := range line.grids {
		if line.grids[n].series == s {
			return n
		}
	}
	return -1
}

// gridOf returns an empty grid for a series that is not retained.
func (line *timeline) gridOf(s series) *grid {
	if n := line.index(s); n >= 0 {
		return &line.grids[n]
	}
	return &grid{series: s}
}

// A rollOver is how one timeline leads to another, which all the boards of a definition
// would otherwise work out for themselves.
type rollOver struct {
	from, to *timeline
	zone     *time.Location
}

// timelineFor works out the periods that a definition needs now. Those of an earlier timeline
// keep their bounds, even if the zone's rules have changed since. The result does not
// depend on how often the board has rolled over on the way.
func (b *Board) timelineFor(def *Definition, from *timeline) *timeline {
	zone := b.zone(def)
	if r := def.latestRollOver.Load(); r != nil && r.from == from && r.zone == zone &&
		!slices.ContainsFunc(r.to.grids, func(g grid) bool { return !g.current().holds(b.clock) }) {
		return r.to
	}
	grids := make([]grid, len(def.retentions))
	for n, r := range def.retentions {
		calendar := b.calendar(def, r.series)
		old, periods := from.gridOf(r.series), make([]interval, 0, r.periods)
		for at := b.clock; len(periods) < r.periods && at >= 0; {
			p := old.around(calendar, at)
			if len(periods) > 0 {
				p.end = at + 1
			}
			periods, at = append(periods, p), p.start-1
		}
		slices.Reverse(periods)
		grids[n] = grid{r.series, periods}
	}
	line := shareTimeline(grids)
	def.latestRollOver.Store(&rollOver{from, line, zone})
	return line
}

// roll begins the periods of a timeline that are new, and hides those that have left.
func (b *Board) roll(line *timeline) {
	if b.def.League != nil {
		b.closeLeague(line)
	}
	b.slideWindows(line)
	b.setTimeline(line, b.hide)
	b.pruneMerges(maxMerges)
	b.findRollAt()
}

// setTimeline has the tracks follow a timeline, and hands over the buckets that it has no room for.
func (b *Board) setTimeline(line *timeline, leave func(series, bucket)) {
	old, oldTracks := b.line, b.tracks
	if !slices.EqualFunc(old.grids, line.grids, func(g, other grid) bool { return g.series == other.series }) {
		b.tracks = make([]track, len(line.grids))
	}
	for n, t := range oldTracks {
		s := old.grids[n].series
		g := line.gridOf(s)
		t = slices.DeleteFunc(t, func(k bucket) bool {
			bounds, found := g.holding(k.start)
			leaves := !found || bounds.start != k.start
			if leaves {
				leave(s, k)
			}
			return leaves
		})
		if 2*len(t) < cap(t) {
			t = append(track(nil), t...)
		}
		if n := line.index(s); n >= 0 {
			b.tracks[n] = t
		}
	}
	b.line = line
}

// findRollAt works out when a period next begins or becomes final.
func (b *Board) findRollAt() {
	b.rollAt = forever
	for _, g := range b.line.grids {
		b.rollAt = min(b.rollAt, g.current().end)
	}
	if b.def.Late == NeverFinal {
		return
	}
	finalBy := b.horizons().finalBy
	for s := range b.slots {
		if end := s.bounds.end; end != forever && end > finalBy {
			b.rollAt = min(b.rollAt, end+b.def.Late)
		}
	}
}
