package process

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
	"time"
)

// statm stays open, since opening it costs as much as all the rest of INFO. The kernel
// writes it anew for each read. It is opened at the start, while descriptors are
// plentiful.
var statm, errStatm = syscall.Open("/proc/self/statm", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)

// ResidentMemory asks the system how many of the process's bytes are in RAM.
func ResidentMemory() (uint64, error) {
	if errStatm != nil {
		return 0, errStatm
	}
	var line [64]byte // "size resident ...", in pages
	n, err := syscall.Pread(statm, line[:], 0)
	if err != nil {
		return 0, err
	}
	_, rest, _ := bytes.Cut(line[:n], []byte(" "))
	resident, _, _ := bytes.Cut(rest, []byte(" "))
	pages, err := strconv.ParseUint(string(resident), 10, 64)
	return pages * uint64(os.Getpagesize()), err
}

// ProcessorTime asks the system how many seconds the process has run for, in its own
// code and in the kernel's.
func ProcessorTime() (user, system float64, err error) {
	var usage syscall.Rusage
	err = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano()).Seconds(), time.Duration(usage.Stime.Nano()).Seconds(), err
}
