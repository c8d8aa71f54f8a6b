package poller

import (
	"errors"
	"net"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Poller watches sockets. It is safe for concurrent use.
type Poller struct {
	fd      int
	file    *os.File // fd, as Go's poller has it
	watcher sync.WaitGroup
	workers workers
	monitor monitor

	mu      sync.Mutex
	sockets []*Socket // by descriptor
}

// New starts a poller. Close must follow.
func New() (*Poller, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	err = unix.SetNonblock(fd, true) // which is what has NewFile watch it
	p := &Poller{fd: fd, file: os.NewFile(uintptr(fd), "epoll")}
	raw, rawErr := p.file.SyscallConn()
	if err := errors.Join(err, rawErr, p.file.SetReadDeadline(never)); err != nil { // the last fails unless it is watched
		return nil, errors.Join(err, p.file.Close())
	}
	p.watcher.Go(func() { p.watch(raw) })
	return p, nil
}

// Close waits for the workers. Every socket must have been closed.
func (p *Poller) Close() {
	_ = p.file.Close()
	p.watcher.Wait()
	p.workers.stop()
	p.monitor.stop()
}

// watch stays inside one Read, since each new one would forget an event that came before it.
func (p *Poller) watch(raw syscall.RawConn) {
	events := make([]unix.EpollEvent, 256)
	_ = raw.Read(func(uintptr) (isDone bool) {
		p.monitor.keepAwake()
		for n := len(events); n == len(events); {
			n = pollNow(p.fd, events)
			p.deliver(events[:n])
		}
		return false
	})
}

func (p *Poller) deliver(events []unix.EpollEvent) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, event := range events {
		// An event of a closed socket may reach the next with its descriptor, which then reads in vain.
		if s := p.sockets[event.Fd]; s != nil {
			s.notify(event.Events)
		}
	}
}

// inputEvents are edges. Those of irregular also mean that a short read may have left something:
// the end of the input, an error, or whatever follows TCP's urgent byte.
const (
	inputEvents = unix.EPOLLET | unix.EPOLLIN | irregular
	irregular   = unix.EPOLLRDHUP | unix.EPOLLHUP | unix.EPOLLERR | unix.EPOLLPRI
)

// Adopt returns a [Socket] in place of a TCP or Unix connection, which it closes. It returns any
// other connection as it is, and so one that it has no descriptor to spare for.
func (p *Poller) Adopt(conn net.Conn) net.Conn {
	raw := Raw(conn)
	if raw == nil {
		return conn
	}
	s := &Socket{poller: p, local: conn.LocalAddr(), remote: conn.RemoteAddr()}
	var dupErr error
	err := raw.Control(func(fd uintptr) { s.fd, dupErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err != nil || dupErr != nil {
		return conn
	}
	p.register(s.fd, s)
	if err := p.control(unix.EPOLL_CTL_ADD, s.fd, inputEvents); err != nil {
		_ = s.Close()
		return conn
	}
	_ = conn.Close() // or Go's poller would be woken for it too
	return s
}

func (p *Poller) register(fd int, s *Socket) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if missing := fd + 1 - len(p.sockets); missing > 0 {
		p.sockets = append(p.sockets, make([]*Socket, missing)...)
	}
	p.sockets[fd] = s
}

func (p *Poller) control(op, fd int, events uint32) error {
	return unix.EpollCtl(p.fd, op, fd, &unix.EpollEvent{Events: events, Fd: int32(fd)})
}
