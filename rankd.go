// Package rankd runs a ranking server that speaks the Redis protocol, inside any
// Go program. Servers share nothing, so a program may run many.
//
// For tests, package rankdtest adds a clock that the test moves.
package rankd

import (
	"cmp"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/memory"
	"github.com/rankd/rankd/protocol"
)

// Options configure a server. The zero value means a free loopback port and no
// files.
type Options struct {
	// Bind is the loopback address to listen on. The default is 127.0.0.1.
	Bind string
	// Port is the TCP port. The default is any free one; see [Server.Addr].
	Port int

	// Clock tells the time that keys expire by. The default is [time.Now]. It
	// must be safe for concurrent use.
	Clock func() time.Time

	// OwnsProcess lets the server tune the garbage collector and return free
	// memory to the system. Set it in a program that does nothing else.
	OwnsProcess bool
}

// A Server is a running rankd.
type Server struct {
	addr     string
	engine   *engine.Engine
	protocol *protocol.Server
}

// Start starts a server, which is ready for clients when it returns.
func Start(options Options) (*Server, error) {
	listener, err := listen(options)
	if err != nil {
		return nil, err
	}
	addr := listener.Addr().(*net.TCPAddr)
	e := engine.New(engine.Options{Clock: options.Clock, Settings: map[string]string{
		"bind":             addr.IP.String(),
		"port":             strconv.Itoa(addr.Port),
		"databases":        strconv.Itoa(keyspace.Databases),
		"maxmemory":        "0",
		"maxmemory-policy": "noeviction",
		"save":             "",
		"appendonly":       "no",
	}})
	if options.OwnsProcess {
		var keeper memory.Keeper
		e.Every(memory.Interval, func() { keeper.Tend(e.Activity()) })
	}
	open := func(conn *protocol.Conn) protocol.Handler { return command.NewClient(e, conn) }
	return &Server{addr.String(), e, protocol.Serve(listener, protocol.Limits{}, open)}, nil
}

func listen(options Options) (net.Listener, error) {
	addr, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(options.Bind, "127.0.0.1"), strconv.Itoa(options.Port)))
	if err != nil {
		return nil, err
	}
	if !addr.IP.IsLoopback() {
		return nil, fmt.Errorf("cannot bind to %s: rankd has no passwords, so it listens on loopback only", options.Bind)
	}
	return net.ListenTCP("tcp", addr)
}

// Addr returns the host and port that clients connect to.
func (s *Server) Addr() string { return s.addr }

// Tick does at once what the clock has made due, such as freeing expired keys.
// The server does that by itself ten times a second; Tick is for a test that has
// just moved [Options.Clock].
func (s *Server) Tick() { s.engine.Tick() }

// Close disconnects the clients and stops the server. When it returns, none of
// the server's goroutines is left. It can be called more than once.
func (s *Server) Close() error {
	err := s.protocol.Close()
	s.engine.Close()
	return err
}
