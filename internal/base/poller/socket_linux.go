package poller

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A Socket is a net.Conn. Park and ReadOnce are for a socket that has no other reader.
type Socket struct {
	poller        *Poller
	local, remote net.Addr
	in, out       gate
	isIrregular   atomic.Bool

	// use is shared for a system call, so that fd cannot become another file's meanwhile.
	use sync.RWMutex
	fd  int // -1 once closed
}

func (s *Socket) notify(events uint32) {
	if events&irregular != 0 {
		s.isIrregular.Store(true)
	}
	if events&(unix.EPOLLIN|irregular) != 0 {
		s.in.open(&s.poller.workers)
	}
	// Not all of irregular: epoll repeats those each time that awaitRoom asks, which would then spin.
	if events&(unix.EPOLLOUT|unix.EPOLLHUP|unix.EPOLLERR) != 0 {
		s.out.open(&s.poller.workers)
	}
}

// Park reports true if a Read would wait. resume is then called, once and on another goroutine,
// when there may be input, or the socket is closed, or its read deadline is set.
func (s *Socket) Park(resume func()) (isParked bool) { return s.in.park(resume) }

// OthersReady reports whether any socket of the poller is waiting its turn to resume.
func (s *Socket) OthersReady() bool { return s.poller.workers.hasQueue.Load() }

// Requeue has resume called after those.
func (s *Socket) Requeue(resume func()) { s.poller.workers.run(resume) }

// Read is as in [net.Conn].
func (s *Socket) Read(p []byte) (n int, err error) {
	s.in.turn.Lock()
	defer s.in.turn.Unlock()
	for n == 0 && err == nil && len(p) > 0 {
		n, err = s.ReadOnce(p)
	}
	return n, err
}

// ReadOnce is Read, but returns nothing after an event that had no input behind it. So after
// Park has reported false, it waits only for a deadline.
func (s *Socket) ReadOnce(p []byte) (int, error) {
	if err := s.in.pass(); err != nil {
		return 0, err
	}
	n, err := s.transfer(receive, p)
	if errors.Is(err, unix.EAGAIN) {
		return 0, nil
	}
	if n == len(p) || s.isIrregular.Load() || n == 0 {
		s.in.open(&s.poller.workers)
	}
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

// WriteNow writes what the kernel takes at once. Write meets any error again.
func (s *Socket) WriteNow(p []byte) int {
	n, _ := s.transfer(send, p)
	return n
}

// Write is as in [net.Conn].
func (s *Socket) Write(p []byte) (written int, err error) {
	s.out.turn.Lock()
	defer s.out.turn.Unlock()
	for err = s.out.check(); err == nil && written < len(p); {
		var n int
		n, err = s.transfer(send, p[written:])
		written += n
		if errors.Is(err, unix.EAGAIN) {
			err = s.awaitRoom()
		}
	}
	return written, err
}

// awaitRoom asks for such events only while it waits, since a Unix socket has one for every reply.
func (s *Socket) awaitRoom() error {
	watch := func(events uint32) error {
		return s.withDescriptor(func() error { return s.poller.control(unix.EPOLL_CTL_MOD, s.fd, events) })
	}
	if err := watch(inputEvents | unix.EPOLLOUT); err != nil {
		return err
	}
	if err := s.out.pass(); err != nil {
		return err
	}
	return watch(inputEvents)
}

func (s *Socket) transfer(call func(fd int, p []byte) (int, error), p []byte) (n int, err error) {
	err = s.withDescriptor(func() error {
		n, err = call(s.fd, p)
		return err
	})
	return max(n, 0), err
}

func (s *Socket) withDescriptor(call func() error) error {
	s.use.RLock()
	defer s.use.RUnlock()
	if s.fd < 0 {
		return net.ErrClosed
	}
	return call()
}

// CloseWrite ends the output.
func (s *Socket) CloseWrite() error {
	return s.withDescriptor(func() error { return unix.Shutdown(s.fd, unix.SHUT_WR) })
}

// Close is as in [net.Conn].
func (s *Socket) Close() error {
	s.use.Lock()
	defer s.use.Unlock()
	if s.fd < 0 {
		return net.ErrClosed
	}
	s.poller.register(s.fd, nil)
	_ = s.poller.control(unix.EPOLL_CTL_DEL, s.fd, 0) // closing would not, while a forked child has a copy
	err := unix.Close(s.fd)
	s.fd = -1
	s.in.shut(&s.poller.workers)
	s.out.shut(&s.poller.workers)
	return os.NewSyscallError("close", err)
}

// LocalAddr is as in [net.Conn].
func (s *Socket) LocalAddr() net.Addr { return s.local }

// RemoteAddr is as in [net.Conn].
func (s *Socket) RemoteAddr() net.Addr { return s.remote }

// SetDeadline is as in [net.Conn].
func (s *Socket) SetDeadline(t time.Time) error {
	return errors.Join(s.SetReadDeadline(t), s.SetWriteDeadline(t))
}

// SetReadDeadline is as in [net.Conn].
func (s *Socket) SetReadDeadline(t time.Time) error { return s.in.setDeadline(t, &s.poller.workers) }

// SetWriteDeadline is as in [net.Conn].
func (s *Socket) SetWriteDeadline(t time.Time) error { return s.out.setDeadline(t, &s.poller.workers) }
