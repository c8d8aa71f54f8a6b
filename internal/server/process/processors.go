package process

import (
	"runtime"
	"sync"
)

// loans counts those who need the processors that have been lent.
var loans struct {
	sync.Mutex
	count int
}

// LendProcessors gives a process that has one processor a few more for a while. With
// one, Go lets a busy goroutine, or one that waits for the disk, shut the clients
// out for 20 ms at a time, and one that returns memory for as long as that takes.
// Between threads the system is quicker to switch. Keeping them would cost a fifth
// of the throughput on one core.
func LendProcessors() (takeBack func()) {
	loans.Lock()
	defer loans.Unlock()
	if loans.count == 0 && runtime.GOMAXPROCS(0) > 1 {
		return func() {}
	}
	loans.count++
	runtime.GOMAXPROCS(4) // the work, the garbage collector, and still one for clients
	return func() {
		loans.Lock()
		defer loans.Unlock()
		loans.count--
		if loans.count == 0 {
			runtime.GOMAXPROCS(1)
		}
	}
}
