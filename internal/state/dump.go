package state

import (
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/payload"
	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/board"
)

// This file makes payloads: of one value as a snapshot stores it, or of a whole snapshot.

// PieceSize is about how large a piece is, when a payload has several.
const PieceSize = 1 << 20

// ErrDumpTooLarge refuses to dump a value in one piece.
var ErrDumpTooLarge = errors.New("the value is too large for one payload")

// Dump returns a value as a payload of one piece, unless that would have more than limit bytes.
func Dump(value keyspace.Value, limit int) ([]byte, error) {
	e := codec.Encoder{Limit: limit, Spill: func([]byte) error { return ErrDumpTooLarge }}
	value.Encode(&e)
	if e.Err != nil || len(e.Buffer)+payload.Overhead > limit {
		return nil, ErrDumpTooLarge
	}
	return new(payload.Writer).Append(nil, e.Buffer, payload.Last), nil
}

// DumpPieces passes a value of any size to write as a payload. A piece is valid during the call.
func DumpPieces(value keyspace.Value, write func(piece []byte) error) error {
	frame := framer(write)
	e := codec.Encoder{Limit: PieceSize, Spill: func(chunk []byte) error { return frame(chunk, 0) }}
	value.Encode(&e)
	if e.Err != nil {
		return e.Err
	}
	return frame(e.Buffer, payload.Last)
}

// DumpPieces passes the snapshot to write as a payload, a chunk to a piece. The last piece is empty.
func (c *Checkpoint) DumpPieces(write func(piece []byte) error) error {
	frame := framer(write)
	err := c.Encode(persist.ChunkSize, func(chunk []byte, more bool) error {
		if more {
			return frame(chunk, payload.Continued)
		}
		return frame(chunk, 0)
	})
	if err != nil {
		return err
	}
	return frame(nil, payload.Last)
}

func framer(write func(piece []byte) error) func(chunk []byte, flags payload.Flags) error {
	var w payload.Writer
	var piece []byte
	return func(chunk []byte, flags payload.Flags) error {
		piece = w.Append(piece[:0], chunk, flags)
		return write(piece)
	}
}

// DigestAt returns the digest of a value, without its key and deadline. A board is first brought to an
// instant, so that its copies on servers whose times differ can be compared. It must be the caller's own.
func DigestAt(value keyspace.Value, t *board.Time) Digest {
	if b, isBoard := value.(*Board); isBoard {
		b.CatchUp(t)
	}
	var sum factSum
	sum.add([]byte(KindOf(value)))
	value.Digest(sum.add)
	return xxh3.Uint128(sum).Bytes()
}

// TimeAt returns the time as it would be at an instant that is in no doubt.
func (s *State) TimeAt(at int64) *board.Time {
	return &board.Time{Now: at, Trusted: at, Zones: s.time.Load().Zones}
}

// TimeAt is [State.TimeAt].
func (tx *Tx) TimeAt(at int64) *board.Time { return tx.state.TimeAt(at) }

// A Finder looks for one key in the sections of a snapshot. It holds one value at a time.
type Finder struct {
	DB  int
	Key string

	// What has been found:
	Value    keyspace.Value
	Deadline int64
	// State has no keys, but the snapshot's time and zones.
	State *State
}

// Search takes the next section, and reports whether it had the key.
func (f *Finder) Search(chunks [][]byte) (isFound bool, _ error) {
	if f.State == nil {
		f.State = New()
	}
	d := codec.NewDecoder(chunks...)
	switch tag := d.Uint(); {
	case tag < FirstTag:
		return false, fmt.Errorf("the backup is older than format %d: start a server on a copy of it, and use rankd migrate", persist.Version)
	case tag == sectionTime:
		return false, f.State.NewLoader().LoadSection(chunks, func() {})
	case tag != sectionKeys: // a replica set's
		return false, nil
	}
	for d.More() {
		db, key, deadline := keyspace.DecodeKey(d)
		value, err := BoardDecoder(board.Decode).decodeValue(d)
		if err != nil {
			return false, fmt.Errorf("key %.80q in database %d: %w", key, db, err)
		}
		if db == f.DB && string(key) == f.Key {
			f.Value, f.Deadline = value, deadline
			return true, nil
		}
	}
	return false, nil
}
