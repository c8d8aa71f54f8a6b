package board

import (
	"bytes"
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
	if b.def.League != nil {
		b.trimStandings()
	}
	for id := range b.withExtras {
		b.reviveLives(id, now)
	}

	wasTrusted, hasLeagueClosed := b.trusted, b.def.League != nil && b.runningSlot().start > now
	b.redateTotals(now)
	known := &timeline{slices.Clone(b.line.grids)} // which may have holes
	for n := range b.tracks {
		b.tracks[n], known.grids[n].periods = b.unhide(n), nil
		for _, k := range b.tracks[n] {
			known.grids[n].periods = append(known.grids[n].periods, k.interval)
		}
	}
	b.line = known
	for k := range b.allBuckets {
		b.unseal(k)
	}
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
	b.retract(line, wasTrusted, hasLeagueClosed)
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
	var stamps []uint64
	var rewrites []func(restamped func(zset.Entry) zset.Entry)
	gather := func(set *zset.Shared, put func(zset.Entry)) {
		var entries []zset.Entry
		for e := range set.All {
			if stamp := b.def.tie(e.Tie); stamp > b.stamp {
				entries, stamps = append(entries, e), append(stamps, stamp)
			}
		}
		rewrites = append(rewrites, func(restamped func(zset.Entry) zset.Entry) {
			for _, e := range entries {
				put(restamped(e))
			}
		})
	}
	for _, s := range b.storedSets() {
		switch {
		case s.ties == zset.NoTies:
		case s.bucket == nil:
			gather(s.set, func(e zset.Entry) { b.ranked().Put(s.set, e) })
		default:
			for _, sheet := range s.bucket.sheets() {
				for p, set := range sheet.sets {
					gather(set, func(e zset.Entry) { b.ranker().merge(sheet, p, e, takeNew) })
				}
			}
		}
	}
	slices.Sort(stamps)
	stamps = slices.Compact(stamps)
	for _, rewrite := range rewrites {
		rewrite(func(e zset.Entry) zset.Entry {
			i, _ := slices.BinarySearch(stamps, b.def.tie(e.Tie))
			e.Tie = b.def.tie(b.stamp + 1 + uint64(i))
			return e
		})
	}
	b.stamp += uint64(len(stamps))
}

// retract lays the tracks out anew, and merges the periods that have not begun into the
// current ones. Periods that the board no longer has come back empty.
func (b *Board) retract(line *timeline, wasTrusted int64, hasLeagueClosed bool) {
	known, future := b.line, make([]track, len(b.tracks))
	for n, t := range b.tracks {
		begun := sort.Search(len(t), func(i int) bool { return t[i].start > b.clock })
		b.tracks[n], future[n] = t[:begun:begun], t[begun:]
	}
	b.setTimeline(line, b.hide)
	if hasLeagueClosed {
		b.reopenLeague()
	}
	for n, g := range line.grids {
		for _, bounds := range g.periods {
			if p, found := known.grids[n].holding(bounds.start); !found || p.start != bounds.start {
				mayBeLost := b.expiry(g.series, bounds.end) <= wasTrusted || b.clock < b.rare.grownAt
				b.open(b.periodSlot(n, bounds)).setLacks(mayBeLost && b.earliest < bounds.end, []interval{bounds})
			}
		}
		current := b.open(b.periodSlot(n, g.current()))
		for i := range future[n] {
			b.bringForward(&future[n][i], current)
		}
	}
	for _, k := range b.buckets {
		k.setLacks(k.isIncomplete(), gapsBefore(k.gaps(), b.clock))
	}
	for n, t := range b.tracks {
		b.tracks[n] = slices.Clone(slices.DeleteFunc(t, func(k bucket) bool { return !k.hasMembers() && !k.isMarked() }))
	}
}

// bringForward counts the holdings of a bucket that has not begun in the current one.
func (b *Board) bringForward(future, current *bucket) {
	members := future.members()
	if b.def.League != nil { // whose cohorts must not depend on IDs
		slices.SortFunc(members, func(id, other zset.ID) int { return bytes.Compare(b.names.Name(id), b.names.Name(other)) })
	}
	var holdings []holding
	for _, id := range members {
		sheet := b.editSheetOf(current, id)
		holdings = b.sheetOf(future, id).appendHoldings(holdings[:0], id)
		for _, h := range holdings {
			if h.Dimension == leagueDimension {
				h.Place = b.enrol(sheet, id)
			}
			b.ranker().count(sheet, &h, false)
		}
	}
	future.release()
}
