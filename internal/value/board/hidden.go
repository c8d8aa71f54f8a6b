package board

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/rankd/rankd/internal/value/zset"
)

// What has lapsed by the clock but not by the trusted time is hidden. It is moved aside
// or left where it is, and never copied:
//
//   - A bucket moves from its track to the hidden ones.
//   - An ID or an OFF stays in its memory, below the horizon.
//   - A trending score moves to a fadedSet; see faded.go.
//   - The extra of a member that is in no view stays with its name. If the member
//     returns, that extra becomes a former life of the new one.

// A hiddenBucket has left its track.
type hiddenBucket struct {
	series
	bucket
	expiry int64 // when it has lapsed
}

// trust raises the trusted time, and lets go of the buckets that it has passed.
func (b *Board) trust(trusted int64) {
	b.trusted = max(b.trusted, trusted)
	if len(b.rare.hidden) == 0 {
		return
	}
	b.rare.hidden = slices.DeleteFunc(b.rare.hidden, func(k hiddenBucket) bool {
		if k.expiry <= b.trusted {
			b.departBucket(k.bucket)
		}
		return k.expiry <= b.trusted
	})
}

// expiry returns when a period that ends at an instant leaves its track.
func (b *Board) expiry(s series, end int64) int64 {
	retained := b.def.retained(s)
	if retained == 0 {
		return dawn
	}
	c := b.calendar(b.def, s)
	return max(end, c.Add(c.At(s.unit, time.UnixMilli(end)), retained-1).Start.UnixMilli())
}

// hide takes a bucket that has left its track.
func (b *Board) hide(s series, k bucket) {
	h := hiddenBucket{series: s, bucket: k}
	if k.hasMembers() || k.isIncomplete() || k.isSealed() {
		h.expiry = b.expiry(s, k.end)
	}
	if h.expiry <= b.trusted {
		b.departBucket(k)
		return
	}
	// A larger KEEP may have made a second bucket for the period, which goes behind the first.
	hidden := b.rare.hidden
	i := sort.Search(len(hidden), func(i int) bool {
		return cmp.Or(hidden[i].compare(s), cmp.Compare(hidden[i].end, k.end)) > 0
	})
	b.editRare().hidden = slices.Insert(hidden, i, h)
	b.freeAt = min(b.freeAt, h.expiry)
}

// hiddenAt returns the first hidden bucket of a series that holds an instant, or nil.
func (b *Board) hiddenAt(s series, at int64) *bucket {
	for i := range b.rare.hidden {
		if k := &b.rare.hidden[i]; k.holds(at) && k.series == s {
			return &k.bucket
		}
	}
	return nil
}

// discard takes a bucket that the user has removed from its track. Should its time come
// back, it is empty and incomplete.
func (b *Board) discard(s series, k bucket) {
	empty := bucket{interval: k.interval}
	empty.setLacks(k.isIncomplete() || k.hasMembers(), []interval{k.interval})
	b.departBucket(k)
	b.hide(s, empty)
}

// trimHidden makes the hidden part follow a new definition.
func (b *Board) trimHidden() {
	for i := range b.rare.hidden {
		k := &b.rare.hidden[i]
		k.expiry = min(k.expiry, b.expiry(k.series, k.end))
	}
	b.trust(b.trusted)
	for _, e := range slices.Collect(b.rare.returned.All) {
		former, until := b.editExtra(e.ID).exceptions().former, b.hiddenUntil(e.ID)
		for i := range former {
			former[i].until = min(former[i].until, until)
		}
		b.trimFormer(e.ID)
	}
}

// unhide returns a bucket for each period of a grid, and the hidden ones that are live by the clock,
// which may leave holes.
func (b *Board) unhide(n int) (t track) {
	var live track
	g := &b.line.grids[n]
	b.editRare().hidden = slices.DeleteFunc(b.rare.hidden, func(k hiddenBucket) bool {
		isLive := k.series == g.series && k.expiry > b.clock
		if isLive {
			live = append(live, k.bucket)
		}
		return isLive
	})
	for _, bounds := range g.periods {
		k := *b.bucketIn(b.periodSlot(n, bounds))
		k.interval = bounds
		live = append(live, k)
	}
	slices.SortStableFunc(live, func(k, other bucket) int { return cmp.Compare(k.start, other.start) })
	for _, k := range live {
		if len(t) == 0 || t[len(t)-1].end <= k.start {
			t = append(t, k)
		} else {
			b.absorb(&t[len(t)-1], k)
		}
	}
	return t
}

// absorb joins two buckets of one period. The second may have been filled with the
// same events, so it only adds the members that the first lacks.
func (b *Board) absorb(first *bucket, second bucket) {
	for _, id := range second.members() {
		if !first.has(id) && !first.isSealed() {
			b.ranker().transfer(b.sheetOf(&second, id), b.editSheetOf(first, id), id)
		}
	}
	b.departBucket(second)
}

// hiddenUntil returns when the last of a member's hidden entries lapses.
func (b *Board) hiddenUntil(id zset.ID) int64 {
	until := b.trending.keepsUntil(id)
	for i := len(b.rare.hidden) - 1; i >= 0; i-- {
		if k := &b.rare.hidden[i]; k.expiry > until && k.has(id) {
			until = k.expiry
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
	returned := &b.editRare().returned
	b.untied().Delete(returned, id)
	if len(b.extraOf(id).exceptions().former) == 0 {
		return
	}
	e := b.editExtra(id).rare
	e.former = slices.DeleteFunc(e.former, func(l formerLife) bool { return l.until <= b.trusted })
	if len(e.former) > 0 {
		next := slices.MinFunc(e.former, func(l, other formerLife) int { return cmp.Compare(l.until, other.until) }).until
		b.untied().Put(returned, zset.Entry{ID: id, Score: float64(next)})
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
