package state

import (
	"fmt"
	"iter"
	"math"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/blob"
	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/internal/value/set"
	"github.com/rankd/rankd/internal/value/zset"
)

// A stored value begins with its kind. These numbers are part of the file format.
const (
	kindSortedSet = 1
	kindSet       = 2
	kindBoard     = 3
	kindString    = 4
	kindHash      = 5
	kindList      = 6
)

// Encode writes the members in order, which is how they load fastest.
func (z *SortedSet) Encode(e *codec.Encoder) {
	e.Uint(kindSortedSet)
	e.Uint(uint64(z.Len()))
	z.Pages(0, z.Len(), false, func(members [][]byte, scores []float64) bool {
		for i := 0; i < len(members) && e.Break(); i++ {
			e.Bytes(members[i])
			e.Float(scores[i])
		}
		return e.Err == nil
	})
}

func decodeSortedSet(d *codec.Decoder, n int) keyspace.Value {
	b := zset.NewBuilder()
	for n > 0 && d.Err == nil {
		members, scores := b.Room()
		read := d.Pairs(members[:min(n, len(members))], scores)
		b.Added(read)
		n -= read
	}
	return &SortedSet{b.Build()}
}

// Encode is as in [keyspace.Value].
func (s *Set) Encode(e *codec.Encoder) { encodeStrings(e, kindSet, s.Len(), s.From(0)) }

func encodeStrings(e *codec.Encoder, kind uint64, count int, all iter.Seq[[]byte]) {
	e.Uint(kind)
	e.Uint(uint64(count))
	for text := range all {
		if !e.Break() {
			return
		}
		e.Bytes(text)
	}
}

func decodeSet(d *codec.Decoder, n int) keyspace.Value {
	s := new(Set)
	s.Grow(d.Plausible(n))
	room := make([][]byte, 0, cpucache.Batch)
	if n > cap(room) {
		room = make([][]byte, 0, set.MaxCompact)
	}
	for ; n > 0 && d.Err == nil; n -= cap(room) {
		s.Add(appendEntries(room, d, min(n, cap(room)), 1)...)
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

// Encode writes the string in pieces, so that a long one spans chunks. A run of
// zeros, such as SETRANGE leaves, is an empty piece and a length.
func (s *String) Encode(e *codec.Encoder) {
	e.Uint(kindString)
	e.Uint(uint64(s.Text.Len()))
	gap := 0
	endGap := func() {
		if gap > 0 {
			e.Bytes(nil)
			e.Uint(uint64(gap))
			gap = 0
		}
	}
	for piece := range s.Text.Pieces(0, s.Text.Len()) {
		if blob.IsGap(piece) {
			gap += len(piece)
			continue
		}
		endGap()
		if !e.Break() {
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
	for at := 0; at < size && d.Err == nil; at = s.Text.Len() {
		if piece := d.Bytes(); len(piece) > 0 {
			s.Text.WriteAt(piece, at)
		} else if gap := d.Below(size - at + 1); gap > 0 {
			s.Text.WriteAt([]byte{0}, at+gap-1)
		}
	}
	if d.Err != nil || s.Text.Len() != size {
		return nil, codec.ErrMalformed
	}
	return s, nil
}

// Encode is as in [keyspace.Value].
func (h *Hash) Encode(e *codec.Encoder) {
	e.Uint(kindHash)
	e.Uint(uint64(h.Len()))
	for field, value := range h.From(0) {
		if !e.Break() {
			return
		}
		e.Bytes(field)
		e.Bytes(value)
	}
}

func decodeHash(d *codec.Decoder, n int) keyspace.Value {
	h := new(Hash)
	h.Grow(d.Plausible(n))
	for room := make([][]byte, 0, 2*cpucache.Batch); n > 0 && d.Err == nil; n -= cpucache.Batch {
		h.SetAll(appendEntries(room, d, min(n, cpucache.Batch), 2))
	}
	return h
}

var decoders = map[uint64]func(*codec.Decoder, int) keyspace.Value{
	kindSortedSet: decodeSortedSet,
	kindSet:       decodeSet,
	kindHash:      decodeHash,
	kindList:      decodeList,
}

// A BoardDecoder reads a stored board. One that is cut short comes with its error.
type BoardDecoder func(*codec.Decoder) (*board.Board, error)

// decodeValue reads any value. One that is cut short comes with its error.
func (decodeBoard BoardDecoder) decodeValue(d *codec.Decoder) (keyspace.Value, error) {
	kind := d.Uint()
	switch kind {
	case kindBoard:
		b, err := decodeBoard(d)
		if b == nil {
			return nil, err
		}
		return &Board{b}, err
	case kindString:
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
