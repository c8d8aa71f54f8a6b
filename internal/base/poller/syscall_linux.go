//go:build !race

package poller

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// These calls never block, so they bypass Go's scheduler; see [monitor]. recvfrom and
// sendto do what read and write would, without the file system's checks.

func receive(fd int, p []byte) (int, error) { return transferRaw(unix.SYS_RECVFROM, fd, p, 0) }

func send(fd int, p []byte) (int, error) {
	return transferRaw(unix.SYS_SENDTO, fd, p, unix.MSG_NOSIGNAL)
}

func transferRaw(call uintptr, fd int, p []byte, flags uintptr) (int, error) {
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), flags, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// pollNow returns how many events are ready. With no wait and a sound descriptor it cannot fail.
func pollNow(fd int, events []unix.EpollEvent) int {
	n, _, _ := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(fd), uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0)
	return max(int(n), 0)
}
