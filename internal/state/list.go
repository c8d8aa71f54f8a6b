package state

import (
	"bytes"
	"encoding/binary"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/list"
)

// A List is an [Object].
type List struct{ list.List }

// Type is as in [keyspace.Value].
func (*List) Type() string { return "list" }

// Clone is as in [keyspace.Value].
func (l *List) Clone() keyspace.Value { return &List{l.List.Clone()} }

// Release has nothing to do.
func (*List) Release() {}

// Size is as in [Object].
func (l *List) Size() int { return paged.SizeOf(l) + l.List.Size() }

// Encoding is as in [Object].
func (l *List) Encoding() string { return encodingOf(l.IsCompact(), "quicklist") }

// Digest is as in [keyspace.Value].
func (l *List) Digest(add func([]byte)) {
	var fact []byte
	var index uint64
	for item := range l.From(0) {
		fact = append(binary.AppendUvarint(fact[:0], index), item...)
		add(fact)
		index++
	}
}

// Encode is as in [keyspace.Value].
func (l *List) Encode(e *codec.Encoder) { encodeStrings(e, kindList, l.Len(), l.From(0)) }

func decodeList(d *codec.Decoder, n int) keyspace.Value {
	l := new(List)
	for i := range n {
		item := d.Bytes()
		if d.Err != nil {
			break
		}
		l.Insert(i, item)
	}
	return l
}

// An End is one end of a list. The numbers are part of the file format.
type End int

// The ends.
const (
	Left End = iota
	Right
)

// IndexFor returns the index that an item gets when it is pushed.
func (l *List) IndexFor(end End) int { return int(end) * l.Len() }

// Push adds items at one end, one after another.
func (tx *Tx) Push(key []byte, l *List, end End, items [][]byte) {
	for _, item := range items {
		tx.insertItem(key, l, l.IndexFor(end), item)
	}
	tx.Save(key, l)
}

// InsertItem gives a new item an index.
func (tx *Tx) InsertItem(key []byte, l *List, index int, item []byte) {
	tx.insertItem(key, l, index, item)
	tx.Save(key, l)
}

func (tx *Tx) insertItem(key []byte, l *List, index int, item []byte) {
	l.Insert(index, item)
	tx.noteItem(opInsertItem, key, index, item)
}

func (tx *Tx) noteItem(op opcode, key []byte, number int, item []byte) {
	if e := tx.note(op, key); e != nil {
		e.Int(int64(number))
		e.Bytes(item)
	}
}

// SetItem replaces the item at an index.
func (tx *Tx) SetItem(key []byte, l *List, index int, item []byte) {
	l.Set(index, item)
	tx.Changed(key)
	tx.noteItem(opSetItem, key, index, item)
}

// RemoveItems removes the items [from, to).
func (tx *Tx) RemoveItems(key []byte, l *List, from, to int) {
	if from < to {
		l.Remove(from, to)
		tx.noteRemoval(key, l, from, to)
	}
}

// RemoveEqual removes the first count items that equal one, or the last -count, and returns how many it found.
func (tx *Tx) RemoveEqual(key []byte, l *List, count int, item []byte) (removed int) {
	removed = l.RemoveEqual(item, max(count, -count), count < 0)
	if removed > 0 {
		tx.Save(key, l)
		tx.noteItem(opRemoveEqual, key, count, item)
	}
	return removed
}

// MoveItem takes an item from one end of a list to one end of another, or of the same, and returns it.
func (tx *Tx) MoveItem(key []byte, l *List, from End, toKey []byte, destination *List, to End) (item []byte) {
	index := int(from) * (l.Len() - 1)
	item = bytes.Clone(l.At(index))
	l.Remove(index, index+1)
	destination.Insert(destination.IndexFor(to), item)
	tx.Save(toKey, destination)
	tx.Save(key, l)
	if e := tx.note(opMoveItem, key); e != nil {
		e.Int(int64(from))
		e.Int(int64(to))
		e.Bytes(toKey)
	}
	return item
}

// applyToList is for the operations that only a list has.
func (op *operation) applyToList(tx *Tx, l *List) error {
	switch number, item := int(op.numbers[0]), op.texts[0]; {
	case op.code == opInsertItem && number <= l.Len():
		tx.InsertItem(op.key, l, number, item)
	case op.code == opSetItem && number < l.Len():
		tx.SetItem(op.key, l, number, item)
	case op.code == opRemoveEqual:
		tx.RemoveEqual(op.key, l, number, item)
	case op.code == opMoveItem && l.Len() > 0:
		return change(tx, item, func(to *List) { tx.MoveItem(op.key, l, End(number), item, to, End(op.numbers[1])) })
	default:
		return errMisfit
	}
	return nil
}
