package simulation

import (
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/rankd/rankd/internal/commit/replica"
)

// FuzzReceive sends a node a damaged copy of a frame from a real run. Raft trusts its peers, so the
// node may then hold wrong data, or stop with an error. It must not panic.
func FuzzReceive(f *testing.F) {
	for i := range 16 {
		f.Add(uint16(i*7), uint8(i*5), []byte{byte(i + 1)})
	}
	f.Fuzz(func(t *testing.T, which uint16, fromEnd uint8, damage []byte) {
		cryptotest.SetGlobalRandom(t, 1)
		w := newWorld(t, 1)
		w.isCalm, w.isForging = true, true
		w.founders = []*machine{w.addMachine("a:1"), w.addMachine("b:1"), w.addMachine("c:1")}
		sent := 0
		w.network.onSend = func(l link, m *replica.Message) {
			sent++
			if sent != int(which%128) {
				return
			}
			frame := m.Encode(nil)
			for i, b := range damage {
				frame[len(frame)-1-(int(fromEnd)+i)%len(frame)] ^= b
			}
			w.after(0, func() { w.deliver(l, frame) })
		}
		for _, m := range w.machines {
			m.start()
		}
		w.ask(w.machines[0], "init", (*replica.Node).Init)
		w.runFor(2 * time.Second)
		if sent == 0 {
			t.Error("no frame was sent")
		}
	})
}
