package simulation

import (
	"container/heap"
	"fmt"
	"hash"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"testing"
	"time"
)

const ms = time.Millisecond

// A world is one run.
type world struct {
	*testing.T
	random *rand.Rand
	now    time.Duration
	events eventQueue
	serial int

	machines []*machine
	founders []*machine // which --peers lists
	network  network
	operator operator
	history  history
	clients  int // that have not finished
	isCalm   bool
	// isForging says that frames are damaged on purpose, so that a node may stop or go astray.
	isForging bool
	// The clients only read until then, so that a node which is cut off can still win an election.
	lullUntil time.Duration

	trace  hash.Hash64
	output io.Writer
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{T: t, random: rand.New(rand.NewPCG(seed, 0)), trace: fnv.New64a()}
	w.output = w.trace
	if *showTrace {
		w.output = io.MultiWriter(w.trace, t.Output())
	}
	return w
}

// note adds a line to the trace.
func (w *world) note(format string, args ...any) {
	fmt.Fprintf(w.output, "%.4f %s\n", w.now.Seconds(), fmt.Sprintf(format, args...))
}

func (w *world) failf(format string, args ...any) {
	w.Helper()
	w.Fatalf("at %v: %s", w.now, fmt.Sprintf(format, args...))
}

func (w *world) chance(p float64) bool { return w.random.Float64() < p }

func (w *world) upTo(most time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(most))) + 1
}

// latency is usually up to one length, and now and then up to a hundred times that.
func (w *world) latency(usual time.Duration) time.Duration {
	if !w.isCalm && w.chance(0.01) {
		return w.upTo(100 * usual)
	}
	return w.upTo(usual)
}

func pick[T any](w *world, from ...T) T { return from[w.random.IntN(len(from))] }

func (w *world) after(delay time.Duration, do func()) {
	w.serial++
	heap.Push(&w.events, event{w.now + delay, w.serial, do})
}

func (w *world) runFor(length time.Duration) {
	end := w.now + length
	for len(w.events) > 0 && w.events[0].at <= end {
		next := heap.Pop(&w.events).(event)
		w.now = next.at
		next.do()
	}
	w.now = end
}

// await fails the run unless obstacle comes to return nil.
func (w *world) await(obstacle func() error) {
	const patience = time.Minute
	for deadline := w.now + patience; obstacle() != nil; w.runFor(100 * ms) {
		if w.now > deadline {
			w.failf("the set does not recover: %v\n%s", obstacle(), w.describe())
		}
	}
}

func (w *world) describe() (text string) {
	for _, m := range w.machines {
		if m.process != nil {
			s := m.process.node.Status()
			text += fmt.Sprintf("%s: ID %d, term %d, applied %d, leader %q, refusal %v, members %v\n", m, s.ID, s.RaftTerm, s.Applied, s.Leader, s.Refusal, s.Members)
		}
	}
	return text
}

type event struct {
	at     time.Duration
	serial int
	do     func()
}

type eventQueue []event

func (q eventQueue) Len() int      { return len(q) }
func (q eventQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *eventQueue) Push(e any)   { *q = append(*q, e.(event)) }

func (q eventQueue) Less(i, j int) bool {
	return q[i].at < q[j].at || q[i].at == q[j].at && q[i].serial < q[j].serial
}

func (q *eventQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
