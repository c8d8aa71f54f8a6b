package persist

import (
	"bytes"
	"math"
	"slices"
)

const chunkMagic = "rankdchk"

// A chunk is a piece of a snapshot. It says where it belongs, so that a repair can
// pick it out of a file whose structure is lost.
type chunk struct {
	history  uint64
	position int64 // of the snapshot in the log
	number   uint32
	section  uint32 // the number of its section's first chunk
	data     []byte
}

const (
	chunkHeaderSize = len(chunkMagic) + 2*8 + 3*4

	// summarySection marks the last chunk, which holds the snapshot's Summary.
	summarySection = math.MaxUint32
)

// encode overwrites buffer, if that is large enough.
func (c chunk) encode(buffer []byte) []byte {
	encoded := append(slices.Grow(buffer[:0], chunkHeaderSize+len(c.data)+4), chunkMagic...)
	encoded = le.AppendUint64(le.AppendUint64(encoded, c.history), uint64(c.position))
	encoded = le.AppendUint32(le.AppendUint32(encoded, c.number), c.section)
	encoded = append(le.AppendUint32(encoded, uint32(len(c.data))), c.data...)
	return le.AppendUint32(encoded, checksum(encoded))
}

// parseChunk reports whether data starts with a sound chunk, and its size.
func parseChunk(data []byte) (c chunk, size int, ok bool) {
	header, marked := bytes.CutPrefix(data, []byte(chunkMagic))
	if !marked || len(data) < chunkHeaderSize {
		return c, 0, false
	}
	claimed := uint64(chunkHeaderSize) + uint64(le.Uint32(header[24:])) + 4
	if claimed > uint64(len(data)) {
		return c, 0, false
	}
	body, ok := unseal(data[:claimed])
	if !ok {
		return c, 0, false
	}
	return chunk{le.Uint64(header), int64(le.Uint64(header[8:])), le.Uint32(header[16:]), le.Uint32(header[20:]),
		body[chunkHeaderSize:]}, int(claimed), true
}
