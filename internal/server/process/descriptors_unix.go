//go:build unix

package process

import (
	"math"
	"syscall"
)

// spareDescriptors are kept for the data folder and the listeners, so that a crowd
// of clients cannot stop the log from opening its next file.
const spareDescriptors = 32

// ClientCapacity returns how many clients the process has file descriptors for.
// Go has raised the soft limit to the hard one by then.
func ClientCapacity() int64 {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // fails only for an unknown resource
	return max(int64(min(limit.Cur, math.MaxUint32))-spareDescriptors, 1)
}
