package state

import (
	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/keyspace"
)

// Delete removes a key, and reports whether there was one.
func (tx *Tx) Delete(key []byte) bool {
	found := tx.Tx.Delete(key)
	if found {
		tx.note(opDelete, key)
	}
	return found
}

// SetDeadline changes the deadline of a key that exists.
func (tx *Tx) SetDeadline(key []byte, deadline int64) {
	tx.Tx.SetDeadline(key, deadline)
	if e := tx.note(opDeadline, key); e != nil {
		e.Int(deadline)
	}
}

// Put makes a key hold a new value with no deadline, or removes it if that is an empty collection.
// The whole value is recorded. If reserve refuses its size, nothing changes.
func (tx *Tx) Put(key []byte, value keyspace.Value, reserve func(size int) error) error {
	if _, isBoard := value.(*Board); value.Len() == 0 && !isBoard {
		tx.Delete(key)
		return nil
	}
	var encoded codec.Encoder
	if tx.recorder.log != nil {
		if sized, ok := value.(Object); ok { // growing in steps would copy a large one five times
			encoded.Buffer = make([]byte, 0, sized.Size())
		}
		value.Encode(&encoded)
		if err := reserve(len(encoded.Buffer)); err != nil {
			return err
		}
	}
	tx.Tx.Put(key, value, keyspace.Never)
	if e := tx.note(opPut, key); e != nil {
		e.Bytes(encoded.Buffer)
	}
	return nil
}

// Move takes the value and deadline of a key that exists to another name or database, in
// place of whatever is there.
func (tx *Tx) Move(from []byte, toDB int, to []byte) { tx.transfer(opMove, from, toDB, to) }

// Copy is Move that keeps the source. For a board it costs a step for each member.
func (tx *Tx) Copy(from []byte, toDB int, to []byte) { tx.transfer(opCopy, from, toDB, to) }

func (tx *Tx) transfer(op opcode, from []byte, toDB int, to []byte) {
	value := tx.Edit(from)
	deadline, _ := tx.Deadline(from)
	switch b, isBoard := value.(*Board); {
	case op == opMove:
		tx.Tx.Delete(from)
	case isBoard:
		value = &Board{b.Copy()}
	default:
		value = value.Clone()
	}
	fromDB := tx.DB
	tx.DB = toDB
	tx.Tx.Put(to, value, deadline)
	tx.DB = fromDB
	if e := tx.note(op, from); e != nil {
		e.Int(int64(toDB))
		e.Bytes(to)
	}
}

// Flush removes every key of the databases [from, to). It needs LockAll.
func (tx *Tx) Flush(from, to int) {
	found := tx.Tx.Flush(from, to)
	if found {
		tx.Writes++
	}
	if e := &tx.recorder.record; found && tx.recorder.log != nil {
		e.Uint(uint64(opFlush))
		e.Int(int64(from))
		e.Int(int64(to))
	}
	tx.announceFlush()
}

func (tx *Tx) announceFlush() {
	if tx.state.OnFlush != nil {
		tx.state.OnFlush(tx.Dependency())
	}
}
