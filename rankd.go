// Package rankd runs a ranking server that speaks the Redis protocol, inside any
// Go program. Servers share nothing, so a program may run many.
//
// For tests, package rankdtest adds a clock that the test moves.
package rankd

import (
	"errors"

	"github.com/rankd/rankd/internal/server"
)

// A Server is a running rankd.
type Server struct{ server *server.Server }

// Start starts a server, which has loaded its data and is ready for clients when
// it returns.
func Start(options Options) (*Server, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	s, err := server.Start(options.forServer(), options.network())
	if err != nil {
		return nil, err
	}
	return &Server{s}, nil
}

// Addr returns the host and port that clients connect to.
func (s *Server) Addr() string { return s.server.Addr() }

// HTTPAddr returns the host and port of the dashboard, or "" if there is none.
func (s *Server) HTTPAddr() string { return s.server.HTTPAddr() }

// Tick does at once what the clock has made due, such as freeing expired keys.
// The server does that by itself ten times a second; Tick is for a test that has
// just moved [Options.Clock].
func (s *Server) Tick() { s.server.Tick() }

// Reload reads the password files and the TLS files again, and logs the outcome.
// Connected clients keep their connections and their rights. If any file is bad,
// nothing changes.
func (s *Server) Reload() error { return s.server.Reload() }

// InitReplicas makes a replica set of this node and [Options.Peers], with this node's
// data. It is needed once, and returns when they all vote.
func (s *Server) InitReplicas() error {
	if s.server.Replica() == nil {
		return errors.New("this server is not a node of a replica set: set Options.Peers")
	}
	return s.server.Replica().Init()
}

// IsLeader reports whether the server takes writes, as a single one always does.
func (s *Server) IsLeader() bool { return s.server.IsLeader() }

// Done is closed once the server has stopped: by Close, by a client's SHUTDOWN, or
// because its disk has failed or a write has met a bug. Close then tells which.
func (s *Server) Done() <-chan struct{} { return s.server.Done() }

// Close hands over the lead of a replica set, disconnects the clients, syncs the
// files and stops the server, leaving none of its goroutines. It returns the failure
// that had stopped it, if any. It can be called more than once.
func (s *Server) Close() error { return s.server.Close() }
