package toplist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// The pause between attempts to store a batch doubles from the first to the longest.
const (
	firstPause   = 50 * time.Millisecond
	longestPause = 2 * time.Second
)

// ErrClosed means that a batcher was closed before it took or stored an update.
var ErrClosed = errors.New("the batcher is closed")

// BatchOptions configure a [Batcher]. The zero value is ready to use.
type BatchOptions struct {
	// Size is how many different members fill a batch. The default is 1000.
	Size int
	// Delay is how long a batch that is not full waits for more, from its first
	// update. The default is 100 ms.
	Delay time.Duration
}

// A Batcher sends updates to a list in batches, with the highest score for each
// member. It raises the scores of the list's members; it lowers none and adds no
// member, which are left to the next refill. It is safe for concurrent use.
//
// It holds two batches at most, one filling and one being sent. While the server
// is down, loading or full, it tries that one again and again, which is harmless,
// and [Batcher.Add] blocks once the other is full. A batch fails only if the key
// has another type, if access is denied, or if the client or batcher is closed.
type Batcher struct {
	list List
	opts BatchOptions

	updates  chan Entry    // unbuffered: an update that is taken is in a batch
	receipts chan *Receipt // the answer to each update
	closing  chan struct{}
	close    func() // closes closing, once
	abandon  context.CancelFunc
	stopped  chan struct{}
	closeErr error // set before stopped is closed

	mu      sync.Mutex
	failure error // of the latest attempt, if the batch is to be tried again
}

// A Receipt tells what became of an update. Those of one batch share a receipt,
// and receipts are completed in the order that they were issued.
type Receipt struct {
	batcher *Batcher
	done    chan struct{}
	err     error
}

// A batch belongs to the goroutine that fills it, and then to the one that sends it.
type batch struct {
	updates highest
	receipt *Receipt
}

// NewBatcher starts a batcher, which runs until [Batcher.Close].
func NewBatcher(list List, opts BatchOptions) (*Batcher, error) {
	if err := cmp.Or(
		list.validate(),
		setDefault("BatchOptions.Size", &opts.Size, 1000),
		setDefault("BatchOptions.Delay", &opts.Delay, 100*time.Millisecond),
	); err != nil {
		return nil, err
	}
	ctx, abandon := context.WithCancel(context.Background())
	b := &Batcher{
		list:     list,
		opts:     opts,
		updates:  make(chan Entry),
		receipts: make(chan *Receipt),
		closing:  make(chan struct{}),
		abandon:  abandon,
		stopped:  make(chan struct{}),
	}
	b.close = sync.OnceFunc(func() { close(b.closing) })
	batches := make(chan batch)
	go b.fill(batches)
	go b.send(ctx, batches)
	return b, nil
}

// Add puts a member's new score in a batch, and returns without waiting for the
// server. While there is no room it blocks, until ctx ends. If it returns an error,
// the update was not taken.
func (b *Batcher) Add(ctx context.Context, member string, score float64) (*Receipt, error) {
	if math.IsNaN(score) {
		return nil, b.list.wrap("update", fmt.Errorf("the score of %q is NaN", member))
	}
	select {
	case b.updates <- Entry{member, score}:
		return <-b.receipts, nil
	case <-b.closing:
		return nil, b.list.wrap("update", ErrClosed)
	case <-ctx.Done():
		return nil, b.gaveUp(ctx.Err())
	}
}

// Wait returns nil once the server has acknowledged the update, whether or not it
// changed the list. Otherwise it says why not, and the update is safe to add again.
// If ctx ends first, the error has the latest failure too, and the batcher goes on.
func (r *Receipt) Wait(ctx context.Context) error {
	select {
	case <-r.Done():
	case <-ctx.Done():
	}
	select {
	case <-r.Done():
		return r.err
	default:
		return r.batcher.gaveUp(ctx.Err())
	}
}

