package protocol

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/poller"
	"github.com/rankd/rankd/internal/base/tidy"
)

// After a failed accept the server pauses, for longer each time.
const (
	minAcceptPause = 5 * time.Millisecond
	maxAcceptPause = time.Second
)

// A Server runs the connections of one listener.
type Server struct {
	running sync.WaitGroup
	stop    func() error

	mu    sync.Mutex
	conns tidy.Map[*Conn, struct{}]
}

// Serve accepts connections from l in the background until the Server is
// closed. It outlasts failures to accept, such as running out of descriptors.
//
// open is called for each new connection, on a goroutine of its own. To turn a client away, it
// can write an error and Quit.
func Serve(l net.Listener, limits Limits, open func(*Conn) Handler) *Server {
	return ServeTLS(l, nil, limits, open)
}

// ServeTLS is Serve with TLS on every connection, unless config is nil. l must not
// be a TLS listener itself. open is called before the handshake.
func ServeTLS(l net.Listener, config *tls.Config, limits Limits, open func(*Conn) Handler) *Server {
	ctx, cancel := context.WithCancel(context.Background())
	limits = limits.withDefaults()
	slots := make(lingerSlots, maxLingering)
	totalPending := new(atomic.Int64)
	sockets, pollerErr := poller.New() // without which each connection keeps a goroutine
	s := new(Server)
	var acceptor sync.WaitGroup
	acceptor.Go(func() {
		for conn := accept(ctx, l); conn != nil; conn = accept(ctx, l) {
			if pollerErr == nil {
				conn = sockets.Adopt(conn)
			}
			c := newConn(conn, config, limits, totalPending)
			s.add(c)
			s.running.Go(func() { c.serve(open, slots, func() { s.remove(c) }) })
		}
	})
	s.stop = sync.OnceValue(func() error {
		cancel()
		err := l.Close()
		acceptor.Wait()
		s.killAll()
		s.running.Wait()
		if pollerErr == nil {
			sockets.Close()
		}
		return err
	})
	return s
}

// Close closes the listener and every connection, abandoning unsent replies,
// and waits until every Handler has been closed. It can be called more than
// once, but not from a Handler.
func (s *Server) Close() error { return s.stop() }

func (s *Server) add(c *Conn) {
	s.running.Add(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns.Add(c, struct{}{})
}

func (s *Server) remove(c *Conn) {
	defer s.running.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns.Delete(c)
}

func (s *Server) killAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.conns.All() {
		c.Kill(nil)
	}
}

// accept returns the next connection, or nil if there will be no more.
func accept(ctx context.Context, l net.Listener) net.Conn {
	for pause := minAcceptPause; ; pause = min(2*pause, maxAcceptPause) {
		conn, err := l.Accept()
		if err == nil {
			return conn
		}
		if errors.Is(err, net.ErrClosed) {
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}
