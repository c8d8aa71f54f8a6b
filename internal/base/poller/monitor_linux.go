package poller

import (
	"time"

	"golang.org/x/sys/unix"
)

// A monitor keeps watch on behalf of Go's, the thread that preempts a goroutine which runs for long.
//
// That thread sleeps when the process falls idle, until the next timer or ordinary system call. A
// server at half load falls idle every few requests, and waking the thread each time costs it an eighth
// of its work. With raw calls alone a long command might run unpreempted. So now and then the
// poller makes an ordinary call, and sets a timer that outlasts the time until its next.
type monitor struct {
	wokenAt time.Time
	timer   *time.Timer
}

const monitorInterval = 2 * time.Millisecond

func (m *monitor) keepAwake() {
	if time.Since(m.wokenAt) < monitorInterval {
		return
	}
	m.wokenAt = time.Now()
	if m.timer == nil {
		m.timer = time.AfterFunc(2*monitorInterval, func() {})
	} else {
		m.timer.Reset(2 * monitorInterval)
	}
	_, _, _ = unix.Syscall(unix.SYS_GETPID, 0, 0, 0)
}

func (m *monitor) stop() {
	if m.timer != nil {
		m.timer.Stop()
	}
}
