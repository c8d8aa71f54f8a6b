package state

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/payload"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/period"
)

// DecodeUntrusted returns the value in a payload's chunks, if it is whole and sound. It shares no memory
// with them, and needs no lock.
func DecodeUntrusted(chunks [][]byte) (value keyspace.Value, err error) {
	defer func() {
		if recover() != nil { // it has touched no state
			value, err = nil, codec.ErrMalformed
		}
	}()
	value, err = decodeWhole(chunks...)
	switch value := value.(type) {
	case *Board:
		err = value.Validate()
	case *String:
		if value.Text.Len() > MaxString {
			err = errors.New("the string is longer than 512 MiB")
		}
	}
	if err != nil {
		return nil, err
	}
	return value, nil
}

// decodeWhole reads a value that nothing follows.
func decodeWhole(chunks ...[]byte) (keyspace.Value, error) {
	d := codec.NewDecoder(chunks...)
	value, err := BoardDecoder(board.Decode).decodeValue(d)
	switch {
	case err != nil:
		return nil, err
	case d.Err != nil || d.More():
		return nil, codec.ErrMalformed
	}
	return value, nil
}

// CheckArrival returns why a board from elsewhere cannot live here, or nil.
func (tx *Tx) CheckArrival(b *Board) error {
	if ahead := b.Clock() - tx.BoardTime(); ahead > minJump {
		return fmt.Errorf("the board's time is %v ahead of this server's: correct the clock that is wrong, and if it was the source's, use RANK.ALTER with REWIND there",
			(time.Duration(min(ahead/1000, 1<<33)) * time.Second).String())
	}
	name := b.Definition().Calendar.Zone.String()
	if _, err := period.LoadZone(name); err != nil && tx.state.time.Load().Zones[name] == nil {
		return fmt.Errorf("this server does not know the board's time zone %.64q", name)
	}
	return nil
}

// Restore makes a key hold the value that was decoded from a chunk, with no deadline. The chunk is recorded.
func (tx *Tx) Restore(key []byte, value keyspace.Value, chunk []byte) error {
	if err := tx.putForeign(key, value); err != nil {
		return err
	}
	if e := tx.note(opPut, key); e != nil {
		e.Bytes(chunk)
	}
	return nil
}

// RestoreFrom is Restore for a payload whose pieces are the items of a list, which it removes. The record
// only names the list, so the value may be larger than any record.
func (tx *Tx) RestoreFrom(key []byte, value keyspace.Value, list []byte) error {
	if err := tx.putForeign(key, value); err != nil {
		return err
	}
	tx.Tx.Delete(list)
	if e := tx.note(opRestore, list); e != nil {
		e.Bytes(key)
	}
	return nil
}

func (tx *Tx) putForeign(key []byte, value keyspace.Value) error {
	if b, isBoard := value.(*Board); isBoard {
		if err := tx.addZone(b.Definition().Calendar.Zone); err != nil {
			return err
		}
	}
	tx.Tx.Put(key, value, keyspace.Never)
	return nil
}

// applyRestore repeats RestoreFrom.
func (tx *Tx) applyRestore(list, key []byte) error {
	l, isList := tx.Get(list).(*List)
	if !isList {
		return errMisfit
	}
	chunks, err := payload.Open(slices.Collect(l.From(0))...)
	if err != nil {
		return err
	}
	value, err := decodeWhole(chunks...)
	if err != nil {
		return err
	}
	tx.Tx.Delete(list)
	tx.Tx.Put(key, value, keyspace.Never)
	return nil
}
