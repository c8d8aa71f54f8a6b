package board

import (
	"slices"
	"sort"

	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/value/zset"
)

// A bucket ranks the events of an interval.
type bucket struct {
	interval
	sheet
	notes *notes
}

// notes are the parts of a bucket that few need.
type notes struct {
	// One that was made too late may be missing events, and has gaps: times whose usual votes it
	// does not have. Those are never modified.
	isIncomplete bool
	gaps         []interval

	isSealed bool
	sealID   []byte

	shadow sheet // see conceal.go
}

// noBucket is what a period without a bucket reads as. Nothing may write to it.
var noBucket bucket

func (k *bucket) editNotes() *notes {
	if k.notes == nil {
		k.notes = new(notes)
	}
	return k.notes
}

func (k *bucket) isIncomplete() bool { return k.notes != nil && k.notes.isIncomplete }
func (k *bucket) isSealed() bool     { return k.notes != nil && k.notes.isSealed }

func (k *bucket) gaps() []interval {
	if k.notes == nil {
		return nil
	}
	return k.notes.gaps
}

func (k *bucket) setLacks(isIncomplete bool, gaps []interval) {
	if isIncomplete || len(gaps) > 0 || k.notes != nil {
		k.editNotes().isIncomplete, k.notes.gaps = isIncomplete, gaps
	}
}

// isMarked reports whether there is anything to say of it besides its members.
func (k *bucket) isMarked() bool { return k.isIncomplete() || k.isSealed() || len(k.gaps()) > 0 }

// sheets returns its own, and then any shadow.
func (k *bucket) sheets() []*sheet {
	if k.notes == nil {
		return []*sheet{&k.sheet}
	}
	return []*sheet{&k.sheet, &k.notes.shadow}
}

// has and hasMembers count concealed members too.
func (k *bucket) has(id zset.ID) bool {
	return k.sheet.has(id) || k.notes != nil && k.notes.shadow.has(id)
}
func (k *bucket) hasMembers() bool { return k.len() > 0 || k.notes != nil && k.notes.shadow.len() > 0 }

// members returns each once.
func (k *bucket) members() (ids []zset.ID) {
	for _, s := range k.sheets() {
		s.eachMember(0, s.len(), func(id zset.ID) { ids = append(ids, id) })
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (k *bucket) clone() bucket {
	c := bucket{interval: k.interval, sheet: k.sheet.clone()}
	if k.notes != nil {
		c.notes = new(*k.notes)
		c.notes.shadow = k.notes.shadow.clone()
	}
	return c
}

func (k *bucket) release() {
	for _, s := range k.sheets() {
		s.release()
	}
}

func (k *bucket) size() int {
	if k.notes == nil {
		return k.sheet.size()
	}
	return k.sheet.size() + paged.SizeOf(k.notes) + k.notes.shadow.size()
}

// entryAt returns a member's entry in one place of a slot, concealed or not.
func (b *Board) entryAt(s slot, p Place, id zset.ID) (zset.Entry, bool) {
	return b.sheetOf(b.bucketIn(s), id).setAt(p).Get(id)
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
		n += t[i].len()
	}
	return n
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

// allBuckets yields those and the hidden ones.
func (b *Board) allBuckets(yield func(*bucket) bool) {
	for _, k := range b.buckets {
		if !yield(k) {
			return
		}
	}
	for i := range b.rare.hidden {
		if !yield(&b.rare.hidden[i].bucket) {
			return
		}
	}
}
