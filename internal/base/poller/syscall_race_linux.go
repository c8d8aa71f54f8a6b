//go:build race

package poller

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// Only package syscall tells the race detector that a write comes before its read. A test
// that talks to a server inside its own process relies on that.

func receive(fd int, p []byte) (int, error) { return syscall.Read(fd, p) }
func send(fd int, p []byte) (int, error)    { return syscall.Write(fd, p) }

func pollNow(fd int, events []unix.EpollEvent) int {
	n, _ := unix.EpollWait(fd, events, 0)
	return max(n, 0)
}
