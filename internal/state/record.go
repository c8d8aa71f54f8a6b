package state

import (
	"bytes"
	"errors"

	"github.com/rankd/rankd/internal/base/codec"
)

// An opcode begins each operation of a record. The numbers and fields are part of the file
// format; see format.go.
type opcode uint64

// FirstTag is the least first byte of a record, or of a section of a snapshot. Those of
// format 3 began with a database's number, which is lower.
const FirstTag = 16

const (
	// These three work on the whole state.
	opTime opcode = FirstTag + iota
	opZone
	opFlush
	// opPublish changes nothing, and takes a message to the subscribers of every node.
	opPublish

	// opKey selects the key that the rest work on.
	opKey
	opDelete
	opDeadline
	opPut
	opMove
	opCopy
	opSetString
	opWriteAt
	opSetScore
	opAddMember
	opSetField
	opRemoveMember
	opRemoveRanks
	opBoard
	opInsertItem
	opSetItem
	opRemoveEqual
	opMoveItem
	// opSource changes nothing, and hands a sorted set to the opBoard that follows.
	opSource
	// opRestore gives another key the value whose payload is in a list, and removes the list.
	opRestore
)

// RecordSize returns at least the bytes of record that a command with these arguments makes,
// unless it stores what they do not hold.
func RecordSize(args ...[]byte) int {
	const perCommand, perArgument = 128, 12
	size := perCommand
	for _, arg := range args {
		size += perArgument + len(arg)
	}
	return size
}

// ErrTooLarge refuses a write past [State.MaxRecord].
var ErrTooLarge = errors.New("the write is too large to replicate")

// A recorder gathers the record of the changes made under a transaction's present locks.
// It is a [keyspace.Journal]. With no log it does nothing.
type recorder struct {
	state *State
	log   Log

	record codec.Encoder
	// complete is how much of the record is from commands that have ended.
	complete int
	// The key that the running command has selected, within the record.
	selected   []byte
	selectedDB int

	reserved, promised int // bytes granted by the log, and how many are spoken for
}

func (r *recorder) reserve(size int) error {
	if r.log == nil {
		return nil
	}
	if most := int(r.state.MaxRecord.Load()); most > 0 && size > most-len(r.record.Buffer) {
		return ErrTooLarge
	}
	if lacking := r.promised + size - r.reserved; lacking > 0 {
		// Enough for a run of commands, so that cores seldom meet at the log.
		const plenty = 8 << 10
		if lacking < plenty && r.log.TryReserve(plenty) {
			lacking = plenty
		} else if err := r.reserveInLog(lacking); err != nil {
			return err
		}
		r.reserved += lacking
	}
	r.promised += size
	return nil
}

// reserveInLog lets a write that has begun go on to its end, though the node has meanwhile stopped
// taking new ones. Its record then commits whole, or not at all.
func (r *recorder) reserveInLog(size int) error {
	if err := r.log.Reserve(size); r.promised == 0 || !errors.Is(err, ErrReadOnly) {
		return err
	}
	return nil
}

// begin starts an operation on a key, and returns where its fields go. There must be a log.
func (r *recorder) begin(op opcode, db int, key []byte) *codec.Encoder {
	e := &r.record
	if r.selected == nil || r.selectedDB != db || !bytes.Equal(r.selected, key) {
		e.Uint(uint64(opKey))
		e.Uint(uint64(db))
		e.Bytes(key)
		r.selected, r.selectedDB = e.Buffer[len(e.Buffer)-len(key):], db
	}
	e.Uint(uint64(op))
	return e
}

func (r *recorder) IsEmpty() bool { return len(r.record.Buffer) == 0 }

func (r *recorder) NoteExpiry(db int, key []byte) { r.begin(opDelete, db, key) }

// maxKeptRecord is the largest buffer that an idle transaction keeps.
const maxKeptRecord = 16 << 10

func (r *recorder) Flush(whole bool) (position int64) {
	record := r.record.Buffer
	n, spent := len(record), r.reserved
	if !whole {
		n, spent = r.complete, min(r.complete, r.reserved)
	}
	if n == 0 && spent == 0 {
		return 0
	}
	if r.state.Failure() == nil {
		position = r.log.Append(record[:n], spent)
	}
	if n > 0 && opcode(record[0]) != opTime {
		r.state.noteUnsaved()
	}
	r.record.Buffer = record[:copy(record, record[n:])]
	if cap(record) > maxKeptRecord && n == len(record) {
		r.record.Buffer = nil
	}
	r.complete, r.selected = 0, nil
	r.reserved, r.promised = r.reserved-spent, max(r.promised-spent, 0)
	return position
}

// recordWhole notes an operation on the whole state, if there is a log.
func (tx *Tx) recordWhole(op opcode, texts ...[]byte) {
	if tx.recorder.log != nil {
		encodeWhole(&tx.recorder.record, op, texts...)
	}
}

func encodeWhole(e *codec.Encoder, op opcode, texts ...[]byte) {
	e.Uint(uint64(op))
	for _, text := range texts {
		e.Bytes(text)
	}
}

// reserveSpare is Reserve for the record of the time, which goes on for some hours
// after the disk has filled up.
func (tx *Tx) reserveSpare(size int) bool {
	r, size := &tx.recorder, RecordSize()+size
	if r.reserve(size) == nil {
		return true
	}
	isGranted := r.log.ReserveSpare(size)
	if isGranted {
		r.reserved += size
	}
	return isGranted
}
