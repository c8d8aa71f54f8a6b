package protocol

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tidwall/redcon"
)

// A page of a leaderboard is hundreds of short names and small whole scores, and
// encoding them with append and strconv is most of its cost. These paths check
// for room once and store whole words, which halves it; see BenchmarkWriterTop100.

const (
	maxShortBulk = 99
	shortNumbers = 100_000_000 // eight digits
	shortRoom    = 128         // enough for either, with its framing

	crlf = '\r' | '\n'<<8
)

func appendBulk(buf, b []byte) []byte {
	room := buf[len(buf):cap(buf)]
	if len(b) > maxShortBulk || len(room) < shortRoom {
		return redcon.AppendBulk(buf, b)
	}
	header, start := bulkHeader(len(b))
	binary.LittleEndian.PutUint64(room, header)
	end := start + copy(room[start:], b)
	binary.LittleEndian.PutUint16(room[end:], crlf)
	return buf[:len(buf)+end+2]
}

// bulkHeader returns the header of a short bulk string, first byte lowest.
func bulkHeader(size int) (text uint64, length int) {
	n := uint64(size)
	if n < 10 {
		return '$' | ('0'+n)<<8 | crlf<<16, len("$1\r\n")
	}
	return '$' | ('0'+n/10)<<8 | ('0'+n%10)<<16 | crlf<<24, len("$10\r\n")
}

func appendDoubleReply(buf []byte, f float64, resp3 bool) []byte {
	room, n := buf[len(buf):cap(buf)], uint32(f)
	if n >= shortNumbers || math.Float64bits(f) != math.Float64bits(float64(n)) || len(room) < shortRoom {
		return appendAnyDoubleReply(buf, f, resp3)
	}
	digits, length := spell(n)
	header, start := uint64(','), 1
	if !resp3 {
		header, start = bulkHeader(length)
	}
	binary.LittleEndian.PutUint64(room, header)
	binary.LittleEndian.PutUint64(room[start:], digits)
	binary.LittleEndian.PutUint16(room[start+length:], crlf)
	return buf[:len(buf)+start+length+2]
}

func appendInt(buf []byte, n int64) []byte {
	room := buf[len(buf):cap(buf)]
	if uint64(n) >= shortNumbers || len(room) < shortRoom {
		return redcon.AppendInt(buf, n)
	}
	digits, length := spell(uint32(n))
	room[0] = ':'
	binary.LittleEndian.PutUint64(room[1:], digits)
	binary.LittleEndian.PutUint16(room[1+length:], crlf)
	return buf[:len(buf)+1+length+2]
}

func appendAnyDoubleReply(buf []byte, f float64, resp3 bool) []byte {
	if resp3 {
		return append(AppendDouble(append(buf, ','), f), "\r\n"...)
	}
	var text [maxDoubleLen]byte
	return appendBulk(buf, AppendDouble(text[:0], f))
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
