//go:build unix

package protocol

import (
	"net"
	"syscall"
)

// nonblockingWriter returns a function that writes as much as conn takes
// without blocking. It reports no errors: the blocking write of the rest will
// meet them again.
func nonblockingWriter(conn net.Conn) func([]byte) int {
	var socket syscall.Conn
	switch conn := conn.(type) {
	case *net.TCPConn:
		socket = conn
	case *net.UnixConn:
		socket = conn
	default: // a wrapper may expose a descriptor and still need to see the bytes
		return writeNothing
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return writeNothing
	}

	// The callback is made once, so that a write allocates nothing.
	var data []byte
	var written int
	attempt := func(fd uintptr) (done bool) {
		written, _ = syscall.Write(int(fd), data)
		return true
	}
	return func(p []byte) int {
		data, written = p, 0
		_ = raw.Write(attempt)
		data = nil
		return max(written, 0)
	}
}
