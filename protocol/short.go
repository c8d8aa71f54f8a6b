package protocol

import (
	"encoding/binary"
	"math/bits"
)

// A page of a leaderboard is hundreds of short names and small whole scores, and
// encoding them with append and strconv is most of its cost. These paths check
// for room once and store whole words, which halves it; see BenchmarkWriterTop100.

const (
	maxShortBulk = 99
	shortNumbers = 100_000_000 // eight digits
	shortRoom    = 128         // enough for either, with its framing
)

// room returns the next shortRoom bytes of the buffer, which must have them.
func (w *Writer) room() *[shortRoom]byte { return (*[shortRoom]byte)(w.buf[len(w.buf):cap(w.buf)]) }

// commit ends the line that fills room up to end, and adds it to the output.
func (w *Writer) commit(room *[shortRoom]byte, end int) {
	room[end%shortRoom], room[(end+1)%shortRoom] = '\r', '\n'
	w.buf = w.buf[:len(w.buf)+end+2]
}

// putBulkHeader returns the length of the header that it wrote.
func putBulkHeader(room *[shortRoom]byte, length int) int {
	n := uint64(length)
	if n < 10 {
		binary.LittleEndian.PutUint64(room[:], '$'|('0'+n)<<8|'\r'<<16|'\n'<<24)
		return len("$1\r\n")
	}
	binary.LittleEndian.PutUint64(room[:], '$'|('0'+n/10)<<8|('0'+n%10)<<16|'\r'<<24|'\n'<<32)
	return len("$10\r\n")
}

func (w *Writer) shortDouble(n uint32) {
	text, length := spell(n)
	room, start := w.room(), 1
	if w.RESP3 {
		room[0] = ','
	} else {
		start = putBulkHeader(room, length)
	}
	binary.LittleEndian.PutUint64(room[start:], text)
	w.commit(room, start+length)
}

// spell returns the digits of n, below shortNumbers, the first in the lowest byte.
// It divides within the lanes of one word: into fours, then pairs, then digits.
func spell(n uint32) (text uint64, length int) {
	fours := uint64(n/10_000) | uint64(n%10_000)<<32
	high := fours * 10486 >> 20 & 0x0000007f_0000007f // each lane / 100
	pairs := high | (fours-100*high)<<16
	high = pairs * 103 >> 10 & 0x000f_000f_000f_000f // each lane / 10
	digits := high | (pairs-10*high)<<8

	zeros := bits.TrailingZeros64(digits|1<<56) / 8
	return (digits | 0x30303030_30303030) >> (8 * zeros & 63), 8 - zeros
}
