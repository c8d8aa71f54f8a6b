package memory

import (
	"errors"
	"slices"
	"sync"
	"time"
)

// A Budget shares out working memory, first come first served. It is safe for concurrent use.
type Budget struct {
	// Limit returns its size in bytes, which may change.
	Limit func() int

	mu       sync.Mutex
	used     int
	holders  int // that are not waiting for more, and so will give theirs back
	queue    []*Request
	returned time.Time // when memory was last given back to a queue
	isClosed bool
}

const (
	// alwaysAdmitted holders may exceed the limit: one so that any size can run, and
	// another so that one slow holder does not stop the rest.
	alwaysAdmitted = 2
	// overdraft is the multiple of the limit that those who cannot wait may reach.
	overdraft = 2
	// Patience is how long a request waits while nothing is given back.
	Patience = 30 * time.Second
)

// Why a request fails.
var (
	ErrStalled = errors.New("no memory was given back")
	ErrClosed  = errors.New("the wait for memory was called off")
)

// A Share is what one holder has of a budget. The zero value is nothing.
type Share struct{ bytes int }

// Size returns its bytes.
func (s *Share) Size() int { return s.bytes }

// A Request is a place in the queue. Its share must be left alone until Done is closed.
type Request struct {
	Done chan struct{}
	Err  error // set before Done is closed

	share *Share
	bytes int
	timer *time.Timer
}

// Usage returns the bytes that are held, and how many requests wait.
func (b *Budget) Usage() (used, waiting int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used, len(b.queue)
}

// TryTake adds bytes to a share if that needs no wait.
func (b *Budget) TryTake(s *Share, bytes int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return (len(b.queue) == 0 || s.bytes > 0) && b.take(s, bytes, b.Limit())
}

// Overdraw is TryTake for a holder that cannot wait. It passes the queue, and has twice the limit.
func (b *Budget) Overdraw(s *Share, bytes int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.take(s, bytes, overdraft*b.Limit())
}

func (b *Budget) take(s *Share, bytes, limit int) bool {
	isAdmitted := b.admits(bytes, limit, b.holders-s.count())
	if isAdmitted {
		b.resize(s, s.bytes+bytes)
	}
	return isAdmitted
}

func (b *Budget) admits(bytes, limit, others int) bool {
	return others < alwaysAdmitted || bytes <= limit-b.used
}

// count is how many holders a share makes.
func (s *Share) count() int { return min(s.bytes, 1) }

func (b *Budget) resize(s *Share, bytes int) {
	b.used, b.holders = b.used+bytes-s.bytes, b.holders-s.count()
	s.bytes = bytes
	b.holders += s.count()
}

// Resize sets a share, whatever the limit. A size of 0 gives it all back.
func (b *Budget) Resize(s *Share, bytes int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if bytes < s.bytes && len(b.queue) > 0 {
		b.returned = time.Now()
	}
	b.resize(s, bytes)
	b.serve()
}

// Request queues for bytes more. A share that has some already goes first, since others wait for that.
func (b *Budget) Request(s *Share, bytes int) *Request {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := &Request{Done: make(chan struct{}), share: s, bytes: bytes}
	r.timer = time.AfterFunc(Patience, func() { b.checkProgress(r) })
	place := len(b.queue)
	if s.bytes > 0 {
		place = 0
	}
	b.queue, b.holders = slices.Insert(b.queue, place, r), b.holders-s.count()
	b.serve()
	return r
}

func (b *Budget) checkProgress(r *Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if left := Patience - time.Since(b.returned); left <= 0 {
		b.withdraw(r, ErrStalled)
	} else if slices.Contains(b.queue, r) {
		r.timer.Reset(left)
	}
}

// Cancel ends a request, unless it has ended.
func (b *Budget) Cancel(r *Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.withdraw(r, ErrClosed)
}

// Close fails every request from now on.
func (b *Budget) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.isClosed = true
	b.serve()
}

func (b *Budget) withdraw(r *Request, why error) {
	if i := slices.Index(b.queue, r); i >= 0 {
		b.end(i, why)
		b.serve()
	}
}

func (b *Budget) serve() {
	for len(b.queue) > 0 {
		switch {
		case b.isClosed:
			b.end(0, ErrClosed)
		case b.admits(b.queue[0].bytes, b.Limit(), b.holders):
			b.end(0, nil)
		default:
			return
		}
	}
}

// end takes a request off the queue, and grants it unless there is an error.
func (b *Budget) end(i int, err error) {
	r := b.queue[i]
	b.queue, b.holders = slices.Delete(b.queue, i, i+1), b.holders+r.share.count()
	if err == nil {
		b.resize(r.share, r.share.bytes+r.bytes)
	}
	r.Err = err
	r.timer.Stop()
	close(r.Done)
}
