package board

import (
	"slices"
	"sort"

	"github.com/rankd/rankd/internal/value/zset"
	"github.com/rankd/rankd/period"
)

// A bucket ranks the events from start up to end.
type bucket struct {
	start, end int64
	set        *zset.Set  // nil until it has an entry
	incomplete bool       // whether it was made too late to have them all
	gaps       []interval // the times whose usual votes it therefore lacks; never modified
	expiry     int64      // of a hidden bucket: when it has lapsed
}

func (k *bucket) len() int {
	if k.set == nil {
		return 0
	}
	return k.set.Len()
}

func (k *bucket) get(id zset.ID) (zset.Entry, bool) {
	if k.set == nil {
		return zset.Entry{}, false
	}
	return k.set.Get(id)
}

func (k *bucket) has(id zset.ID) bool {
	_, found := k.get(id)
	return found
}

// entryIn is [bucket.get] by name.
func (b *Board) entryIn(k *bucket, member []byte) (zset.Entry, bool) {
	if id, found := b.names.Find(member); found {
		return k.get(id)
	}
	return zset.Entry{}, false
}

func (k *bucket) holds(at int64) bool { return k.start <= at && at < k.end }

// setOf returns a bucket's set, to put an entry in.
func (b *Board) setOf(k *bucket) *zset.Set {
	if k.set == nil {
		k.set = b.names.NewSet(b.def.setTies())
	}
	return k.set
}

type span struct {
	name string
	bucket
}

// edit is setOf for an operation, which may give a period its first entry.
func (b *Board) edit(a address, k *bucket) *zset.Set {
	if k.len() == 0 && a.span == "" {
		b.scheduleBucket(a.unit, k)
	}
	return b.setOf(k)
}

// A track has a bucket for every retained period, empty or not. So "three days
// ago" is an index, and placing an event needs no calendar.
type track []bucket

// index returns the first bucket that ends after an instant, or len(t).
func (t track) index(at int64) int {
	if n := len(t); n > 0 && t[n-1].holds(at) {
		return n - 1
	}
	return sort.Search(len(t), func(i int) bool { return t[i].end > at })
}

// since returns the buckets from the one that holds an instant on.
func (t track) since(at int64) track { return t[t.index(at):] }

// find returns the bucket that starts at an instant, or nil.
func (t track) find(start int64) *bucket {
	if i := t.index(start); i < len(t) && t[i].start == start {
		return &t[i]
	}
	return nil
}

func (t track) last(n int) track { return t[max(len(t)-n, 0):] }

func (t track) entries() (n int) {
	for i := range t {
		n += t[i].len()
	}
	return n
}

// all yields the entries of each bucket in turn.
func (t track) all(yield func(zset.Entry) bool) {
	for _, k := range t {
		if k.set == nil {
			continue
		}
		for e := range k.set.Entries {
			if !yield(e) {
				return
			}
		}
	}
}

func (t track) isIncomplete() bool {
	return slices.ContainsFunc(t, func(k bucket) bool { return k.incomplete })
}

// An address names a bucket in the journal and in snapshots.
type address struct {
	span  string // or, if that is empty:
	unit  period.Unit
	start int64
}

// buckets yields every bucket, those that are likeliest to have a member first.
func (b *Board) buckets(yield func(address, *bucket) bool) {
	for i := range b.spans {
		if !yield(address{span: b.spans[i].name}, &b.spans[i].bucket) {
			return
		}
	}
	for unit, t := range slices.Backward(b.tracks[:]) {
		for i := range slices.Backward(t) {
			if !yield(address{unit: period.Unit(unit), start: t[i].start}, &t[i]) {
				return
			}
		}
	}
}

// bucketAt returns nil if there is no such bucket.
func (b *Board) bucketAt(a address) *bucket {
	if a.span == "" {
		return b.tracks[a.unit].find(a.start)
	}
	if i := slices.IndexFunc(b.spans, func(s span) bool { return s.name == a.span }); i >= 0 {
		return &b.spans[i].bucket
	}
	return nil
}
