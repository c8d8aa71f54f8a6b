package board

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/value/zset"
	"github.com/rankd/rankd/period"
)

// A Selection is what the name of a view means at present. It is valid until the
// board's clock or definition changes.
type Selection struct {
	// Start and End are its bounds, or both 0 if it has none.
	Start, End int64
	Final      bool
	Sealed     bool
	Incomplete bool
	// Gone is the error to give if it is a period past KEEP, which is empty.
	Gone error
	// Room, if the caller sets it, spares [Board.Read] an allocation.
	Room *zset.Room

	view     *View // nil for voters
	votersOf []byte
	// For periods, how many back its first and last are; negative in the future.
	oldest, newest int
	isRange, dated bool
	// For the sums of a dimension, place has no group.
	place  Place
	isSums bool
}

// First selects the board's first view.
func (b *Board) First() Selection { return b.selectView(&b.def.Views[0]) }

// Select reads the part of a key that follows the board's name and '@'.
func (b *Board) Select(name []byte) (Selection, error) {
	if member, found := bytes.CutPrefix(name, []byte("voters:")); found {
		return Selection{votersOf: member}, nil
	}
	name, suffix, hasSuffix := bytes.Cut(name, []byte("/"))
	s, err := b.selectWhole(name)
	if err == nil && hasSuffix {
		err = b.selectPlace(&s, suffix)
	}
	return s, err
}

// selectPlace reads "country" or "country:NZ".
func (b *Board) selectPlace(s *Selection, suffix []byte) error {
	dimension, group, hasGroup := bytes.Cut(suffix, []byte(":"))
	s.place, s.isSums = b.def.Place(dimension, group), !hasGroup
	isLeague := s.place.Dimension == leagueDimension && b.def.League != nil
	switch {
	case s.view.kind == trendingView:
		return errNoTrendingGroups
	case isLeague && !b.hasLeague(s):
		return fmt.Errorf("cohorts exist only on a single %s, as in %[1]s/league:1-1", b.def.League.Period)
	case isLeague && s.isSums:
		return errors.New("a league has no view of sums: name a cohort, as in /league:1-1")
	case !isLeague && !slices.Contains(b.def.Dimensions, s.place.Dimension):
		return b.def.noSuchDimension(s.place.Dimension)
	case s.isSums && b.def.Ascending:
		return fmt.Errorf("a board with ORDER asc has no view of sums: name a group, as in /%s:name", s.place.Dimension)
	}
	return checkGroupName(group)
}

var errNoTrendingGroups = errors.New("trending has no groups: only periods, spans, windows and ranges do")

// CheckHasGroups returns an error unless the selection is a view that a suffix may follow.
func (s *Selection) CheckHasGroups() error {
	switch {
	case s.IsVoters() || !s.place.isMain():
		return errors.New("this takes a period, a span, a window or a range, with no group after it")
	case s.view.kind == trendingView:
		return errNoTrendingGroups
	}
	return s.Gone
}

// selectWhole reads the name of a view with no suffix.
func (b *Board) selectWhole(name []byte) (s Selection, err error) {
	for i := range b.def.Views {
		if v := &b.def.Views[i]; v.name == string(name) {
			return b.selectView(v), nil
		}
	}
	from, to, isRange := bytes.Cut(name, []byte(".."))
	s, err = b.selectPeriod(from)
	if err != nil || !isRange {
		return s, err
	}
	last, err := b.selectPeriod(to)
	if err != nil {
		return s, err
	}
	switch {
	case s.view != last.view:
		return s, fmt.Errorf("a range is of one kind of period, not from %s to %s", s.view.name, last.view.name)
	case s.Gone != nil || last.Gone != nil:
		return s, fmt.Errorf("the range reaches past KEEP: %w", cmp.Or(s.Gone, last.Gone))
	case s.Start > last.Start:
		return s, errors.New("a range goes from the older period to the newer, as in day-7..day-1")
	}
	s.End, s.newest, s.isRange, s.dated = last.End, last.newest, true, s.dated || last.dated
	if n := s.oldest - max(s.newest, 0) + 1; n > MaxPeriods {
		return s, fmt.Errorf("a range has at most %d periods, and this one has %d", MaxPeriods, n)
	}
	b.findFinality(&s)
	return s, nil
}

