package protocol

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"github.com/tidwall/redcon"
)

// A page of a leaderboard is hundreds of short names and small whole scores, and
// encoding them with append and strconv is most of its cost. These paths check
// for room once and store whole words, which halves it; see BenchmarkWriterTop100.

const (
	maxShortBulk = 99
	shortNumbers = 100_000_000 // eight digits

	crlf = '\r' | '\n'<<8
)

// A room is the free end of a buffer. A short name and number fit it, and a piece can be
// stored at any offset that a byte can hold, so no store needs a check.
type room [math.MaxUint8 + piece]byte

// roomIn returns nil if buf is nearly full.
func roomIn(buf []byte) *room {
	if free := buf[len(buf):cap(buf)]; len(free) >= len(room{}) {
		return (*room)(free)
	}
	return nil
}

// put stores some text, first byte lowest, and returns where it ends.
func (r *room) put(at uint8, text uint64, length uint8) uint8 {
	binary.LittleEndian.PutUint64(r[at:], text)
	return at + length
}

// bulkHeaders holds the header of each short bulk string, with its length in the top byte.
var bulkHeaders = func() (headers [math.MaxUint8 + 1]uint64) {
	for size := range maxShortBulk + 1 {
		var text [8]byte
		text[7] = byte(len(fmt.Appendf(text[:0], "$%d\r\n", size)))
		headers[size] = binary.LittleEndian.Uint64(text[:])
	}
	return headers
}()

func (r *room) putBulkHeader(at, size uint8) uint8 {
	return r.put(at, bulkHeaders[size], uint8(bulkHeaders[size]>>56))
}

func (r *room) putBulk(b []byte) uint8 {
	at := r.putBulkHeader(0, uint8(len(b)))
	copy(r[at:], b)
	return r.put(at+uint8(len(b)), crlf, 2)
}

// putKind stores what goes before a number of some length: its type, which may be a bulk.
func (r *room) putKind(at uint8, kind byte, length uint8) uint8 {
	if kind == '$' {
		return r.put(at, '$'|uint64('0'+length)<<8|crlf<<16, uint8(len("$1\r\n")))
	}
	return r.put(at, uint64(kind), 1)
}

func (r *room) putLine(at uint8, text uint64, length uint8) uint8 {
	return r.put(r.put(at, text, length), crlf, 2)
}

func (r *room) putNumber(kind byte, n uint32) uint8 {
	digits, length := formatShort(n)
	return r.putLine(r.putKind(0, kind, length), digits, length)
}

// asShort returns f if it is a whole number below shortNumbers, and not -0.
func asShort(f float64) (n uint32, ok bool) {
	n = uint32(f)
	return n, n < shortNumbers && math.Float64bits(f) == math.Float64bits(float64(n))
}

func doubleKind(resp3 bool) byte {
	if resp3 {
		return ','
	}
	return '$'
}

func appendBulk(buf, b []byte) []byte {
	if r := roomIn(buf); r != nil && len(b) <= maxShortBulk {
		return buf[:len(buf)+int(r.putBulk(b))]
	}
	return redcon.AppendBulk(buf, b)
}

func appendNumber(buf []byte, kind byte, n int64) []byte {
	if r := roomIn(buf); r != nil && uint64(n) < shortNumbers {
		return buf[:len(buf)+int(r.putNumber(kind, uint32(n)))]
	}
	return append(strconv.AppendInt(append(buf, kind), n, 10), "\r\n"...)
}

func appendDoubleReply(buf []byte, f float64, resp3 bool) []byte {
	n, isShort := asShort(f)
	if r := roomIn(buf); r != nil && isShort {
		return buf[:len(buf)+int(r.putNumber(doubleKind(resp3), n))]
	}
	return appendAnyDoubleReply(buf, f, resp3)
}

func appendPairs(buf []byte, names [][]byte, numbers []float64, nested, resp3 bool) []byte {
	for i := 0; i < len(names); i++ {
		pairs, size := putShortPairs(buf[len(buf):cap(buf)], names[i:], numbers[i:], nested, doubleKind(resp3))
		buf, i = buf[:len(buf)+size], i+pairs
		if i == len(names) {
			break
		}
		if nested {
			buf = append(buf, pairHeader...)
		}
		buf = appendDoubleReply(appendBulk(buf, names[i]), numbers[i], resp3)
	}
	return buf
}

const (
	pairHeader = "*2\r\n"

	// A piece is what a processor moves in one instruction.
	piece = 16
)

// putShortPairs stores pairs for as long as they are short and there is room. It makes no call,
// not even to copy, so that all it needs stays in registers.
func putShortPairs(free []byte, names [][]byte, numbers []float64, nested bool, kind byte) (pairs, size int) {
	numbers = numbers[:len(names)]
	for i, name := range names {
		n, isShort := asShort(numbers[i])
		if !isShort || len(name) > maxShortBulk || len(free)-size < len(room{}) {
			return i, size
		}
		r, at := (*room)(free[size:]), uint8(0)
		if nested {
			at = uint8(copy(r[:], pairHeader))
		}
		at = r.putBulkHeader(at, uint8(len(name)))
		end := at + uint8(len(name))
		switch { // the last move of each size overlaps the one before
		case len(name) >= piece:
			*(*[piece]byte)(r[end-piece:]) = [piece]byte(name[len(name)-piece:])
			for ; len(name) > piece; name, at = name[piece:], at+piece {
				*(*[piece]byte)(r[at:]) = [piece]byte(name)
			}
		case len(name) >= 8:
			*(*[8]byte)(r[at:]), *(*[8]byte)(r[end-8:]) = [8]byte(name), [8]byte(name[len(name)-8:])
		case len(name) >= 4:
			*(*[4]byte)(r[at:]), *(*[4]byte)(r[end-4:]) = [4]byte(name), [4]byte(name[len(name)-4:])
		default:
			for j, b := range name {
				r[at+uint8(j)] = b
			}
		}
		digits, length := formatShort(n)
		size += int(r.putLine(r.putKind(r.put(end, crlf, 2), kind, length), digits, length))
	}
	return len(names), size
}

func appendAnyDoubleReply(buf []byte, f float64, resp3 bool) []byte {
	if resp3 {
		return append(AppendDouble(append(buf, ','), f), "\r\n"...)
	}
	var text [maxDoubleLen]byte
	return appendBulk(buf, AppendDouble(text[:0], f))
}

// fourDigits holds the digits of each number below 10,000, the first in the lowest byte.
var fourDigits = func() (table [10_000]uint32) {
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
	return table
}()

// formatShort returns the text of n, below shortNumbers, the first digit in the lowest byte.
func formatShort(n uint32) (text uint64, length uint8) {
	digits := uint64(fourDigits[n/10_000]) | uint64(fourDigits[n%10_000])<<32
	zeros := uint8(bits.TrailingZeros64(digits|1<<56)) & 56 // in bits
	return (digits | 0x30303030_30303030) >> zeros, 8 - zeros/8
}
