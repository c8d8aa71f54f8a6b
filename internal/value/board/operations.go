package board

import (
	"bytes"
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

// takers stands for the periods and spans that take an event of some time. Unlike a closure it stays on the stack.
type takers struct {
	board       *Board
	at, finalBy int64
	evenSealed  bool
}

func (b *Board) takers(at int64, isCorrection bool) takers {
	if isCorrection {
		return takers{board: b, at: at, finalBy: dawn}
	}
	return takers{board: b, at: at, finalBy: b.horizons().finalBy}
}

func (t takers) all(yield func(slot) bool) {
	b := t.board
	isOpen := func(s slot) bool {
		return s.bounds.end > b.clock || s.bounds.end > t.finalBy && (t.evenSealed || !b.bucketIn(s).isSealed())
	}
	for n := range b.spans {
		if s := b.spanSlot(n); s.bounds.holds(t.at) && isOpen(s) && !yield(s) {
			return
		}
	}
	for n := range b.line.grids {
		bounds, found := b.line.grids[n].holding(t.at)
		if s := b.periodSlot(n, bounds); found && isOpen(s) && !yield(s) {
			return
		}
	}
}

// takesEvents reports whether a slot is neither final nor sealed.
func (b *Board) takesEvents(s slot) bool {
	return s.bounds.end > b.horizons().finalBy && !b.bucketIn(s).isSealed()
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

// An event is what countIn counts in one place.
type event struct {
	holding
	isCorrection bool
	isVote       bool // so that its ballot decides whether a cohort gets it
}

// count takes an event whose time is resolved.
func (b *Board) count(given *Event, precedence uint64) {
	op, at := uint64(opCount), given.At
	if given.In != nil || given.Detail != nil || given.IsCorrection {
		op = opCountWithOptions
	}
	journal := b.note(op, given.Member)
	journal.Float(given.Value)
	journal.Int(at)
	journal.Uint(precedence - stampAt(at)) // which is short for a stamp
	if op == opCountWithOptions {
		encodeList(journal, given.In, Place.encode)
		journal.Bytes(given.Detail)
		journal.Bool(given.IsCorrection)
	}

	e := event{Entry: b.newEntry(b.enter(given.Member), given.Value, at, precedence), isCorrection: given.IsCorrection}
	if len(given.Detail) > 0 {
		e.detail = given.Detail
	}
	for s := range b.takers(at, e.isCorrection).all {
		e.Place = Place{}
		b.countIn(s, &e)
		for _, e.Place = range given.In {
			b.countIn(s, &e)
		}
	}
	if t := b.trending; t.takes(at, b.clock) {
		if e.isCorrection && t.has(e.ID, b.clock) {
			e.Tie = b.def.tie(0)
		}
		b.countTrending(e.Entry, at)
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

// countIn counts an event in one place of a bucket, in the folds over it, and in any cohort.
func (b *Board) countIn(s slot, e *event) {
	k := b.open(s)
	sheet := b.editSheetOf(k, e.ID)
	b.ranker().count(sheet, &e.holding, e.isCorrection)
	if e.isMain() && !e.isVote && b.isRunning(s) {
		b.ranker().count(sheet, &holding{b.enrol(sheet, e.ID), e.Entry, e.detail}, e.isCorrection)
	}
	b.noteWrite(k)
	b.touch(e.ID, s.address)
	if sheet != &k.sheet {
		return
	}
	for f := range b.folds {
		if f.covers(s.address) {
			b.foldEvent(f, e)
		}
	}
}

// correct sets a score. With opCorrect, precedence is only for a member that is new
// to the place; with opPlace it is for any.
func (b *Board) correct(op uint64, member []byte, s slot, p Place, score float64, precedence uint64) {
	journal := b.note(op, member)
	s.encode(journal)
	p.encode(journal)
	journal.Float(score)
	journal.Uint(precedence)

	b.account(score, min(s.bounds.end-1, b.clock))
	if s.bounds.holds(b.clock) {
		b.advanceStamp(precedence)
	}
	b.setScore(s, p, zset.Entry{ID: b.enter(member), Score: score, Tie: b.def.tie(precedence)}, op == opCorrect)
}

func (b *Board) setScore(s slot, p Place, e zset.Entry, keepsTie bool) {
	b.noteScore(e)
	sheet := b.editSheetOf(b.open(s), e.ID)
	b.ranker().correct(sheet, p, e, keepsTie)
	if p.isMain() && b.isLeagueSlot(s) {
		if _, isEnrolled := sheet.cohortOf(e.ID); isEnrolled || s.bounds.holds(b.clock) {
			b.ranker().correct(sheet, b.enrol(sheet, e.ID), e, keepsTie)
			b.voidVotes(e.ID, s, Place{Dimension: leagueDimension})
		}
	}
	b.followCorrection(e.ID, s, func(f *fold) { b.refoldAt(f, p, e.ID) })
	b.voidVotes(e.ID, s, p)
}

func (b *Board) remove(member []byte, s slot, p Place) {
	journal := b.note(opRemove, member)
	s.encode(journal)
	p.encode(journal)
	if id, found := b.names.Find(member); found {
		b.removeFrom(s, p, id)
	}
}

// removeFrom takes a member out of a group or, for the main ranking, out of the whole bucket.
func (b *Board) removeFrom(s slot, p Place, id zset.ID) {
	if !b.isAt(s, p, id) {
		return
	}
	if sheet := b.sheetOf(b.open(s), id); p.isMain() {
		b.ranker().take(sheet, id)
		p.Dimension = everyDimension
	} else {
		b.ranker().remove(sheet, p, id)
	}
	b.followCorrection(id, s, func(f *fold) { b.refold(f, id) })
	b.voidVotes(id, s, p)
	b.touch(id, address{})
	b.freeUnused(id)
}

// followCorrection brings the folds in line with a member's new state in a bucket.
func (b *Board) followCorrection(id zset.ID, s slot, refold func(*fold)) {
	b.noteWrite(b.bucketIn(s))
	b.touch(id, s.address)
	for f := range b.folds {
		if f.covers(s.address) {
			refold(f)
		}
	}
}

func (b *Board) erase(member []byte) {
	b.note(opErase, member)
	id, found := b.names.Find(member)
	if !found {
		return
	}
	for s, k := range b.buckets {
		if k.has(id) {
			b.touch(id, s.address)
		}
	}
	for k := range b.allBuckets {
		if !k.isSealed() && k.has(id) {
			b.ranker().take(b.sheetOf(k, id), id)
			b.noteWrite(k)
		}
	}
	b.eraseTrending(id)
	b.setExtra(id, nil)
	b.clearDivision(id)
	b.refoldEverywhere(id)
	b.freeUnused(id)
}

func (b *Board) ban(member []byte, on bool) {
	b.note(opBan, member).Bool(on)
	setMembership(&b.editRare().banned, member, on)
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

func (b *Board) vote(member, voter []byte, at int64, stamp uint64, in []Place) {
	journal := b.note(opVote, member, voter)
	journal.Int(at)
	journal.Uint(stamp - stampAt(at))
	encodeList(journal, in, Place.encode)

	id := b.enter(member)
	b.cast(id, voter, voterScore(b.editExtra(id).editVoters(), at, stamp), stamp, in)
	b.forgetOff(member, voter)
}

// unvote needs a key.
func (b *Board) unvote(member, voter []byte, at int64) {
	b.note(opUnvote, member, voter).Int(at)
	if id, found := b.names.Find(member); found {
		b.withdrawEverywhere(id, voter, at)
	}
	b.rememberOff(member, voter, at)
}