// findFinality says of a period or a range whether all its periods are sealed, and whether all are that or final.
func (b *Board) findFinality(s *Selection) {
	s.Final, s.Sealed = false, false
	if s.newest < 0 || s.End > b.clock {
		return
	}
	sealed, finalBy := 0, b.horizons().finalBy
	buckets, g := b.bucketsIn(b.runOf(s)), b.line.gridOf(s.view.series())
	for i := len(buckets) - 1; i >= 0 && buckets[i].isSealed() && buckets[i].interval == g.periods[len(g.periods)-1-s.newest-sealed]; i-- {
		sealed++
	}
	s.Sealed = sealed == s.oldest-s.newest+1
	s.Final = s.Sealed || g.periods[len(g.periods)-1-s.newest-sealed].end <= finalBy
}

func (b *Board) selectView(v *View) Selection {
	s := Selection{view: v}
	switch v.kind {
	case periodView:
		return b.selectBack(v, 0)
	case spanView:
		k := &b.spans[b.def.spanIndex(v.name)]
		s.Incomplete = k.isIncomplete()
		if k.end != forever {
			s.Start, s.End, s.Sealed = k.start, k.end, k.isSealed()
			s.Final = s.Sealed || k.end <= b.horizons().finalBy
		}
	case rollingView:
		r := b.line.gridOf(v.series()).last(v.length)
		s.Start, s.End, s.Incomplete = r.start, r.end, b.bucketsIn(r).isIncomplete()
	case trendingView:
		s.Incomplete = b.clock < b.trending.completeAt
	}
	return s
}

// selectBack selects the period n before the current one.
func (b *Board) selectBack(v *View, n int) Selection {
	s, g := Selection{view: v, oldest: n, newest: n}, b.line.gridOf(v.series())
	if kept := min(v.keep, len(g.periods)-1); n > kept { // a grid stops at 1970
		s.Gone = fmt.Errorf("that %s is past KEEP: the board keeps the current one and %d before it", v.name, kept)
		return s
	}
	p := g.periods[len(g.periods)-1-n]
	s.Start, s.End = p.start, p.end
	b.findFinality(&s)
	s.Incomplete = b.bucketsIn(run{g.series, p}).isIncomplete()
	return s
}

// selectPeriod reads "day", "day-1" or "day:2027-01-02".
func (b *Board) selectPeriod(name []byte) (s Selection, err error) {
	end := bytes.IndexAny(name, "-:")
	if end < 0 {
		end = len(name)
	}
	v := b.def.view(string(name[:end]))
	switch {
	case v == nil:
		return s, b.def.noSuchView(string(name))
	case v.kind != periodView:
		return s, fmt.Errorf("%s is not a period, so it has no dates, offsets or ranges", v.name)
	case end == len(name):
		return b.selectBack(v, 0), nil
	case name[end] == '-':
		n, ok := protocol.ParseInt(name[end+1:])
		if !ok || n < 0 {
			return s, fmt.Errorf("%s does not say how many periods back: write it as in %s-1", quote(name), v.name)
		}
		return b.selectBack(v, int(min(n, MaxKeep+1))), nil
	}

	p, err := b.calendar(b.def, v.series()).Parse(v.unit, string(name[end+1:]))
	if err != nil {
		return s, err
	}
	// By its middle, in case the zone's rules have moved its bounds since it began.
	g, middle := b.line.gridOf(v.series()), (p.Start.UnixMilli()+p.End.UnixMilli())/2
	switch i := g.index(middle); {
	case i == len(g.periods):
		s = Selection{view: v, oldest: -1, newest: -1, Start: p.Start.UnixMilli(), End: p.End.UnixMilli()}
	case middle < g.periods[0].start:
		s = b.selectBack(v, MaxKeep+1)
	default:
		s = b.selectBack(v, len(g.periods)-1-i)
	}
	s.dated = true
	return s, nil
}

