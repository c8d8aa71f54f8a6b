package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// chooseCores takes the first two processors that this process may use.
func chooseCores() (cores, error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return cores{}, err
	}
	if allowed.Count() < 2 {
		return cores{}, errors.New("the benchmark needs two cores")
	}
	var found []int
	for cpu := 0; len(found) < 2; cpu++ {
		if allowed.IsSet(cpu) {
			found = append(found, cpu)
		}
	}
	return cores{server: found[0], client: found[1]}, nil
}

// pinSelf confines this process, and the programs it starts, to some processors.
func pinSelf(cpus ...int) error {
	runtime.GOMAXPROCS(len(cpus))
	var set unix.CPUSet
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	// Affinity belongs to threads. The second pass catches one that was born,
	// during the first, to a thread not yet pinned.
	for range 2 {
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		for _, thread := range threads {
			tid, err := strconv.Atoi(thread.Name())
			if err != nil {
				return err
			}
			if err := unix.SchedSetaffinity(tid, &set); err != nil && !errors.Is(err, unix.ESRCH) {
				return err
			}
		}
	}
	return nil
}

func suspend(pid int) error { return unix.Kill(pid, unix.SIGSTOP) }
func resume(pid int) error  { return unix.Kill(pid, unix.SIGCONT) }

// cpuTime returns the user and system time of all of a process's threads, to
// the nanosecond. /proc/PID/stat counts only ticks of 10 ms.
func cpuTime(pid int) (time.Duration, error) {
	const schedulerClock = 2
	clock := int32(^pid<<3 | schedulerClock) // the id that clock_getcpuclockid(3) returns
	var now unix.Timespec
	err := unix.ClockGettime(clock, &now)
	return time.Duration(now.Nano()), err
}

// residentBytes walks the page tables: the counter in /proc/PID/status can lag.
func residentBytes(pid int) (int, error) {
	kib, err := procKiB(fmt.Sprintf("/proc/%d/smaps_rollup", pid), "Rss")
	return kib << 10, err
}

// resetPeak makes peakResidentBytes count from now.
func resetPeak(pid int) error {
	return os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0)
}

func peakResidentBytes(pid int) (int, error) {
	kib, err := procKiB(fmt.Sprintf("/proc/%d/status", pid), "VmHWM")
	return kib << 10, err
}

// requireDisk refuses a directory that is kept in memory, where a sync is free.
func requireDisk(dir string) error {
	var fs unix.Statfs_t
	if err := unix.Statfs(dir, &fs); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if kind := uint32(fs.Type); kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC {
		return fmt.Errorf("%s is in memory: set TMPDIR to a directory on a disk", dir)
	}
	return nil
}

func flushDisks() { unix.Sync() }

// describeHardware leaves out whatever the kernel does not tell.
func describeHardware() string {
	var parts []string
	if model, err := procField("/proc/cpuinfo", "model name"); err == nil {
		parts = append(parts, model)
	}
	parts = append(parts, fmt.Sprintf("%d cores (%s)", runtime.NumCPU(), runtime.GOARCH))
	if kib, err := procKiB("/proc/meminfo", "MemTotal"); err == nil {
		parts = append(parts, fmt.Sprintf("%.0f GiB", float64(kib)/(1<<20)))
	}
	var system unix.Utsname
	if err := unix.Uname(&system); err == nil {
		parts = append(parts, "Linux "+unix.ByteSliceToString(system.Release[:]))
	}
	return strings.Join(parts, ", ")
}

func procKiB(path, name string) (int, error) {
	text, err := procField(path, name)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSuffix(text, " kB"))
}

// procField returns the value on the first line that reads "name: value".
func procField(path, name string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("%s has no %s", path, name)
}
