package main

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/rankd/rankd/internal/base/memory"
)

// A size is a number of bytes, given in Redis's units.
type size int64

func (s *size) UnmarshalText(text []byte) error {
	bytes, ok := memory.ParseSize(string(text))
	if !ok {
		return fmt.Errorf("%q is not a size: give a whole number, alone or with kb, mb or gb", text)
	}
	*s = size(bytes)
	return nil
}

// limitMemory fits the process to its cgroup. It sets Go's soft limit, unless GOMEMLIMIT
// has, and returns maxmemory: the flag's if that is given.
func limitMemory(flag *size, cgroupLimit memlimit.Provider, log *slog.Logger) (maxMemory int64) {
	if flag != nil {
		maxMemory = int64(*flag)
	}
	limit, err := cgroupLimit()
	switch {
	case errors.Is(err, memlimit.ErrNoLimit), errors.Is(err, memlimit.ErrNoCgroup), errors.Is(err, memlimit.ErrCgroupsNotSupported):
		return maxMemory
	case err != nil:
		log.Warn("cannot read the cgroup's memory limit", "error", err)
		return maxMemory
	case flag == nil:
		maxMemory = int64(limit / 3 * 2) // the rest is for garbage, stacks and the runtime
	case uint64(maxMemory) >= limit:
		log.Warn("maxmemory is not below the cgroup's limit, so the kernel may kill the server before it refuses a write")
	}
	softLimit, err := memlimit.Set(memlimit.WithProvider(memlimit.Limit(limit)))
	if err != nil {
		log.Warn("cannot set Go's soft memory limit", "error", err)
	}
	log.Info("found a memory limit", "cgroup", limit, "maxmemory", maxMemory, "gomemlimit", softLimit)
	return maxMemory
}
