package memory

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A verdict stands for sampleInterval, in which a writer can add little, and
	// which is a hundred times what a new one costs.
	sampleInterval = 200 * time.Microsecond

	// While the heap is full and nothing is known to have been freed, a collection
	// to see whether it still is waits so many times as long as the last one took,
	// and at least minRecheck.
	recheckPatience = 10
	minRecheck      = 50 * time.Millisecond

	// What may have freed memory often has not, as with an EXPIRE after each refused
	// write. So only this many collections in a row come before their time.
	maxEarly = 8
)

// slack is how far the heap may grow past a collection before the next. It bounds
// both the overshoot of a limit and how often a heap just under it is collected.
func slack(limit uint64) uint64 { return max(limit/32, 512<<10) }

// epoch lets an instant of the monotonic clock fit in an atomic.
var epoch = time.Now()

// A Guard tells whether the live heap is over a limit. The zero Guard is ready,
// and safe for concurrent use.
//
// Only a collection can tell data from garbage, so a Guard says yes only after
// one. Its callers do the measuring and wait for the collecting: a goroutine that
// watched from the side would be outrun by a fast writer.
type Guard struct {
	// Shed, if set, is called before a yes. It lets go of any caches, and reports whether there were some.
	Shed func() bool

	limit       atomic.Uint64 // that the verdict is about
	expires     atomic.Int64  // since epoch
	isOver      atomic.Bool
	mayHaveRoom atomic.Bool // since the latest collection began

	mu      sync.Mutex
	recheck time.Duration // since epoch
	early   int           // collections brought forward in vain
}

// IsOver costs a reading of the clock, and near the limit at times a collection. It
// calls beforeWaiting if it may come to that.
func (g *Guard) IsOver(limit uint64, beforeWaiting func()) bool {
	if g.isFresh(limit) {
		return g.isOver.Load()
	}
	beforeWaiting()
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.isFresh(limit) {
		g.isOver.Store(g.judge(limit))
		g.limit.Store(limit)
		g.expires.Store(int64(time.Since(epoch) + sampleInterval))
	}
	return g.isOver.Load()
}

// NoteFreed says that data may have become garbage, so that the next yes needs a new
// collection. It costs one atomic load, as a rule.
func (g *Guard) NoteFreed() {
	if !g.mayHaveRoom.Load() {
		g.mayHaveRoom.Store(true)
	}
}

func (g *Guard) isFresh(limit uint64) bool {
	isInDoubt := g.mayHaveRoom.Load() && g.isOver.Load()
	return !isInDoubt && g.limit.Load() == limit && int64(time.Since(epoch)) < g.expires.Load()
}

func (g *Guard) judge(limit uint64) (isOver bool) {
	u := Measure()
	if u.Heap <= limit || u.Live <= limit && u.Heap <= u.Live+slack(limit) {
		return false
	}
	if !g.isOver.Load() || g.limit.Load() != limit {
		g.early = 0
		// Pooled buffers survive one collection, and are no reason to start refusing.
		return g.collect() > limit && g.staysOver(limit)
	}
	isDue := u.Live <= limit || time.Since(epoch) >= g.recheck
	switch mayHaveRoom := g.mayHaveRoom.Load(); {
	case isDue && !mayHaveRoom:
		g.early = 0
	case isDue:
	case mayHaveRoom && g.early < maxEarly:
		g.early++
	default:
		return true
	}
	return g.staysOver(limit)
}

func (g *Guard) staysOver(limit uint64) bool {
	if g.collect() <= limit {
		return false
	}
	hasShed := g.Shed != nil && g.Shed()
	return !hasShed || g.collect() > limit
}

func (g *Guard) collect() (live uint64) {
	g.expires.Store(0) // so that others wait for the verdict
	g.mayHaveRoom.Store(false)
	start := time.Now()
	runtime.GC()
	g.recheck = time.Since(epoch) + max(minRecheck, recheckPatience*time.Since(start))
	return Measure().Live
}
