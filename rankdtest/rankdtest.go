// Package rankdtest gives a test a rankd server of its own, with a clock that
// the test moves.
package rankdtest

import (
	"sync"
	"testing"
	"time"

	"github.com/rankd/rankd"
)

// A Server is a server for one test. Its clock starts at the real time and stands
// still until it is moved. The timeouts of blocking commands run on real time.
type Server struct {
	server *rankd.Server

	mu  sync.Mutex
	now time.Time
}

// Start starts a server on a free loopback port, and stops it when the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{now: time.Now().Round(0)}
	var err error
	if s.server, err = rankd.Start(rankd.Options{Clock: s.Now}); err != nil {
		t.Fatalf("starting rankd: %v", err)
	}
	t.Cleanup(func() {
		if err := s.server.Close(); err != nil {
			t.Errorf("stopping rankd: %v", err)
		}
	})
	return s
}

// Addr returns the host and port that clients connect to.
func (s *Server) Addr() string { return s.server.Addr() }

// Now returns the server's time.
func (s *Server) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

// SetTime moves the clock, forward or back. Keys that have expired by then are
// gone when it returns.
func (s *Server) SetTime(now time.Time) { s.move(func(time.Time) time.Time { return now }) }

// Advance moves the clock by d; see [Server.SetTime].
func (s *Server) Advance(d time.Duration) {
	s.move(func(now time.Time) time.Time { return now.Add(d) })
}

func (s *Server) move(to func(now time.Time) time.Time) {
	s.mu.Lock()
	s.now = to(s.now)
	s.mu.Unlock()
	s.server.Tick()
}
