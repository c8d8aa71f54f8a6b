//go:build unix

package process

import (
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// pollInterval keeps most yields free of system calls.
const pollInterval = time.Millisecond

var poller struct {
	sync.Mutex
	polledAt time.Time
	in, out  *os.File
}

// Yield lets other goroutines run, those whose sockets have input too. Gosched alone would
// not: while any goroutine can run, Go looks at the network only every 10 to 20 ms.
func Yield() {
	runtime.Gosched()
	if !poller.TryLock() {
		return
	}
	defer poller.Unlock()
	if time.Since(poller.polledAt) >= pollInterval {
		awaitPoll()
		poller.polledAt = time.Now()
	}
}

// awaitPoll waits for a byte of its own, which ends the wait at the next look at the network.
// The shortest sleep would idle for a millisecond. After a failure the yield is only a weaker one.
func awaitPoll() {
	if poller.in == nil {
		poller.in, poller.out, _ = os.Pipe()
	}
	in, err := poller.in.SyscallConn()
	if err != nil {
		return
	}
	var token [1]byte
	isSent := false
	_ = in.Read(func(fd uintptr) (isDone bool) {
		if isSent {
			_, _ = syscall.Read(int(fd), token[:])
			return true
		}
		_, err := poller.out.Write(token[:])
		isSent = true
		return err != nil
	})
}
