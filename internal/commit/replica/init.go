package replica

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rankd/rankd/internal/state"
)

// Init makes a set of the node's peers, with its own data, and calls done once they all vote.
//
// It reserves the peers one by one in a fixed order. Of two runs at once, the one that is
// second to reach the first peer thus fails with nothing reserved.
func (n *Node) Init(done func(error)) {
	n.begin(done, func() (poll, error) {
		if n.identity.isMember {
			return nil, errors.New("this node is a member of a replica set already")
		}
		f := &founding{node: n, set: randomID(), addrs: slices.Compact(slices.Sorted(slices.Values(append([]string{n.Addr}, n.Peers...))))}
		f.membership = Membership{Format: n.Format, IsForming: true}
		n.request.onAnswer = f.takeAnswer
		return f.poll, nil
	})
}

// A founding is a run of Init.
type founding struct {
	node       *Node
	set        uint64
	addrs      []string
	membership Membership // those that have been reserved
	question   *question
	err        error
	deadline   time.Duration // once they all have been
}

func (f *founding) poll() (bool, error) {
	n, next := f.node, len(f.membership.Members)
	if f.err == nil && next < len(f.addrs) {
		if f.question == nil {
			f.question = n.newQuestion(f.addrs[next], Message{Kind: kindReserve, Subject: f.set, Number: uint64(next)})
		}
		f.err = n.ask(f.question)
	}
	switch {
	case f.err != nil:
		for _, addr := range f.addrs[:min(next+1, len(f.addrs))] {
			n.send(addr, &Message{Kind: kindRelease, Subject: f.set})
		}
		return true, f.err
	case next < len(f.addrs):
	case f.deadline == 0:
		f.deadline = n.Host.Now() + catchUpTime
		n.queueForming(f)
	case n.Host.Now() > f.deadline:
		return true, errors.New("the replica set is made, but not all of its members have the data yet: see its status")
	}
	return n.identity.isMember && !n.membership.IsForming && n.view.Leader != "" && n.view.Refusal == nil, nil
}

func (f *founding) takeAnswer(m *Message) {
	next := len(f.membership.Members)
	if m.Kind != kindReserved || m.Subject != f.set || m.Number != uint64(next) || next == len(f.addrs) {
		return
	}
	switch addr := f.addrs[next]; {
	case m.FromAddr != addr:
		f.err = fmt.Errorf("the node at %s advertises %.80q: list each peer as it advertises itself", addr, m.FromAddr)
	case m.Text != "":
		f.err = fmt.Errorf("%s %.200s", addr, m.Text)
	default:
		f.membership, f.question = f.membership.with(Member{m.From, addr, Voter}), nil
		f.membership.Format = min(f.membership.Format, m.Format)
	}
}

func (n *Node) receiveReserve(m *Message) {
	answer, id := &Message{Kind: kindReserved, Subject: m.Subject, Number: m.Number}, &n.identity
	switch err := unfitness(n.isEmpty || m.From == id.node, false); {
	case id.isMember:
		answer.Text = "is a member of a replica set already"
	case err != nil:
		answer.Text = err.Error() + ", or run init there"
	case id.set != 0 && id.reservedBy != m.FromAddr:
		answer.Text = fmt.Sprintf("is reserved by an init on %s: let that finish, or run it there again", id.reservedBy)
	default:
		id.set, id.reservedBy = m.Subject, m.FromAddr
		n.queueIdentity(func() { n.send(m.FromAddr, answer) })
		return
	}
	n.send(m.FromAddr, answer)
}

func (n *Node) release(set uint64) {
	if id := &n.identity; !id.isMember && id.set == set {
		id.set, id.reservedBy = 0, ""
		n.queueIdentity(nil)
	}
}

func (n *Node) queueForming(f *founding) {
	n.writes = append(n.writes, logWrite{task: func() (func() error, func()) {
		var found *Loader
		id, err := n.identity, errors.New("another init has taken this node over")
		work := func() error {
			if id.set == f.set {
				found, err = form(n.Disk, n.State, id, f.membership)
			}
			return nil // it is not tried again
		}
		return work, func() {
			f.err = err
			if err != nil {
				return
			}
			n.identity = found.identity
			if err := errors.Join(n.startRaft(found), n.raft.Campaign()); err != nil {
				n.fail(err)
			}
		}
	}})
}

// form makes a state that of a new set, as a snapshot at index 1. Until the identity says so
// too, that is only a single server's data.
func form(disk Disk, s *state.State, id identity, members Membership) (*Loader, error) {
	checkpoint, err := s.Checkpoint(func() {})
	if err != nil {
		return nil, err
	}
	defer checkpoint.Release(true)
	found := NewLoader(nil)
	found.snapshot = snapshotMeta{set: id.set, index: 1, term: 1, file: randomID(), membership: members}
	position := disk.Cut()
	if err := disk.Append(id.record()); err != nil {
		return nil, err
	}
	if err := writeCheckpoint(disk, position, found.snapshot, checkpoint); err != nil {
		return nil, err
	}
	id.isMember, id.reservedBy = true, ""
	return found, errors.Join(disk.Append(id.record()), disk.Sync(), found.become(id))
}
