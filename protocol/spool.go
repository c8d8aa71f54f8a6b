package protocol

import (
	"bytes"
	"net"
	"sync"
)

// A spool is a net.Conn whose Write never blocks. What the kernel does not take
// at once is queued for a goroutine that lives until the queue is empty. Any
// layer that needs a net.Conn, such as TLS, can sit on top.
type spool struct {
	net.Conn
	writeNow func([]byte) int // writes what it can without blocking
	writer   sync.WaitGroup

	mu      sync.Mutex
	queue   [][]byte
	pending int           // bytes queued or being written; the goroutine runs while there are any
	err     error         // why nothing more can be written
	waiter  chan struct{} // to close when pending falls to wakeAt
	wakeAt  int
}

func newSpool(conn net.Conn) *spool {
	return &spool{Conn: conn, writeNow: nonblockingWriter(conn)}
}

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
	if s.pending == 0 && len(rest) > 0 {
		if rest = rest[s.writeNow(rest):]; len(rest) > 0 {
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
}

func (s *spool) writeQueue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.pending > 0 && s.err == nil {
		chunk := s.queue[0]
		s.queue[0], s.queue = nil, s.queue[1:]

		s.mu.Unlock()
		_, err := s.Conn.Write(chunk)
		s.mu.Lock()

		s.pending -= len(chunk)
		if err != nil {
			s.err = err
		}
		if s.pending <= s.wakeAt {
			s.wake()
		}
	}
	s.queue = nil
	s.wake()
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

// Close abandons the pending output and waits for the goroutine.
func (s *spool) Close() error {
	s.mu.Lock()
	s.err = net.ErrClosed
	s.mu.Unlock()

	err := s.Conn.Close()
	s.writer.Wait()
	return err
}
