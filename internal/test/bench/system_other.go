//go:build !linux

package main

import (
	"errors"
	"runtime"
	"time"
)

// Pinning and metering another process need Linux, so run refuses to start
// elsewhere. These let the package compile, and its portable tests run.

func chooseCores() (cores, error)        { return cores{}, errors.ErrUnsupported }
func pinSelf(...int) error               { return errors.ErrUnsupported }
func suspend(int) error                  { return errors.ErrUnsupported }
func resume(int) error                   { return errors.ErrUnsupported }
func cpuTime(int) (time.Duration, error) { return 0, errors.ErrUnsupported }
func residentBytes(int) (int, error)     { return 0, errors.ErrUnsupported }
func resetPeak(int) error                { return errors.ErrUnsupported }
func peakResidentBytes(int) (int, error) { return 0, errors.ErrUnsupported }
func requireDisk(string) error           { return errors.ErrUnsupported }
func flushDisks()                        {}
func describeHardware() string           { return runtime.GOARCH }
