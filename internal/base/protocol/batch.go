package protocol

import (
	"errors"
	"runtime"
	"sync"
)

const (
	// After a batch of yieldFrom commands, the other connections that are ready
	// run theirs before the replies leave. Replies then reach a busy client
	// process in a burst, and it is woken once instead of once for each, which
	// saves the server a quarter of its time under pipelined writes. More than
	// yieldUpTo bytes go at once, while they are still cached.
	yieldFrom = 8
	yieldUpTo = 4 << 10
)

// A workspace is the memory that a connection needs only while it runs a batch.
// Sharing it keeps idle connections small and busy ones in the same cache lines.
type workspace struct {
	batch  batch
	err    error // that has ended the batch
	output []byte

	// A sender's:
	messages []func(*Writer)
	pushed   Writer
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (c *Conn) frameBatch() {
	work := workspaces.Get().(*workspace)
	used, err := c.framer.frame(&work.batch, c.input.unread())
	c.input.consume(used)
	c.work, work.err, c.unframed = work, err, c.framer.isFull(&work.batch)
}

// runBatch runs what has been framed, and sends the replies.
func (c *Conn) runBatch() {
	c.turn.Lock()
	defer c.turn.Unlock()
	work, err := c.work, c.work.err
	c.work, c.writer.buf = nil, work.output

	for rest := work.batch.commands; len(rest) > 0 && !c.quitting; {
		rest = rest[c.handler.Handle(rest):]
		if c.writer.Full() {
			c.flush()
		}
	}
	if err != nil && !c.quitting {
		if !errors.Is(err, errHTTP) {
			c.writer.Error(err.Error())
		}
		c.Quit()
	}
	if len(work.batch.commands) >= yieldFrom && len(c.writer.buf) <= yieldUpTo {
		runtime.Gosched()
	}
	c.flush()

	work.batch.reset()
	work.output, c.writer.buf = c.writer.buf, nil
	workspaces.Put(work)
}
