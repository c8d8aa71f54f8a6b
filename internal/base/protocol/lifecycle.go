package protocol

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"sync"
	"time"
)

// lingerTime is how long a client has to hang up after its last reply.
const lingerTime = 5 * time.Second

// serve starts the connection, and calls done when that has ended, which may be after it returns.
func (c *Conn) serve(open func(*Conn) Handler, slots lingerSlots, done func()) {
	c.turn.Lock()
	c.handler = open(c)
	hasSlot := c.quitting && slots.acquire()
	isTurnedAway, isTLS := c.quitting, c.stream != c.socket
	if isTurnedAway && !hasSlot && isTLS { // a handshake would wait for the client
		c.drop()
	}
	c.shakeHands()
	c.flush()
	c.turn.Unlock()
	c.end = func() {
		defer done()
		isWelcome := !isTurnedAway && !c.framer.untrusted
		hasSlot := hasSlot || !isWelcome && slots.acquire()
		if hasSlot {
			defer slots.release()
		}
		c.hangUp(isWelcome || hasSlot)
		c.SetTrusted(true) // which stops the timer
	}
	c.run()
}

// run goes on until the connection ends or waits without a goroutine.
func (c *Conn) run() {
	for !c.quitting && (c.work != nil || c.unframed || !c.eof) {
		switch {
		case c.work != nil:
			c.runBatch()
		case c.isDismissed.Load():
			c.takeLeave()
		case c.unframed:
			c.frameBatch()
			isRequeued := c.preview()
			if isRequeued {
				return
			}
		case c.parked == nil:
			c.input.recycle(c.framer.announced)
			c.readNext(c.stream)
		default:
			isParked := c.park()
			if isParked {
				return
			}
			c.readNext(c.parked)
		}
	}
	c.mailbox.close()
	c.handler.Close()
	c.end()
}

func (c *Conn) readNext(from io.Reader) {
	isRead := c.read(from)
	if !isRead && !c.isDismissed.Load() {
		c.drop()
	}
}

func (c *Conn) takeLeave() {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.WritePushed()
	c.flush()
	c.Quit()
	c.endReadsAt(time.Time{})
}

func (c *Conn) shakeHands() {
	secure, isTLS := c.stream.(*tls.Conn)
	if !isTLS {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.limits.UntrustedTime)
	defer cancel()
	if err := secure.HandshakeContext(ctx); err != nil {
		if !errors.Is(err, io.EOF) { // as after a check that the port is open
			c.socket.abort(err)
		}
		c.drop()
	}
}

// hangUp closes the connection without losing replies. Closing a socket that
// has input waiting resets it, which destroys whatever the client has yet to
// read. So hangUp ends only the output, and discards input until the client
// closes too, if it may linger.
func (c *Conn) hangUp(mayLinger bool) {
	if secure, isTLS := c.stream.(*tls.Conn); isTLS {
		_ = secure.CloseWrite() // a courtesy, queued behind the replies
	}
	var closer sync.WaitGroup
	closer.Go(func() {
		if sent := c.socket.backlog(0); sent != nil {
			<-sent
		}
		deadline := time.Now()
		if half, ok := c.socket.Conn.(interface{ CloseWrite() error }); ok && half.CloseWrite() == nil && mayLinger {
			deadline = deadline.Add(lingerTime)
		}
		c.endReadsAt(deadline)
	})
	_, _ = io.Copy(io.Discard, c.socket) // any error is the end of the input
	closer.Wait()
	c.socket.Close()
}
