// Package rankdtest gives a test a rankd server or replica set of its own, with a
// clock that the test moves.
package rankdtest

import (
	"net/netip"
	"testing"
	"time"

	"github.com/rankd/rankd"
)

// A Server is a server for one test. Its clock starts at the real time and stands
// still until it is moved. The timeouts of blocking commands run on real time.
type Server struct {
	*clock
	node node
}

// Start starts a server on a free loopback port, and stops it when the test ends.
// It keeps its data in a temporary folder, for [Server.Restart].
func Start(t testing.TB) *Server {
	t.Helper()
	s := new(Server)
	s.clock = newClock(func() { s.node.server.Tick() })
	s.node = node{t: t, options: s.options(t.TempDir())}
	s.node.start()
	t.Cleanup(s.node.stop)
	return s
}

// Restart stops the server, leaves it down for some time by its clock, and starts
// it again from its files, at the same address. Clients have to reconnect.
func (s *Server) Restart(downtime time.Duration) {
	s.node.t.Helper()
	s.node.stop()
	s.skip(downtime)
	s.node.start()
	s.tick()
}

// Addr returns the host and port that clients connect to.
func (s *Server) Addr() string { return s.node.server.Addr() }

// A node is a server that keeps its port and its folder from one start to the next.
type node struct {
	t         testing.TB
	options   rankd.Options
	server    *rankd.Server
	isStopped bool
}

func (n *node) start() {
	n.t.Helper()
	server, err := rankd.Start(n.options)
	if err != nil {
		n.t.Fatalf("starting rankd: %v", err)
	}
	n.server, n.isStopped = server, false
	n.options.Port = int(netip.MustParseAddrPort(server.Addr()).Port())
}

func (n *node) stop() {
	n.isStopped = true
	if err := n.server.Close(); err != nil {
		n.t.Errorf("stopping rankd: %v", err)
	}
}
