package board

import (
	"slices"
	"sort"

	"github.com/rankd/rankd/internal/value/zset"
)

// A board whose clock has been ahead can go back. Whatever is live at the true time
// then returns from the hidden part, and whatever is dated later counts as of that time.

// UndoJump takes the board back to now, after a jump has proved false. It is not
// journalled. It leaves a board alone that trusts a later time, or that [Board.Rewind]
// would refuse. It may cost as much as the board is large.
func (b *Board) UndoJump(now int64) {
	b.clock = b.recorded
	if b.trusted <= now && now < b.clock && b.checkTurnBack(now) == nil {
		b.turnBack(now, nil)
	}
}

// Rewind is UndoJump as an operation, even to before the trusted time. now must not be
// before [Time.Now].
func (b *Board) Rewind(now int64) error {
	if now >= b.recorded {
		return nil
	}
	if err := b.checkTurnBack(now); err != nil {
		return err
	}
	b.rewind(now)
	return nil
}

// turnBack sets the clock back. The tracks follow a timeline, or the calendar if that is nil.
func (b *Board) turnBack(now int64, line *timeline) {
	b.rare.dropWork()
	b.freeAll() // or garbage would come back too, if Maintain had not got to it
	for id := range b.withExtras {
		b.reviveLives(id, now)
	}

	wasTrusted := b.trusted
	b.redateTotals(now)
	known := &timeline{slices.Clone(b.line.grids)} // which may have holes
	for n := range b.tracks {
		b.tracks[n], known.grids[n].periods = b.unhide(n), nil
		for _, k := range b.tracks[n] {
			known.grids[n].periods = append(known.grids[n].periods, k.interval)
		}
	}
	b.line = known
	if t := b.trending; t != nil {
		b.redateTrending()
		if now < wasTrusted && b.earliest != forever {
			t.completeAt = now + t.lifetime()
		}
	}
	b.restamp()
	b.recent.redate(now)
	if line == nil {
		line = b.timelineFor(b.def, known)
	}
	b.retract(line, wasTrusted)
	b.editRare().grownAt = min(b.rare.grownAt, now)
	b.rebuildDerived()
	for id := range b.withExtras {
		b.recountVotes(id)
	}
}

// redateTotals sets the clock back, along with the other times that the board keeps.
func (b *Board) redateTotals(now int64) {
	for i := range b.spans {
		s := &b.spans[i]
		mayHaveMissed := b.latest >= s.end || now < b.trusted && b.earliest != forever
		s.setLacks(s.isIncomplete() || s.holds(now) && s.end != forever && mayHaveMissed, s.gaps())
	}
	if r := b.rare; now < r.alteredAt {
		floor := b.trustedFloor()
		r.floor = horizons{min(floor.finalBy, now), min(floor.forgottenBy, now-1)}
		r.earlierFloor, r.alteredAt = r.floor, now
	}
	if b.earliest != forever {
		b.earliest = min(b.earliest, now)
	}
	b.clock, b.recorded, b.trusted, b.latest = now, now, min(b.trusted, now), min(b.latest, now)
}

// redate moves the members of a set that is scored by time into the present
// millisecond, if they are later. They keep their order, as far as it has room.
func redate(times *zset.Set, now int64) {
	score := float64(now)
	for range times.Len() - times.CountBelow(float64(now+1)) {
		member, _ := times.At(times.CountBelow(float64(now + 1)))
		times.Add(slices.Clone(member), score)
		score = justAfter(score, now)
	}
}

// restamp gives the entries with stamps from the future new ones, in the same order.
func (b *Board) restamp() {
	if b.def.Ties == ByTiebreak {
		return
	}
	b.stamp = stampAt(b.clock)
	type placed struct {
		zset.Entry
		set *zset.Shared
	}
	var entries []placed
	var stamps []uint64
	for _, s := range b.storedSets() {
		if s.ties == zset.NoTies {
			continue
		}
		for e := range s.set.All {
			if stamp := b.def.tie(e.Tie); stamp > b.stamp {
				entries, stamps = append(entries, placed{e, s.set}), append(stamps, stamp)
			}
		}
	}
	slices.Sort(stamps)
	stamps = slices.Compact(stamps)
	for _, e := range entries {
		i, _ := slices.BinarySearch(stamps, b.def.tie(e.Tie))
		e.Tie = b.def.tie(b.stamp + 1 + uint64(i))
		b.ranked().Put(e.set, e.Entry)
	}
	b.stamp += uint64(len(stamps))
}

// retract lays the tracks out anew, and merges the periods that have not begun into the
// current ones. Periods that the board no longer has come back empty.
func (b *Board) retract(line *timeline, wasTrusted int64) {
	known, future := b.line, make([]track, len(b.tracks))
	for n, t := range b.tracks {
		begun := sort.Search(len(t), func(i int) bool { return t[i].start > b.clock })
		b.tracks[n], future[n] = t[:begun:begun], t[begun:]
	}
	b.setTimeline(line, b.hide)
	for n, g := range line.grids {
		for _, bounds := range g.periods {
			if p, found := known.grids[n].holding(bounds.start); !found || p.start != bounds.start {
				mayBeLost := b.expiry(g.series, bounds.end) <= wasTrusted || b.clock < b.rare.grownAt
				b.open(b.periodSlot(n, bounds)).setLacks(mayBeLost && b.earliest < bounds.end, []interval{bounds})
			}
		}
		current := b.open(b.periodSlot(n, g.current()))
		for i := range future[n] {
			for e := range future[n][i].set.All {
				b.ranked().Merge(&current.set, e, b.def.combine)
			}
			future[n][i].set.Release()
		}
	}
	for _, k := range b.buckets {
		k.setLacks(k.isIncomplete(), gapsBefore(k.gaps(), b.clock))
	}
	for n, t := range b.tracks {
		b.tracks[n] = slices.Clone(slices.DeleteFunc(t, func(k bucket) bool { return k.set.Len() == 0 && k.lacks == nil }))
	}
}
