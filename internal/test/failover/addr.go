package failover

import (
	"math/rand/v2"
	"net"
	"strconv"
	"sync/atomic"
	"testing"
)

// These ports lie below those that a kernel hands out, so that no other test is given the
// port of a node that is down.
const firstPort, portCount = 12_000, 20_000

var (
	portOffset = rand.Int64N(portCount) // keeps test binaries apart
	portsTried atomic.Int64
)

// FreeAddr returns a loopback address that is free, and that it has not returned before.
func FreeAddr(t testing.TB) (addr string) {
	t.Helper()
	Eventually(t, "finding a free port", func() error {
		port := firstPort + (portOffset+portsTried.Add(1))%portCount
		addr = net.JoinHostPort("127.0.0.1", strconv.FormatInt(port, 10))
		listener, err := net.Listen("tcp", addr)
		if err != nil {
			return err
		}
		return listener.Close()
	})
	return addr
}

// Port returns the port of an address from [FreeAddr].
func Port(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}
