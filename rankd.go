// Package rankd runs a ranking server that speaks the Redis protocol, inside any
// Go program. Servers share nothing, so a program may run many.
//
// For tests, package rankdtest adds a clock that the test moves.
package rankd

import (
	"errors"
	"io"
	"net"

	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/internal/web"
)

// A Server is a running rankd.
type Server struct {
	addr        string
	httpAddr    string
	engine      *engine.Engine
	hub         *session.Hub
	credentials *credentials
	done        chan struct{}
	err         error // set before done is closed
}

// Start starts a server, which has loaded its data and is ready for clients when
// it returns.
func Start(options Options) (*Server, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	credentials := &credentials{source: options}
	if err := credentials.load(); err != nil {
		return nil, err
	}
	options.TLS = credentials.listenerTLS()
	// The port comes first: it is quick to refuse, and loading is not.
	endpoints, err := options.listen()
	if err != nil {
		return nil, err
	}
	httpListener, err := options.listenHTTP()
	if err != nil {
		return nil, errors.Join(err, closeAll(endpoints))
	}
	addr := endpoints[0].Addr().(*net.TCPAddr)
	e, err := startEngine(options, addr)
	if err != nil {
		if httpListener != nil {
			err = errors.Join(err, httpListener.Close())
		}
		return nil, errors.Join(err, closeAll(endpoints))
	}
	var httpClients int64
	if httpListener != nil {
		httpClients = min(web.MaxConnections, engine.ClientCapacity()/4+1)
	}
	setLimits(e, options, httpClients) // only now, so that data larger than MaxMemory still loads
	if options.OwnsProcess {
		keeper := memory.Keeper{WhileReturning: lendProcessors}
		e.Every(memory.Interval, func() { keeper.Tend(e.Activity(), uint64(e.Tunables.MaxMemory.Load())) })
	}

	hub := session.NewHub(e, credentials.passwords)
	commands := command.NewServer(hub)
	var servers []io.Closer
	for _, endpoint := range endpoints {
		servers = append(servers, endpoint.serve(commands.NewClient))
	}

	s := &Server{addr: addr.String(), engine: e, hub: hub, credentials: credentials, done: make(chan struct{})}
	if httpListener != nil {
		s.httpAddr = httpListener.Addr().String()
		servers = append(servers, web.Serve(httpListener, web.Options{
			Hub: hub, Commands: commands, TLS: options.TLS, Host: options.Bind, Connections: int(httpClients),
		}))
	}
	go func() {
		<-e.Stopped()
		s.err = errors.Join(closeAll(servers), e.Close())
		close(s.done)
	}()
	return s, nil
}

func closeAll[C io.Closer](closers []C) (err error) {
	for _, closer := range closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// Addr returns the host and port that clients connect to.
func (s *Server) Addr() string { return s.addr }

// HTTPAddr returns the host and port of the dashboard, or "" if there is none.
func (s *Server) HTTPAddr() string { return s.httpAddr }

// Tick does at once what the clock has made due, such as freeing expired keys.
// The server does that by itself ten times a second; Tick is for a test that has
// just moved [Options.Clock].
func (s *Server) Tick() { s.engine.Tick() }

// Done is closed once the server has stopped: by Close, by a client's SHUTDOWN, or
// because its disk has failed. Close then returns the disk's failure, if any.
func (s *Server) Done() <-chan struct{} { return s.done }

// Close disconnects the clients, syncs the files and stops the server, leaving
// none of its goroutines. It returns the disk's failure, if there has been one.
// It can be called more than once.
func (s *Server) Close() error {
	s.engine.Stop()
	<-s.done
	return s.err
}
