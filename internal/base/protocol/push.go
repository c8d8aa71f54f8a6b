package protocol

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
)

var errPendingPushes = errors.New("too many messages are waiting for it")

// A mailbox holds the messages that other goroutines have for a client. They leave
// between replies: with the connection's own output if it is running a batch, and
// otherwise by a sender, a goroutine that lives until the mailbox is empty.
type mailbox struct {
	hasMail atomic.Bool // spares the connection a lock for each command
	sender  sync.WaitGroup

	mu        sync.Mutex
	messages  []func(*Writer)
	size      int
	hasSender bool
	closed    bool
}

// take empties the mailbox, and leaves it spare to fill next.
func (m *mailbox) take(spare []func(*Writer)) []func(*Writer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	messages := m.messages
	m.messages, m.size = spare, 0
	m.hasMail.Store(false)
	return messages
}

// keepsSender ends the sender unless there is more to do.
func (m *mailbox) keepsSender() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hasSender = len(m.messages) > 0
	return m.hasSender
}

func (m *mailbox) close() {
	m.mu.Lock()
	m.closed, m.messages = true, nil
	m.mu.Unlock()
	m.sender.Wait()
}

// Push queues a message of about size bytes that the client has not asked for, and
// reports whether the connection is still open. Any goroutine may call it, and it
// never waits for the client: one that is too far behind is cut off instead.
//
// write is called later, between two replies. In RESP2, where a message cannot be
// told from a reply, it is dropped unless the connection is [Conn.Listening].
func (c *Conn) Push(size int, write func(*Writer)) bool {
	const overhead = 64
	m := &c.mailbox
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed || c.socket.isAborted.Load() {
		return false
	}
	m.size += size + overhead
	if m.size > c.limits.PendingPushes {
		m.closed, m.messages = true, nil
		c.socket.abort(errPendingPushes)
		return false
	}
	m.messages = append(m.messages, write)
	if !m.hasMail.Load() {
		m.hasMail.Store(true)
	}
	if !m.hasSender {
		m.hasSender = true
		m.sender.Go(c.deliver)
	}
	return true
}

// WritePushed writes the queued messages now. A Handler calls it between commands,
// so that no reply overtakes a message that was pushed before its command came.
func (c *Conn) WritePushed() {
	if c.mailbox.hasMail.Load() {
		c.writeMessages(&c.writer, c.mailbox.take(nil))
	}
}

func (c *Conn) writeMessages(w *Writer, messages []func(*Writer)) {
	if w.RESP3 || c.Listening {
		for _, write := range messages {
			write(w)
		}
	}
}

// deliver is the sender.
func (c *Conn) deliver() {
	runtime.Gosched() // so that the messages of other ready connections leave in the same write
	work := workspaces.Get().(*workspace)
	defer workspaces.Put(work)
	for more := true; more; more = c.mailbox.keepsSender() {
		c.turn.Lock()
		work.messages = c.mailbox.take(work.messages[:0])
		work.pushed.RESP3 = c.writer.RESP3
		c.writeMessages(&work.pushed, work.messages)
		if work.pushed.Len() > 0 && c.handler.Settle() != nil {
			work.pushed.Reset()
			c.socket.abort(nil)
		}
		work.pushed.drain(c.sendPushed)
		c.turn.Unlock()
		clear(work.messages)
	}
}

func (c *Conn) sendPushed(p []byte) bool {
	_, err := c.stream.Write(p)
	if err == nil && c.socket.pendingBytes() > c.limits.PendingPushes {
		c.socket.abort(errPendingPushes)
	}
	return err == nil
}
