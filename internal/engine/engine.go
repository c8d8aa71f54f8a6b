// Package engine is what all the connections of one server have in common: the
// keyspace, the clock, the data folder, the work that time makes due, and statistics.
package engine

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/keyspace"
)

// Options configure an engine. The zero value is valid.
type Options struct {
	// Clock tells the time. The default is [time.Now].
	Clock func() time.Time
	// Settings are what CONFIG GET reports, by name, apart from the [Tunables].
	Settings map[string]string
	// WhileSaving, if set, is called as a snapshot starts, and its result as it ends.
	WhileSaving func() (done func())
	// Logger is told what an operator should know. The default is silent.
	Logger *slog.Logger
	// LogLevel, if set, is the level of Logger's handler.
	LogLevel *slog.LevelVar
}

// An Engine is safe for concurrent use.
type Engine struct {
	Stats    Stats
	Tunables Tunables
	Settings map[string]string // read-only
	Started  time.Time         // by the system's clock
	RunID    string            // differs at each start

	clock       func() time.Time
	logger      *slog.Logger
	whileSaving func() func()
	store       *keyspace.Store
	disk        *disk // nil if the engine keeps no files
	memory      memory.Guard
	isHeapLarge atomic.Bool

	stop       chan struct{}
	stopOnce   sync.Once
	closeOnce  sync.Once
	closeErr   error
	background sync.WaitGroup
}

// tickInterval is how long an expired key may keep its memory. No client sees it
// meanwhile.
const tickInterval = 100 * time.Millisecond

// New starts an engine with no keys and no files.
func New(options Options) *Engine {
	e := newEngine(options)
	e.startChores()
	return e
}

func newEngine(options Options) *Engine {
	e := &Engine{
		Settings:    options.Settings,
		Started:     time.Now(),
		RunID:       newRunID(),
		clock:       options.Clock,
		logger:      cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
		whileSaving: options.WhileSaving,
		store:       keyspace.NewStore(),
		stop:        make(chan struct{}),
	}
	if e.clock == nil {
		e.clock = time.Now
	}
	e.Tunables.setDefaults()
	e.Tunables.LogLevel = options.LogLevel
	return e
}

// newRunID returns 40 hexadecimal digits, which Redis's tools expect.
func newRunID() string {
	var id [20]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

func (e *Engine) startChores() {
	e.Every(tickInterval, e.Tick)
	e.Every(sampleInterval, func() {
		e.Stats.sample(time.Now())
		usage, _ := e.Stats.MeasureMemory()
		e.isHeapLarge.Store(usage.Live >= largeHeap)
	})
}

// Every runs work in the background at each multiple of an interval on the system's
// clock, until the engine closes. A period thus rolls over on the stroke.
func (e *Engine) Every(interval time.Duration, work func()) {
	untilNext := func() time.Duration { return time.Until(time.Now().Truncate(interval).Add(interval)) }
	e.background.Go(func() {
		timer := time.NewTimer(untilNext())
		defer timer.Stop()
		for {
			select {
			case <-timer.C:
				work()
				timer.Reset(untilNext())
			case <-e.stop:
				return
			}
		}
	})
}

// Stop tells the background work to end, and the engine's owner to close it.
func (e *Engine) Stop() { e.stopOnce.Do(func() { close(e.stop) }) }

// Stopped is closed by Stop, and when the disk fails.
func (e *Engine) Stopped() <-chan struct{} { return e.stop }

// Close stops the engine, which must have no clients left, and syncs its files.
// It can be called more than once.
func (e *Engine) Close() error {
	e.closeOnce.Do(func() {
		e.Stop()
		e.background.Wait()
		if e.disk != nil {
			e.closeErr = e.disk.store.Close()
		}
	})
	return e.closeErr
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

// Logger returns the logger, which is never nil.
func (e *Engine) Logger() *slog.Logger { return e.logger }

// Broadcast is [keyspace.Store.Broadcast].
func (e *Engine) Broadcast(w keyspace.Watcher) { e.store.Broadcast(w) }

// NewTx returns a transaction on the engine's keyspace and clock.
func (e *Engine) NewTx() *keyspace.Tx {
	return e.store.NewTx(func() int64 { return e.clock().UnixMilli() })
}

// Tick does all the work that is due by the clock, in steps that delay no client
// for long.
func (e *Engine) Tick() {
	for tx := e.NewTx(); !e.closing() && tx.Sweep(); {
		runtime.Gosched()
	}
	e.snapshotIfDue()
}

// Activity returns a count that changes with every command and every expired key.
func (e *Engine) Activity() int64 { return e.Stats.Commands.Load() + e.NewTx().Census().Expired }
