package board

import (
	"math"
	"sync"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/value/zset"
)

// Every change to a board is one of these operations; see operations.go. Their
// numbers and fields are part of the file format.
const (
	opClock = iota + 1
	opDefine
	opRewind
	opCount
	opCorrect
	opRemove
	opErase
	opBan
	opMeta
	opRemember
	opVote
	opUnvote
	opPlace // only in format 3
	opKey
	opReplace
	opCountWithOptions
	opMove
	opDivision
	opConceal
	opBanVoter
	opForgetVoter
	opMerge
	opSeal
	opPlaceholder
	opMoveSpan
	opOffsets
)

// journals spare each of a million small boards a buffer of its own.
var journals = sync.Pool{New: func() any { return &codec.Encoder{Buffer: make([]byte, 0, 256)} }}

// FlushJournal passes on the operations since it was last called, if there are any, and
// reports whether there were. They are valid until use returns.
func (b *Board) FlushJournal(use func(journal []byte)) bool {
	const largestKept = 4 << 10
	e := b.journal
	if e == nil || len(e.Buffer) == 0 {
		return false
	}
	use(e.Buffer)
	e.Buffer = e.Buffer[:0]
	switch {
	case cap(e.Buffer) > largestKept:
		b.journal = nil
	case b.names.Len() <= zset.Few:
		b.journal = nil
		journals.Put(e)
	}
	return true
}

func (b *Board) begin(op uint64) *codec.Encoder {
	if b.journal == nil {
		b.journal = journals.Get().(*codec.Encoder)
	}
	b.journal.Uint(op)
	return b.journal
}

// noteClock makes the present of the command the recorded clock.
func (b *Board) noteClock() {
	if b.recorded != b.clock {
		b.recorded = b.clock
		b.begin(opClock).Int(b.clock)
	}
}

// note starts an operation in the journal, with the fields that are strings.
func (b *Board) note(op uint64, texts ...[]byte) *codec.Encoder {
	b.noteClock()
	journal := b.begin(op)
	for _, text := range texts {
		journal.Bytes(text)
	}
	return journal
}

// Replay catches up with t, and then repeats the operations of a journal that was made
// under it. The board may be one from [New]. If the journal is that of [Board.Replace], sets are
// its source and its order, if any.
func (b *Board) Replay(t *Time, journal []byte, sets ...*zset.Set) error {
	b.CatchUp(t)
	return b.replay(journal, func(d *codec.Decoder, op uint64) func() {
		if op == opReplace {
			return b.decodeReplace(d, sets)
		}
		return b.decodeOperation(d, op)
	})
}

// An operationDecoder reads the fields of an operation, and returns what applies it.
type operationDecoder func(d *codec.Decoder, op uint64) (apply func())

func (b *Board) replay(journal []byte, decode operationDecoder) error {
	d := codec.NewDecoder(journal)
	for d.More() {
		op := d.Uint()
		if op > opDefine && b.def == undefined {
			d.Fail()
			break
		}
		apply := decode(d, op)
		if d.Err == nil {
			apply()
		}
	}
	b.FlushJournal(func([]byte) {})
	if b.def == undefined {
		d.Fail()
	}
	return d.Err
}

