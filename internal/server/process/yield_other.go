//go:build !unix

package process

import "runtime"

// Yield lets other goroutines run.
func Yield() { runtime.Gosched() }
