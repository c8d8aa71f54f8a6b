package command

import (
	"errors"
	"fmt"
	"math"

	"github.com/rankd/rankd/internal/base/blob"
	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/protocol"
	"github.com/rankd/rankd/zset"
)

// A stored value begins with its kind. These numbers are part of the file format.
const (
	storedSortedSet = 1
	storedPlainSet  = 2
	storedBoard     = 3
	storedString    = 4
	storedHash      = 5
)

// Encode writes the members in order, which is how they load fastest.
func (z *sortedSet) Encode(e *codec.Encoder) {
	e.Uint(storedSortedSet)
	e.Uint(uint64(z.Len()))
	z.Pages(0, z.Len(), false, func(members [][]byte, scores []float64) bool {
		for i := 0; i < len(members) && e.Break(); i++ {
			e.Bytes(members[i])
			e.Float(scores[i])
		}
		return e.Err == nil
	})
}

func decodeSortedSet(d *codec.Decoder, n int) collection {
	b := zset.NewBuilder(d.Plausible(n))
	for range n {
		member, score := d.Bytes(), d.Float()
		if d.Err != nil {
			break
		}
		b.Add(member, score)
	}
	return &sortedSet{*b.Build()}
}

func (s *plainSet) Encode(e *codec.Encoder) {
	e.Uint(storedPlainSet)
	e.Uint(uint64(s.Len()))
	for member := range s.From(0) {
		if !e.Break() {
			return
		}
		e.Bytes(member)
	}
}

func decodePlainSet(d *codec.Decoder, n int) collection {
	s := new(plainSet)
	s.Grow(d.Plausible(n))
	for room := make([][]byte, 0, window); n > 0 && d.Err == nil; n -= window {
		s.Add(appendEntries(room, d, min(n, window), 1)...)
	}
	return s
}

// appendEntries reads n entries of so many strings each, or as many as are whole.
func appendEntries(list [][]byte, d *codec.Decoder, n, width int) [][]byte {
	for range n * width {
		text := d.Bytes()
		if d.Err != nil {
			break
		}
		list = append(list, text)
	}
	return list[:len(list)/width*width]
}

func (b *boardValue) Encode(e *codec.Encoder) {
	e.Uint(storedBoard)
	b.Board.Encode(e)
}

func decodeBoard(d *codec.Decoder) (keyspace.Value, error) {
	b, err := board.Decode(d)
	if b == nil {
		return nil, err
	}
	return &boardValue{b}, err
}

// Encode writes the string in pieces, so that a long one spans chunks. A run of
// zeros, such as SETRANGE leaves, is an empty piece and a length.
func (s *stringValue) Encode(e *codec.Encoder) {
	e.Uint(storedString)
	e.Uint(uint64(s.text.Len()))
	gap := 0
	endGap := func() {
		if gap > 0 {
			e.Bytes(nil)
			e.Uint(uint64(gap))
			gap = 0
		}
	}
	for piece := range s.text.Pieces(0, s.text.Len()) {
		if blob.IsGap(piece) {
			gap += len(piece)
			continue
		}
		if endGap(); !e.Break() {
			return
		}
		e.Bytes(piece)
	}
	endGap()
}

// decodeString keeps no part of a string that is cut short: that would be another value.
func decodeString(d *codec.Decoder) (keyspace.Value, error) {
	size := d.Below(math.MaxInt32)
	s := newString(size)
	for at := 0; at < size && d.Err == nil; at = s.text.Len() {
		if piece := d.Bytes(); len(piece) > 0 {
			s.text.WriteAt(piece, at)
		} else if gap := d.Below(size - at + 1); gap > 0 {
			s.text.WriteAt([]byte{0}, at+gap-1)
		}
	}
	if d.Err != nil || s.text.Len() != size {
		return nil, codec.ErrMalformed
	}
	return s, nil
}

func (h *hashValue) Encode(e *codec.Encoder) {
	e.Uint(storedHash)
	e.Uint(uint64(h.Len()))
	for field, value := range h.From(0) {
		if !e.Break() {
			return
		}
		e.Bytes(field)
		e.Bytes(value)
	}
}

func decodeHash(d *codec.Decoder, n int) collection {
	h := new(hashValue)
	h.Grow(d.Plausible(n))
	for room := make([][]byte, 0, 2*window); n > 0 && d.Err == nil; n -= window {
		h.SetAll(appendEntries(room, d, min(n, window), 2))
	}
	return h
}

var decoders = map[uint64]func(*codec.Decoder, int) collection{
	storedSortedSet: decodeSortedSet,
	storedPlainSet:  decodePlainSet,
	storedHash:      decodeHash,
}

// KindOf is a value's TYPE, except that it tells a board from a sorted set.
func KindOf(value keyspace.Value) string {
	if _, isBoard := value.(*boardValue); isBoard {
		return "board"
	}
	return value.Type()
}

// Interpreter gives stored values and records their meaning, for [engine.Open].
type Interpreter struct{}

// DecodeValue reads a value. One that is cut short comes with its error.
func (Interpreter) DecodeValue(d *codec.Decoder) (keyspace.Value, error) {
	kind := d.Uint()
	switch kind {
	case storedBoard:
		return decodeBoard(d)
	case storedString:
		return decodeString(d)
	}
	decode, n := decoders[kind], d.Below(math.MaxInt32)
	if decode == nil || n == 0 {
		return nil, codec.ErrMalformed
	}
	switch value := decode(d, n); value.Len() {
	case n:
		return value, nil
	case 0:
		return nil, fmt.Errorf("all of its %d members are lost", n)
	default:
		return value, fmt.Errorf("%d of its %d members are lost", n-value.Len(), n)
	}
}

// Replayer runs records through the same handlers that made them.
func (Interpreter) Replayer(tx *keyspace.Tx) func(record []byte) error {
	c := &Client{Session: &session.Session{Tx: tx}, reply: new(protocol.Writer), replaying: true}
	var commands []protocol.Command
	var args, command [][]byte
	// run runs the commands that have been decoded, all of which are for tx.DB.
	run := func() (err error) {
		for rest := commands; len(rest) > 0; c.reply.Reset() {
			rest = rest[c.runWindow(rest):]
		}
		commands, args = commands[:0], args[:0]
		err, c.failure = c.failure, nil
		return err
	}
	return func(record []byte) (err error) {
		d := codec.NewDecoder(record)
		for d.More() {
			var db int
			if db, command = keyspace.DecodeCommand(d, command[:0]); d.Err != nil {
				break
			}
			if s := c.lookUp(command); s == nil || s.flags&writes == 0 {
				return errors.Join(err, run(), fmt.Errorf("%.32q is not a write that this rankd knows", command[0]))
			}
			if db != tx.DB || len(commands) == window {
				err, tx.DB = errors.Join(err, run()), db
			}
			args = append(args, command...)
			commands = append(commands, args[len(args)-len(command):])
		}
		return errors.Join(err, run(), d.Err)
	}
}
