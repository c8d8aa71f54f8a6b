// Package engine is what all the connections of one server have in common: the
// keyspace, the clock, the work that time makes due, and statistics.
package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/keyspace"
)

// Options configure an engine. The zero value is valid.
type Options struct {
	// Clock tells the time. The default is [time.Now].
	Clock func() time.Time
	// Settings are what CONFIG GET reports, by name.
	Settings map[string]string
}

// An Engine is safe for concurrent use.
type Engine struct {
	Stats    Stats
	Settings map[string]string // read-only
	Started  time.Time         // by the system's clock

	clock func() time.Time
	store *keyspace.Store

	stop       chan struct{}
	stopOnce   sync.Once
	background sync.WaitGroup
}

// Stats are counted by the engine's users.
type Stats struct {
	Connections    atomic.Int64 // accepted so far, which also numbers them
	Clients        atomic.Int64 // connected now
	BlockedClients atomic.Int64
	Commands       atomic.Int64 // run so far
}

// tickInterval is how long an expired key may keep its memory. No client sees it
// meanwhile.
const tickInterval = 100 * time.Millisecond

// New starts an engine with no keys.
func New(options Options) *Engine {
	e := &Engine{
		Settings: options.Settings,
		Started:  time.Now(),
		clock:    options.Clock,
		store:    keyspace.NewStore(),
		stop:     make(chan struct{}),
	}
	if e.clock == nil {
		e.clock = time.Now
	}
	e.Every(tickInterval, e.Tick)
	return e
}

// Every runs work in the background at an interval, until the engine closes.
func (e *Engine) Every(interval time.Duration, work func()) {
	e.background.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				work()
			case <-e.stop:
				return
			}
		}
	})
}

// Close stops the background work and waits for it. It can be called twice.
func (e *Engine) Close() {
	e.stopOnce.Do(func() { close(e.stop) })
	e.background.Wait()
}

func (e *Engine) closing() bool {
	select {
	case <-e.stop:
		return true
	default:
		return false
	}
}

// Now reads the clock.
func (e *Engine) Now() time.Time { return e.clock() }

// NewTx returns a transaction on the engine's keyspace and clock.
func (e *Engine) NewTx() *keyspace.Tx {
	return e.store.NewTx(func() int64 { return e.clock().UnixMilli() })
}

// Tick does all the work that is due by the clock, in steps that delay no client
// for long.
func (e *Engine) Tick() {
	for tx := e.NewTx(); tx.Sweep() && !e.closing(); {
		runtime.Gosched()
	}
}

// Activity returns a count that rises with every command and every expired key.
func (e *Engine) Activity() int64 { return e.Stats.Commands.Load() + e.NewTx().Census().Expired }
