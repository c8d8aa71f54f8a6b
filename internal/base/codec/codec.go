// Package codec encodes the numbers and strings of snapshots and log records.
//
// A snapshot is split into chunks, but only where its writer allows, which is
// between one member and the next. So no field is ever split, a decoder hands out
// bytes without copying, and the members after a lost chunk can still be read.
package codec

import (
	"encoding/binary"
	"errors"
	"math"
)

// An Encoder appends fields to a buffer. The zero value keeps them all there.
type Encoder struct {
	Buffer []byte
	// Spill, if set, takes the buffer at the first Break after it reaches Limit.
	Spill func(chunk []byte) error
	Limit int
	// Err is the first error from Spill.
	Err error
}

// Uint writes a number in one to ten bytes.
func (e *Encoder) Uint(n uint64) { e.Buffer = binary.AppendUvarint(e.Buffer, n) }

// Int writes a number that may be negative.
func (e *Encoder) Int(n int64) { e.Buffer = binary.AppendVarint(e.Buffer, n) }

// Bool writes 0 or 1.
func (e *Encoder) Bool(b bool) {
	if b {
		e.Uint(1)
	} else {
		e.Uint(0)
	}
}

// Float writes a double, bit for bit.
func (e *Encoder) Float(f float64) {
	e.Buffer = binary.LittleEndian.AppendUint64(e.Buffer, math.Float64bits(f))
}

// Bytes writes a length and that many bytes.
func (e *Encoder) Bytes(b []byte) {
	e.Buffer = append(binary.AppendUvarint(e.Buffer, uint64(len(b))), b...)
}

// Break marks a place where a chunk may end, and reports whether to go on.
func (e *Encoder) Break() bool {
	if e.Spill != nil && len(e.Buffer) >= e.Limit && e.Err == nil {
		e.Err, e.Buffer = e.Spill(e.Buffer), e.Buffer[:0]
	}
	return e.Err == nil
}

// ErrMalformed is the error for input that no Encoder wrote, or that ends early.
var ErrMalformed = errors.New("the data is malformed or incomplete")

// A Decoder reads fields. After an error it gives zeros, so callers can check Err
// once for several.
type Decoder struct {
	data []byte
	rest [][]byte
	Err  error
	// OnChunk, if set, is called on starting each chunk.
	OnChunk func(chunk []byte)
}

// NewDecoder returns a decoder of some chunks.
func NewDecoder(chunks ...[]byte) *Decoder { return &Decoder{rest: chunks} }

// More reports whether there is anything left to read.
func (d *Decoder) More() bool {
	for len(d.data) == 0 && len(d.rest) > 0 {
		d.nextChunk()
	}
	return len(d.data) > 0
}

func (d *Decoder) nextChunk() {
	d.data, d.rest = d.rest[0], d.rest[1:]
	if d.OnChunk != nil {
		d.OnChunk(d.data)
	}
}

// Rest returns what is left of a decoder's only chunk.
func (d *Decoder) Rest() []byte {
	d.More()
	return d.data
}

// Fail stops the decoder with ErrMalformed.
func (d *Decoder) Fail() { *d = Decoder{Err: ErrMalformed} }

// Uint reads what [Encoder.Uint] wrote.
func (d *Decoder) Uint() uint64 {
	d.More()
	n, size := binary.Uvarint(d.data)
	if size <= 0 {
		d.Fail()
		return 0
	}
	d.data = d.data[size:]
	return n
}

// Int reads what [Encoder.Int] wrote.
func (d *Decoder) Int() int64 {
	zigzag := d.Uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Bool reads what [Encoder.Bool] wrote.
func (d *Decoder) Bool() bool { return d.Below(2) == 1 }

// Below reads a number that must be below a limit.
func (d *Decoder) Below(limit int) int {
	n := d.Uint()
	if n >= uint64(limit) {
		d.Fail()
		return 0
	}
	return int(n)
}

// Plausible caps a count that has been read at the bytes that are left, so that
// it is safe to allocate by.
func (d *Decoder) Plausible(count int) int {
	left := len(d.data)
	for i := 0; left < count && i < len(d.rest); i++ {
		left += len(d.rest[i])
	}
	return min(count, left)
}

// Float reads what [Encoder.Float] wrote, which must not be NaN.
func (d *Decoder) Float() float64 {
	if len(d.data) == 0 {
		d.More()
	}
	if len(d.data) >= 8 {
		if f := math.Float64frombits(binary.LittleEndian.Uint64(d.data)); !math.IsNaN(f) {
			d.data = d.data[8:]
			return f
		}
	}
	d.Fail()
	return 0
}

// Pairs reads a string and a double for each of some, and returns how many were whole. It is
// several times as fast as Bytes and Float.
func (d *Decoder) Pairs(texts [][]byte, floats []float64) (n int) {
	floats = floats[:len(texts)]
	data, at := d.data, 0
	for ; n < len(texts); n++ {
		if at < len(data) && data[at] < 0x80 { // a short one, as most are
			if end := at + 1 + int(data[at]); end+8 <= len(data) {
				texts[n], floats[n] = data[at+1:end:end], math.Float64frombits(binary.LittleEndian.Uint64(data[end:]))
				if !math.IsNaN(floats[n]) {
					at = end + 8
					continue
				}
			}
		}
		d.data = data[at:]
		texts[n], floats[n] = d.Bytes(), d.Float()
		if d.Err != nil {
			return n
		}
		data, at = d.data, 0
	}
	d.data = data[at:]
	return n
}

// Bytes reads what [Encoder.Bytes] wrote. The result points into the chunk.
func (d *Decoder) Bytes() []byte {
	if data := d.data; len(data) > 0 && data[0] < 0x80 && int(data[0]) < len(data) { // a short one, as most are
		end := 1 + int(data[0])
		d.data = data[end:]
		return data[1:end:end]
	}
	size := d.Uint()
	if size > uint64(len(d.data)) {
		d.Fail()
		return nil
	}
	b := d.data[:size:size]
	d.data = d.data[size:]
	return b
}
