package rankd

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/rankd/rankd/internal/server"
	"github.com/rankd/rankd/internal/server/auth"
	"github.com/rankd/rankd/internal/web"
	"github.com/rankd/rankd/persist"
)

// Options configure a server. The zero value means a free loopback port and no
// files.
type Options struct {
	// Bind is the address to listen on. The default is 127.0.0.1. Any but a
	// loopback address needs a Password.
	Bind string
	// Port is the TCP port. The default is any free one; see [Server.Addr].
	Port int
	// TLS, if set, makes the TCP port speak TLS and nothing else.
	TLS *tls.Config
	// TLSCertFile and TLSKeyFile, in PEM, take the place of TLS. [Server.Reload] reads
	// them again.
	TLSCertFile, TLSKeyFile string
	// TLSCACertFile, with those two, requires of each client a certificate from one
	// of the authorities in it.
	TLSCACertFile string
	// UnixSocket is the path of a socket to listen on as well, without TLS. Only
	// the process's user may connect. One that a dead server has left is replaced.
	UnixSocket string

	// HTTP serves the dashboard, its API and the metrics on a port of their own, with
	// the same Bind, TLS and passwords.
	HTTP bool
	// HTTPPort is that port, and implies HTTP. The default is any free one; see
	// [Server.HTTPAddr].
	HTTPPort int

	// Password, if set, is what clients must give to AUTH or HELLO.
	Password string
	// ReadOnlyPassword admits clients that can change nothing. It needs a
	// Password, and must differ from it.
	ReadOnlyPassword string
	// AdminPassword, if set, is the only one that can flush databases, change
	// settings, reset statistics, disconnect clients and stop the server. It must
	// differ from the others.
	AdminPassword string
	// PasswordFile, ReadOnlyPasswordFile and AdminPasswordFile each take the place of
	// that password. Any line of the file admits. [Server.Reload] reads them again.
	PasswordFile, ReadOnlyPasswordFile, AdminPasswordFile string

	// MaxClients is how many may be connected at once. The default is 10,000. It is
	// lowered, with a warning, to what the process has file descriptors for.
	MaxClients int
	// MaxMemory, if set, refuses the commands that need more memory while the live
	// heap has more bytes than this. That is the heap of the whole process, with
	// the program's own data and other servers', and near the limit the server
	// runs the garbage collector to measure it.
	MaxMemory int64

	// Dir is the folder to keep the data in, which is created if need be. With
	// none, the data goes when the server stops.
	Dir string
	// SyncEverySecond acknowledges a write once the system has it, instead of
	// once the disk has. A power failure can then take the last second of writes;
	// a crash of the process still takes none.
	SyncEverySecond bool
	// FS stands in for the disk beneath Dir, in tests.
	FS persist.FS

	// Peers, if there are any, make the server a node of a replica set. They are the
	// hosts and ports of its first members. It needs Dir and Advertise.
	Peers []string
	// Advertise is the host and port at which other nodes and clients reach this one.
	Advertise string
	// DialPeer stands in for the network between nodes, in tests.
	DialPeer func(ctx context.Context, addr string) (net.Conn, error)

	// Logger is told of loading, snapshots and trouble. The default is silent.
	Logger *slog.Logger
	// LogLevel is the level of Logger's handler, for CONFIG to read and change as
	// "loglevel". With none, there is no such setting.
	LogLevel *slog.LevelVar

	// Clock tells the time that keys expire by. The default is [time.Now]. It
	// must be safe for concurrent use.
	Clock func() time.Time
	// ExactClock says that Clock is never wrong. Without it, a step of over an hour
	// counts as a jump, which boards undo if the clock comes back.
	ExactClock bool

	// OwnsProcess lets the server tune the Go runtime, and return free memory to
	// the system. Set it in a program that does nothing else.
	OwnsProcess bool
}

func (o *Options) validate() error {
	switch {
	case o.TLS != nil && len(o.TLS.Certificates) == 0 && o.TLS.GetCertificate == nil && o.TLS.GetConfigForClient == nil:
		return errors.New("the TLS configuration has no certificate")
	case o.MaxClients < 0:
		return errors.New("the limit on clients is negative")
	case o.MaxMemory < 0:
		return errors.New("the limit on memory is negative")
	}
	return nil
}

func (o *Options) forServer() server.Options {
	return server.Options{
		Credentials: auth.Sources{
			Password: o.Password, ReadOnlyPassword: o.ReadOnlyPassword, AdminPassword: o.AdminPassword,
			PasswordFile: o.PasswordFile, ReadOnlyPasswordFile: o.ReadOnlyPasswordFile, AdminPasswordFile: o.AdminPasswordFile,
			TLS: o.TLS, TLSCertFile: o.TLSCertFile, TLSKeyFile: o.TLSKeyFile, TLSCACertFile: o.TLSCACertFile,
		},
		MaxClients: o.MaxClients, MaxMemory: o.MaxMemory,
		Dir: o.Dir, SyncEverySecond: o.SyncEverySecond, FS: o.FS,
		Peers: o.Peers, Advertise: o.Advertise, DialPeer: o.DialPeer,
		Logger: o.Logger, LogLevel: o.LogLevel,
		Clock: o.Clock, ExactClock: o.ExactClock, OwnsProcess: o.OwnsProcess,
	}
}

func (o *Options) network() *server.Network {
	n := &server.Network{Bind: o.Bind, Port: o.Port, UnixSocket: o.UnixSocket, HTTPPort: o.HTTPPort, MaxHTTPClients: web.MaxConnections}
	if o.HTTP || o.HTTPPort != 0 {
		n.ServeHTTP = func(s *server.Server, listener net.Listener, clients int) io.Closer {
			return web.Serve(listener, web.Options{Server: s, Host: o.Bind, Connections: clients})
		}
	}
	return n
}
