//go:build !linux

package process

import (
	"os"

	"github.com/shirou/gopsutil/v4/process"
)

func self() *process.Process { return &process.Process{Pid: int32(os.Getpid())} }

// ResidentMemory asks the system how many of the process's bytes are in RAM.
func ResidentMemory() (bytes uint64, err error) {
	info, err := self().MemoryInfo()
	if err != nil {
		return 0, err
	}
	return info.RSS, nil
}

// ProcessorTime asks the system how many seconds the process has run for, in its own
// code and in the kernel's.
func ProcessorTime() (user, system float64, err error) {
	times, err := self().Times()
	if err != nil {
		return 0, 0, err
	}
	return times.User, times.System, nil
}
