package board

import (
	"bytes"

	"github.com/rankd/rankd/internal/value/zset"
)

// A closed period hardly ever changes, so Maintain has it frozen, which halves its memory. That
// waits for a pause in the writes to such periods, since a stream of them would thaw it again.

// Both are in milliseconds.
const (
	quiet        = 1000
	longestDelay = 60_000
)

// freezeStep is how many entries a step handles, in some 100 µs.
const freezeStep = 4096

// freezing is when to go through the buckets, and how far that has come.
type freezing struct {
	at, by int64 // late writes put at off, but not past by
	tried  int   // how many buckets have had their turn
	job    *freezeJob
}

// noteWrite schedules the freezing of a bucket that has been written to.
func (b *Board) noteWrite(k *bucket) {
	switch f := &b.rare.freezing; {
	case !k.set.WorthFreezing() || k.end == forever:
	case k.end <= b.clock:
		f = &b.editRare().freezing
		f.by = min(f.by, b.clock+longestDelay)
		f.at = min(f.by, b.clock+quiet)
	case k.end+quiet < f.at:
		b.editRare().freezing.at = k.end + quiet
	}
}

// dueAt returns the wall time from which freeze has work.
func (f *freezing) dueAt() int64 {
	if f.tried > 0 {
		return 0
	}
	return f.at
}

// freeze does a step.
func (b *Board) freeze(now int64) {
	f := &b.editRare().freezing
	if f.job != nil {
		hasEnded := b.advanceFreezing(f.job)
		if hasEnded {
			f.job = nil
		}
		return
	}
	n := 0
	for s, k := range b.buckets {
		n++
		if n <= f.tried || k.end > b.clock || !k.set.WorthFreezing() {
			continue
		}
		f.tried, f.job = n, &freezeJob{address: s.address}
		for p, set := range k.sets {
			if set.WorthFreezing() {
				f.job.places = append(f.job.places, Place{p.Dimension, bytes.Clone(p.Group)})
			}
		}
		return
	}
	b.scheduleFreezing(now)
}

// A freezeJob is the large rankings of one bucket that have yet to be frozen, the last first.
type freezeJob struct {
	address
	places  []Place
	freezer *zset.Freezer // of the last, once it has begun
}

func (b *Board) advanceFreezing(job *freezeJob) (hasEnded bool) {
	s, found := b.slotAt(job.address)
	if !found {
		return true
	}
	k, p := b.bucketIn(s), job.places[len(job.places)-1]
	isDone := !k.setAt(p).WorthFreezing()
	if !isDone {
		set := &k.set
		if !p.isMain() {
			_, _, g := k.editGroup(p)
			set = &g.set
		}
		if job.freezer == nil {
			job.freezer = zset.NewFreezer(set)
		}
		isDone = job.freezer.Step(set, freezeStep)
	}
	if isDone {
		job.places, job.freezer = job.places[:len(job.places)-1], nil
	}
	return len(job.places) == 0
}

// scheduleFreezing starts afresh, by the buckets as they are.
func (b *Board) scheduleFreezing(now int64) {
	f := noRare.freezing
	for _, k := range b.buckets {
		if k.set.WorthFreezing() && k.end != forever {
			f.at = min(f.at, max(k.end, now)+quiet)
		}
	}
	if f != b.rare.freezing {
		b.editRare().freezing = f
	}
}
