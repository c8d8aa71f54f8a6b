package protocol

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// maxPendingStream is how far a stream may run ahead of its client. It can be
// low because a stream that waits holds up nothing but its own connection.
const maxPendingStream = 4 * flushSize

// A Handler runs the commands of one connection. Only one of its methods runs at
// a time, except that Settle may while Handle is inside [Conn.Await].
type Handler interface {
	// Handle runs a non-empty prefix of batch, writing replies to the
	// connection's Writer, and returns its length. It returns early when the
	// Writer is Full, to be called again with the rest, and after Quit or an
	// Await that returned false.
	Handle(batch []Command) int

	// Settle is called before any buffered reply or message leaves, and may wait until
	// they are safe to send. An error closes the connection without them.
	Settle() error

	// Close is called once, when the connection ends.
	Close()
}

// A Conn is a client's connection. Its methods are for whichever goroutine
// is opening or calling its Handler, unless they say otherwise.
type Conn struct {
	// Listening says that a RESP2 client expects messages; see [Conn.Push].
	Listening bool

	socket  *spool
	stream  net.Conn // the socket, or TLS over it
	parked  *parking // nil if only a goroutine can wait for input
	limits  Limits
	handler Handler

	allowance int // see SetAllowance

	// turn is held while a batch runs and is sent, so that no message interrupts it.
	turn      sync.Mutex
	mailbox   mailbox
	deadline  *time.Timer  // for becoming trusted
	inputSize atomic.Int64 // of the input's buffer, for other goroutines

	input    input
	framer   framer
	work     *workspace // with a batch that has yet to run, or nil
	unframed bool       // input may hold complete commands
	eof      bool       // the client has finished sending

	writer     Writer
	sendReply  func([]byte) bool // send at the limit for replies, bound once to spare an allocation
	sendStream func([]byte) bool // the same for streams

	isDismissed atomic.Bool
	end         func() // hangs up; see [Conn.serve]
	quitting    bool   // run nothing more
	dropped     bool   // send nothing more either
}

func newConn(conn net.Conn, config *tls.Config, limits Limits, totalPending *atomic.Int64) *Conn {
	c := &Conn{
		socket: newSpool(conn, limits.StallTime, totalPending),
		limits: limits,
		input:  input{limit: limits.UnreadInput},
		framer: framer{limits: limits},
	}
	c.stream = c.socket
	if config != nil {
		c.stream = tls.Server(c.socket, config) // which may hold input that the socket knows nothing of
	} else if socket, canPark := conn.(parker); canPark {
		c.parked = &parking{parker: socket, received: &c.socket.received, resume: c.run}
	}
	c.sendReply = func(p []byte) bool {
		limit := c.framer.limits.PendingOutput
		if totalPending.Load() > int64(limits.TotalPendingOutput) {
			limit = min(limit, maxPendingStream)
		}
		return c.send(p, limit)
	}
	c.sendStream = func(p []byte) bool {
		runtime.Gosched() // a stream may be endless, and its client tireless
		limit := min(limits.PendingOutput, maxPendingStream)
		// In pieces, since the spool copies what the client does not take.
		for ; len(p) > maxPendingStream && !c.dropped; p = p[maxPendingStream:] {
			c.send(p[:maxPendingStream], limit)
		}
		return c.send(p, limit)
	}
	return c
}

// Writer returns the connection's Writer, which is always the same one.
func (c *Conn) Writer() *Writer { return &c.writer }

// RemoteAddr returns the client's address, to any goroutine.
func (c *Conn) RemoteAddr() net.Addr { return c.socket.RemoteAddr() }

// LocalAddr returns the address that the client connected to, to any goroutine.
func (c *Conn) LocalAddr() net.Addr { return c.socket.LocalAddr() }

// Usage is what a connection has cost, in bytes.
type Usage struct {
	Received, Sent int64 // so far
	Input, Output  int64 // the read buffer, and what waits to be sent
}

// Usage returns the connection's traffic and buffers. Any goroutine may call it.
func (c *Conn) Usage() Usage {
	return Usage{c.socket.received.Load(), c.socket.sent.Load(), c.inputSize.Load(), int64(c.socket.pendingBytes())}
}

