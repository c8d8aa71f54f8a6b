package process

import "runtime"

// InBackground runs work that Go cannot preempt, on a thread that gives way to the clients' on the same core.
func InBackground(work func()) {
	defer LendProcessors()()
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // for good, so that the thread ends with its setting
		takeShortTurns()
		work()
	}()
	<-done
}
