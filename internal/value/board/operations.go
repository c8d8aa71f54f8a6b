package board

import (
	"bytes"
	"iter"
	"math"

	"github.com/rankd/rankd/internal/value/zset"
)

// Each operation notes itself in the journal and then makes its change. None checks
// anything, so replay does just what was done the first time: it runs the same code,
// and throws away what that notes.

func (b *Board) define(def *Definition) {
	def.encode(b.note(opDefine))
	b.reshape(def, b.timelineFor(def, b.line))
}

func (b *Board) rewind(now int64) {
	b.note(opRewind).Int(now)
	b.turnBack(now, nil)
}

// takers yields the periods and spans that take an event of this time.
func (b *Board) takers(at int64) iter.Seq[slot] { return b.holders(at, b.horizons().finalBy) }

// holders yields those that hold a time, except those that end by final.
func (b *Board) holders(at, final int64) iter.Seq[slot] {
	return func(yield func(slot) bool) {
		for n := range b.spans {
			if s := &b.spans[n]; s.holds(at) && s.end > final && !yield(b.spanSlot(n)) {
				return
			}
		}
		for n := range b.line.grids {
			if bounds, found := b.line.grids[n].holding(at); found && bounds.end > final && !yield(b.periodSlot(n, bounds)) {
				return
			}
		}
	}
}

// account keeps the totals true for a value that is about to be stored.
func (b *Board) account(value float64, at int64) {
	b.earliest, b.latest = min(b.earliest, at), max(b.latest, at)
	b.magnitude += math.Abs(value)
}

// noteScore comes before an entry is put in a bucket, or added to one.
func (b *Board) noteScore(e zset.Entry) {
	if e.Score != math.Trunc(e.Score) && b.def.Mode == Sum {
		b.setFractional(e.ID, true)
	}
}

func (b *Board) advanceStamp(precedence uint64) {
	if b.def.Ties != ByTiebreak {
		b.stamp = max(b.stamp, precedence)
	}
}

func (b *Board) count(member []byte, value float64, at int64, precedence uint64) {
	journal := b.note(opCount, member)
	journal.Float(value)
	journal.Int(at)
	journal.Uint(precedence - stampAt(at)) // which is short for a stamp

	e := b.newEntry(b.enter(member), value, at, precedence)
	for s := range b.takers(at) {
		b.countIn(s, e)
	}
	if b.trending.takes(at, b.clock) {
		b.countTrending(e, at)
	}
}

// newEntry returns the entry of an event that is about to be counted.
func (b *Board) newEntry(id zset.ID, value float64, at int64, precedence uint64) zset.Entry {
	b.account(value, at)
	b.advanceStamp(precedence)
	e := zset.Entry{ID: id, Score: value, Tie: b.def.tie(precedence)}
	b.noteScore(e)
	return e
}

// countIn counts an event in one bucket, and in the folds over it.
func (b *Board) countIn(s slot, e zset.Entry) {
	k := b.open(s)
	b.ranked().Merge(&k.set, e, b.def.combine)
	b.noteWrite(k)
	b.touch(e.ID, s.address)
	for f := range b.folds {
		if f.covers(s.address) {
			b.foldEvent(f, e)
		}
	}
}

// correct sets a score. With opCorrect, precedence is only for a member that is new
// to the bucket; with opPlace it is for any.
func (b *Board) correct(op uint64, member []byte, s slot, score float64, precedence uint64) {
	journal := b.note(op, member)
	s.address.encode(journal)
	journal.Float(score)
	journal.Uint(precedence)

	b.account(score, min(s.bounds.end-1, b.clock))
	if s.bounds.holds(b.clock) {
		b.advanceStamp(precedence)
	}
	e := zset.Entry{ID: b.enter(member), Score: score, Tie: b.def.tie(precedence)}
	b.noteScore(e)
	b.ranked().Merge(&b.open(s).set, e, func(old, e zset.Entry) zset.Entry {
		if op == opCorrect {
			e.Tie = old.Tie
		}
		return e
	})
	b.followCorrection(e.ID, s)
}

func (b *Board) remove(member []byte, s slot) {
	s.address.encode(b.note(opRemove, member))
	if e, found := b.entryIn(&b.bucketIn(s).set, member); found {
		b.ranked().Delete(&b.open(s).set, e.ID)
		b.followCorrection(e.ID, s)
		b.touch(e.ID, address{})
		b.freeUnused(e.ID)
	}
}

// followCorrection brings folds and votes in line with a member's new state in a bucket.
func (b *Board) followCorrection(id zset.ID, s slot) {
	b.noteWrite(b.bucketIn(s))
	b.touch(id, s.address)
	for f := range b.folds {
		if f.covers(s.address) {
			b.refold(f, id)
		}
	}
	b.voidVotes(id, s)
}

func (b *Board) erase(member []byte) {
	b.note(opErase, member)
	if id, found := b.names.Find(member); found {
		for s, k := range b.buckets {
			wasThere := b.ranked().Delete(&k.set, id)
			if wasThere {
				b.noteWrite(k)
				b.touch(id, s.address)
			}
		}
		for i := range b.rare.hidden {
			b.ranked().Delete(&b.rare.hidden[i].set, id)
		}
		b.forget(id)
	}
	if b.trending != nil {
		b.trending.isFadesAtExact = false
	}
}

func (b *Board) ban(member []byte, on bool) {
	b.note(opBan, member).Bool(on)
	if banned := &b.editRare().banned; on {
		banned.Add(member)
	} else {
		banned.Remove(member)
	}
	b.abandonReplacements()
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

func (b *Board) setKey(key hashKey) {
	b.note(opKey, key[:])
	b.recent = &recent{key: key}
}

// remember needs a key.
func (b *Board) remember(id fingerprint) {
	b.note(opRemember, id[:])
	b.recent.ids = b.recent.ids.add(id, struct{}{}, b.clock)
	b.schedulePair(b.clock)
}

func (b *Board) vote(member, voter []byte, at int64, stamp uint64) {
	journal := b.note(opVote, member, voter)
	journal.Int(at)
	journal.Uint(stamp - stampAt(at))

	id := b.enter(member)
	b.cast(id, voter, voterScore(b.editExtra(id).editVoters(), at, stamp), stamp)
	b.forgetOff(member, voter)
}

// unvote needs a key.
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
