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
)

// journals spare each of a million boards a buffer of its own.
var journals = sync.Pool{New: func() any { return new(codec.Encoder) }}

// FlushJournal passes on the operations since it was last called, if there are any, and
// reports whether there were. They are valid until use returns.
func (b *Board) FlushJournal(use func(journal []byte)) bool {
	const largestKept = 64 << 10
	e := b.journal
	if e == nil {
		return false
	}
	b.journal = nil
	use(e.Buffer)
	if cap(e.Buffer) <= largestKept {
		e.Buffer = e.Buffer[:0]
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
	case opCount:
		member, value, at, precedence := d.Bytes(), decodeScore(d), b.decodePast(d), d.Uint()
		return func() { b.count(member, value, at, precedence+stampAt(at)) }
	case opCorrect, opPlace:
		member, s, score, precedence := d.Bytes(), b.decodeSlot(d), decodeScore(d), d.Uint()
		return func() { b.correct(op, member, s, score, precedence) }
	case opRemove:
		member, s := d.Bytes(), b.decodeSlot(d)
		return func() { b.remove(member, s) }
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
		member, voter, at, stamp := d.Bytes(), d.Bytes(), b.decodePast(d), d.Uint()
		return func() { b.vote(member, voter, at, stamp+stampAt(at)) }
	case opUnvote:
		member, voter, at := d.Bytes(), d.Bytes(), d.Int()
		b.requireKey(d)
		return func() { b.unvote(member, voter, at) }
	}
	d.Fail()
	return nil
}

func (b *Board) decodeReplace(d *codec.Decoder, sets []*zset.Set) (apply func()) {
	s, precedence := b.decodeSlot(d), d.Uint()
	if len(sets) == 0 || sets[0].CountThrough(MaxScore)-sets[0].CountBelow(-MaxScore) < sets[0].Len() {
		d.Fail()
	}
	return func() {
		r := b.newReplacement(s, sets, precedence)
		b.advance(r, math.MaxInt)
		b.replace(r)
	}
}
