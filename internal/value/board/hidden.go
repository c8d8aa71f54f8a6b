package board

import (
	"cmp"
	"slices"
	"time"

	"github.com/rankd/rankd/internal/value/zset"
	"github.com/rankd/rankd/period"
)

// What has lapsed by the clock but not by the trusted time is hidden. It is moved aside
// or left where it is, and never copied:
//
//   - A bucket moves from its track to Board.hidden.
//   - An ID or an OFF stays in its set, below the horizon.
//   - A trending score moves to a fadedSet; see faded.go.
//   - The extra of a member that is in no view stays with its name. If the member
//     returns, that extra becomes a former life of the new one.

// trust raises the trusted time, and lets go of the buckets that it has passed.
func (b *Board) trust(trusted int64) {
	b.trusted = max(b.trusted, trusted)
	for unit, t := range b.hidden {
		for _, k := range t {
			if k.expiry <= b.trusted {
				b.depart(k.set)
			}
		}
		b.hidden[unit] = slices.DeleteFunc(t, func(k bucket) bool { return k.expiry <= b.trusted })
	}
}

// expiry returns when a period that ends at an instant leaves its track.
func (b *Board) expiry(unit period.Unit, end int64) int64 {
	retained := b.def.retained(unit)
	if retained == 0 {
		return dawn
	}
	c := b.calendar(&b.def)
	return max(end, c.Add(c.At(unit, time.UnixMilli(end)), retained-1).Start.UnixMilli())
}

// hide takes a bucket that has left its track.
func (b *Board) hide(unit period.Unit, k bucket) {
	if k.len() > 0 || k.incomplete {
		k.expiry = b.expiry(unit, k.end)
	}
	if k.expiry <= b.trusted {
		b.depart(k.set)
		return
	}
	// A larger KEEP may have made a second bucket for the period, which goes behind the first.
	t := b.hidden[unit]
	b.hidden[unit] = slices.Insert(t, t.index(k.end), k)
	b.freeAt = min(b.freeAt, k.expiry)
}

// discard takes a bucket that the user has removed from its track. Should its time come
// back, it is empty and incomplete.
func (b *Board) discard(unit period.Unit, k bucket) {
	b.depart(k.set)
	b.hide(unit, bucket{start: k.start, end: k.end, incomplete: k.incomplete || k.len() > 0, gaps: []interval{{k.start, k.end}}})
}

// trimHidden makes the hidden part follow a new definition.
func (b *Board) trimHidden() {
	for unit, t := range b.hidden {
		for i := range t {
			t[i].expiry = min(t[i].expiry, b.expiry(period.Unit(unit), t[i].end))
		}
	}
	b.trust(b.trusted)
	if b.returned == nil {
		return
	}
	for _, e := range slices.Collect(b.returned.Entries) {
		former, until := b.editExtra(e.ID).exceptions().former, b.hiddenUntil(e.ID)
		for i := range former {
			former[i].until = min(former[i].until, until)
		}
		b.trimFormer(e.ID)
	}
}

// unhide puts the hidden buckets that are live by the clock back in their track, which
// may then have holes.
func (b *Board) unhide(unit period.Unit) {
	isLive := func(k bucket) bool { return k.expiry > b.clock }
	live := slices.DeleteFunc(slices.Clone(b.hidden[unit]), func(k bucket) bool { return !isLive(k) })
	b.hidden[unit] = slices.DeleteFunc(b.hidden[unit], isLive)
	live = append(live, b.tracks[unit]...)
	slices.SortStableFunc(live, func(k, other bucket) int { return cmp.Compare(k.start, other.start) })

	var t track
	for _, k := range live {
		k.expiry = 0
		if len(t) == 0 || t[len(t)-1].end <= k.start {
			t = append(t, k)
		} else {
			b.absorb(&t[len(t)-1], k)
		}
	}
	b.tracks[unit] = t
}

// absorb joins two buckets of one period. The second may have been filled with the
// same events, so it only adds the members that the first lacks.
func (b *Board) absorb(first *bucket, second bucket) {
	for e := range (track{second}).all {
		if !first.has(e.ID) {
			b.setOf(first).Put(e)
		}
	}
	b.drop(second.set)
}

// hiddenUntil returns when the last of a member's hidden entries lapses.
func (b *Board) hiddenUntil(id zset.ID) int64 {
	until := b.trending.keepsUntil(id)
	for _, t := range b.hidden {
		for i := range slices.Backward(t) {
			if t[i].expiry > until && t[i].has(id) {
				until = t[i].expiry
			}
		}
	}
	return until
}

// isKept reports whether a member has any entry, hidden or not.
func (b *Board) isKept(id zset.ID) bool { return b.isPresent(id) || b.hiddenUntil(id) > b.trusted }

// A formerLife is the extra that a member had before it last left every view.
type formerLife struct {
	*extra
	until int64 // when the entries that it had then lapse
}

// startAfresh puts away the extra of a member that is in no view.
func (b *Board) startAfresh(id zset.ID) {
	until := b.hiddenUntil(id)
	if until <= b.trusted {
		b.setExtra(id, nil)
		return
	}
	old := b.editExtra(id)
	former := slices.Concat(old.exceptions().former, []formerLife{{old, until}})
	if old.rare != nil {
		old.rare.former = nil
	}
	b.setExtra(id, nil)
	b.editExtra(id).editExceptions().former = former
	b.trimFormer(id)
}

// trimFormer frees a member's former lives that have lapsed, and schedules the next.
func (b *Board) trimFormer(id zset.ID) {
	if b.returned == nil {
		b.returned = b.names.NewSet(zset.NoTies)
	}
	b.returned.Delete(id)
	if len(b.extraOf(id).exceptions().former) == 0 {
		return
	}
	e := b.editExtra(id).rare
	e.former = slices.DeleteFunc(e.former, func(l formerLife) bool { return l.until <= b.trusted })
	if len(e.former) > 0 {
		next := slices.MinFunc(e.former, func(l, other formerLife) int { return cmp.Compare(l.until, other.until) }).until
		b.returned.Put(zset.Entry{ID: id, Score: float64(next)})
		b.freeAt = min(b.freeAt, next)
	}
}

// lives yields a member's former extras, oldest first, and then its present one.
func (x *extra) lives(yield func(*extra) bool) {
	for _, l := range x.exceptions().former {
		if !yield(l.extra) {
			return
		}
	}
	yield(x)
}
