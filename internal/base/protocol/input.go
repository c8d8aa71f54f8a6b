package protocol

import (
	"errors"
	"io"
	"sync"
)

// A read buffer starts small, since most connections are idle, and doubles
// whenever a read fills it. Only unread input takes it past maxReadSize.
const (
	minReadSize = 1 << 10
	maxReadSize = 64 << 10
)

var errUnreadInput = errors.New("too much unread input")

// An input holds the bytes that a connection has received.
type input struct {
	buf   []byte
	start int // of the bytes that no command has been framed from
	limit int // on the number of those bytes
}

func (in *input) unread() []byte { return in.buf[in.start:] }

func (in *input) consume(n int) { in.start += n }

// recycle reclaims the consumed bytes, to which no command may still point, and
// fits the buffer to the traffic.
func (in *input) recycle() {
	size, unread := cap(in.buf), len(in.unread())
	switch {
	case size > maxReadSize && unread <= size/8:
		freeBuffer(in.move(max(2*unread, maxReadSize)))
	case size < maxReadSize && len(in.buf) == size:
		in.move(min(2*size, maxReadSize))
	case in.start > 0:
		in.buf, in.start = append(in.buf[:0], in.unread()...), 0
	}
}

// fill reads once. It leaves the consumed bytes as they are.
func (in *input) fill(r io.Reader) error {
	unread := len(in.unread())
	if unread >= in.limit {
		return errUnreadInput
	}
	if len(in.buf) == cap(in.buf) {
		old := in.move(max(min(2*unread, in.limit), min(cap(in.buf), maxReadSize)))
		if len(old) == unread { // so no command points into it
			freeBuffer(old)
		}
	}
	room := in.buf[len(in.buf):cap(in.buf)]
	n, err := r.Read(room[:min(len(room), in.limit-unread)])
	in.buf = in.buf[:len(in.buf)+n]
	return err
}

// move puts the unread bytes in another buffer.
func (in *input) move(size int) (old []byte) {
	old = in.buf
	in.buf, in.start = append(newBuffer(max(size, minReadSize)), in.unread()...), 0
	return old
}

// spareBuffers has a pool for maxReadSize, and for each doubling of it up to 1 MiB. Every
// long command goes through those, and would otherwise leave three times its size as garbage.
var spareBuffers [5]sync.Pool

// poolOf returns nil for a size that has no pool.
func poolOf(size int) *sync.Pool {
	for i := range spareBuffers {
		if size == maxReadSize<<i {
			return &spareBuffers[i]
		}
	}
	return nil
}

func newBuffer(size int) []byte {
	if pool := poolOf(size); pool != nil {
		if buf, ok := pool.Get().(*[]byte); ok {
			return (*buf)[:0]
		}
	}
	return make([]byte, 0, size)
}

func freeBuffer(buf []byte) {
	if pool := poolOf(cap(buf)); pool != nil {
		pool.Put(new(buf))
	}
}
