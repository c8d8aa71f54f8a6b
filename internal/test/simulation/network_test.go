package simulation

import (
	"slices"
	"time"

	"github.com/rankd/rankd/internal/commit/replica"
)

type link struct{ from, to *machine }

// A network carries messages between nodes. Clients can always reach every node.
type network struct {
	cuts map[link]int // how many partitions sever a link
	// These are the odds for each message.
	loss, repetition, delay float64
	// echoes each deliver once more a message that was not Raft's.
	echoes []func()
	// onSend, if set, sees each message.
	onSend func(link, *replica.Message)
}

func (w *world) machineAt(addr string) *machine {
	if i := slices.IndexFunc(w.machines, func(m *machine) bool { return m.addr == addr }); i >= 0 {
		return w.machines[i]
	}
	return nil
}

func (w *world) send(l link, m *replica.Message) {
	if l.to == nil || w.network.cuts[l] > 0 || w.chance(w.network.loss) {
		return
	}
	frame := m.Encode(nil)
	if w.network.onSend != nil {
		w.network.onSend(l, m)
	}
	if m.Raft == nil {
		w.network.echoes = append(w.network.echoes, func() { w.deliver(l, frame) })
	}
	for more := true; more; more = w.chance(w.network.repetition) {
		delay := w.upTo(3 * ms)
		if w.chance(w.network.delay) {
			delay = w.upTo(pick(w, 100*ms, time.Second, 5*time.Second))
		}
		w.after(delay, func() { w.deliver(l, frame) })
	}
}

func (w *world) deliver(l link, frame []byte) {
	m, err := replica.DecodeMessage(frame)
	if err != nil && w.isForging {
		return
	}
	if err != nil {
		w.failf("%s has sent what cannot be received: %v", l.from, err)
	}
	if p := l.to.process; p != nil {
		p.step(func() {
			if r := m.Raft; *showMessages {
				w.note("%s > %s: kind %d, %v term %d index %d entries %d commit %d reject %t", l.from, l.to, m.Kind,
					r.GetType(), r.GetTerm(), r.GetIndex(), len(r.GetEntries()), r.GetCommit(), r.GetReject())
			}
			p.node.Receive(m)
		})
	}
}
