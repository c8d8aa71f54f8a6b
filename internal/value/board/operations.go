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
	b.reshape(def, line)
	b.reschedule()
}

func (b *Board) roll(line timeline) {
	line.encode(b.note(opRoll))
	for unit := range units {
		if b.isAhead(b.tracks[unit]) {
			b.retract(unit, line[unit])
		}
	}
	b.retime(line, func(start, end int64) bucket { return bucket{start: start, end: end} })
	b.reschedule()
}

// takers yields the buckets that take an event of this time.
func (b *Board) takers(at int64) iter.Seq2[address, *bucket] {
	return func(yield func(address, *bucket) bool) {
		final := b.finalHorizon()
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

	b.account(value, at)
	b.advanceStamp(precedence)
	e := zset.Entry{ID: b.enter(member), Score: value, Tie: b.def.tie(precedence)}
	for a, k := range b.takers(at) {
		b.setOf(k).Merge(e, b.def.combine)
		for w, f := range b.over(a).folds {
			if b.addsInAnyOrder() {
				f.set.Merge(e, b.def.combine)
			} else {
				b.refold(w, f, e.ID)
			}
		}
	}
	if b.trending.takes(at, b.clock) {
		b.countTrending(e, at)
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
	for w, f := range b.over(a).folds {
		b.refold(w, f, e.ID)
	}
}

func (b *Board) remove(member []byte, a address) {
	a.encode(b.note(opRemove, member))
	if id, found := b.names.Find(member); found && b.setOf(b.bucketAt(a)).Delete(id) {
		for w, f := range b.over(a).folds {
			b.refold(w, f, id)
		}
		b.forgetIfAbsent(id)
	}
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

func (b *Board) vote(member, voter []byte, at float64) {
	b.note(opVote, member, voter).Float(at)
	if id, found := b.names.Find(member); found {
		b.votersOf(id).Add(voter, at)
	}
	if b.offs.Len() > 0 {
		pair := appendPair(nil, member, voter)
		b.offs.Remove(pair)
		b.offTimes.Remove(pair)
	}
}

func (b *Board) unvote(member, voter []byte, at int64) {
	b.note(opUnvote, member, voter).Int(at)
	if id, found := b.names.Find(member); found && b.extraOf(id) != nil {
		b.votersOf(id).Remove(voter)
	}
	pair := appendPair(nil, member, voter)
	b.memorize(b.offs, pair)
	b.offTimes.Add(pair, float64(at))
}

// votersOf returns a member's voters, for writing.
func (b *Board) votersOf(id zset.ID) *zset.Set {
	x := b.editExtra(id)
	if x.voters == nil {
		x.voters = new(zset.Set)
	}
	return x.voters
}
