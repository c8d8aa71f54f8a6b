package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"strconv"
	"syscall"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/server/auth"
	"github.com/rankd/rankd/internal/server/process"
)

// A Network says where a server listens. The fields are those of rankd.Options.
type Network struct {
	Bind       string
	Port       int
	UnixSocket string

	// ServeHTTP, if set, is given a listener on HTTPPort, and how many clients it may have:
	// up to MaxHTTPClients.
	ServeHTTP      func(s *Server, listener net.Listener, clients int) io.Closer
	HTTPPort       int
	MaxHTTPClients int64
}

// ports are a network's open listeners. Any may be nil.
type ports struct {
	network         Network
	tcp, unix, http net.Listener
	addr            net.TCPAddr
	httpClients     int64
}

// listen opens nothing if n is nil.
func (n *Network) listen(guard *auth.Guard) (p ports, err error) {
	if n == nil {
		return p, nil
	}
	p.network = *n
	p.tcp, err = n.listenTCP(n.Port, guard)
	if err != nil {
		return p, err
	}
	p.addr = *p.tcp.Addr().(*net.TCPAddr)
	if n.UnixSocket != "" {
		p.unix, err = listenUnix(n.UnixSocket)
		if err != nil {
			return p, errors.Join(err, p.close())
		}
	}
	if n.ServeHTTP != nil {
		p.httpClients = min(n.MaxHTTPClients, process.ClientCapacity()/4+1)
		p.http, err = n.listenTCP(n.HTTPPort, guard)
		if err != nil {
			return p, errors.Join(fmt.Errorf("cannot open the HTTP port: %w", err), p.close())
		}
	}
	return p, nil
}

func (p *ports) close() error {
	return closeAll(slices.DeleteFunc([]net.Listener{p.tcp, p.unix, p.http}, func(l net.Listener) bool { return l == nil }))
}

// serve starts to take clients, and returns what stops that.
func (s *Server) serve() (listeners []io.Closer) {
	p := &s.ports
	if config := s.Guard.TLS(); p.tcp != nil && config != nil {
		listeners = append(listeners, protocol.ServeTLS(p.tcp, config, protocol.Limits{}, s.accept))
	} else if p.tcp != nil {
		listeners = append(listeners, protocol.Serve(p.tcp, protocol.Limits{}, s.accept))
	}
	if p.unix != nil {
		listeners = append(listeners, protocol.Serve(p.unix, protocol.Limits{}, s.accept))
	}
	if p.http != nil {
		listeners = append(listeners, p.network.ServeHTTP(s, p.http, int(p.httpClients)))
	}
	return listeners
}

// Addr returns the host and port that clients connect to.
func (s *Server) Addr() string { return s.ports.addr.String() }

// HTTPAddr returns the host and port of the dashboard, or "" if there is none.
func (s *Server) HTTPAddr() string {
	if s.ports.http == nil {
		return ""
	}
	return s.ports.http.Addr().String()
}

// listenTCP opens a port under the rules that all of a server's ports share.
func (n *Network) listenTCP(port int, guard *auth.Guard) (net.Listener, error) {
	addr, err := n.bindAddress(port, guard.RequiresPassword())
	if err != nil {
		return nil, err
	}
	network := "tcp"
	if addr.IP.To4() != nil {
		network = "tcp4" // or Go would take 0.0.0.0 to mean IPv6 as well
	}
	return net.Listen(network, addr.String())
}

// bindAddress resolves Bind, and refuses to put an open server on a network.
func (n *Network) bindAddress(port int, hasPassword bool) (*net.TCPAddr, error) {
	addr, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(n.Bind, "127.0.0.1"), strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	if !addr.IP.IsLoopback() && !hasPassword {
		return nil, fmt.Errorf("cannot bind to %s with no password, as anyone who reaches it could read and erase the data: "+
			"set one with --requirepass-file or RANKD_REQUIREPASS (in Go, Options.Password), or bind to a loopback address", n.Bind)
	}
	return addr, nil
}

// listenUnix opens a socket for this user alone. Closing it removes the file.
func listenUnix(path string) (net.Listener, error) {
	if err := removeStaleSocket(path); err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", path, err)
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func removeStaleSocket(path string) error {
	switch file, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case file.Mode().Type() != fs.ModeSocket:
		return errors.New("it exists, and is not a socket")
	}
	switch conn, err := net.Dial("unix", path); {
	case err == nil:
		return errors.Join(errors.New("another server is listening on it"), conn.Close())
	case !errors.Is(err, syscall.ECONNREFUSED):
		return err
	}
	return os.Remove(path)
}
