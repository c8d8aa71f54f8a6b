// Package web serves the dashboard, the JSON API beneath it, metrics and the
// probes. docs/http-api.md gives the shapes.
//
// A call is one request to the API. It runs ordinary commands as a read-only client
// inside the process. A subject is the key, and the view of it, that a call is about.
//
// Four things hold throughout:
//
//   - Nothing that arrives over HTTP can write.
//   - Apart from a download, no call costs more for a larger ranking or more keys: a
//     search takes more calls instead.
//   - No lock is held while a client is written to.
//   - Keys, members and metadata are bytes. They leave only as a [name], or in a CSV
//     cell that package rowfile has escaped.
//
// The page polls. Pushing changes would need a watcher on the write path, which costs
// the most on the very boards that people watch.
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"github.com/rankd/rankd/internal/server"
)

// MaxConnections is enough for forty browsers, at six each.
const MaxConnections = 256

const (
	readTime       = 10 * time.Second // for a TLS handshake, and for a request
	writeTime      = 30 * time.Second // for a response, or each part of a download
	idleTime       = 30 * time.Second
	maxHeaderBytes = 64 << 10 // the longest password takes 22 KiB
)

// Options say what to serve.
type Options struct {
	Server *server.Server
	// Host is a name that the server goes by, besides those of the loopback interface.
	Host string
	// Connections is how many may be open. Further ones displace those that are
	// not being served, or else wait to be accepted.
	Connections int
}

// A Server serves one listener.
type Server struct {
	Options
	rankd       *server.Server
	history     history
	searches    searches
	memory      memoryCheck
	connections connLimiter
	downloads   chan struct{} // holds one element for each that is under way

	http    http.Server
	running sync.WaitGroup // the listener, and each connection
}

// Serve serves in the background until Close, which must come before the server's.
func Serve(listener net.Listener, options Options) *Server {
	s := &Server{
		Options:     options,
		rankd:       options.Server,
		searches:    searches{open: map[searchQuery]*search{}},
		connections: connLimiter{capacity: options.Connections},
		downloads:   make(chan struct{}, maxDownloads),
	}
	s.history.sampled = time.Now()
	s.rankd.Every(sampleInterval, s.sample)

	s.http = http.Server{
		Handler:        s.guard(s.routes()),
		ReadTimeout:    readTime,
		WriteTimeout:   writeTime,
		IdleTimeout:    idleTime,
		MaxHeaderBytes: maxHeaderBytes,
		ConnState:      s.follow,
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return withAuthState(withConn(ctx, conn), conn)
		},
		Protocols: new(http.Protocols),
		ErrorLog:  slog.NewLogLogger(s.rankd.Logger.Handler(), slog.LevelDebug), // any unauthenticated client can cause these

		DisableGeneralOptionsHandler: true,
	}
	s.http.Protocols.SetHTTP1(true) // alone, so that the cap on connections caps requests

	listener = netutil.LimitListener(listener, options.Connections)
	if config := s.rankd.Guard.TLS(); config != nil {
		listener = tls.NewListener(listener, config)
	}
	s.running.Go(func() {
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.rankd.Logger.Error("stopped serving HTTP", "because", err)
		}
	})
	return s
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/api/search", s.answer(s.searchKeys))
	mux.Handle("/api/keys", s.answer(s.listKeys))
	mux.Handle("/api/key", s.answer(describeKey))
	mux.Handle("/api/ranking", s.answer(readRanking))
	mux.Handle("/api/member", s.answer(readMember))
	mux.Handle("/api/server", s.answer(s.describeServer))
	mux.Handle("/api/export", s.handle(s.export))
	mux.Handle("/metrics", s.metrics())
	mux.HandleFunc(healthPath, s.tellHealth)
	mux.HandleFunc(leaderPath, s.tellLeader)
	mux.HandleFunc("/", servePage)
	return mux
}

// follow tracks the connections, and lets Close wait for them, which [http.Server.Close]
// does not.
func (s *Server) follow(conn net.Conn, state http.ConnState) {
	s.connections.follow(conn, state)
	switch state {
	case http.StateNew:
		s.running.Add(1)
	case http.StateClosed:
		s.running.Done()
	}
}

// Close closes the listener and the connections, and waits for their requests to end.
func (s *Server) Close() error {
	defer s.running.Wait()
	return s.http.Close()
}
