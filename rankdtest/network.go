package rankdtest

import (
	"context"
	"errors"
	"net"
	"sync"
)

// A network carries what the nodes of a set say to each other. It is safe for concurrent use.
type network struct {
	mu     sync.Mutex
	cutOff map[string]bool
	conns  map[string][]net.Conn // under both of their ends
}

func newNetwork() *network {
	return &network{cutOff: map[string]bool{}, conns: map[string][]net.Conn{}}
}

func (n *network) dialer(from string) func(context.Context, string) (net.Conn, error) {
	return func(ctx context.Context, to string) (net.Conn, error) {
		n.mu.Lock() // throughout, so that no cut can miss the connection
		defer n.mu.Unlock()
		if n.cutOff[from] || n.cutOff[to] {
			return nil, errors.New("the test has partitioned the network")
		}
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", to)
		if err == nil {
			n.conns[from], n.conns[to] = append(n.conns[from], conn), append(n.conns[to], conn)
		}
		return conn, err
	}
}

func (n *network) cut(addr string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cutOff[addr] = true
	for _, conn := range n.conns[addr] {
		_ = conn.Close() // most have been closed already
	}
	delete(n.conns, addr)
}

func (n *network) isCutOff(addr string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.cutOff[addr]
}

func (n *network) heal() {
	n.mu.Lock()
	defer n.mu.Unlock()
	clear(n.cutOff)
}
