package protocol

import (
	"math/bits"
	"sync"
)

// A buffer is memory for input. Connections take turns with them, so an idle one holds none, and
// a long command does not leave three times its size as garbage.
type buffer []byte

// spareBuffers has a pool for minReadSize, and for each doubling of it up to 16 MiB.
var spareBuffers [15]sync.Pool

// classOf returns the first pool whose buffers would hold so many bytes. There may be no such pool.
func classOf(size int) int { return bits.Len(uint(max(size, 1)-1) / minReadSize) }

// spareBuffer returns nil if there is none.
func spareBuffer(size int) (b *buffer) {
	if class := classOf(size); class < len(spareBuffers) {
		b, _ = spareBuffers[class].Get().(*buffer)
	}
	return b
}

func newBuffer(size int) *buffer {
	if b := spareBuffer(size); b != nil {
		return b
	}
	if class := classOf(size); class < len(spareBuffers) {
		size = minReadSize << class
	}
	return new(make(buffer, size))
}

// likelyBuffer is newBuffer for a size that is only a guess, and so is worth no large allocation.
func likelyBuffer(size int) *buffer {
	if b := spareBuffer(size); b != nil {
		return b
	}
	return newBuffer(min(size, maxReadSize))
}

// free also takes nil.
func (b *buffer) free() {
	if b == nil {
		return
	}
	if class := classOf(len(*b)); class < len(spareBuffers) {
		spareBuffers[class].Put(b)
	}
}
