package web

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"slices"
	"sync"
)

// A connLimiter keeps one place free under the cap on connections, so that those which say
// nothing, or have no password, cannot shut out the rest. It closes the one that has
// been quiet for longest, but never one that is being served.
type connLimiter struct {
	capacity int

	mu   sync.Mutex
	open []openConn // by their latest change of state, oldest first
}

type openConn struct {
	conn       net.Conn
	isReserved bool // from the guard's admitting a request until its response has been sent
}

// follow is an [http.Server.ConnState].
func (l *connLimiter) follow(conn net.Conn, state http.ConnState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if at := l.find(conn); at >= 0 {
		l.open = slices.Delete(l.open, at, at+1)
	} else if state != http.StateNew {
		return // dismissed already
	}

	isFull := len(l.open)+1 >= l.capacity
	switch {
	case state == http.StateClosed:
		return
	case isFull && state == http.StateIdle: // there was no one to dismiss when the last place went
		dismiss(conn)
		return
	case isFull && state == http.StateNew:
		if at := slices.IndexFunc(l.open, func(other openConn) bool { return !other.isReserved }); at >= 0 {
			dismiss(l.open[at].conn)
			l.open = slices.Delete(l.open, at, at+1)
		}
	}
	l.open = append(l.open, openConn{conn: conn})
}

// reserve keeps a request's connection open until it has been answered.
func (l *connLimiter) reserve(r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if at := l.find(r.Context().Value(connKey{}).(net.Conn)); at >= 0 {
		l.open[at].isReserved = true
	}
}

func (l *connLimiter) find(conn net.Conn) int {
	return slices.IndexFunc(l.open, func(other openConn) bool { return other.conn == conn })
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
