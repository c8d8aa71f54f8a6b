package board

import (
	"slices"

	"github.com/rankd/rankd/internal/value/zset"
	"github.com/rankd/rankd/period"
)

const (
	// step is how many members one call to Maintain handles, in some 100 µs.
	step = 64
	// unnoticed is how many members a read can handle in passing, in about a millisecond.
	unnoticed = 8 * step
)

// Maintain does a step of the work that no client has to wait for: preparing windows
// and freeing memory. It changes no answer and no digest. now is the wall clock, which
// only says when to prepare a window.
func (b *Board) Maintain(now int64) {
	b.maintainedAt = now
	for i := range b.windows {
		w := &b.windows[i]
		b.prepare(w, now)
		for _, f := range w.folds() {
			if len(f.stale) > 0 {
				b.refresh(w, f, step)
				return
			}
		}
	}
	b.free()
}

// FreeAt returns the [Time.Trusted] from which Maintain may have memory to free, or
// math.MaxInt64. It is in the past for as long as there is any.
func (b *Board) FreeAt() int64 {
	if len(b.departed) > 0 {
		return 0
	}
	return b.freeAt
}

// free does a step of freeing memory or, if there is none to free, works out freeAt.
func (b *Board) free() {
	b.freeAt = 0
	forgottenBy := b.trustedHorizons().forgottenBy
	switch t := b.trending; {
	case b.overdue() > 0:
		b.moveFaded(step, b.freeUnused)
	case t != nil && t.lapsed(t.faded.recency, b.trusted) > 0:
		b.freeFaded(&t.faded, step)
	case t != nil && t.lapsed(t.earlier.recency, b.trusted) > 0:
		b.freeFaded(&t.earlier, step)
	case countThrough(b.ids, forgottenBy) > 0:
		b.ids.RemoveRange(0, min(countThrough(b.ids, forgottenBy), 4*step))
	case countThrough(b.offs, forgottenBy) > 0:
		b.removeOffs(0, min(countThrough(b.offs, forgottenBy), 4*step))
	case countThrough(b.returned, b.trusted) > 0:
		for range min(countThrough(b.returned, b.trusted), step) {
			b.trimFormer(b.returned.EntryAt(0).ID)
		}
	case len(b.departed) > 0:
		b.drain(&b.departed, step, b.freeUnused)
	default:
		b.estimateFreeAt()
	}
}

// freeAll frees everything that has lapsed by the trusted time.
func (b *Board) freeAll() {
	for b.freeAt = 0; b.freeAt == 0; {
		b.free()
	}
}

// estimateFreeAt sets freeAt by the oldest of everything.
func (b *Board) estimateFreeAt() {
	b.freeAt = forever
	for unit, t := range b.tracks {
		for _, k := range b.hidden[unit] {
			b.freeAt = min(b.freeAt, k.expiry)
		}
		if i := slices.IndexFunc(t, func(k bucket) bool { return k.len() > 0 }); i >= 0 {
			b.scheduleBucket(period.Unit(unit), &t[i])
		}
	}
	for _, memory := range [...]*zset.Set{b.ids, b.offs} {
		if arrival, found := oldest(memory); found {
			b.schedulePair(arrival)
		}
	}
	if until, found := oldest(b.returned); found {
		b.freeAt = min(b.freeAt, until)
	}
	if t := b.trending; t != nil {
		for _, recency := range [...]*zset.Set{t.recency, t.faded.recency, t.earlier.recency} {
			if last, found := oldest(recency); found {
				b.freeAt = min(b.freeAt, last+t.lifetime())
			}
		}
	}
	b.freeAt = max(b.freeAt, 1) // 0 would say that freeing is under way
}

// scheduleBucket has Maintain called when a bucket of a track can be freed.
func (b *Board) scheduleBucket(unit period.Unit, k *bucket) {
	// Where the zone's rules have changed, the calendar may say that it has left already.
	b.freeAt = min(b.freeAt, max(b.expiry(unit, k.end), b.tracks[unit].last(1)[0].end))
}

// schedulePair has Maintain called when an ID or an OFF can be freed.
func (b *Board) schedulePair(arrival int64) {
	b.freeAt = min(b.freeAt, arrival+b.def.Dedup)
	if arrival <= b.floor.forgottenBy {
		b.freeAt = min(b.freeAt, b.alteredAt)
	}
	if arrival <= b.earlierFloor.forgottenBy {
		b.freeAt = 0
	}
}

// oldest returns the first time in a set that is scored by time, and may be nil.
func oldest(times *zset.Set) (at int64, found bool) {
	if times == nil || times.Len() == 0 {
		return 0, false
	}
	_, score := times.At(0)
	return int64(score), true
}

// countThrough returns how many of those times lie in or before a millisecond.
func countThrough(times *zset.Set, ms int64) int {
	if times == nil {
		return 0
	}
	return times.CountBelow(float64(ms + 1))
}

// drain takes up to limit members out of a queue of sets and visits them. The sets
// stay attached to the names, so that their IDs stay true.
func (b *Board) drain(queue *[]*zset.Set, limit int, visit func(zset.ID)) {
	for ; limit > 0 && len(*queue) > 0; limit-- {
		s := (*queue)[0]
		if s.Len() == 0 {
			b.drop(s)
			*queue = (*queue)[1:]
			continue
		}
		id := s.EntryAt(s.Len() - 1).ID
		s.Delete(id)
		visit(id)
	}
}

// drop frees sets, which may be nil, whose members are accounted for elsewhere.
func (b *Board) drop(sets ...*zset.Set) {
	for _, s := range sets {
		if s != nil {
			b.names.Drop(s)
		}
	}
}

// depart frees sets, which may be nil, and in time the names that only they had.
func (b *Board) depart(sets ...*zset.Set) {
	for _, s := range sets {
		if s != nil {
			b.departed = append(b.departed, s)
		}
	}
}
