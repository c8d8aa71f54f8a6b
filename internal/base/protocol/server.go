package protocol

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// After a failed accept the server pauses, for longer each time.
const (
	minAcceptPause = 5 * time.Millisecond
	maxAcceptPause = time.Second
)

// A Server runs the connections of one listener, each on a goroutine.
type Server struct {
	goroutines sync.WaitGroup
	stop       func() error
}

// Serve accepts connections from l in the background until the Server is
// closed. It outlasts failures to accept, such as running out of descriptors.
//
// open is called on each new connection's goroutine. To turn a client away, it
// can write an error and Quit.
func Serve(l net.Listener, limits Limits, open func(*Conn) Handler) *Server {
	return ServeTLS(l, nil, limits, open)
}

// ServeTLS is Serve with TLS on every connection, unless config is nil. l must not
// be a TLS listener itself. open is called before the handshake.
func ServeTLS(l net.Listener, config *tls.Config, limits Limits, open func(*Conn) Handler) *Server {
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{stop: sync.OnceValue(func() error {
		cancel()
		return l.Close()
	})}
	limits = limits.withDefaults()
	slots := make(lingerSlots, maxLingering)
	totalPending := new(atomic.Int64)
	s.goroutines.Go(func() {
		for conn := accept(ctx, l); conn != nil; conn = accept(ctx, l) {
			c := newConn(conn, config, limits, totalPending)
			s.goroutines.Go(func() {
				defer s.closeWhenDone(ctx, c)()
				c.serve(open, slots)
			})
		}
	})
	return s
}

// Close closes the listener and every connection, abandoning unsent replies,
// and waits until every Handler has been closed. It can be called more than
// once, but not from a Handler.
func (s *Server) Close() error {
	err := s.stop()
	s.goroutines.Wait()
	return err
}

// closeWhenDone closes c's socket when ctx ends, unless release is called first.
func (s *Server) closeWhenDone(ctx context.Context, c *Conn) (release func()) {
	s.goroutines.Add(1)
	cancel := context.AfterFunc(ctx, func() {
		defer s.goroutines.Done()
		c.socket.Close()
	})
	return func() {
		if cancel() {
			s.goroutines.Done()
		}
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
