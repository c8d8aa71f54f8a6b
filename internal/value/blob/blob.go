// Package blob is a string of bytes that can be written to in place, and cloned
// cheaply whatever its length.
//
// A blob of up to [PageSize] bytes is flat: one slice, which a clone copies. A
// longer one lies in copy-on-write pages. A page may be short or missing, and
// what it lacks reads as zeros, so a write far past the end costs one page.
//
// A Blob is not safe for concurrent use, but clones are independent.
package blob

import (
	"bytes"
	"iter"
	"slices"

	"github.com/rankd/rankd/internal/base/paged"
)

// PageSize bounds what a clone, or a write after one, has to copy.
const PageSize = 16 << 10

// A Blob is a string of bytes. The zero Blob is empty.
type Blob struct {
	flat []byte // the bytes, while long is nil
	long *pages
}

type pages struct {
	table paged.Table[byte]
	len   int
}

var zeros [PageSize]byte

// In returns an empty blob that keeps its bytes in room for as long as they fit.
func In(room []byte) Blob { return Blob{flat: room[:0]} }

// Len returns the number of bytes.
func (b *Blob) Len() int {
	if b.long != nil {
		return b.long.len
	}
	return len(b.flat)
}

// Size returns the bytes of memory that the blob holds, less its own.
func (b *Blob) Size() int {
	size := cap(b.flat)
	if b.long != nil {
		size += paged.SizeOf(b.long) + b.long.table.Size()
	}
	return size
}

// Bytes returns the contents, which must not be modified and are valid until the
// blob changes. Past PageSize they are a copy.
func (b *Blob) Bytes() []byte {
	if b.long == nil {
		return b.flat
	}
	return slices.Concat(slices.Collect(b.Pieces(0, b.Len()))...)
}

// Packed returns the contents if they are flat, or else nil.
func (b *Blob) Packed() []byte { return b.flat }

// Pieces yields the bytes [from, to) in order, in pieces that are never empty.
func (b *Blob) Pieces(from, to int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for at := from; at < to; {
			piece := b.pieceAt(at)
			if !yield(piece[:min(len(piece), to-at)]) {
				return
			}
			at += len(piece)
		}
	}
}

func (b *Blob) pieceAt(at int) []byte {
	if b.long == nil {
		return b.flat[at:]
	}
	table, n, offset := &b.long.table, at/PageSize, at%PageSize
	if n < table.Len() && offset < len(table.Page(n)) {
		return table.Page(n)[offset:]
	}
	return zeros[offset:]
}

// IsGap reports whether one of the [Blob.Pieces] is nothing but zeros.
func IsGap(piece []byte) bool { return bytes.HasPrefix(zeros[:], piece) }

// Equal reports whether the blob holds exactly text.
func (b *Blob) Equal(text []byte) bool {
	if b.Len() != len(text) {
		return false
	}
	for piece := range b.Pieces(0, len(text)) {
		if !bytes.HasPrefix(text, piece) {
			return false
		}
		text = text[len(piece):]
	}
	return true
}

// Set replaces the contents with a copy of text, in the same memory if that fits.
func (b *Blob) Set(text []byte) {
	const slack = 32 // any counter fits in it
	switch {
	case len(text) <= PageSize:
		if b.long != nil || len(text) > cap(b.flat) || cap(b.flat) > 2*len(text)+slack {
			b.Release()
		}
		b.flat = append(b.flat[:0], text...)
		return
	case b.long != nil:
		b.long.shorten(len(text))
	default:
		b.Release()
	}
	b.WriteAt(text, 0)
}

// shorten drops the bytes past a length, if there are any.
func (p *pages) shorten(length int) {
	for n := p.table.Len() - 1; n >= length/PageSize; n-- {
		p.table.Truncate(n, max(length-n*PageSize, 0))
	}
	p.len = min(p.len, length)
}

// WriteAt copies text to an offset. Zeros fill any gap after the old end. Empty
// text changes nothing.
func (b *Blob) WriteAt(text []byte, offset int) {
	switch end := offset + len(text); {
	case len(text) == 0:
	case b.long != nil:
		b.long.writeAt(text, offset)
	case end <= PageSize:
		b.flat = append(b.flat, zeros[:max(end-len(b.flat), 0)]...)
		copy(b.flat[offset:], text)
	default:
		long := new(pages)
		long.writeAt(b.flat, 0)
		long.writeAt(text, offset)
		*b = Blob{long: long}
	}
}

func (p *pages) writeAt(text []byte, at int) {
	for len(text) > 0 {
		offset := at % PageSize
		n := min(len(text), PageSize-offset)
		// New zeros need no page.
		if at < p.len || !IsGap(text[:n]) {
			copy(p.table.Extend(at/PageSize, offset+n, PageSize)[offset:], text)
		}
		text, at = text[n:], at+n
	}
	p.len = max(p.len, at)
}

// Clone returns an independent copy. That of a long blob shares its pages.
func (b *Blob) Clone() Blob {
	if b.long == nil {
		return Blob{flat: bytes.Clone(b.flat)}
	}
	return Blob{long: &pages{b.long.table.Clone(), b.long.len}}
}

// Release empties the blob, so that its clones stop copying pages.
func (b *Blob) Release() {
	if b.long != nil {
		b.long.table.Release()
	}
	*b = Blob{}
}
