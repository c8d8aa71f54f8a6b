package protocol

import (
	"errors"
	"io"
)

// A read buffer starts small, and doubles whenever a read fills it. Only unread input
// takes it past maxReadSize.
const (
	minReadSize = 1 << 10
	maxReadSize = 64 << 10
)

var errUnreadInput = errors.New("too much unread input")

// An input holds the bytes that a connection has received.
type input struct {
	buf      []byte
	home     *buffer // of buf
	start    int     // of the bytes that no command has been framed from
	limit    int     // on the number of those bytes
	likely   int     // the size that it will need after release
	received int     // since then
}

func (in *input) unread() []byte { return in.buf[in.start:] }

func (in *input) consume(n int) { in.start += n }

// recycle reclaims the consumed bytes, to which no command may still point, and fits the
// buffer to the traffic. announced is the least size of the command that has begun.
func (in *input) recycle(announced int) {
	size, unread := cap(in.buf), len(in.unread())
	switch {
	case size == 0:
	case size > maxReadSize && max(unread, announced) <= size/8:
		in.moveTo(newBuffer(max(2*unread, maxReadSize))).free()
	case size < maxReadSize && len(in.buf) == size:
		in.moveTo(newBuffer(2 * size)).free()
	case in.start > 0:
		in.buf, in.start = append(in.buf[:0], in.unread()...), 0
	}
}

// release is recycle for an input with nothing unread, which then holds no memory.
func (in *input) release() {
	if in.home == nil {
		return
	}
	// One more byte than came, so that a single read shows that it has them all.
	size := cap(in.buf)
	likely := min(max(in.received+1, min(size, maxReadSize)/2), max(size, maxReadSize))
	in.home.free()
	*in = input{limit: in.limit, likely: likely}
}

// fill reads once. It leaves the consumed bytes as they are.
func (in *input) fill(r io.Reader) error {
	unread := len(in.unread())
	switch {
	case unread >= in.limit:
		return errUnreadInput
	case in.home == nil:
		in.moveTo(likelyBuffer(in.likely))
	case len(in.buf) == cap(in.buf):
		isUnused := in.start == 0 // so no command points into it
		old := in.moveTo(newBuffer(max(min(2*unread, in.limit), min(cap(in.buf), maxReadSize))))
		if isUnused {
			old.free()
		}
	}
	room := in.buf[len(in.buf):cap(in.buf)]
	n, err := r.Read(room[:min(len(room), in.limit-unread)])
	in.buf, in.received = in.buf[:len(in.buf)+n], in.received+n
	return err
}

// moveTo puts the unread bytes in another buffer.
func (in *input) moveTo(b *buffer) (old *buffer) {
	old, unread := in.home, copy(*b, in.unread())
	in.buf, in.home, in.start = (*b)[:unread], b, 0
	return old
}
