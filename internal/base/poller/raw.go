package poller

import (
	"net"
	"syscall"
)

// Raw returns the descriptor of a TCP or Unix connection, or else nil. A wrapper may have one
// too, and still need to see the bytes.
func Raw(conn net.Conn) (raw syscall.RawConn) {
	switch conn := conn.(type) {
	case *net.TCPConn:
		raw, _ = conn.SyscallConn()
	case *net.UnixConn:
		raw, _ = conn.SyscallConn()
	}
	return raw
}
