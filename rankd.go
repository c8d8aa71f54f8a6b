// Package rankd runs a ranking server that speaks the Redis protocol, inside any
// Go program. Servers share nothing, so a program may run many.
//
// For tests, package rankdtest adds a clock that the test moves.
package rankd

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/memory"
	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/persist"
	"github.com/rankd/rankd/protocol"
)

// Options configure a server. The zero value means a free loopback port and no
// files.
type Options struct {
	// Bind is the loopback address to listen on. The default is 127.0.0.1.
	Bind string
	// Port is the TCP port. The default is any free one; see [Server.Addr].
	Port int

	// Dir is the folder to keep the data in, which is created if need be. With
	// none, the data goes when the server stops.
	Dir string
	// SyncEverySecond acknowledges a write once the system has it, instead of
	// once the disk has. A power failure can then take the last second of writes;
	// a crash of the process still takes none.
	SyncEverySecond bool
	// FS stands in for the disk beneath Dir, in tests.
	FS persist.FS

	// Logger is told of loading, snapshots and trouble. The default is silent.
	Logger *slog.Logger

	// Clock tells the time that keys expire by. The default is [time.Now]. It
	// must be safe for concurrent use.
	Clock func() time.Time

	// OwnsProcess lets the server tune the Go runtime, and return free memory to
	// the system. Set it in a program that does nothing else.
	OwnsProcess bool
}

// A Server is a running rankd.
type Server struct {
	addr   string
	engine *engine.Engine
	done   chan struct{}
	err    error // set before done is closed
}

// Start starts a server, which has loaded its data and is ready for clients when
// it returns.
func Start(options Options) (*Server, error) {
	// The port comes first: it is quick to refuse, and loading is not.
	listener, err := listen(options)
	if err != nil {
		return nil, err
	}
	addr := listener.Addr().(*net.TCPAddr)
	e, err := startEngine(options, addr)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	if options.OwnsProcess {
		var keeper memory.Keeper
		e.Every(memory.Interval, func() { keeper.Tend(e.Activity()) })
	}
	clients := protocol.Serve(listener, protocol.Limits{}, command.NewServer(session.NewHub(e, session.Passwords{})).NewClient)

	s := &Server{addr: addr.String(), engine: e, done: make(chan struct{})}
	go func() {
		<-e.Stopped()
		s.err = errors.Join(clients.Close(), e.Close())
		close(s.done)
	}()
	return s, nil
}

func startEngine(options Options, addr *net.TCPAddr) (*engine.Engine, error) {
	settings := map[string]string{
		"bind":             addr.IP.String(),
		"port":             strconv.Itoa(addr.Port),
		"databases":        strconv.Itoa(keyspace.Databases),
		"maxmemory":        "0",
		"maxmemory-policy": "noeviction",
		"save":             "", // snapshots follow the log, not a schedule
		"appendonly":       "no",
	}
	engineOptions := engine.Options{Clock: options.Clock, Logger: options.Logger, Settings: settings}
	if options.OwnsProcess {
		engineOptions.WhileSaving = lendProcessor
	}
	if options.Dir == "" {
		return engine.New(engineOptions), nil
	}

	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	settings["appendonly"], settings["appendfsync"] = "yes", "always"
	settings["dir"], settings["dbfilename"] = dir, persist.SnapshotName
	if options.SyncEverySecond {
		settings["appendfsync"] = "everysec"
	}
	return engine.Open(engineOptions, engine.Folder{
		Dir: dir, Interpreter: command.Interpreter{}, LazySync: options.SyncEverySecond, FS: options.FS,
	})
}

// lendProcessor gives a process that has one processor a few more for a while. With
// one, Go lets a busy goroutine, or one that waits for the disk, shut the clients
// out for 20 ms at a time; between threads the system is quicker to switch.
// Keeping them would cost a fifth of the throughput on one core.
func lendProcessor() (takeBack func()) {
	if runtime.GOMAXPROCS(0) > 1 {
		return func() {}
	}
	runtime.GOMAXPROCS(4) // the snapshot, the garbage collector, and still one for clients
	return func() { runtime.GOMAXPROCS(1) }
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

// Done is closed once the server has stopped: by Close, by a client's SHUTDOWN, or
// because its disk has failed. Close then tells which.
func (s *Server) Done() <-chan struct{} { return s.done }

// Close disconnects the clients, syncs the files and stops the server, leaving
// none of its goroutines. It returns the disk's failure, if there has been one.
// It can be called more than once.
func (s *Server) Close() error {
	s.engine.Stop()
	<-s.done
	return s.err
}
