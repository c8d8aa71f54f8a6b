package board

import (
	"bytes"
	"iter"
	"math"

	"github.com/rankd/rankd/internal/value/zset"
	"github.com/rankd/rankd/period"
)

// Each operation notes itself in the journal and then makes its change. None checks
// anything, so replay does just what was done the first time: it runs the same code,
// and throws away what that notes.

func (b *Board) define(def Definition) {
	def.encode(b.note(opDefine))
	b.reshape(def, b.timelineFor(&def))
}

func (b *Board) rewind(now int64) {
	b.note(opRewind).Int(now)
	b.turnBack(now, nil)
}

// takers yields the buckets that take an event of this time.
func (b *Board) takers(at int64) iter.Seq2[address, *bucket] {
	return b.holders(at, b.horizons().finalBy)
}

// holders yields the buckets that hold a time, except those that end by final.
func (b *Board) holders(at, final int64) iter.Seq2[address, *bucket] {
	return func(yield func(address, *bucket) bool) {
		for i := range b.spans {
			if s := &b.spans[i]; s.holds(at) && s.end > final && !yield(address{span: s.name}, &s.bucket) {
				return
			}
		}
		for unit, t := range b.tracks {
			t = t.since(at)
			if len(t) > 0 && t[0].holds(at) && t[0].end > final &&
				!yield(address{unit: period.Unit(unit), start: t[0].start}, &t[0]) {
				return
			}
		}
	}
}

// account keeps the totals true for a value that is about to be stored.
func (b *Board) account(value float64, at int64) {
	b.earliest, b.latest = min(b.earliest, at), max(b.latest, at)
	b.magnitude += math.Abs(value)
	b.fractional = b.fractional || value != math.Trunc(value)
}

func (b *Board) advanceStamp(precedence uint64) {
	if b.def.Ties != ByTiebreak {
		b.stamp = max(b.stamp, precedence)
	}
}

// addsInAnyOrder reports whether a window can take an event by itself, and still
// equal the fold of its buckets to the last bit.
func (b *Board) addsInAnyOrder() bool {
	return b.def.Mode != Sum || !b.fractional && b.magnitude < MaxScore
}

func (b *Board) count(member []byte, value float64, at int64, precedence uint64) {
	journal := b.note(opCount, member)
	journal.Float(value)
	journal.Int(at)
	journal.Uint(precedence - stampAt(at)) // which is short for a stamp

	e := b.newEntry(b.enter(member), value, at, precedence)
	for a, k := range b.takers(at) {
		b.countIn(a, k, e)
	}
	if b.trending.takes(at, b.clock) {
		b.countTrending(e, at)
	}
}

// newEntry returns the entry of an event that is about to be counted.
func (b *Board) newEntry(id zset.ID, value float64, at int64, precedence uint64) zset.Entry {
	b.account(value, at)
	b.advanceStamp(precedence)
	return zset.Entry{ID: id, Score: value, Tie: b.def.tie(precedence)}
}

// countIn counts an event in one bucket, and in the windows over it.
func (b *Board) countIn(a address, k *bucket, e zset.Entry) {
	b.edit(a, k).Merge(e, b.def.combine)
	for w, f := range b.over(a).folds {
		if b.addsInAnyOrder() {
			f.set.Merge(e, b.def.combine)
		} else {
			b.refold(w, f, e.ID)
		}
	}
}

// correct sets a score. With opCorrect, precedence is only for a member that is new
// to the bucket; with opPlace it is for any.
func (b *Board) correct(op uint64, member []byte, a address, score float64, precedence uint64) {
	journal := b.note(op, member)
	a.encode(journal)
	journal.Float(score)
	journal.Uint(precedence)

	k := b.bucketAt(a)
	b.account(score, min(k.end-1, b.clock))
	if k.holds(b.clock) {
		b.advanceStamp(precedence)
	}
	e := zset.Entry{ID: b.enter(member), Score: score, Tie: b.def.tie(precedence)}
	b.edit(a, k).Merge(e, func(old, e zset.Entry) zset.Entry {
		if op == opCorrect {
			e.Tie = old.Tie
		}
		return e
	})
	b.followCorrection(e.ID, a, k)
}

func (b *Board) remove(member []byte, a address) {
	a.encode(b.note(opRemove, member))
	k := b.bucketAt(a)
	if id, found := b.names.Find(member); found && k.has(id) {
		k.set.Delete(id)
		b.followCorrection(id, a, k)
		b.freeUnused(id)
	}
}

// followCorrection brings windows and votes in line with a member's new state in a bucket.
func (b *Board) followCorrection(id zset.ID, a address, k *bucket) {
	for w, f := range b.over(a).folds {
		b.refold(w, f, id)
	}
	b.voidVotes(id, a, k)
}

func (b *Board) erase(member []byte) {
	b.note(opErase, member)
	if id, found := b.names.Find(member); found {
		b.forget(id)
	}
	if b.trending != nil {
		b.trending.isFadesAtExact = false
	}
}

func (b *Board) ban(member []byte, on bool) {
	b.note(opBan, member).Bool(on)
	if on {
		b.banned.Add(member)
	} else {
		b.banned.Remove(member)
	}
}

func (b *Board) setMeta(member, meta []byte) {
	b.note(opMeta, member, meta)
	id, found := b.names.Find(member)
	switch {
	case !found:
	case len(meta) > 0:
		b.editExtra(id).meta = bytes.Clone(meta)
	default:
		for life := range b.editExtra(id).lives {
			life.meta = nil
		}
	}
}

func (b *Board) remember(member, id []byte) {
	b.note(opRemember, member, id)
	b.memorize(b.ids, appendPair(nil, member, id))
}

func (b *Board) vote(member, voter []byte, at int64, stamp uint64) {
	journal := b.note(opVote, member, voter)
	journal.Int(at)
	journal.Uint(stamp - stampAt(at))

	id := b.enter(member)
	b.cast(id, voter, voterScore(b.editExtra(id).editVoters(), at, stamp), stamp)
	b.forgetOff(member, voter)
}

func (b *Board) unvote(member, voter []byte, at int64) {
	b.note(opUnvote, member, voter).Int(at)
	if id, found := b.names.Find(member); found {
		if b.isPresent(id) {
			b.withdraw(id, voter)
		}
		b.withdrawHidden(id, voter, at)
	}
	b.rememberOff(member, voter, at)
}
