package simulation

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rankd/rankd/internal/commit/replica"
)

// An operator is what the one who runs the set knows.
type operator struct {
	set uint64
	// removals counts those that may yet take effect.
	removals int
	wiped    []uint64 // IDs
}

func unless(isSo bool, otherwise string) error {
	if isSo {
		return nil
	}
	return errors.New(otherwise)
}

// target returns a node that believes that it leads, or else any.
func (w *world) target() *machine {
	leaders := slices.DeleteFunc(slices.Clone(w.machines), func(m *machine) bool { return m.process == nil || m.process.view.Term == nil })
	if len(leaders) == 0 {
		leaders = w.machines
	}
	return pick(w, leaders...)
}

// ask has a node do something, if it is up.
func (w *world) ask(m *machine, what string, request func(n *replica.Node, done func(error))) {
	if p := m.process; p != nil {
		p.step(func() {
			w.note("%s is asked to %s", m, what)
			request(p.node, func(err error) { w.note("%s was asked to %s: %v", m, what, err) })
		})
	}
}

// found runs init, often on two nodes at once, until there is a set.
func (w *world) found() {
	if w.operator.set == 0 {
		for range pick(w, 1, 2) {
			w.ask(pick(w, w.founders...), "init", (*replica.Node).Init)
		}
		w.after(w.upTo(300*ms), w.found)
	}
}

func (p *process) checkSet() {
	o := &p.world.operator
	if set := p.node.Status().Set; o.set == 0 {
		o.set = set
	} else if set != 0 && set != o.set {
		p.world.failf("%s is in a second set", p)
	}
}

// agreement returns the status of a leader, if all its members are voters that are up, and know the same members.
func (w *world) agreement() (leader replica.Status, _ error) {
	for _, m := range w.machines {
		if p := m.process; p != nil && p.view.Term != nil && p.node.Status().RaftTerm > leader.RaftTerm {
			leader = p.node.Status()
		}
	}
	for _, member := range leader.Members {
		p := w.machineAt(member.Addr).process
		if p == nil || member.Suffrage != replica.Voter {
			return leader, fmt.Errorf("%s is down, or no voter", member.Addr)
		}
		s := p.node.Status()
		if s.ID != member.ID || !slices.EqualFunc(s.Members, leader.Members, func(a, b replica.MemberStatus) bool { return a.Member == b.Member }) {
			return leader, fmt.Errorf("%s does not know the members", member.Addr)
		}
	}
	return leader, unless(leader.Term != nil, "there is no leader")
}

// convergence returns what keeps the members from serving the same entries, or nil.
func (w *world) convergence() error {
	leader, err := w.agreement()
	if err != nil {
		return err
	}
	for _, member := range leader.Members {
		p := w.machineAt(member.Addr).process
		if s := p.node.Status(); s.Applied != leader.Applied || member.Match != s.Applied || s.Refusal != nil || !p.isIdle() {
			return fmt.Errorf("%s is behind", p)
		}
	}
	return nil
}

func (p *process) isIdle() bool {
	return !p.isLocked && !slices.ContainsFunc(p.lanes[:], func(jobs []func() func()) bool { return len(jobs) > 0 })
}

func (w *world) checkDigests() {
	w.await(w.convergence)
	leader, _ := w.agreement()
	want := w.machineAt(leader.Addr).process.node.State.Digest()
	for _, member := range leader.Members {
		if got := w.machineAt(member.Addr).process.node.State.Digest(); got != want {
			w.failf("the digest of %s differs from that of the leader, %s", member.Addr, leader.Addr)
		}
	}
}

// checkUpgrade restarts every node with the new release, which must raise the set's format.
func (w *world) checkUpgrade() {
	for _, m := range w.machines {
		w.upgrade(m)
	}
	w.await(func() error {
		leader, err := w.agreement()
		return errors.Join(err, unless(leader.Format == newFormat, "the format does not rise"))
	})
}
