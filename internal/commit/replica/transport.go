package replica

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
)

// A node dials each other one twice, on its RESP port: once for what may be large, and once for
// heartbeats and votes. After AUTH and PEER HELLO, a message is any number of PEER PART and then
// PEER LAST, each with a part of its bytes. Those have no replies, unless they are refused. A PING
// goes with them about once a second.

const (
	maxPart = 1 << 20
	// maxMessage leaves room for the rest of a batch, beside the largest record.
	maxMessage = MaxRecord + 64<<20
	// stallTime is how long a connection, or a part of a message, may take.
	stallTime = 3 * time.Second
	// redialAfter is short, so that a node that has restarted is soon back in the set.
	redialAfter = TickInterval
	// maxQueued is more than Raft has in flight, so only a peer that has stalled loses messages.
	maxQueued = 1024
	idleTime  = time.Minute
)

// A Dialer is how a node reaches the others.
type Dialer struct {
	// Dial includes any TLS handshake.
	Dial func(ctx context.Context, addr string) (net.Conn, error)
	// Passwords returns those to try in turn.
	Passwords func() []string
}

// An Assembler puts together the messages of one connection.
type Assembler struct{ parts []byte }

// Add takes the next part, and returns a message after the last. After an error, the connection
// must be closed.
func (a *Assembler) Add(part []byte, isLast bool) (*Message, error) {
	if len(part) > maxPart || len(a.parts)+len(part) > maxMessage {
		return nil, fmt.Errorf("a peer's message is too large: it may have %d bytes, in parts of %d", maxMessage, maxPart)
	}
	if isLast && a.parts == nil {
		return DecodeMessage(part)
	}
	a.parts = append(a.parts, part...)
	if !isLast {
		return nil, nil
	}
	whole := a.parts
	a.parts = nil
	return DecodeMessage(whole)
}

type transport struct {
	dialer  Dialer
	logger  *slog.Logger
	closing context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	links map[route]*link
}

type route struct {
	addr   string
	isBulk bool
}

// A link sends the messages of one route, until it has been idle for a while.
type link struct {
	route
	queue chan *Message
	err   error // of the latest attempt to connect; under the transport's lock
}

func newTransport(dialer Dialer, logger *slog.Logger) *transport {
	t := &transport{dialer: dialer, logger: logger, links: map[route]*link{}}
	t.closing, t.stop = context.WithCancel(context.Background())
	return t
}

func (t *transport) send(addr string, m *Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := route{addr, m.IsBulk()}
	l := t.links[r]
	if l == nil {
		l = &link{route: r, queue: make(chan *Message, maxQueued)}
		t.links[r] = l
		t.running.Go(func() { t.run(l) })
	}
	select {
	case l.queue <- m:
	default:
	}
}

// failure returns why a node could not be reached, or nil.
func (t *transport) failure(addr string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if l := t.links[route{addr: addr}]; l != nil {
		return l.err
	}
	return nil
}

func (t *transport) close() {
	t.stop()
	t.running.Wait()
}

func (t *transport) run(l *link) {
	var c *peerConn
	defer func() { c.close() }()
	idle := time.NewTicker(idleTime)
	defer idle.Stop()
	var failedAt time.Time
	for isIdle := false; ; {
		select {
		case <-t.closing.Done():
			return
		case <-idle.C:
			if isIdle {
				t.mu.Lock()
				delete(t.links, l.route)
				t.mu.Unlock()
				return
			}
			isIdle = true
		case m := <-l.queue:
			isIdle = false
			if c.isBroken() && time.Since(failedAt) >= redialAfter {
				c.close()
				c = t.connect(l)
				failedAt = time.Now()
			}
			if !c.isBroken() {
				c.write(m, l.queue)
			}
		}
	}
}

// connect returns nil if it fails.
func (t *transport) connect(l *link) *peerConn {
	ctx, cancel := context.WithTimeout(t.closing, stallTime)
	defer cancel()
	c := new(peerConn)
	var err error
	c.conn, err = t.dialer.Dial(ctx, l.addr)
	if err == nil {
		c.ended, c.end = context.WithCancel(t.closing)
		context.AfterFunc(c.ended, func() { _ = c.conn.Close() })
		err = c.greet(t.dialer.Passwords())
	}
	t.mu.Lock()
	isNews := (err == nil) != (l.err == nil) && !l.isBulk && t.closing.Err() == nil
	l.err = err
	t.mu.Unlock()
	switch {
	case isNews && err != nil:
		t.logger.Warn("cannot reach a peer", "addr", l.addr, "because", err)
	case isNews:
		t.logger.Info("reached a peer", "addr", l.addr)
	}
	if err != nil {
		c.close()
		return nil
	}
	t.running.Go(func() {
		if refusal := c.listen(); errors.Is(refusal, errRefused) {
			t.logger.Warn("a peer has closed the connection", "addr", l.addr, "because", refusal)
		}
		c.end()
	})
	return c
}

