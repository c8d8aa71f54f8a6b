package board

import (
	"github.com/rankd/rankd/internal/base/codec"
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
	opPlace
)

// TakeJournal returns the operations since it was last called. They are valid
// until the next change.
func (b *Board) TakeJournal() []byte {
	journal := b.journal.Buffer
	b.journal.Buffer = journal[:0]
	if cap(journal) > 1<<10 {
		b.journal.Buffer = nil
	}
	return journal
}

// noteClock makes the present of the command the recorded clock.
func (b *Board) noteClock() {
	if b.recorded != b.clock {
		b.recorded = b.clock
		b.journal.Uint(opClock)
		b.journal.Int(b.clock)
	}
}

// note starts an operation in the journal, with the fields that are strings.
func (b *Board) note(op uint64, texts ...[]byte) *codec.Encoder {
	b.noteClock()
	b.journal.Uint(op)
	for _, text := range texts {
		b.journal.Bytes(text)
	}
	return &b.journal
}

// Replay catches up with t, and then repeats the operations of a journal that was made
// under it. The board may be one from [New].
func (b *Board) Replay(t *Time, journal []byte) error {
	b.CatchUp(t)
	return b.replay(journal, b.decodeOperation)
}

// An operationDecoder reads the fields of an operation, and returns what applies it.
type operationDecoder func(d *codec.Decoder, op uint64) (apply func())

func (b *Board) replay(journal []byte, decode operationDecoder) error {
	d := codec.NewDecoder(journal)
	for d.More() {
		op := d.Uint()
		if op > opDefine && b.def.Views == nil {
			d.Fail()
			break
		}
		apply := decode(d, op)
		if d.Err == nil {
			apply()
		}
	}
	b.TakeJournal()
	if b.def.Views == nil {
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
		member, a, score, precedence := d.Bytes(), b.decodeBucket(d), decodeScore(d), d.Uint()
		return func() { b.correct(op, member, a, score, precedence) }
	case opRemove:
		member, a := d.Bytes(), b.decodeBucket(d)
		return func() { b.remove(member, a) }
	case opErase:
		member := d.Bytes()
		return func() { b.erase(member) }
	case opBan:
		member, on := d.Bytes(), d.Bool()
		return func() { b.ban(member, on) }
	case opMeta:
		member, meta := d.Bytes(), d.Bytes()
		return func() { b.setMeta(member, meta) }
	case opRemember:
		member, id := d.Bytes(), d.Bytes()
		return func() { b.remember(member, id) }
	case opVote:
		member, voter, at, stamp := d.Bytes(), d.Bytes(), b.decodePast(d), d.Uint()
		return func() { b.vote(member, voter, at, stamp+stampAt(at)) }
	case opUnvote:
		member, voter, at := d.Bytes(), d.Bytes(), d.Int()
		return func() { b.unvote(member, voter, at) }
	}
	d.Fail()
	return nil
}
