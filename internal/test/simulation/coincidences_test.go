package simulation

import (
	"slices"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/rankd/rankd/internal/commit/replica"
)

// These faults are coincidences that chance alone would seldom bring about.

// restartFollowers has the nodes on which a lease rests forget it, while another is campaigning.
func (w *world) restartFollowers(*machine) {
	leader, rival := w.target(), pick(w, w.machines...)
	strike := func() {
		w.sever(time.Second, func(l link) bool { return l.from == leader || l.to == leader })
		for _, m := range w.machines {
			if m != leader && m != rival {
				m.crash()
				m.start()
			}
		}
	}
	w.lullUntil = w.now + 3*time.Second
	w.after(500*ms, func() {
		w.sever(2*time.Second, func(l link) bool { return l.from == leader && l.to == rival })
		w.network.onSend = func(l link, m *replica.Message) {
			if l.from == rival && m.Raft.GetType() == pb.MsgPreVote {
				w.network.onSend = nil
				w.after(0, strike)
			}
		}
	})
}

// stallTransfer has a leader go on leading after it has begun to hand over.
func (w *world) stallTransfer(successor *machine) {
	successor.pause(time.Second + w.upTo(time.Second))
	w.ask(w.target(), "transfer", func(n *replica.Node, done func(error)) { n.Transfer(successor.addr, done) })
}

func (w *world) isolateAmidChange(m *machine) {
	leader := w.target()
	pick(w, w.transfer, w.transfer, w.remove, w.add)(m)
	w.after(w.upTo(15*ms), func() { w.isolate(leader) })
}

// removeLeaderUnheard keeps the others from learning that the leader's removal has committed. That
// matters most in a set of two, so it often removes others first.
func (w *world) removeLeaderUnheard(m *machine) {
	leader := w.target()
	if status, _ := w.agreement(); len(status.Members) > 2 && w.chance(0.8) && !w.isCalm {
		w.remove(w.machineAt(pick(w, status.Members...).Addr))
		w.after(100*ms, func() { w.removeLeaderUnheard(m) })
		return
	}
	isChange := func(e *pb.Entry) bool { return e.GetType() == pb.EntryConfChangeV2 }
	w.network.onSend = func(l link, m *replica.Message) {
		if slices.ContainsFunc(m.Raft.GetEntries(), isChange) {
			w.network.onSend = nil
			l.to.pause(300 * ms)
			w.after(0, func() { w.sever(time.Second, func(l link) bool { return l.from == leader }) })
		}
	}
	w.remove(leader)
}

// relyOnStraggler lets a node fall far behind, and then leaves the leader with nobody else.
func (w *world) relyOnStraggler(*machine) {
	leader, straggler := w.target(), pick(w, w.machines...)
	const lag, length = 3 * time.Second, 8 * time.Second
	w.sever(lag, func(l link) bool { return l.to == straggler })
	w.after(lag, func() { w.sever(length, func(l link) bool { return l.to != leader && l.to != straggler }) })
}

// wipeAgain takes the folder of a node that is replacing its former self.
func (w *world) wipeAgain(m *machine) {
	before := m.disk
	w.wipe(m)
	w.echo(m)
	w.after(w.upTo(time.Second), func() {
		if m.disk != before && m.process != nil && m.process.node.Status().Applied == 0 && !w.isCalm {
			w.erase(m)
		}
	})
}

func (w *world) saveInIsolation(m *machine) {
	w.isolate(m)
	w.after(w.upTo(500*ms), func() { w.save(m) })
}
