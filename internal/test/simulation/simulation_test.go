package simulation

import (
	"flag"
	"fmt"
	"runtime/debug"
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/test/seed"
)

var (
	seedCount    = flag.Int("seeds", 0, "how many seeds to simulate, from $RANKD_SEED up")
	showTrace    = flag.Bool("story", false, "log what happens in each run")
	showMessages = flag.Bool("messages", false, "add every message between nodes to the trace")
)

const faultTime = 15 * time.Second

func (w *world) populate() {
	w.network.cuts = map[link]int{}
	size := pick(w, 1, 2, 3, 3, 3, 3, 3, 5)
	for i := range max(size, pick(w, 3, 4, 5)) {
		w.addMachine(fmt.Sprintf("%c:1", 'a'+i))
	}
	w.founders = w.machines[:size]
	if w.chance(0.3) { // a single server grows into the set
		s := state.New()
		s.StartLogging(singleLog{pick(w, w.founders...).disk})
		w.history.firstList = "0,"
		runAlone(s, "SET "+listKey+" "+w.history.firstList)
	}
	for _, m := range w.machines {
		m.start()
	}
}

func simulate(t *testing.T, seed uint64) *world {
	cryptotest.SetGlobalRandom(t, seed)
	w := newWorld(t, seed)
	defer func() {
		if cause := recover(); cause != nil {
			w.failf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	w.populate()
	w.found()
	if w.chance(0.8) { // or else the faults strike init too
		w.await(w.convergence)
	}
	for range 3 {
		w.addClient(0.02, appendItem, appendItem, readList, setRegister, readRegister, addEvent, addEvent, readScore, setExpiring, publish)
	}
	w.addClient(0.02, readList, readRegister, readScore)
	w.addClient(0.7, readList, readList, readList, readScore)
	w.startFaults()
	w.runFor(faultTime)

	w.stopFaults()
	w.await(func() error { return unless(w.clients == 0, "a client gets no answer") })
	w.checkDigests()
	w.checkUpgrade()
	w.checkHistory()
	w.checkDigests()
	return w
}

func seedsToRun() int {
	switch {
	case *seedCount > 0:
		return *seedCount
	case isRace:
		return 3
	case testing.Short():
		return 8
	}
	return 300
}

func TestASeedRepeatsExactly(t *testing.T) {
	first := seed.For(t)
	trace := func(seed uint64) uint64 { return simulate(t, seed).trace.Sum64() }
	var previous uint64
	for i := range uint64(3) {
		once, again := trace(first+i), trace(first+i)
		if once != again || once == previous {
			t.Errorf("seed %d gives the traces %x and %x, and the seed before it %x", first+i, once, again, previous)
		}
		previous = once
	}
}

func TestSetKeepsItsPromisesAmidFaults(t *testing.T) {
	first := seed.For(t)
	for i := range uint64(seedsToRun()) {
		t.Run(fmt.Sprint(first+i), func(t *testing.T) {
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("to see this run alone: RANKD_SEED=%d go test -run Promises -seeds 1 -story", first+i)
				}
			})
			simulate(t, first+i)
		})
	}
}