// Done returns a channel that is closed when [Receipt.Wait] has its answer.
func (r *Receipt) Done() <-chan struct{} { return r.done }

// Close refuses further updates, sends those that it holds, and returns the first
// error among them. If ctx ends first, they fail with [ErrClosed]. When it returns,
// every receipt is done and no goroutine is left. It may be called again.
func (b *Batcher) Close(ctx context.Context) error {
	defer b.abandon()
	defer context.AfterFunc(ctx, b.abandon)()
	b.close()
	<-b.stopped
	return b.closeErr
}

// fill gathers updates into batches until the batcher is closed.
func (b *Batcher) fill(batches chan<- batch) {
	defer close(batches)
	for {
		select {
		case first := <-b.updates:
			b.fillOne(first, batches)
		case <-b.closing:
			return
		}
	}
}

// fillOne starts a batch and hands it over. One that is due goes on taking updates
// for as long as the sender is busy and there is room.
func (b *Batcher) fillOne(first Entry, batches chan<- batch) {
	next := batch{highest{}, &Receipt{batcher: b, done: make(chan struct{})}}
	take := func(update Entry) {
		next.updates.add(update.Member, update.Score)
		b.receipts <- next.receipt
	}
	delay := time.After(b.opts.Delay)
	take(first)

	var due chan<- batch // nil, and so never ready, until the delay has passed
	for len(next.updates) < b.opts.Size && !b.isClosing() {
		select {
		case update := <-b.updates:
			take(update)
		case <-delay:
			due = batches
		case due <- next:
			return
		case <-b.closing:
		}
	}
	batches <- next
}

func (b *Batcher) isClosing() bool {
	select {
	case <-b.closing:
		return true
	default:
		return false
	}
}

// send stores batches one at a time, and completes their receipts.
func (b *Batcher) send(ctx context.Context, batches <-chan batch) {
	defer close(b.stopped)
	for next := range batches {
		next.receipt.err = b.store(ctx, next.updates.scores())
		if b.isClosing() {
			b.closeErr = cmp.Or(b.closeErr, next.receipt.err)
		}
		close(next.receipt.done)
	}
}

// store writes to the list and the draft in one transaction, so that a refill
// begins or swaps before both writes or after both.
func (b *Batcher) store(ctx context.Context, scores []redis.Z) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := b.list.exec(ctx, b.list.Client, func(pipe redis.Pipeliner) {
			pipe.ZAddArgs(ctx, b.list.Key, redis.ZAddArgs{XX: true, GT: true, Members: scores})
			b.list.addToDraft(ctx, pipe, scores)
		})
		if err == nil || isFinal(err) {
			b.setFailure(nil)
			return b.list.wrap("update", err)
		}
		if ctx.Err() == nil {
			b.setFailure(err)
		}
		if sleep(ctx, pause) != nil {
			return b.gaveUp(ErrClosed)
		}
	}
}

// isFinal reports whether an error needs the application to change, so that
// waiting for the server is no use.
func isFinal(err error) bool {
	if _, isRefusal := errors.AsType[redis.Error](err); !isRefusal {
		return errors.Is(err, redis.ErrClosed)
	}
	return !slices.ContainsFunc(passingRefusals, func(code string) bool { return redis.HasErrorPrefix(err, code) })
}

// passingRefusals are how a server says that it cannot take a write just now.
var passingRefusals = []string{
	"LOADING", "BUSY", "OOM", "MISCONF", "READONLY", "MASTERDOWN", "NOREPLICAS", "TRYAGAIN", "CLUSTERDOWN",
	"EXECABORT", "max number of clients",
}

func (b *Batcher) setFailure(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failure = err
}

// gaveUp joins the reason why a wait ended with the failure that made it long.
func (b *Batcher) gaveUp(reason error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failure != nil {
		reason = fmt.Errorf("%w; the last attempt failed: %w", reason, b.failure)
	}
	return b.list.wrap("update", reason)
}
