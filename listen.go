package rankd

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"syscall"

	"github.com/rankd/rankd/protocol"
)

// An endpoint is a listener, and the TLS that its clients must speak, if any.
type endpoint struct {
	net.Listener
	tls *tls.Config
}

func (e endpoint) serve(open func(*protocol.Conn) protocol.Handler) *protocol.Server {
	if e.tls != nil {
		return protocol.ServeTLS(e.Listener, e.tls, protocol.Limits{}, open)
	}
	return protocol.Serve(e.Listener, protocol.Limits{}, open)
}

// listen opens the TCP port, and then the Unix socket if there is one.
func (o *Options) listen() ([]endpoint, error) {
	port, err := o.listenTCP(o.Port)
	if err != nil {
		return nil, err
	}
	if o.UnixSocket == "" {
		return []endpoint{port}, nil
	}
	socket, err := listenUnix(o.UnixSocket)
	if err != nil {
		return nil, errors.Join(err, port.Close())
	}
	return []endpoint{port, {Listener: socket}}, nil
}

// listenHTTP opens the dashboard's port. It returns nil if none is wanted.
func (o *Options) listenHTTP() (net.Listener, error) {
	if !o.HTTP && o.HTTPPort == 0 {
		return nil, nil
	}
	port, err := o.listenTCP(o.HTTPPort)
	if err != nil {
		return nil, fmt.Errorf("cannot open the HTTP port: %w", err)
	}
	return port.Listener, nil
}

// listenTCP opens a port under the rules that all of a server's ports share.
func (o *Options) listenTCP(port int) (endpoint, error) {
	addr, err := o.bindAddress(port)
	if err != nil {
		return endpoint{}, err
	}
	network := "tcp"
	if addr.IP.To4() != nil {
		network = "tcp4" // or Go would take 0.0.0.0 to mean IPv6 as well
	}
	listener, err := net.ListenTCP(network, addr)
	return endpoint{listener, o.TLS}, err
}

// bindAddress resolves Bind, and refuses to put an open server on a network.
func (o *Options) bindAddress(port int) (*net.TCPAddr, error) {
	addr, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(o.Bind, "127.0.0.1"), strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	if !addr.IP.IsLoopback() && !o.hasMainPassword() {
		return nil, fmt.Errorf("cannot bind to %s with no password, as anyone who reaches it could read and erase the data: "+
			"set one with --requirepass-file or RANKD_REQUIREPASS (in Go, Options.Password), or bind to a loopback address", o.Bind)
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
