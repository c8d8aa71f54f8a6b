package board

import (
	"slices"
	"sort"

	"github.com/rankd/rankd/internal/value/zset"
)

// A bucket ranks the events of an interval.
type bucket struct {
	interval
	set   zset.Shared
	lacks *lacks // nil if it has them all
}

// lacks are what a bucket that was made too late may be missing. They are never modified.
type lacks struct {
	isIncomplete bool
	gaps         []interval // the times whose usual votes it does not have
}

// noBucket is what a period without a bucket reads as. Nothing may write to it.
var noBucket bucket

func (k *bucket) isIncomplete() bool { return k.lacks != nil && k.lacks.isIncomplete }

func (k *bucket) gaps() []interval {
	if k.lacks == nil {
		return nil
	}
	return k.lacks.gaps
}

func (k *bucket) setLacks(isIncomplete bool, gaps []interval) {
	k.lacks = nil
	if isIncomplete || len(gaps) > 0 {
		k.lacks = &lacks{isIncomplete, gaps}
	}
}

// entryIn returns a member's entry in a set, by name.
func (b *Board) entryIn(s *zset.Shared, member []byte) (zset.Entry, bool) {
	if id, found := b.names.Find(member); found {
		return s.Get(id)
	}
	return zset.Entry{}, false
}

// A track is buckets of one series, oldest first. Most periods of a small board are empty,
// and have none.
type track []bucket

// index returns the first bucket that ends after an instant, or len(t).
func (t track) index(at int64) int {
	if n := len(t); n > 0 && t[n-1].holds(at) {
		return n - 1
	}
	return sort.Search(len(t), func(i int) bool { return t[i].end > at })
}

// within returns the buckets of some whole periods.
func (t track) within(i interval) track {
	t = t[t.index(i.start):]
	return t[:t.index(i.end)]
}

func (t track) entries() (n int) {
	for i := range t {
		n += t[i].set.Len()
	}
	return n
}

// all yields the entries of each bucket in turn.
func (t track) all(yield func(zset.Entry) bool) {
	for i := range t {
		for e := range t[i].set.All {
			if !yield(e) {
				return
			}
		}
	}
}

func (t track) isIncomplete() bool {
	return slices.ContainsFunc(t, func(k bucket) bool { return k.isIncomplete() })
}

// A run is consecutive periods of a series.
type run struct {
	series
	interval
}

func (b *Board) bucketsIn(r run) track {
	if n := b.line.index(r.series); n >= 0 {
		return b.tracks[n].within(r.interval)
	}
	return nil
}

// An address names a period or a span in the journal and in snapshots.
type address struct {
	series
	start int64 // of a period
}

func spanAddress(name string) address { return address{series: series{name: name}} }

// A slot is a retained period or a span, which need not have a bucket.
type slot struct {
	address
	bounds interval
	n      int // the number of its track or span
}

func (b *Board) spanSlot(n int) slot {
	return slot{spanAddress(b.def.spans[n].name), b.spans[n].interval, n}
}

func (b *Board) periodSlot(n int, bounds interval) slot {
	return slot{address{b.line.grids[n].series, bounds.start}, bounds, n}
}

// slotAt reports false if the board does not retain the period, or has no such span.
func (b *Board) slotAt(a address) (_ slot, found bool) {
	if a.isSpan() {
		if n := b.def.spanIndex(a.name); n >= 0 {
			return b.spanSlot(n), true
		}
	} else if n := b.line.index(a.series); n >= 0 {
		if bounds, found := b.line.grids[n].holding(a.start); found && bounds.start == a.start {
			return b.periodSlot(n, bounds), true
		}
	}
	return slot{}, false
}

// slots yields the spans, and then the retained periods of each series from the oldest.
func (b *Board) slots(yield func(slot) bool) {
	for n := range b.spans {
		if !yield(b.spanSlot(n)) {
			return
		}
	}
	for n, g := range b.line.grids {
		for _, bounds := range g.periods {
			if !yield(b.periodSlot(n, bounds)) {
				return
			}
		}
	}
}

// bucketIn returns a slot's bucket for reading.
func (b *Board) bucketIn(s slot) *bucket {
	if s.isSpan() {
		return &b.spans[s.n]
	}
	t := b.tracks[s.n]
	if i := t.index(s.start); i < len(t) && t[i].start == s.start {
		return &t[i]
	}
	return &noBucket
}

// open returns a slot's bucket for writing. It is valid until another of its track is opened.
func (b *Board) open(s slot) *bucket {
	if k := b.bucketIn(s); k != &noBucket {
		return k
	}
	t := b.tracks[s.n]
	i := t.index(s.start)
	if len(t) == cap(t) { // by one, since most tracks are short and there may be millions
		t = append(slices.Grow(track(nil), len(t)+1+len(t)/8), t...)
	}
	b.tracks[s.n] = slices.Insert(t, i, bucket{interval: s.bounds})
	b.scheduleBucket(s)
	return &b.tracks[s.n][i]
}

// buckets yields every bucket, those that are likeliest to have a member first.
func (b *Board) buckets(yield func(slot, *bucket) bool) {
	for n := range b.spans {
		if !yield(b.spanSlot(n), &b.spans[n]) {
			return
		}
	}
	for n, t := range slices.Backward(b.tracks) {
		for i := len(t) - 1; i >= 0; i-- {
			if !yield(b.periodSlot(n, t[i].interval), &t[i]) {
				return
			}
		}
	}
}
