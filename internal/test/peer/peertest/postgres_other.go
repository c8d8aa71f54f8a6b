//go:build !linux

package peertest

import "os/exec"

// confine does nothing where there is no parent-death signal and tests are not run as root.
func confine(*exec.Cmd) error { return nil }
