package board

import (
	"slices"

	"github.com/rankd/rankd/internal/value/zset"
)

const (
	// step is how many members one call to Maintain handles, in some 100 µs.
	step = 64
	// unnoticed is how many members a read can handle in passing, in about a millisecond.
	unnoticed = 8 * step
	// retryInterval is how long Maintain waits for what is in its way, in milliseconds.
	retryInterval = 1000
)

// Maintain does a step of the work that no client has to wait for: preparing windows,
// freezing periods and freeing memory. It changes no answer and no digest. now is the wall
// clock, which only says when such work is due.
func (b *Board) Maintain(now int64) {
	b.pruneReplacements()
	b.pruneMerges(maxMerges)
	switch {
	case b.isPinned():
		b.rare.retryAt = now + retryInterval
	case b.maintainWindows(now):
	case b.rare.freezing.dueAt() <= now:
		b.freeze(now)
	default:
		b.free()
	}
}

// PrepareAt returns the wall time from which Maintain has work to do besides freeing, or math.MaxInt64.
func (b *Board) PrepareAt() int64 {
	if b.isPinned() {
		return b.rare.retryAt
	}
	return min(b.windowsDueAt(), b.rare.freezing.dueAt())
}

// FreeAt returns the [Time.Trusted] from which Maintain may have memory to free, or
// math.MaxInt64. It is in the past for as long as there is any.
func (b *Board) FreeAt() int64 {
	switch {
	case b.isPinned():
		return forever
	case !b.rare.departed.isEmpty():
		return 0
	}
	return b.freeAt
}

// free does a step of freeing memory or, if there is none to free, works out freeAt.
func (b *Board) free() {
	b.freeAt = 0
	forgottenBy, returned := b.trustedHorizons().forgottenBy, &b.rare.returned
	switch t := b.trending; {
	case b.overdue() > 0:
		b.moveFaded(step, b.freeUnused)
	case t != nil && t.lapsed(&t.faded.recency, b.trusted) > 0:
		b.freeFaded(&t.faded, step)
	case t != nil && t.lapsed(&t.earlier.recency, b.trusted) > 0:
		b.freeFaded(&t.earlier, step)
	case b.recent.oldest() <= forgottenBy:
		b.recent.free(forgottenBy, 4*step)
	case countThrough(returned, b.trusted) > 0:
		for range min(countThrough(returned, b.trusted), step) {
			b.trimFormer(returned.At(0).ID)
		}
	case b.rare.league.dueAt() <= b.trusted:
		b.writeResult()
	case !b.rare.departed.isEmpty():
		b.rare.departed.drain(step, b.freeUnused)
	default:
		b.estimateFreeAt()
		b.shedRare()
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
	b.freeAt = min(b.rare.league.dueAt(), oldest(&b.rare.returned))
	for _, k := range b.rare.hidden {
		b.freeAt = min(b.freeAt, k.expiry)
	}
	for n, t := range b.tracks {
		if len(t) > 0 {
			b.scheduleBucket(b.periodSlot(n, t[0].interval))
		}
	}
	if arrival := b.recent.oldest(); arrival != forever {
		b.schedulePair(arrival)
	}
	if t := b.trending; t != nil {
		last := slices.Min([]int64{oldest(&t.recency), oldest(&t.faded.recency), oldest(&t.earlier.recency)})
		if last != forever {
			b.freeAt = min(b.freeAt, last+t.lifetime())
		}
	}
	b.freeAt = max(b.freeAt, 1) // 0 would say that freeing is under way
}

// scheduleBucket has Maintain called when the bucket of a period can be freed.
func (b *Board) scheduleBucket(s slot) {
	// Where the zone's rules have changed, the calendar may say that it has left already.
	if s.bounds.end < b.freeAt {
		b.freeAt = min(b.freeAt, max(b.expiry(s.series, s.bounds.end), b.line.grids[s.n].current().end))
	}
}

// schedulePair has Maintain called when an ID or an OFF can be freed.
func (b *Board) schedulePair(arrival int64) {
	b.freeAt = min(b.freeAt, arrival+b.def.Dedup)
	if arrival <= b.rare.floor.forgottenBy {
		b.freeAt = min(b.freeAt, b.rare.alteredAt)
	}
	if arrival <= b.rare.earlierFloor.forgottenBy {
		b.freeAt = 0
	}
}

// oldest returns the first time in a set that is scored by time, or forever.
func oldest(times *zset.Shared) int64 {
	if times.Len() == 0 {
		return forever
	}
	return int64(times.At(0).Score)
}

// countThrough returns how many of those times lie in or before a millisecond.
func countThrough(times *zset.Shared, ms int64) int { return times.CountBelow(float64(ms + 1)) }

// depart frees a sheet, and in time the names that only it had.
func (b *Board) depart(s sheet) {
	if s.len() > 0 {
		b.editRare().departed.push(s)
	}
}

func (b *Board) departBucket(k bucket) {
	for _, s := range k.sheets() {
		b.depart(*s)
	}
}

// departOne has a name freed in time, unless its member is then in some set.
func (b *Board) departOne(id zset.ID) {
	q := &b.editRare().departed
	q.ids = append(q.ids, id)
}
