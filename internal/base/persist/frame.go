package persist

import (
	"encoding/binary"
	"slices"
)

// A frame is a header, some records, and endMark.
type frameHeader struct {
	history  uint64
	position int64 // of the frame itself
	synced   int64 // how much of the log was durable when it was written
	size     int64 // of the whole frame
	checksum uint32
}

const (
	frameHeaderSize = 4*8 + 2*4
	frameOverhead   = frameHeaderSize + 1
	frameSizeOffset = 3 * 8

	// endMark shows that a write got to the end of its frame. Only a frame that
	// fails its checksum is asked for it.
	endMark = 0xa5

	// sectorSize is the least that a disk writes whole or not at all.
	sectorSize = 512
)

func recordsOf(frame []byte) []byte { return frame[frameHeaderSize : len(frame)-1] }

// put writes the header at the start of a frame.
func (h frameHeader) put(frame []byte) {
	header := frame[:0]
	for _, word := range [...]uint64{h.history, uint64(h.position), uint64(h.synced), uint64(h.size)} {
		header = le.AppendUint64(header, word)
	}
	header = le.AppendUint32(header, h.checksum)
	le.PutUint32(frame[len(header):], checksum(header))
}

// parseFrameHeader reports whether data starts with a sound header that belongs
// at this position of this history.
func parseFrameHeader(data []byte, history uint64, position int64) (h frameHeader, ok bool) {
	if len(data) < frameHeaderSize {
		return h, false
	}
	body, ok := unseal(data[:frameHeaderSize])
	if !ok {
		return h, false
	}
	h = frameHeader{le.Uint64(body), int64(le.Uint64(body[8:])), int64(le.Uint64(body[16:])),
		int64(le.Uint64(body[frameSizeOffset:])), le.Uint32(body[32:])}
	return h, h.history == history && h.position == position && h.synced <= position && h.size >= frameOverhead
}

// matches reports whether data starts with the whole frame, undamaged.
func (h frameHeader) matches(data []byte) bool {
	return h.size <= int64(len(data)) && checksum(recordsOf(data[:h.size])) == h.checksum
}

// nextRecord splits the first record off a frame's records.
func nextRecord(records []byte) (record, rest []byte, ok bool) {
	size, n := binary.Uvarint(records)
	if n <= 0 || size > uint64(len(records)-n) {
		return nil, nil, false
	}
	return records[n:][:size], records[n:][size:], true
}

func isZero(data []byte) bool { return !slices.ContainsFunc(data, func(b byte) bool { return b != 0 }) }

// isTorn reports whether the bad frame at the start of data, which only zeros
// follow, has a hole such as an interrupted write leaves: the write stopped short,
// or a sector got none of it.
func (m manifest) isTorn(data []byte, position int64) bool {
	size := int64(frameHeaderSize)
	if h, ok := parseFrameHeader(data, m.history, position); ok {
		size = h.size
	}
	if size > int64(len(data)) || isZero(data[size-1:]) {
		return true
	}
	for from := int64(0); from < size; {
		to := min(from+sectorSize-(position-m.start()+from)%sectorSize, int64(len(data)))
		if isZero(data[from:to]) {
			return true
		}
		from = to
	}
	return false
}