// A peerConn may be nil, which is a broken one.
type peerConn struct {
	conn    net.Conn
	replies *bufio.Reader
	ended   context.Context
	end     context.CancelFunc

	out        protocol.Writer
	encoded    []byte
	deadlineAt time.Time
	pingedAt   time.Time
	isPinging  atomic.Bool
}

func (c *peerConn) isBroken() bool { return c == nil || c.ended.Err() != nil }

func (c *peerConn) close() {
	if c != nil && c.conn != nil {
		c.end()
		_ = c.conn.Close() // which end does too, but later
	}
}

var errRefused = errors.New("it answers")

func (c *peerConn) greet(passwords []string) (err error) {
	c.replies = bufio.NewReaderSize(c.conn, 512)
	if err := c.conn.SetReadDeadline(time.Now().Add(stallTime)); err != nil {
		return err
	}
	for _, password := range passwords {
		if err = c.call("AUTH", password); !errors.Is(err, errRefused) {
			break
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(c.call("PEER", "HELLO"), c.conn.SetReadDeadline(time.Time{}))
}

func (c *peerConn) call(name, arg string) error {
	c.out.Array(2)
	c.out.BulkString(name)
	c.out.BulkString(arg)
	if err := c.flush(); err != nil {
		return err
	}
	return c.readReply()
}

func (c *peerConn) readReply() error {
	line, err := c.replies.ReadSlice('\n')
	if err != nil || line[0] == '+' {
		return err
	}
	return fmt.Errorf("%w %.200q", errRefused, strings.TrimPrefix(strings.TrimSpace(string(line)), "-"))
}

// listen returns once the peer has closed the connection, or has failed to answer a ping. So a
// peer's restart is noticed before a message is lost to it.
func (c *peerConn) listen() error {
	for {
		if err := cmp.Or(c.readReply(), c.conn.SetReadDeadline(time.Time{})); err != nil {
			return err
		}
		c.isPinging.Store(false)
	}
}

// ping finds out about a network that drops packets in silence. Small writes would go on
// succeeding, and after it healed TCP would be slow to try again.
func (c *peerConn) ping() error {
	now := time.Now()
	if c.isPinging.Load() || now.Sub(c.pingedAt) < stallTime/3 {
		return nil
	}
	c.pingedAt = now
	c.isPinging.Store(true)
	c.out.Array(1)
	c.out.BulkString("PING")
	return c.conn.SetReadDeadline(now.Add(stallTime))
}

// write sends a message, with any more that are waiting.
func (c *peerConn) write(m *Message, more chan *Message) {
	var err error
	for m != nil && err == nil {
		c.encoded = m.Encode(c.encoded[:0])
		for rest := c.encoded; len(rest) > 0 && err == nil; rest = rest[min(len(rest), maxPart):] {
			err = c.writePart(rest)
		}
		m = nil
		if len(more) > 0 {
			m = <-more
		}
	}
	if cap(c.encoded) > 2*maxPart {
		c.encoded = nil
	}
	if err := cmp.Or(err, c.ping(), c.flush()); err != nil {
		c.end()
	}
}

func (c *peerConn) writePart(rest []byte) error {
	c.out.Array(3)
	c.out.BulkString("PEER")
	if len(rest) > maxPart {
		c.out.BulkString("PART")
	} else {
		c.out.BulkString("LAST")
	}
	c.out.Bulk(rest[:min(len(rest), maxPart)])
	if c.out.Full() {
		return c.flush()
	}
	return nil
}

func (c *peerConn) flush() error {
	defer c.out.Reset()
	if now := time.Now(); now.Sub(c.deadlineAt) > stallTime/4 { // moving a deadline costs a timer
		c.deadlineAt = now
		if err := c.conn.SetWriteDeadline(now.Add(stallTime)); err != nil {
			return err
		}
	}
	_, err := c.conn.Write(c.out.Bytes())
	return err
}
