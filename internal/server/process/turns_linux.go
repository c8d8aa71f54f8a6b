package process

import (
	"time"

	"golang.org/x/sys/unix"
)

// takeShortTurns lets a thread that wakes preempt this one after 0.1 ms, where it would wait for some
// milliseconds. A lower priority could starve it while it holds one of Go's locks. Kernels before 6.12 ignore it.
func takeShortTurns() {
	if attributes, err := unix.SchedGetAttr(0, 0); err == nil {
		attributes.Runtime = uint64(100 * time.Microsecond)
		_ = unix.SchedSetAttr(0, attributes, 0) // which only spares some waiting
	}
}
