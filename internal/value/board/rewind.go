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
	b.freeAll() // or garbage would come back too, if Maintain had not got to it
	for id := range b.names.All {
		if b.extraOf(id) != nil {
			b.reviveLives(id, now)
		}
	}

	wasTrusted := b.trusted
	b.redateTotals(now)
	for unit := range units {
		b.unhide(unit)
	}
	if t := b.trending; t != nil {
		b.redateTrending()
		if now < wasTrusted && b.earliest != forever {
			t.completeAt = now + t.lifetime()
		}
	}
	b.restamp()
	for _, times := range []*zset.Set{b.ids, b.offs, b.offTimes} {
		redate(times, now)
	}
	if line == nil {
		line = new(b.timelineFor(&b.def))
	}
	b.retract(*line, wasTrusted)
	b.grownAt = min(b.grownAt, now)
	b.rebuildDerived()
	for id := range b.names.All {
		if b.extraOf(id) != nil {
			b.recountVotes(id)
		}
	}
}

// redateTotals sets the clock back, along with the other times that the board keeps.
func (b *Board) redateTotals(now int64) {
	for i := range b.spans {
		s := &b.spans[i]
		mayHaveMissed := b.latest >= s.end || now < b.trusted && b.earliest != forever
		s.incomplete = s.incomplete || s.holds(now) && s.end != forever && mayHaveMissed
	}
	if now < b.alteredAt {
		floor := b.trustedFloor()
		b.floor = horizons{min(floor.finalBy, now), min(floor.forgottenBy, now-1)}
		b.earlierFloor, b.alteredAt = b.floor, now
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
		set *zset.Set
	}
	var entries []placed
	var stamps []uint64
	for _, s := range b.storedSets() {
		if *s.set == nil || s.ties == zset.NoTies {
			continue
		}
		for e := range (*s.set).Entries {
			if stamp := b.def.tie(e.Tie); stamp > b.stamp {
				entries, stamps = append(entries, placed{e, *s.set}), append(stamps, stamp)
			}
		}
	}
	slices.Sort(stamps)
	stamps = slices.Compact(stamps)
	for _, e := range entries {
		i, _ := slices.BinarySearch(stamps, b.def.tie(e.Tie))
		e.Tie = b.def.tie(b.stamp + 1 + uint64(i))
		e.set.Put(e.Entry)
	}
	b.stamp += uint64(len(stamps))
}

// retract lays the tracks out anew, and merges the periods that have not begun into the
// current ones. Periods that the board no longer has come back empty.
func (b *Board) retract(line timeline, wasTrusted int64) {
	var future [units]track
	for unit, t := range b.tracks {
		begun := sort.Search(len(t), func(i int) bool { return t[i].start > b.clock })
		b.tracks[unit], future[unit] = t[:begun], t[begun:]
	}
	tracks := b.layOut(line, func(a address, start, end int64) bucket {
		mayBeLost := b.expiry(a.unit, end) <= wasTrusted || b.clock < b.grownAt
		return bucket{start: start, end: end, incomplete: mayBeLost && b.earliest < end, gaps: []interval{{start, end}}}
	})
	b.setTracks(&tracks, b.hide)
	for unit, t := range future {
		for e := range t.all {
			b.setOf(&b.tracks[unit].last(1)[0]).Merge(e, b.def.combine)
		}
		for _, k := range t {
			b.drop(k.set)
		}
	}
	for _, k := range b.buckets {
		k.gaps = gapsBefore(k.gaps, b.clock)
	}
}
