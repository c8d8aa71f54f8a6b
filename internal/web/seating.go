package web

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"slices"
	"sync"
)

// A seating keeps one place free under the cap on connections, so that those which say
// nothing, or have no password, cannot shut out the rest. It closes the one that has
// been quiet for longest, but never one that is being served.
type seating struct {
	capacity int

	mu    sync.Mutex
	seats []seat // by their latest change of state, oldest first
}

type seat struct {
	conn       net.Conn
	isReserved bool // from the guard's admitting a request until its response has been sent
}

// follow is an [http.Server.ConnState].
func (s *seating) follow(conn net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := s.find(conn); at >= 0 {
		s.seats = slices.Delete(s.seats, at, at+1)
	} else if state != http.StateNew {
		return // dismissed already
	}

	isFull := len(s.seats)+1 >= s.capacity
	switch {
	case state == http.StateClosed:
		return
	case isFull && state == http.StateIdle: // there was no one to dismiss when the last place went
		dismiss(conn)
		return
	case isFull && state == http.StateNew:
		if at := slices.IndexFunc(s.seats, func(other seat) bool { return !other.isReserved }); at >= 0 {
			dismiss(s.seats[at].conn)
			s.seats = slices.Delete(s.seats, at, at+1)
		}
	}
	s.seats = append(s.seats, seat{conn: conn})
}

// reserve keeps a request's connection open until it has been answered.
func (s *seating) reserve(r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := s.find(r.Context().Value(connKey{}).(net.Conn)); at >= 0 {
		s.seats[at].isReserved = true
	}
}

func (s *seating) find(conn net.Conn) int {
	return slices.IndexFunc(s.seats, func(other seat) bool { return other.conn == conn })
}

// dismiss closes a connection without TLS's farewell, which could wait for the client.
func dismiss(conn net.Conn) {
	if secure, isTLS := conn.(*tls.Conn); isTLS {
		conn = secure.NetConn()
	}
	_ = conn.Close() // fails only if it was closed already
}

type connKey struct{}

// withConn is the [http.Server.ConnContext] that reserve needs.
func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}