func (b *Board) decodeOperation(d *codec.Decoder, op uint64) (apply func()) {
	switch op {
	case opClock:
		now := decodeClock(d)
		return func() { b.moveClock(now) }
	case opDefine:
		def := decodeDefinition(d)
		return func() { b.define(def) }
	case opRewind:
		now := b.decodePast(d)
		return func() { b.rewind(now) }
	case opCount, opCountWithOptions:
		e := &Event{Member: d.Bytes(), Value: decodeScore(d), At: b.decodePast(d)}
		precedence := d.Uint() + stampAt(e.At)
		if op == opCountWithOptions {
			e.In, e.Detail, e.IsCorrection = b.decodeGroups(d), d.Bytes(), d.Bool()
		}
		return func() { b.count(e, precedence) }
	case opCorrect:
		member, s, p, score, precedence := d.Bytes(), b.decodeUnsealed(d), b.decodeKnownPlace(d), decodeScore(d), d.Uint()
		return func() { b.correct(op, member, s, p, score, precedence) }
	case opRemove:
		member, s, p := d.Bytes(), b.decodeUnsealed(d), b.decodeKnownPlace(d)
		return func() { b.remove(member, s, p) }
	case opErase:
		member := d.Bytes()
		return func() { b.erase(member) }
	case opBan:
		member, on := d.Bytes(), d.Bool()
		return func() { b.ban(member, on) }
	case opMeta:
		member, meta := d.Bytes(), d.Bytes()
		return func() { b.setMeta(member, meta) }
	case opKey:
		key := hashKey(decodeFixed(d, len(hashKey{})))
		return func() { b.setKey(key) }
	case opRemember:
		id := b.decodeFingerprint(d)
		return func() { b.remember(id) }
	case opVote:
		member, voter, at, stamp, in := d.Bytes(), d.Bytes(), b.decodePast(d), d.Uint(), b.decodeGroups(d)
		return func() { b.vote(member, voter, at, stamp+stampAt(at), in) }
	case opUnvote:
		member, voter, at := d.Bytes(), d.Bytes(), d.Int()
		b.requireKey(d)
		return func() { b.unvote(member, voter, at) }
	}
	return b.decodeRareOperation(d, op)
}

func (b *Board) decodeRareOperation(d *codec.Decoder, op uint64) (apply func()) {
	switch name := d.Bytes(); op {
	case opMove:
		to := decodePlace(d)
		b.requireGroups(d, []Place{to})
		return func() { b.move(name, to) }
	case opDivision:
		division := b.decodeDivision(d)
		return func() { b.setDivision(name, division) }
	case opConceal:
		on := d.Bool()
		return func() { b.conceal(name, on) }
	case opBanVoter:
		on := d.Bool()
		return func() { b.banVoter(name, on) }
	case opForgetVoter:
		return func() { b.forgetVoter(name) }
	case opMerge:
		into := d.Bytes()
		return func() { b.mergeMembers(name, into) }
	case opSeal:
		s := b.decodeUnsealed(d)
		return func() { b.seal(s, name) }
	case opPlaceholder:
		return func() { b.replaceInSealed(name) }
	case opOffsets:
		offsets := d.Bytes()
		return func() { b.SetOffsets(name, offsets) }
	case opMoveSpan:
		bounds := decodeInterval(d)
		if b.def.spanIndex(string(name)) >= 0 && string(name) != allView.name && minTime <= bounds.start && bounds.start < bounds.end && bounds.end <= maxTime {
			return func() { b.moveSpan(string(name), bounds) }
		}
	}
	d.Fail()
	return nil
}

// decodeGroups reads those that an event or a vote names.
func (b *Board) decodeGroups(d *codec.Decoder) []Place {
	groups := decodeList(d, decodePlace)
	b.requireGroups(d, groups)
	return groups
}

func (b *Board) requireGroups(d *codec.Decoder, groups []Place) {
	if b.def.checkPlaces(groups) != nil {
		d.Fail()
	}
}

func (b *Board) decodeUnsealed(d *codec.Decoder) slot {
	s := b.decodeSlot(d)
	if d.Err == nil && b.bucketIn(s).isSealed() {
		d.Fail()
	}
	return s
}

func (b *Board) decodeReplace(d *codec.Decoder, sets []*zset.Set) (apply func()) {
	s, p, precedence := b.decodeUnsealed(d), b.decodeKnownPlace(d), d.Uint()
	if len(sets) == 0 || sets[0].CountThrough(MaxScore)-sets[0].CountBelow(-MaxScore) < sets[0].Len() {
		d.Fail()
	}
	return func() {
		r := b.newReplacement(s, p, sets, precedence)
		b.advance(r, math.MaxInt)
		b.replace(r)
	}
}
