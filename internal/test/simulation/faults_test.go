package simulation

import (
	"errors"
	"slices"
	"time"

	"github.com/rankd/rankd/internal/commit/replica"
)

// faults are each given a victim, which is more often than not the leader.
var faults = []func(*world, *machine){
	(*world).isolate, (*world).isolate, (*world).partition, (*world).disturbNetwork, (*world).echo,
	(*world).crash, (*world).crashAll, (*world).cutPower, (*world).stop, (*world).upgrade, (*world).pause,
	(*world).skewClock, (*world).fillDisk, (*world).wipe, (*world).lull,
	(*world).save, (*world).transfer, (*world).add, (*world).remove, (*world).initAgain,
	(*world).restartFollowers, (*world).isolateAmidChange, (*world).removeLeaderUnheard,
	(*world).relyOnStraggler, (*world).stallTransfer, (*world).wipeAgain, (*world).saveInIsolation,
}

// startFaults draws from only some kinds, as one can hide the effects of another.
func (w *world) startFaults() {
	var chosen []func(*world, *machine)
	for range pick(w, 2, 4, 8, 30) {
		chosen = append(chosen, pick(w, faults...))
	}
	gap := pick(w, 300*ms, time.Second, 2*time.Second)
	var next func()
	next = func() {
		if !w.isCalm {
			pick(w, chosen...)(w, pick(w, w.target(), pick(w, w.machines...)))
			w.after(w.upTo(pick(w, 20*ms, gap, gap)), next)
		}
	}
	w.after(w.upTo(gap), next)
}

func (w *world) stopFaults() {
	w.note("the faults stop")
	w.isCalm, w.network = true, network{cuts: map[link]int{}}
	for _, m := range w.machines {
		m.disk.isFull, m.disk.isTroubled, m.disk.stepsLeft = false, false, 0
	}
}

func (w *world) faultLength() time.Duration {
	return w.upTo(pick(w, time.Second, 2*time.Second, 7*time.Second))
}

// sever cuts some links for a while.
func (w *world) sever(length time.Duration, isCut func(link) bool) {
	if w.isCalm {
		return
	}
	cuts := w.network.cuts
	for _, from := range w.machines {
		for _, to := range w.machines {
			if l := (link{from, to}); from != to && isCut(l) {
				w.note("%s cannot reach %s for %v", from, to, length)
				cuts[l]++
				w.after(length, func() { cuts[l]-- })
			}
		}
	}
}

// isolate cuts a node off one way, or both.
func (w *world) isolate(m *machine) {
	isMute := w.chance(0.75)
	isDeaf := !isMute || w.chance(0.7)
	w.sever(w.faultLength(), func(l link) bool { return isMute && l.from == m || isDeaf && l.to == m })
}

func (w *world) partition(m *machine) {
	other := pick(w, w.machines...)
	isInside := func(x *machine) bool { return x == m || x == other }
	w.sever(w.faultLength(), pick(w,
		func(l link) bool { return isInside(l.from) != isInside(l.to) },
		func(l link) bool { return isInside(l.from) && isInside(l.to) },
		func(link) bool { return w.chance(0.4) }))
}

func (w *world) disturbNetwork(*machine) {
	n := &w.network
	n.loss, n.repetition, n.delay = pick(w, 0, 0.02, 0.3), pick(w, 0, 0.02, 0.3), pick(w, 0, 0.02, 0.3)
	w.note("the network loses %v, repeats %v and delays %v", n.loss, n.repetition, n.delay)
}

// echo repeats messages from any time before, whose senders may be long gone.
func (w *world) echo(*machine) {
	for range min(len(w.network.echoes), 10) {
		w.after(w.upTo(time.Second), pick(w, w.network.echoes...))
	}
}

func (w *world) crash(m *machine) { m.crash() }

// stop is SIGTERM. A node that never finished halting would keep the set from recovering.
func (w *world) stop(m *machine) {
	p := m.process
	w.ask(m, "stop", func(n *replica.Node, done func(error)) {
		n.Transfer("", func(err error) {
			done(err)
			p.after(0, func() { n.Halt(func() { p.after(0, m.crash) }) })
		})
	})
}

func (w *world) crashAll(spared *machine) {
	for _, m := range w.machines {
		if m != spared || w.chance(0.5) {
			m.crash()
		}
	}
}

func (w *world) cutPower(m *machine) { m.disk.stepsLeft = 1 + w.random.IntN(12) }

func (w *world) upgrade(m *machine) {
	m.crash()
	m.format = newFormat
}

func (w *world) pause(m *machine) { m.pause(w.faultLength()) }

func (w *world) skewClock(m *machine) {
	most := pick(w, time.Minute, 5*time.Hour)
	m.skew = w.upTo(2*most) - most
	w.note("%s has a clock that is off by %v", m, m.skew)
}

func (w *world) fillDisk(m *machine) {
	d := m.disk
	d.isFull, d.isTroubled = w.chance(0.5), true
	w.note("%s has a troubled disk, full %t", m, d.isFull)
	w.after(w.faultLength(), func() { d.isFull, d.isTroubled = false, false })
}

// wipe takes one member's folder, and only if the set is whole and can spare it.
func (w *world) wipe(m *machine) {
	leader, err := w.agreement()
	if err == nil && len(leader.Members)-w.operator.removals >= 3 && m.process != nil {
		w.erase(m)
	}
}

func (w *world) erase(m *machine) {
	w.note("%s is wiped", m)
	w.operator.wiped = append(w.operator.wiped, m.process.node.Status().ID)
	w.upgrade(m) // as the set's format may be about to rise
	m.disk = new(disk)
}

func (w *world) save(m *machine)      { w.ask(m, "save", (*replica.Node).Save) }
func (w *world) initAgain(_ *machine) { w.ask(pick(w, w.founders...), "init", (*replica.Node).Init) }

func (w *world) transfer(m *machine) {
	to := pick(w, "", pick(w, w.machines...).addr)
	w.ask(w.target(), "transfer", func(n *replica.Node, done func(error)) { n.Transfer(pick(w, to, m.addr), done) })
}

func (w *world) add(*machine) {
	w.ask(w.target(), "add", func(n *replica.Node, done func(error)) { n.Add(pick(w, w.machines...).addr, done) })
}

// remove waits while a wiped folder is still a member, which it could turn into half of the set.
func (w *world) remove(m *machine) {
	o := &w.operator
	w.ask(w.target(), "remove", func(n *replica.Node, done func(error)) {
		if slices.ContainsFunc(n.Status().Members, func(m replica.MemberStatus) bool { return slices.Contains(o.wiped, m.ID) }) {
			return
		}
		o.removals++
		n.Remove(m.addr, func(err error) {
			if err == nil || errors.Is(err, replica.ErrNotLeader) || errors.Is(err, replica.ErrBusy) {
				o.removals--
			}
			done(err)
		})
	})
}

func (w *world) lull(*machine) { w.lullUntil = w.now + w.faultLength() }
