package board

import (
	"iter"
	"math"

	"github.com/rankd/rankd/period"
	"github.com/rankd/rankd/zset"
)

// Each operation notes itself in the journal and then makes its change. None checks
// anything, so replay does just what was done the first time: it runs the same code,
// and throws away what that notes.

func (b *Board) define(def Definition, line timeline) {
	e := b.note(opDefine)
	def.encode(e)
	line.encode(e)
	if b.def.Views != nil {
		b.history = b.history.after(&b.def, &def)
	}
	b.reshape(def, line)
	b.reschedule()
}

func (b *Board) roll(line timeline) {
	line.encode(b.note(opRoll))
	b.retime(line, emptyBucket)
	b.reschedule()
}

// takers yields the buckets that take an event of this time.
func (b *Board) takers(at int64) iter.Seq2[address, *bucket] { return b.holders(at, b.finalHorizon()) }

// holders yields the buckets that hold a time, except those that end by final.
func (b *Board) holders(at, final int64) iter.Seq2[address, *bucket] {
	return func(yield func(address, *bucket) bool) {
		for i := range b.spans {
			if s := &b.spans[i]; s.holds(at) && s.end > final && !yield(address{span: s.name}, &s.bucket) {
				return
			}
		}
		for unit, t := range b.tracks {
			if t = t.since(at); len(t) > 0 && t[0].holds(at) && t[0].end > final &&
				!yield(address{unit: period.Unit(unit), start: t[0].start}, &t[0]) {
				return
			}
		}
	}
}

// account keeps the totals true for a value that is about to be stored.
func (b *Board) account(value float64, at int64) {
	b.earliest = min(b.earliest, at)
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
	b.setOf(k).Merge(e, b.def.combine)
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
	b.setOf(k).Merge(e, func(old, e zset.Entry) zset.Entry {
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
}

func (b *Board) ban(member []byte, on bool) {
	if b.note(opBan, member).Bool(on); on {
		b.banned.Add(member)
	} else {
		b.banned.Remove(member)
	}
}

func (b *Board) setMeta(member, meta []byte) {
	b.note(opMeta, member, meta)
	if id, found := b.names.Find(member); found {
		b.editExtra(id).meta = append([]byte(nil), meta...) // nil if empty
	}
}

func (b *Board) remember(member, id []byte) {
	b.note(opRemember, member, id)
	b.memorize(b.ids, appendPair(nil, member, id))
}

// vote takes back the voter's vote if one stands, and then restores one that is held
// or else counts a new one.
func (b *Board) vote(member, voter []byte, at int64, stamp uint64) {
	journal := b.note(opVote, member, voter)
	journal.Int(at)
	journal.Uint(stamp - stampAt(at))

	id := b.enter(member)
	b.withdraw(id, voter)
	x := b.editExtra(id)
	countedAt, precedence, in := at, stamp, make([]address, 0, usualViews)
	held, isHeld := b.reclaim(x, voter)
	if isHeld {
		countedAt, precedence, in = held.at, stampAt(held.at), append(in, held.in...)
	}
	in = b.countBallot(id, countedAt, precedence, in)
	voters := x.editVoters()
	voters.Add(voter, voterScore(voters, at, stamp))
	b.setStanding(x, voter, at, countedAt, in)
	b.forgetOff(member, voter)
}

func (b *Board) unvote(member, voter []byte, at int64) {
	b.note(opUnvote, member, voter).Int(at)
	if id, found := b.names.Find(member); found && b.isPresent(id) {
		b.withdraw(id, voter)
	}
	b.rememberOff(member, voter, at)
}
