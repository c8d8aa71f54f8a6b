package server

import (
	"iter"
	"sync"
	"time"

	"github.com/rankd/rankd/internal/command"
)

// cursorPatience is how long a cursor waits for its client, as a reply does for one that has stopped reading.
const cursorPatience = time.Minute

const errCursorClosed command.Error = "ERR the dump was dropped, as no piece was asked for in a minute"

// A cursor makes the pieces of a payload as they are asked for. It is safe for concurrent
// use, by callers that have no key locked.
type cursor struct {
	mu      sync.Mutex
	pull    func() ([]byte, bool)
	release func() // nil once it is closed
	idle    *time.Timer
}

// newCursor calls release once, after produce has returned or if it is never called.
func newCursor(produce func(write func(piece []byte) error) error, release func()) *cursor {
	pull, stop := iter.Pull(func(yield func([]byte) bool) {
		_ = produce(func(piece []byte) error { // which fails only if this does
			if !yield(piece) {
				return errCursorClosed
			}
			return nil
		})
	})
	c := &cursor{pull: pull, release: func() {
		stop()
		release()
	}}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = time.AfterFunc(cursorPatience, c.close)
	return c
}

// next passes on a piece, if there is another.
func (c *cursor) next(use func(piece []byte)) (found bool, _ error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.release == nil {
		return false, errCursorClosed
	}
	c.idle.Reset(cursorPatience)
	piece, found := c.pull()
	if found {
		use(piece)
	}
	return found, nil
}

func (c *cursor) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.release != nil {
		c.idle.Stop()
		c.release()
		c.release = nil
	}
}
