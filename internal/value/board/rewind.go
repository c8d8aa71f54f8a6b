package board

import (
	"slices"

	"github.com/rankd/rankd/period"
	"github.com/rankd/rankd/zset"
)

// A clock that reads earlier than a board's is either wrong now or was wrong before.
// If it is wrong now, following it would ruin the periods in between, so as a rule
// the board waits. But if the board saw the clock leap ahead, and now sees it back
// in the stretch that was skipped, the leap was the mistake. Then the board rewinds,
// and whatever it has dated later than the present counts as of the present.

// patience is how far back a clock may go for a board to simply wait for it.
const patience = dayLength

// A leap is a stretch of time that a board's clock has skipped.
type leap struct{ from, to int64 }

// probation is the longest that a leap stays in doubt. A rewind merges every period
// since the leap for good, whereas one that is missed can be asked for later.
const probation = 7 * dayLength

// isRecent reports whether less time has passed since the leap than in it, and less
// than probation. After that it is taken for real.
func (l leap) isRecent(clock int64) bool { return clock-l.to < min(l.to-l.from, probation) }

// noteLeap is told that the clock is about to skip to now.
func (b *Board) noteLeap(now int64) {
	if b.clock > 0 && (!b.leap.isRecent(now) || now-b.clock > b.leap.to-b.leap.from) {
		b.leap = leap{b.clock, now}
	}
}

// inferLeap stands in for the leap that a snapshot does not store, with the stretch
// up to the clock in which the board has no event and no period with an entry.
func (b *Board) inferLeap() {
	if b.stamp == 0 {
		return
	}
	b.leap = leap{int64(b.stamp / stampsPerMs), b.clock}
	for a, k := range b.buckets {
		if a.span == "" && k.len() > 0 {
			b.leap.from = max(b.leap.from, k.start)
		}
	}
}

// undoesLeap reports whether a reading of the clock shows a leap to have been a mistake.
func (b *Board) undoesLeap(now int64) bool {
	return now < b.clock-patience && b.leap.from <= now && now < b.leap.to && b.leap.isRecent(b.clock)
}

// Rewind takes the board back to now, if it is ahead, and merges the periods that
// have then not begun into the current ones. It may cost as much as [Board.Entries].
func (b *Board) Rewind(now int64) error {
	if now >= b.clock {
		return nil
	}
	b.leap = leap{}
	for _, t := range b.tracks {
		if err := b.checkMerge(t); err != nil {
			return err
		}
	}
	b.NoteClock() // so that replay sees the clock fall
	b.turnBack(now, func() timeline { return b.timelineFor(&b.def) })
	return nil
}

// turnBack sets the clock back, with all that is dated later, and then lays out the
// tracks by a timeline.
func (b *Board) turnBack(now int64, timelineThen func() timeline) {
	for id := range b.names.All {
		if x := b.extraOf(id); x != nil && x.voters != nil {
			b.listBallots(b.editExtra(id), now)
		}
	}
	// What has lapsed must stay so, however far Tend had got.
	for more := true; more; {
		more = b.evict(b.ids, nil) || b.evict(b.offs, b.offTimes)
	}
	if b.trending != nil {
		b.catchUpTrending()
	}

	b.clock, b.leap = now, leap{}
	b.finalBy, b.forgottenBy = min(b.finalBy, now), min(b.forgottenBy, now-1)
	if b.earliest != forever {
		b.earliest = min(b.earliest, now)
	}
	for i := range b.spans {
		if s := &b.spans[i]; s.holds(now) && s.end != forever && b.earliest != forever {
			s.incomplete = true
		}
	}
	if b.trending != nil {
		b.redateTrending()
	}
	b.restamp()
	for i, w := range b.windows {
		if !b.isAhead(b.tracks[w.unit]) { // the others are left to retract
			b.rebuild(&b.windows[i])
		}
	}
	for _, times := range []*zset.Set{b.ids, b.offs, b.offTimes} {
		redate(times, now)
	}
	line := timelineThen()
	for unit := range units {
		if b.isAhead(b.tracks[unit]) {
			b.retract(unit, line[unit])
		}
	}
	b.roll(line)
	for _, k := range b.buckets {
		k.gaps = gapsBefore(k.gaps, now)
	}
	for id := range b.names.All {
		if x := b.extraOf(id); x != nil && x.voters != nil {
			b.redateVotes(x)
		}
	}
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
	if b.def.setTies() == zset.NoTies {
		return
	}
	type placed struct {
		zset.Entry
		set *zset.Set
	}
	var entries []placed
	var stamps []uint64
	for _, s := range b.storedSets() {
		if *s == nil || b.trending != nil && *s == b.trending.recency {
			continue
		}
		for e := range (*s).Entries {
			if stamp := b.def.tie(e.Tie); stamp > b.stamp {
				entries, stamps = append(entries, placed{e, *s}), append(stamps, stamp)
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

// redateTrending counts each member anew, with its score as of its last event.
func (b *Board) redateTrending() {
	old := b.trending
	b.trending = b.newTrending(old.halfLife)
	b.trending.votesFrom = min(old.votesFrom, b.clock)
	for e := range old.scores.Entries {
		last, _ := old.recency.Get(e.ID)
		e.Score /= old.weight(int64(last.Score))
		b.countTrending(e, min(int64(last.Score), b.clock))
	}
	b.drop(old.scores, old.next, old.recency)
}

// isAhead reports whether a track has a period that has not begun.
func (b *Board) isAhead(t track) bool { return len(t) > 0 && t[len(t)-1].start > b.clock }

// retract lays a track that is ahead out anew, with its windows. Periods that had
// expired come back empty.
func (b *Board) retract(unit period.Unit, bounds []int64) {
	merged := b.tracks[unit].since(b.clock)
	current := b.names.NewSet(b.def.setTies(), b.def.foldAll(merged)...)
	for i := range merged {
		b.drop(merged[i].set)
		merged[i].set = nil
	}
	t := b.layOut(unit, bounds, func(_ address, start, end int64) bucket {
		return bucket{start: start, end: end, incomplete: b.earliest < end, gaps: []interval{{start, end}}}
	})
	t[len(t)-1].set = current
	b.tracks[unit] = t
	for i := range b.windows {
		if b.windows[i].unit == unit {
			b.rebuild(&b.windows[i])
		}
	}
}
