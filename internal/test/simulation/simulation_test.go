package simulation

import (
	"flag"
	"fmt"
	"runtime/debug"
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/rankd/rankd/internal/commit/replica"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/test/seed"
)

var (
	seedCount    = flag.Int("seeds", 0, "how many seeds to simulate, from $RANKD_SEED up")
	showTrace    = flag.Bool("story", false, "log what happens in each run")
	showMessages = flag.Bool("messages", false, "add every message between nodes to the trace")
)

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

// simulate has a script make faults, and then checks that the set recovers and has kept its promises.
func simulate(t *testing.T, seed uint64, script func(*world)) *world {
	cryptotest.SetGlobalRandom(t, seed)
	w := newWorld(t, seed)
	defer func() {
		if cause := recover(); cause != nil {
			w.failf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	w.populate()
	w.found()
	script(w)
	w.stopFaults()
	w.await(func() error { return unless(w.clients == 0, "a client gets no answer") })
	w.checkDigests()
	w.checkUpgrade()
	w.checkHistory()
	w.checkDigests()
	return w
}

func serveAmidFaults(w *world) {
	if w.chance(0.9) { // or else the faults strike init too
		w.await(w.convergence)
	}
	for range 3 {
		w.addClient(0.02, appendItem, appendItem, readList, setRegister, readRegister, addEvent, addEvent, readScore, setExpiring, publish)
	}
	w.addClient(0.02, readList, readRegister, readScore)
	w.addClient(0.7, readList, readList, readList, readScore)
	w.startFaults()
	w.runFor(15 * time.Second)
}

func initAmidFaults(w *world) {
	w.network.loss, w.network.repetition, w.network.delay = pick(w, 0, 0.2), 0.7, pick(w, 0.1, 0.5)
	for range pick(w, 0, 2, 6) {
		pick(w, w.cutPower, w.cutPower, w.fillDisk, w.pause, w.initAgain)(pick(w, w.founders...))
		w.runFor(w.upTo(100 * ms))
	}
	w.runFor(time.Second)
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
	trace := func(seed uint64) uint64 { return simulate(t, seed, serveAmidFaults).trace.Sum64() }
	var previous uint64
	for i := range uint64(3) {
		once, again := trace(first+i), trace(first+i)
		if once != again || once == previous {
			t.Errorf("seed %d gives the traces %x and %x, and the seed before it %x", first+i, once, again, previous)
		}
		previous = once
	}
}

func TestSetKeepsItsPromisesAmidFaults(t *testing.T) { simulateEachSeed(t, serveAmidFaults) }
func TestInitMakesOneSetAmidFaults(t *testing.T)     { simulateEachSeed(t, initAmidFaults) }

// Back amid the first replacement, the two survivors would need the vote of a node that is gone.
func TestAReplacementOutlastsAPowerCut(t *testing.T) {
	first := seed.For(t)
	for i := range uint64(10) {
		simulate(t, first+i, func(w *world) {
			w.await(w.convergence)
			if len(w.founders) != 3 {
				return
			}
			w.wipe(w.founders[0])
			w.await(w.convergence)
			w.runFor(200 * ms)
			w.wipe(w.founders[1])
			for _, m := range w.machines {
				m.crash()
			}
		})
	}
}

func TestANodeThatIsWipedWhileItIsAddedJoins(t *testing.T) {
	simulate(t, seed.For(t), func(w *world) {
		w.await(w.convergence)
		added := w.addMachine("z:1")
		added.format = newFormat
		added.start()
		w.network.onSend = func(l link, m *replica.Message) {
			if l.to == added && m.Raft != nil {
				w.network.onSend = nil
				w.after(0, func() { w.erase(added) })
			}
		}
		leader, _ := w.agreement()
		w.ask(w.machineAt(leader.Addr), "add", func(n *replica.Node, done func(error)) { n.Add(added.addr, done) })
		w.runFor(time.Second)
	})
}

func simulateEachSeed(t *testing.T, script func(*world)) {
	first, test := seed.For(t), t.Name()
	for i := range uint64(seedsToRun()) {
		t.Run(fmt.Sprint(first+i), func(t *testing.T) {
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("to see this run alone: RANKD_SEED=%d go test -run %s -seeds 1 -story", first+i, test)
				}
			})
			simulate(t, first+i, script)
		})
	}
}
