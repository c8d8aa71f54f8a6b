package memory

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// growWithHugePages leaves the heap a free run of size bytes, which are not resident yet and
// will come 2 MiB at a time. After end, whatever is still untouched or is given back comes
// in ordinary pages, so that memory follows the data closely again.
func growWithHugePages(size int) (end func()) {
	start := uintptr(unsafe.Pointer(&newRun(size)[0])) // a number, so that the run is garbage
	advise := func(advice uintptr) {
		// It is only advice, and harmless to whatever lies there: the runtime never unmaps its heap.
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, uintptr(size), advice)
	}
	advise(unix.MADV_HUGEPAGE)
	runtime.GC()
	return func() { advise(unix.MADV_NOHUGEPAGE) }
}

//go:noinline
func newRun(size int) []byte { return make([]byte, size) }