// Kill closes the connection at once, whatever is unsent. Any goroutine may call it.
// The cause, which may be nil, is for CutOffCause.
func (c *Conn) Kill(cause error) { c.socket.abort(cause) }

// Dismiss is Quit from any goroutine: the replies and messages so far are still sent.
func (c *Conn) Dismiss() {
	c.isDismissed.Store(true)
	c.endReadsAt(time.Unix(1, 0))
}

// CutOffCause returns why the server ended the connection: a limit, a failed
// handshake or the cause given to [Conn.Kill]. Otherwise it returns nil.
func (c *Conn) CutOffCause() error {
	c.socket.mu.Lock()
	defer c.socket.mu.Unlock()
	return c.socket.cause
}

// Quit makes the connection run nothing more once Handle returns, send the
// replies written by then, and close.
func (c *Conn) Quit() { c.quitting = true }

// Await is how a blocking command waits, from inside Handle. It calls Settle,
// sends the replies so far, and returns true when it has received from done.
// It returns false, which implies Quit, as soon as the client disconnects or
// the server closes. The commands of the current batch stay valid.
//
// A client that closes only its sending side counts as disconnected, because
// TCP does not tell the two apart.
func (c *Conn) Await(done <-chan struct{}) bool {
	c.flush()
	c.turn.Unlock()
	defer c.turn.Lock()
	isDone := !c.isDismissed.Load() && c.readAhead(done)
	if isDone && !c.eof && !c.dropped && !c.isDismissed.Load() {
		return true
	}
	c.Quit()
	return false
}

// read reads once, and returns false if a deadline interrupted it.
func (c *Conn) read(from io.Reader) bool {
	err := c.input.fill(from)
	c.noteInputSize()
	c.unframed = true
	switch {
	case err == nil:
	case errors.Is(err, os.ErrDeadlineExceeded):
		return false
	case errors.Is(err, io.EOF):
		c.eof = true
	case errors.Is(err, errUnreadInput):
		c.socket.abort(err)
		c.drop()
	default:
		c.drop()
	}
	return true
}

func (c *Conn) noteInputSize() {
	if size := int64(cap(c.input.buf)); size != c.inputSize.Load() {
		c.inputSize.Store(size)
	}
}

// readAhead collects input until it has received from done, and then returns
// true. It returns false if the input ends first.
func (c *Conn) readAhead(done <-chan struct{}) (received bool) {
	if c.eof || c.dropped {
		return false
	}
	var watcher sync.WaitGroup
	stop := make(chan struct{})
	watcher.Go(func() {
		select {
		case <-done:
			received = true
			c.endReadsAt(time.Unix(1, 0))
		case <-stop:
		}
	})
	for interrupted := false; !interrupted && !c.eof && !c.dropped; {
		interrupted = !c.read(c.stream)
	}
	close(stop)
	watcher.Wait()
	c.endReadsAt(time.Time{})
	return received
}

// endReadsAt sets the read deadline. That fails only on a closed socket, whose
// reads have ended anyway.
func (c *Conn) endReadsAt(t time.Time) { _ = c.socket.SetReadDeadline(t) }

// flush calls Settle and sends what has been written, running any streams.
func (c *Conn) flush() {
	streaming := len(c.writer.streams) > 0
	if len(c.writer.buf) == 0 && !streaming {
		return
	}
	if !c.dropped && c.handler.Settle() != nil {
		c.drop()
	}
	if streaming {
		c.writer.drain(c.sendStream)
	} else {
		c.writer.drain(c.sendReply)
	}
}

// send writes p, waits if that leaves more than limit bytes pending, and
// reports whether the client is still there.
func (c *Conn) send(p []byte, limit int) bool {
	if _, err := c.stream.Write(p); err != nil {
		c.drop()
	} else if caughtUp := c.socket.backlog(limit); caughtUp != nil && !c.readAhead(caughtUp) {
		<-caughtUp // a client that has finished sending may still be reading
	}
	return !c.dropped
}

// drop closes the connection at once, whatever is unsent.
func (c *Conn) drop() {
	c.quitting, c.dropped = true, true
	c.socket.Close()
}