// runOf returns the periods of a period, a range or a window that have begun.
func (b *Board) runOf(s *Selection) run {
	r := run{series: s.view.series()}
	if s.Gone == nil && s.oldest >= 0 {
		r.interval = interval{s.Start, s.End}
	}
	if s.oldest >= 0 && s.newest < 0 {
		r.end = b.line.gridOf(r.series).current().end
	}
	return r
}

// bucketsOf returns the buckets of any view but voters and trending.
func (b *Board) bucketsOf(s *Selection) track {
	if s.view.kind == spanView {
		n := b.def.spanIndex(s.view.name)
		return b.spans[n : n+1]
	}
	return b.bucketsIn(b.runOf(s))
}

func (s *Selection) scope() scope { return scope{s.place.Dimension, string(s.place.Group), s.isSums} }

// IsSums reports whether it ranks the groups of a dimension, not members.
func (s *Selection) IsSums() bool { return s.isSums }

// IsGroup reports whether it is one group or cohort.
func (s *Selection) IsGroup() bool { return !s.place.isMain() && !s.isSums }

// IsRange reports whether reading it means merging periods.
func (s *Selection) IsRange() bool { return s.isRange }

// IsVoters reports whether it is the voters of a member, not a ranking of members.
func (s *Selection) IsVoters() bool { return s.view == nil }

// slotOf returns the one period or span that a correction is for.
func (b *Board) slotOf(s *Selection) (slot, error) {
	target, err := b.slotNamed(s)
	if err == nil && s.Sealed {
		err = fmt.Errorf("that %s is sealed, and takes no more writes", s.view.name)
	}
	return target, err
}

// slotNamed also takes one that is sealed.
func (b *Board) slotNamed(s *Selection) (slot, error) {
	switch {
	case s.isSums:
		return slot{}, fmt.Errorf("the sums of a dimension follow from its groups: name one group of the period, as in /%s:name", s.place.Dimension)
	case s.IsVoters() || s.isRange || s.view.kind == rollingView || s.view.kind == trendingView:
		return slot{}, errors.New("only a single period, all or a span can be corrected or sealed: the other views follow from those")
	case s.view.kind == spanView:
		return b.spanSlot(b.def.spanIndex(s.view.name)), nil
	case s.Gone != nil:
		return slot{}, s.Gone
	case s.oldest < 0:
		return slot{}, fmt.Errorf("that %s has not begun: it starts at %s", s.view.name, formatTime(s.Start))
	}
	return b.periodSlot(b.line.index(s.view.series()), interval{s.Start, s.End}), nil
}

func (b *Board) periodOf(s *Selection) period.Period {
	return b.calendar(b.def, s.view.series()).At(s.view.unit, time.UnixMilli(s.Start))
}

// Expiry returns when a period, or the first of a range, passes KEEP. For other
// views it returns 0.
func (b *Board) Expiry(s *Selection) int64 {
	if s.IsVoters() || s.view.kind != periodView || s.Gone != nil {
		return 0
	}
	return b.calendar(b.def, s.view.series()).Expiry(b.periodOf(s), s.view.keep).UnixMilli()
}

// Views yields every retained period, newest first, and every other view.
func (b *Board) Views(yield func(name string, s *Selection) bool) {
	for i := range b.def.Views {
		v := &b.def.Views[i]
		s := b.selectView(v)
		if v.kind != periodView && !yield(v.name, &s) {
			return
		}
		for ; v.kind == periodView && s.Gone == nil; s = b.selectBack(v, s.oldest+1) {
			if !yield(v.name+":"+b.calendar(b.def, v.series()).Name(b.periodOf(&s)), &s) {
				return
			}
		}
	}
}
