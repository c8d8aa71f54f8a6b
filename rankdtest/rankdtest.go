// Package rankdtest gives a test a rankd server of its own, with a clock that
// the test moves.
package rankdtest

import (
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/rankd/rankd"
)

// A Server is a server for one test. Its clock starts at the real time and stands
// still until it is moved. The timeouts of blocking commands run on real time.
type Server struct {
	t      testing.TB
	server *rankd.Server
	dir    string

	mu  sync.Mutex
	now time.Time
}

// Start starts a server on a free loopback port, and stops it when the test ends.
// It keeps its data in a temporary folder, for [Server.Restart].
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, dir: t.TempDir(), now: time.Now().Round(0)}
	s.start(0)
	t.Cleanup(s.stop)
	return s
}

func (s *Server) start(port int) {
	s.t.Helper()
	server, err := rankd.Start(rankd.Options{Port: port, Dir: s.dir, FS: unsynced{}, Clock: s.Now, ExactClock: true})
	if err != nil {
		s.t.Fatalf("starting rankd: %v", err)
	}
	s.server = server
}

func (s *Server) stop() {
	if err := s.server.Close(); err != nil {
		s.t.Errorf("stopping rankd: %v", err)
	}
}

// Restart stops the server, leaves it down for some time by its clock, and starts
// it again from its files, at the same address. Clients have to reconnect.
func (s *Server) Restart(downtime time.Duration) {
	s.t.Helper()
	s.stop()
	s.mu.Lock()
	s.now = s.now.Add(downtime)
	s.mu.Unlock()
	s.start(int(netip.MustParseAddrPort(s.Addr()).Port()))
	s.server.Tick()
}

// Addr returns the host and port that clients connect to.
func (s *Server) Addr() string { return s.server.Addr() }

// Now returns the server's time.
func (s *Server) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

// SetTime moves the clock, forward or back. When it returns, expired keys are gone
// and boards have rolled over.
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
