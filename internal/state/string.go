package state

import (
	"github.com/zeebo/xxh3"

	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/blob"
)

// A String is an [Object]. A counter is its digits.
type String struct{ Text blob.Blob }

// newString returns an empty string with room for size bytes. A short one has them in
// its own allocation, which spares a read a cache miss and the collector an object.
func newString(size int) *String {
	switch {
	case size <= 16:
		return withRoom(func(room *[16]byte) []byte { return room[:] })
	case size <= 32:
		return withRoom(func(room *[32]byte) []byte { return room[:] })
	}
	return new(String)
}

func withRoom[R any](slice func(*R) []byte) *String {
	s := new(struct {
		String
		room R
	})
	s.Text = blob.In(slice(&s.room))
	return &s.String
}

// Type is as in [keyspace.Value].
func (*String) Type() string { return "string" }

// Clone is as in [keyspace.Value].
func (s *String) Clone() keyspace.Value { return &String{s.Text.Clone()} }

// Release is as in [keyspace.Value].
func (s *String) Release() { s.Text.Release() }

// Size is as in [Object].
func (s *String) Size() int { return paged.SizeOf(s) + s.Text.Size() }

// Packed is as in [keyspace.Compact].
func (s *String) Packed() []byte { return s.Text.Packed() }

// Len counts a string as one member: its key stays even if it is empty.
func (*String) Len() int { return 1 }

// Encoding gives Redis's name for such a string under a key of one byte.
func (s *String) Encoding() string {
	const maxEmbedded = 40
	if s.Text.Len() > maxEmbedded {
		return "raw"
	}
	if _, isInt := protocol.ParseInt(s.Text.Bytes()); isInt {
		return "int"
	}
	return "embstr"
}

// Hash returns the XXH3 of the text.
func (s *String) Hash() *xxh3.Hasher {
	h := xxh3.New()
	for piece := range s.Text.Pieces(0, s.Text.Len()) {
		_, _ = h.Write(piece) // never fails
	}
	return h
}

// Digest is as in [keyspace.Value].
func (s *String) Digest(add func([]byte)) {
	sum := s.Hash().Sum128().Bytes()
	add(sum[:])
}
