package protocol

import (
	"bytes"
	"cmp"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

var errStalled = errors.New("it stopped reading its replies")

// A spool is a net.Conn whose Write never blocks. What the kernel does not take
// at once is queued for a goroutine that lives until the queue is empty. Any
// layer that needs a net.Conn, such as TLS, can sit on top.
type spool struct {
	net.Conn
	writeNow  func([]byte) int // writes what it can without blocking
	writer    sync.WaitGroup
	stallTime time.Duration
	total     *atomic.Int64 // of pending, over all the spools that share it

	received, sent atomic.Int64 // bytes so far
	isAborted      atomic.Bool

	mu      sync.Mutex
	queue   [][]byte
	pending int           // bytes queued or being written; the goroutine runs while there are any
	err     error         // why nothing more can be written
	cause   error         // of an abort
	waiter  chan struct{} // to close when pending falls to wakeAt
	wakeAt  int
}

func newSpool(conn net.Conn, stallTime time.Duration, total *atomic.Int64) *spool {
	return &spool{Conn: conn, writeNow: nonblockingWriter(conn), stallTime: stallTime, total: total}
}

func (s *spool) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	s.received.Add(int64(n))
	return n, err
}

// SetWriteDeadline has nothing to do, as Write does not wait. The deadline that TLS
// sets when it closes must not reach the queue.
func (*spool) SetWriteDeadline(time.Time) error { return nil }

// writeNothing stands in for a nonblocking write where there is none.
func writeNothing([]byte) int { return 0 }

// Write sends or queues all of p. A failure to send shows in a later call.
func (s *spool) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return 0, s.err
	}
	rest := p
	s.sent.Add(int64(len(p)))
	if s.pending == 0 && len(rest) > 0 {
		rest = rest[s.writeNow(rest):]
		if len(rest) > 0 {
			s.writer.Go(s.writeQueue)
		}
	}
	if len(rest) > 0 {
		s.enqueue(rest)
	}
	return len(p), nil
}

// enqueue copies p to the queue, gathering small writes into larger ones.
func (s *spool) enqueue(p []byte) {
	if last := len(s.queue) - 1; last >= 0 && len(s.queue[last])+len(p) <= flushSize {
		s.queue[last] = append(s.queue[last], p...)
	} else {
		s.queue = append(s.queue, bytes.Clone(p))
	}
	s.pending += len(p)
	s.total.Add(int64(len(p)))
}

func (s *spool) writeQueue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.pending > 0 && s.err == nil {
		chunk := s.queue[0]
		s.queue[0], s.queue = nil, s.queue[1:]

		s.mu.Unlock()
		err := s.writeChunk(chunk)
		s.mu.Lock()

		s.pending -= len(chunk)
		s.total.Add(-int64(len(chunk)))
		if err != nil {
			s.err = cmp.Or(s.err, err)
		}
		if s.pending <= s.wakeAt {
			s.wake()
		}
	}
	s.queue = nil
	s.total.Add(-int64(s.pending)) // which a failure has left unsent
	s.wake()
	_ = s.Conn.SetWriteDeadline(time.Time{}) // fails only if closed
}

// writeChunk gives up on a client that does nothing while someone waits for it.
func (s *spool) writeChunk(chunk []byte) error {
	for {
		received := s.received.Load()
		_ = s.Conn.SetWriteDeadline(time.Now().Add(s.stallTime)) // if closed, Write says so
		n, err := s.Conn.Write(chunk)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		chunk = chunk[n:]
		if n == 0 && s.received.Load() == received && s.isAwaited() {
			s.abort(errStalled)
		}
	}
}

func (s *spool) isAwaited() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.waiter != nil
}

func (s *spool) pendingBytes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pending
}

func (s *spool) wake() {
	if s.waiter != nil {
		close(s.waiter)
		s.waiter = nil
	}
}

// backlog returns nil if at most limit bytes are pending. Otherwise it returns
// a channel that is closed when they are down to half the limit, or can never
// be sent. Only the latest channel is served.
func (s *spool) backlog(limit int) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending <= limit || s.err != nil {
		return nil
	}
	s.waiter, s.wakeAt = make(chan struct{}), limit/2
	return s.waiter
}

// abort closes the socket and abandons the pending output. The first cause is kept,
// and is nil for an ordinary close.
func (s *spool) abort(cause error) {
	s.mu.Lock()
	if s.err == nil {
		s.err, s.cause = net.ErrClosed, cause
	}
	s.mu.Unlock()
	s.isAborted.Store(true)
	_ = s.Conn.Close() // which may have been done before
}

// Close aborts, and waits for the goroutine.
func (s *spool) Close() error {
	s.abort(nil)
	s.writer.Wait()
	return nil
}
