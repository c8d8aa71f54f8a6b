package protocol

import (
	"errors"
	"io"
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
		in.move(2 * unread)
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
		in.move(max(min(2*unread, in.limit), min(cap(in.buf), maxReadSize)))
	}
	room := in.buf[len(in.buf):cap(in.buf)]
	n, err := r.Read(room[:min(len(room), in.limit-unread)])
	in.buf = in.buf[:len(in.buf)+n]
	return err
}

// move puts the unread bytes in a new buffer.
func (in *input) move(size int) {
	buf := make([]byte, max(size, minReadSize))
	in.buf, in.start = buf[:copy(buf, in.unread())], 0
}
