package rankdtest

import (
	"sync"
	"time"

	"github.com/rankd/rankd"
)

// A clock starts at the real time, and stands still until it is moved.
type clock struct {
	tick func() // does what a move has made due

	mu  sync.Mutex
	now time.Time
}

func newClock(tick func()) *clock { return &clock{tick: tick, now: time.Now().Round(0)} }

// options are those of a server that runs by the clock.
func (c *clock) options(dir string) rankd.Options {
	return rankd.Options{Dir: dir, FS: unsynced{}, Clock: c.Now, ExactClock: true}
}

// Now returns the time that keys expire by.
func (c *clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// SetTime moves the clock, forward or back. When it returns, expired keys are gone
// and boards have rolled over.
func (c *clock) SetTime(now time.Time) {
	c.move(func(time.Time) time.Time { return now })
	c.tick()
}

// Advance is SetTime for a time that is d ahead.
func (c *clock) Advance(d time.Duration) {
	c.skip(d)
	c.tick()
}

func (c *clock) skip(d time.Duration) { c.move(func(now time.Time) time.Time { return now.Add(d) }) }

func (c *clock) move(to func(now time.Time) time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = to(c.now)
}
