package poller

import (
	"sync"
	"sync/atomic"
)

// maxIdle is how many workers stay when they have nothing to do. A new one has to grow its stack.
const maxIdle = 128

// workers run tasks in order, on as few goroutines as will do.
//
// While tasks are queued, one worker has been summoned: it is ready to run, and has yet to take one. On
// a busy processor it gets its turn only if the worker before it blocks, yields or is preempted. So
// quick tasks follow each other on one warm stack, and a slow one delays them no more than any goroutine.
type workers struct {
	goroutines sync.WaitGroup

	mu         sync.Mutex
	queue      []func()
	next       int // in queue
	isSummoned bool
	hasQueue   atomic.Bool     // whether queue has tasks from next on
	idle       []chan struct{} // the latest to fall idle is last
	isStopped  bool
}

func (w *workers) run(task func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.next > len(w.queue)/2 {
		left := copy(w.queue, w.queue[w.next:])
		clear(w.queue[left:])
		w.queue, w.next = w.queue[:left], 0
	}
	w.queue = append(w.queue, task)
	w.summon()
}

// summon follows each change to the queue.
func (w *workers) summon() {
	hasQueue := w.next < len(w.queue)
	if w.hasQueue.Load() != hasQueue {
		w.hasQueue.Store(hasQueue)
	}
	if w.isSummoned || !hasQueue {
		return
	}
	w.isSummoned = true
	if last := len(w.idle) - 1; last >= 0 {
		w.idle[last] <- struct{}{}
		w.idle = w.idle[:last]
	} else {
		w.goroutines.Go(w.work)
	}
}

func (w *workers) work() {
	summons := make(chan struct{}, 1)
	for isWanted := true; isWanted; _, isWanted = <-summons {
		w.mu.Lock()
		w.isSummoned = false
		for w.next < len(w.queue) {
			task := w.queue[w.next]
			w.queue[w.next] = nil
			w.next++
			w.summon()
			w.mu.Unlock()
			task()
			w.mu.Lock()
		}
		if len(w.idle) < maxIdle && !w.isStopped {
			w.idle = append(w.idle, summons)
		} else {
			close(summons)
		}
		w.mu.Unlock()
	}
}

// stop waits for every task.
func (w *workers) stop() {
	w.mu.Lock()
	for _, summons := range w.idle {
		close(summons)
	}
	w.idle, w.isStopped = nil, true
	w.mu.Unlock()
	w.goroutines.Wait()
}
