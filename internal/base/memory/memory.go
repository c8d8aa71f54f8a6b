// Package memory keeps a process's resident memory close to its live data.
//
// Left alone, Go lets the heap double between collections, collects only when
// something allocates, and returns pages over minutes. For a server whose heap is
// its users' data, that doubles the machine it needs, and a deleted set stays.
//
// A Keeper's settings belong to the whole process, so they suit a program that is
// only rankd, and not one that embeds it. A Guard only measures and collects.
package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Usage is the memory of the whole process. Sizes are in bytes.
type Usage struct {
	Heap      uint64 // in objects, including garbage that awaits collection
	Live      uint64 // in objects that the latest collection kept
	Scannable uint64 // in objects with pointers, which is what a collection reads

	Collections uint64 // so far
}

// Measure reads the runtime's counters, without stopping the world.
func Measure() Usage {
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/gc/heap/live:bytes"},
		{Name: "/gc/scan/heap:bytes"},
		{Name: "/gc/cycles/total:gc-cycles"},
	}
	metrics.Read(samples)
	value := func(i int) uint64 { return samples[i].Value.Uint64() }
	return Usage{Heap: value(0), Live: value(1), Scannable: value(2), Collections: value(3)}
}

// Interval is how often [Keeper.Maintain] should be called.
const Interval = 250 * time.Millisecond

const (
	// Garbage may pile up to minHeadroom, to a fifth of the live heap, or to twice
	// the scannable heap, whichever is most. Large sets hold no pointers, so they
	// are cheap to collect often; many small keys are not.
	minHeadroom = 16 << 20

	heapFloor = 4 << 20 // the runtime's goal at 100% for a tiny heap

	// A trim collects and returns every free page. After one, the next waits so
	// many times as long as it took: less if the server has fallen idle.
	busyPatience = 1000
	idlePatience = 10
)

// A Keeper tunes the garbage collector. The zero Keeper is ready.
type Keeper struct {
	// InBackground, if set, runs the work of freeing much memory. That holds a processor
	// for over 100 ms a gigabyte, and cannot be preempted.
	InBackground func(work func())

	percent  int
	activity int64
	dirty    bool // whether there has been activity since the last trim
	trimmed  time.Time
	took     time.Duration
}

// Maintain sets the pace of collection, and returns free memory to the system when
// that is due. activity is any count that changes when data may have been freed.
// limit is what a [Guard] is given, or 0.
func (k *Keeper) Maintain(activity int64, limit uint64) {
	if os.Getenv("GOGC") == "" {
		u := Measure()
		headroom := max(minHeadroom, u.Live/5, min(2*u.Scannable, u.Live))
		if u.Live < limit { // collect in the background, before a Guard makes writers wait
			headroom = min(headroom, max(limit-u.Live, slack(limit)))
		}
		if percent := int(100 * headroom / max(u.Live, heapFloor)); percent != k.percent {
			k.percent = percent
			debug.SetGCPercent(percent)
		}
	}

	wait := idlePatience * k.took
	if activity != k.activity {
		k.activity, k.dirty, wait = activity, true, max(busyPatience*k.took, 10*time.Second)
	}
	if start := time.Now(); k.dirty && start.Sub(k.trimmed) > wait {
		k.trim()
		k.dirty, k.trimmed, k.took = false, time.Now(), time.Since(start)
	}
}

// trim collects twice, since pooled buffers survive one collection.
func (k *Keeper) trim() {
	const much = 32 << 20
	// Marking gives way to clients by itself, and sweeping does not.
	u := Measure()
	k.run(runtime.GC, u.Heap >= much && u.Scannable < u.Heap/16)

	free := []metrics.Sample{{Name: "/memory/classes/heap/free:bytes"}}
	metrics.Read(free)
	k.run(debug.FreeOSMemory, free[0].Value.Uint64() >= much)
}

func (k *Keeper) run(work func(), isLong bool) {
	if isLong && k.InBackground != nil {
		k.InBackground(work)
	} else {
		work()
	}
}
