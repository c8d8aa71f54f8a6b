package poller

import (
	"net"
	"os"
	"sync"
	"time"
)

// never is no deadline.
var never time.Time

// A gate is one direction of a socket. An event opens it, and one caller at a time passes, which closes it.
type gate struct {
	turn sync.Mutex // among callers

	mu       sync.Mutex
	isOpen   bool
	isShut   bool // for good
	deadline time.Time
	waiter   chan struct{} // made for the first caller that has to wait
	resume   func()        // if it is parked
}

func (g *gate) open(w *workers) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.isOpen = true
	g.wake(w)
}

func (g *gate) shut(w *workers) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.isShut = true
	g.wake(w)
}

func (g *gate) setDeadline(t time.Time, w *workers) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.isShut {
		return net.ErrClosed
	}
	g.deadline = t
	g.wake(w)
	return nil
}

func (g *gate) wake(w *workers) {
	if g.resume != nil {
		w.run(g.resume)
		g.resume = nil
		return
	}
	select {
	case g.waiter <- struct{}{}:
	default:
	}
}

func (g *gate) park(resume func()) (isParked bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	isParked = !g.isOpen && !g.isShut && g.deadline.IsZero()
	if isParked {
		g.resume = resume
	}
	return isParked
}

func (g *gate) pass() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	for {
		if err := g.refusal(); err != nil {
			return err
		}
		if g.isOpen {
			g.isOpen = false
			return nil
		}
		g.wait()
	}
}

// check is pass for a caller that needs no event.
func (g *gate) check() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.refusal()
}

func (g *gate) refusal() error {
	switch {
	case g.isShut:
		return net.ErrClosed
	case !g.deadline.IsZero() && time.Until(g.deadline) <= 0:
		return os.ErrDeadlineExceeded
	}
	return nil
}

// wait lets go of mu until something may have changed.
func (g *gate) wait() {
	if g.waiter == nil {
		g.waiter = make(chan struct{}, 1)
	}
	waiter, deadline := g.waiter, g.deadline
	g.mu.Unlock()
	defer g.mu.Lock()
	if deadline.IsZero() {
		<-waiter
		return
	}
	select {
	case <-waiter:
	case <-time.After(time.Until(deadline)):
	}
}
