// Package payload frames data that leaves one server to be loaded by another: a dumped value, or a backup.
//
// A payload is one or more pieces. Each has a magic word, the format's version, flags, a chunk of
// data and a checksum. The checksum is seeded with that of the piece before, and the last piece
// says that it is. So a piece that is damaged, lost, repeated or from another payload is noticed.
//
// Checksums guard against accidents. Anyone can forge one, so the chunks remain untrusted.
package payload

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rankd/rankd/internal/base/persist"
)

const (
	magic        = "rankd"
	headerSize   = len(magic) + 2
	checksumSize = 8
	// Overhead is what a piece adds to its chunk.
	Overhead = headerSize + checksumSize
)

// Flags say where a piece stands.
type Flags byte

// The flags, which are part of the format.
const (
	Last      Flags = 1 << iota // ends the payload
	Continued                   // in a backup, the next piece has more of the same section
)

// Why a piece is refused.
var (
	ErrForeign    = errors.New("it was not made by rankd")
	ErrRedis      = errors.New("it looks like one of Redis's, which rankd cannot read: copy keys with rankd migrate")
	ErrDamaged    = errors.New("it is damaged, or its pieces are out of order")
	ErrIncomplete = errors.New("its last piece is missing")
)

var le = binary.LittleEndian

// A Writer frames the pieces of one payload. The zero value is ready.
type Writer struct{ checksum uint64 }

// Append adds the next piece to a buffer.
func (w *Writer) Append(buffer, chunk []byte, flags Flags) []byte {
	start := len(buffer)
	buffer = append(slices.Grow(buffer, len(chunk)+Overhead), magic...)
	buffer = append(append(buffer, persist.Version, byte(flags)), chunk...)
	w.checksum = xxh3.HashSeed(buffer[start:], w.checksum)
	return le.AppendUint64(buffer, w.checksum)
}

// A Reader checks the pieces of one payload. The zero value is ready.
type Reader struct {
	checksum uint64
	hasEnded bool
}

// Next returns the chunk of the next piece, which points into it.
func (r *Reader) Next(piece []byte) (chunk []byte, _ Flags, _ error) {
	switch isOurs := bytes.HasPrefix(piece, []byte(magic)); {
	case !isOurs && looksLikeRedis(piece):
		return nil, 0, ErrRedis
	case !isOurs:
		return nil, 0, ErrForeign
	case len(piece) < Overhead || r.hasEnded:
		return nil, 0, ErrDamaged
	}
	end := len(piece) - checksumSize
	checksum, version, flags := le.Uint64(piece[end:]), piece[len(magic)], Flags(piece[len(magic)+1])
	switch {
	case checksum != xxh3.HashSeed(piece[:end], r.checksum):
		return nil, 0, ErrDamaged
	case version != persist.Version:
		return nil, 0, fmt.Errorf("it has format %d, and this rankd reads format %d: use the same release at both ends", version, persist.Version)
	case flags&^(Last|Continued) != 0:
		return nil, 0, ErrDamaged
	}
	r.checksum, r.hasEnded = checksum, flags&Last != 0
	return piece[headerSize:end:end], flags, nil
}

// looksLikeRedis goes by the version of RDB, which comes before a checksum of eight bytes.
func looksLikeRedis(piece []byte) bool {
	const trailerSize, oldest, newest = 10, 6, 100 // Valkey's have leapt to 80
	if len(piece) <= trailerSize {
		return false
	}
	version := le.Uint16(piece[len(piece)-trailerSize:])
	return oldest <= version && version <= newest
}

// Open checks a whole payload, and returns its chunks.
func Open(pieces ...[]byte) (chunks [][]byte, _ error) {
	var r Reader
	for _, piece := range pieces {
		chunk, _, err := r.Next(piece)
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, chunk)
	}
	if !r.hasEnded {
		return nil, ErrIncomplete
	}
	return chunks, nil
}
