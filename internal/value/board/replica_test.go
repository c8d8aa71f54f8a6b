package board

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// A pair is a leader, which is read and maintained at every turn, and a replica, which
// is given journals and no more Times than it must be.
type pair struct {
	workload
	t               *testing.T
	leader, replica *Board
	time            *Time
	wall            int64
	doubt           int64 // how much of the wall clock may be false
}

func newPair(t *testing.T, definition string, w workload) *pair {
	p := &pair{workload: w, t: t, leader: newBoard(t, definition), replica: New(), time: trustedTime(noon), wall: noon}
	p.ship()
	return p
}

func TestStateIsAFunctionOfJournalsAndTimes(t *testing.T) {
	shared := func() string {
		return fmt.Sprint(noRare, noRecent, noBucket, noSheet, noTimeline, noExtra, noExceptions, *nobody)
	}
	defer func(before string) {
		requireSame(t, "the defaults that boards share", []string{shared()}, []string{before})
	}(shared())
	eachRun(t, func(t *testing.T, definition string, w workload) {
		p := newPair(t, definition, w)
		for range 600 {
			switch n := w.IntN(100); {
			case n < 35 && (strings.Contains(definition, "GROUP") || n < 3):
				p.run(w.inGroups(p.wall))
			case n < 55:
				p.run(w.write(p.wall))
			case n < 58:
				p.run(w.alteration(p.wall))
			case n < 75:
				p.pass()
			case n < 82:
				p.disturbClock()
			case n < 85:
				p.replica = reloaded(t, p.replica)
			case n < 92:
				p.read()
			default:
				p.compare()
			}
		}
		p.compare()
	})
}

func (p *pair) ship() {
	if journal := journalOf(p.leader); len(journal) > 0 {
		if err := p.replica.Replay(p.time, journal); err != nil {
			p.t.Fatal(err)
		}
	}
}

func (p *pair) run(w write) {
	p.leader.CatchUp(p.time)
	p.leader.Advance(p.wall)
	w(p.leader)
	p.ship()
}

// read requires a read to change state just if it says so.
func (p *pair) read() {
	p.leader.CatchUp(p.time)
	before, changes := facts(p.leader), p.wall >= p.leader.ChangesAt()
	p.leader.Advance(p.wall)
	answers(p.leader)
	if journalled := p.leader.journal != nil && len(p.leader.journal.Buffer) > 0; journalled != changes {
		p.t.Fatalf("a change was due: %t, but one was journalled: %t", changes, journalled)
	}
	if !changes {
		requireSame(p.t, "the facts around a read", facts(p.leader), before)
	}
	p.ship()
}

func (p *pair) pass() {
	p.wall += p.pause()
	if p.IntN(4) > 0 {
		p.record(max(p.time.Trusted, p.wall-p.doubt), p.time.Zones)
	}
}

func (p *pair) record(trusted int64, zones map[string]*time.Location) {
	p.time = &Time{p.wall, trusted, zones}
	p.leader.CatchUp(p.time)
	for steps := p.IntN(9); steps > 0; steps-- {
		p.leader.Maintain(p.wall)
	}
}

func (p *pair) eachCaughtUp(use func(*Board)) {
	for _, b := range []*Board{p.leader, p.replica} {
		b.CatchUp(p.time)
		use(b)
	}
}

func (p *pair) disturbClock() {
	trusted, zones := p.time.Trusted, p.time.Zones
	switch n := p.IntN(12); {
	case n < 5:
		jump := pick[int64](p.workload, 2*hourLength, 7*hourLength, 30*hourLength, yearLength)
		p.wall, p.doubt = p.wall+jump, p.doubt+jump
	case n < 8: // back, perhaps only part of the way
		p.doubt = pick(p.workload, 0, 0, (p.wall-trusted)/2)
		p.wall = trusted + p.doubt + p.pause()
		p.eachCaughtUp(func(b *Board) { b.UndoJump(p.wall) })
	case n < 9:
		trusted, p.doubt = p.wall, 0
	case n < 11: // set back
		p.eachCaughtUp(func(*Board) {})
		p.wall -= 3 * p.pause()
		trusted = min(trusted, p.wall)
	default:
		p.eachCaughtUp(func(*Board) {})
		zones = map[string]*time.Location{"Europe/Berlin": time.FixedZone("", 1800*p.IntN(9))}
	}
	p.record(trusted, zones)
	if p.IntN(4) == 0 {
		p.run(func(b *Board) { _ = b.Rewind(p.wall) })
	}
}

func (p *pair) compare() {
	replica := p.replica.Clone() // so that the replica itself stays behind
	defer replica.Release()
	replica.CatchUp(p.time)
	p.leader.CatchUp(p.time)
	requireSame(p.t, "the facts", facts(replica), facts(p.leader))
	if got, want := replica.ChangesAt(), p.leader.ChangesAt(); got != want {
		p.t.Fatalf("the replica changes at %d, and the leader at %d", got, want)
	}
	requireSame(p.t, "the answers", answers(replica), answers(p.leader))

	// What FreeAt asks for is all that there is to free.
	maintainFully(p.leader, p.wall)
	fresh := reloaded(p.t, p.leader)
	fresh.CatchUp(p.time)
	requireSame(p.t, "the answers after a reload", answers(fresh), answers(p.leader))
	if p.leader.rare.league != nil { // which keeps some names until a result is trusted
		return
	}
	if got, want := [...]int{p.leader.Len(), p.leader.recent.ids.len(), p.leader.recent.offs.len()}, [...]int{fresh.Len(), fresh.recent.ids.len(), fresh.recent.offs.len()}; got != want {
		p.t.Fatalf("the leader has %v names, IDs and OFFs, and needs %v", got, want)
	}
}
