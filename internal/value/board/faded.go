package board

import "github.com/rankd/rankd/internal/value/zset"

// A member that has faded from the trending view is moved out of it by the next read,
// or by Maintain. Since that may be at any time, a fadedScore is the same whenever it
// is made, and is combined with another only by an operation.

// A fadedScore is a member's entry, weighted for the epoch in which it fades.
type fadedScore struct {
	zset.Entry
	last int64 // the time of its last event
}

// A fadedSet holds hidden scores.
type fadedSet struct{ scores, recency zset.Shared }

func (f *fadedSet) get(id zset.ID) (s fadedScore, found bool) {
	last, found := f.recency.Get(id)
	if !found {
		return s, false
	}
	s.Entry, found = f.scores.Get(id)
	s.last = int64(last.Score)
	return s, found
}

func (b *Board) removeFaded(f *fadedSet, id zset.ID) {
	b.ranked().Delete(&f.scores, id)
	b.untied().Delete(&f.recency, id)
}

func (b *Board) putFaded(f *fadedSet, s fadedScore) {
	b.ranked().Put(&f.scores, s.Entry)
	b.untied().Put(&f.recency, zset.Entry{ID: s.ID, Score: float64(s.last)})
}

// fadeEpoch returns the epoch in which a member fades, given its last event.
func (t *trending) fadeEpoch(last int64) int64 { return t.epochAt(last + t.lifetime()) }

// scoreOf returns what a member that is in the view's own sets has, or will have, on fading.
func (t *trending) scoreOf(id zset.ID) (s fadedScore, found bool) {
	s, found = (&fadedSet{t.scores, t.recency}).get(id)
	s.Score = rescale(s.Score, t.epoch, t.fadeEpoch(s.last))
	return s, found
}

// keepsUntil returns when the last of a member's scores lapses, hidden or not.
func (t *trending) keepsUntil(id zset.ID) int64 {
	until := int64(dawn)
	if t == nil {
		return until
	}
	for _, f := range [...]fadedSet{{t.scores, t.recency}, t.faded, t.earlier} {
		if s, found := f.get(id); found {
			until = max(until, s.last+t.lifetime())
		}
	}
	return until
}

// lapsed returns how many members of a recency have faded by an instant.
func (t *trending) lapsed(recency *zset.Shared, now int64) int {
	return countThrough(recency, now-t.lifetime())
}

// overdue returns how many members have faded and are still in the view's sets.
func (b *Board) overdue() int {
	if b.trending == nil {
		return 0
	}
	return b.trending.lapsed(&b.trending.recency, b.clock)
}

// moveFaded takes up to limit of them out, and visits those that need not be hidden.
func (b *Board) moveFaded(limit int, visit func(zset.ID)) {
	t := b.trending
	for range min(b.overdue(), limit) {
		id := t.recency.At(0).ID
		s, found := t.scoreOf(id)
		b.removeTrending(id)
		if found && t.takes(s.last, b.trusted) {
			b.putFaded(&t.faded, s)
		} else {
			visit(id)
		}
	}
}

// moveFadedAside leaves their names to Maintain, since a view that has just been read may need them.
func (b *Board) moveFadedAside(limit int) { b.moveFaded(limit, b.departOne) }

// restartTrending makes way for the new score of a member that is not trending.
func (b *Board) restartTrending(id zset.ID) {
	t := b.trending
	s, found := t.faded.get(id)
	if found {
		b.removeFaded(&t.faded, id)
	} else {
		s, found = t.scoreOf(id)
		b.removeTrending(id)
	}
	if !found || !t.takes(s.last, b.trusted) {
		return
	}
	if first, found := t.earlier.get(id); found && t.takes(first.last, b.trusted) {
		// The time between the two may be false, so it decays neither.
		s.Score = float64(s.Score / t.weightIn(t.fadeEpoch(s.last), s.last) * t.weightIn(t.fadeEpoch(first.last), first.last))
		s = fadedScore{b.def.combine(first.Entry, s.Entry), first.last}
	}
	b.putFaded(&t.earlier, s)
}

// freeFaded frees up to limit hidden scores that have lapsed by the trusted time.
func (b *Board) freeFaded(f *fadedSet, limit int) {
	for range min(b.trending.lapsed(&f.recency, b.trusted), limit) {
		id := f.recency.At(0).ID
		b.removeFaded(f, id)
		b.freeUnused(id)
	}
}

// redateTrending counts anew each score that is live now that the clock has gone back.
// One whose last event is in the future counts now, with what it was worth then.
func (b *Board) redateTrending() {
	t := b.trending
	old, oldEpoch := fadedSet{t.scores, t.recency}, t.epoch
	t.next.Release()
	t.dropShown()
	t.scores, t.recency = zset.Shared{}, zset.Shared{}
	t.epoch, t.fadesAt, t.isFadesAtExact = t.epochAt(b.clock), dawn, false
	t.votesFrom, t.completeAt = min(t.votesFrom, b.clock), min(t.completeAt, b.clock+t.lifetime())

	for _, f := range []*fadedSet{&t.earlier, &t.faded, &old} {
		for f.recency.Len() > t.lapsed(&f.recency, b.clock) {
			id := f.recency.At(f.recency.Len() - 1).ID
			s, found := f.get(id)
			b.removeFaded(f, id)
			epoch := t.fadeEpoch(s.last)
			if f == &old {
				epoch = oldEpoch
			}
			switch {
			case !found:
			case s.last > b.clock:
				s.Score = float64(s.Score / t.weightIn(epoch, s.last) * t.weight(b.clock))
				b.addWeighted(s.Entry, b.clock)
			default:
				s.Score = rescale(s.Score, epoch, t.epoch)
				b.addWeighted(s.Entry, s.last)
			}
		}
	}
	old.scores.Release()
	old.recency.Release()
}
