// Package freeport finds ports for servers that must know each other's addresses before they start.
package freeport

import (
	"math/rand/v2"
	"net"
	"net/netip"
	"sync/atomic"
)

// These ports lie below those that a kernel hands out, so that nobody else is given the port of a
// server that is down.
const first, count = 12_000, 20_000

var (
	offset = rand.Int64N(count) // keeps processes apart
	tried  atomic.Int64
)

// Next returns a loopback address that is free, and that it has not returned lately.
func Next() (addr netip.AddrPort, err error) {
	for range 100 {
		addr = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), uint16(first+(offset+tried.Add(1))%count))
		var listener net.Listener
		listener, err = net.Listen("tcp", addr.String())
		if err == nil {
			return addr, listener.Close()
		}
	}
	return addr, err
}
