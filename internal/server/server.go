// Package server is a running rankd: its listeners, its clients and what each carries from one
// command to the next, its settings and statistics, and the work that time makes due. A [Server]
// owns all of that, with the state and the log.
//
// The commands that work on a connection or on the server have their handlers here.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/commit"
	"github.com/rankd/rankd/internal/commit/replica"
	"github.com/rankd/rankd/internal/server/auth"
	"github.com/rankd/rankd/internal/server/pubsub"
	"github.com/rankd/rankd/internal/server/stats"
	"github.com/rankd/rankd/internal/server/tracking"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/board"
)

// Options configure a server. The zero value is valid. Most are those of rankd.Options.
type Options struct {
	Credentials auth.Sources
	MaxClients  int
	MaxMemory   int64

	Dir             string
	SyncEverySecond bool
	FS              persist.FS
	// WrapLog, if set, lets a test stand between a single server and its log.
	WrapLog func(commit.Log) commit.Log

	// Peers, if there are any, make the server a node of a replica set.
	Peers     []string
	Advertise string
	DialPeer  func(ctx context.Context, addr string) (net.Conn, error)

	Logger   *slog.Logger
	LogLevel *slog.LevelVar

	Clock      func() time.Time
	ExactClock bool
	// Uptime, if set, takes the place of the monotonic clock in telling a jump of Clock.
	Uptime func() time.Duration

	OwnsProcess bool
}

// A Server is safe for concurrent use.
type Server struct {
	State      *state.State
	Timekeeper *state.Timekeeper
	Guard      *auth.Guard
	Stats      *stats.Stats
	Tunables   Tunables
	Logger     *slog.Logger
	Started    time.Time // by the system's clock

	options     Options
	runID       string // differs at each start
	table       *command.Table
	log         commit.Log       // nil if the server keeps no files
	replica     *replica.Replica // which is log, or nil on a single server
	ports       ports
	settings    []namedSetting
	memory      memory.Guard
	budget      memory.Budget
	merges      board.Cache
	isHeapLarge atomic.Bool
	sweeps      atomic.Int64 // that had work to do, and so may have made garbage
	isBackingUp atomic.Bool

	lastChange atomic.Pointer[LeaderChange]
	leaderless atomic.Pointer[time.Time] // since when no leader has been known
	clients    clientList
	broker     pubsub.Broker
	trackers   *tracking.Registry
	runner     scriptRunner
	previews   previews

	stopping   context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
	done       chan struct{}
	err        error // set before done is closed
}

// Start loads a server's data, and serves it on a network. If that is nil, only local
// clients can reach it.
func Start(options Options, network *Network) (_ *Server, err error) {
	s := newServer(options)
	if err := options.checkPeers(); err != nil {
		return nil, err
	}
	s.Guard, err = auth.NewGuard(options.Credentials)
	if err != nil {
		return nil, err
	}
	// The ports come first: they are quick to refuse, and loading is not.
	s.ports, err = network.listen(s.Guard)
	if err != nil {
		return nil, err
	}
	if err := s.load(); err != nil {
		return nil, errors.Join(err, s.ports.close())
	}
	s.configure()
	s.startBackground()
	listeners := s.serve()
	if s.replica != nil {
		s.replica.Start()
	}
	go func() {
		<-s.stopping.Done()
		s.err = s.close(listeners)
		close(s.done)
	}()
	return s, nil
}

func newServer(options Options) *Server {
	s := &Server{
		State:   state.New(),
		Stats:   stats.New(table()),
		Logger:  cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
		Started: time.Now(),
		options: options,
		runID:   newRunID(),
		table:   table(),
		done:    make(chan struct{}),
	}
	s.Timekeeper = s.State.NewTimekeeper(state.Clocks{
		Wall: s.nowInMilliseconds, Monotonic: func() int64 { return s.uptime().Milliseconds() }, IsExact: options.ExactClock,
	}, s.Logger)
	s.runner.init()
	s.budget.Limit, s.merges.Limit, s.memory.Shed = s.readBudget, s.mergeBudget, s.merges.Clear
	s.trackers = tracking.NewRegistry(s.State)
	s.stopping, s.stop = context.WithCancel(context.Background())
	return s
}

// newRunID returns 40 hexadecimal digits, which Redis's tools expect.
func newRunID() string {
	var id [20]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// Now reads the clock that keys expire by.
func (s *Server) Now() time.Time {
	if s.options.Clock != nil {
		return s.options.Clock()
	}
	return time.Now()
}

func (s *Server) nowInMilliseconds() int64 { return s.Now().UnixMilli() }

func (s *Server) uptime() time.Duration {
	if s.options.Uptime != nil {
		return s.options.Uptime()
	}
	return time.Since(s.Started)
}

// Reload reads the password files and the TLS files again, and logs the outcome.
func (s *Server) Reload() error {
	if err := s.Guard.Reload(); err != nil {
		s.Logger.Error("cannot reload, so the passwords and certificates stay as they were", "because", err)
		return err
	}
	s.Logger.Info("reloaded the passwords and certificates")
	return nil
}

// Done is closed once the server has stopped.
func (s *Server) Done() <-chan struct{} { return s.done }

// Close stops the server, and returns the failure that had stopped it already, if any. Local
// clients must have been closed. It can be called more than once.
func (s *Server) Close() error {
	s.stop()
	<-s.done
	return s.err
}

func (s *Server) close(listeners []io.Closer) error {
	s.budget.Close()
	if s.log != nil {
		s.log.Halt()
	}
	err := closeAll(listeners)
	s.background.Wait()
	if s.log != nil {
		err = errors.Join(err, s.log.Close())
	}
	if failure := s.State.Failure(); !errors.Is(failure, errScriptDropped) {
		err = errors.Join(failure, err)
	}
	return err
}

func closeAll[C io.Closer](closers []C) (err error) {
	for _, closer := range closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}
