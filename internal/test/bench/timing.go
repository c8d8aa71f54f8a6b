package main

import (
	"errors"
	"runtime"
	"time"
)

// longestWait makes the requests in rotation for as long as work runs, and
// returns the time that the slowest of them took.
func longestWait(work func() error, requests ...func() error) (longest time.Duration, err error) {
	runtime.GC() // so that the client's own collection is not taken for a wait
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		for _, request := range requests {
			wait, err := timed(request)
			if err != nil {
				return 0, errors.Join(err, <-done)
			}
			longest = max(longest, wait)
		}
		select {
		case err := <-done:
			return longest, err
		default:
		}
	}
}

func timed(work func() error) (time.Duration, error) {
	start := time.Now()
	err := work()
	return time.Since(start), err
}
