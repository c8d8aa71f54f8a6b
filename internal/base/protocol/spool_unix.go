//go:build unix

package protocol

import (
	"net"
	"syscall"

	"github.com/rankd/rankd/internal/base/poller"
)

// nonblockingWriter returns a function that writes as much as conn takes
// without blocking. It reports no errors: the blocking write of the rest will
// meet them again.
func nonblockingWriter(conn net.Conn) func([]byte) int {
	if socket, isPolled := conn.(interface{ WriteNow([]byte) int }); isPolled {
		return socket.WriteNow
	}
	raw := poller.Raw(conn)
	if raw == nil {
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
