package board

import (
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/codec"
)

// live runs a board through writes of every kind, reads, and a clock that jumps.
func (p *pair) live(steps int) {
	for range steps {
		switch n := p.IntN(100); {
		case n < 30:
			p.run(p.inGroups(p.wall))
		case n < 65:
			p.run(p.write(p.wall))
		case n < 68:
			p.run(p.alteration(p.wall))
		case n < 83:
			p.pass()
		case n < 90:
			p.disturbClock()
		default:
			p.read()
		}
	}
}

func TestWhatEventsHaveMadeIsValid(t *testing.T) {
	eachRun(t, func(t *testing.T, definition string, w workload) {
		p := newPair(t, definition, w)
		for range 40 {
			p.live(10)
			for _, b := range []*Board{p.leader, p.replica} {
				if err := reloaded(t, b).Validate(); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}

// accept returns nil for what RESTORE would refuse.
func accept(data []byte) *Board {
	defer func() { _ = recover() }()
	d := codec.NewDecoder(data)
	b, err := Decode(d)
	if err != nil || d.More() || b.Validate() != nil {
		return nil
	}
	return b
}

// useIfAccepted requires a made-up board to work on as any other does, and to stay fit for a snapshot.
func useIfAccepted(t *testing.T, data []byte, run int) {
	b := accept(data)
	if b == nil || b.clock > noon+100*365*dayLength { // which is ahead of the server's
		return
	}
	now := max(b.clock, noon)
	p := &pair{workload: newWorkload(run), t: t, leader: b, replica: accept(data), time: trustedTime(now), wall: now}
	for range 4 {
		p.live(10)
		reloaded(t, p.leader)
	}
}

func TestAlteredBoardsAreRefusedOrWork(t *testing.T) {
	if testing.Short() {
		t.Skip("hundreds of boards")
	}
	eachRun(t, func(t *testing.T, definition string, w workload) {
		p := newPair(t, definition, w)
		p.live(20 + w.IntN(200))
		original := encoded(p.leader)
		for run := range 40 {
			data := slices.Clone(original)
			for range 1 + w.IntN(2) {
				at := len(p.leader.def.encoded) + w.IntN(len(data)-len(p.leader.def.encoded))
				data[at] = pick(w, data[at]+1, data[at]-1, data[at]^byte(1<<w.IntN(8)), byte(w.IntN(256)))
			}
			useIfAccepted(t, data, run)
		}
	})
}

func FuzzUntrustedBoard(f *testing.F) {
	f.Add(encoded(busyBoard(f)))
	for n, definition := range someDefinitions {
		b, w := newBoard(f, definition), newWorkload(n)
		for range 30 {
			b.Advance(b.clock + w.pause())
			w.write(b.clock)(b)
			if strings.Contains(definition, "GROUP") {
				w.inGroups(b.clock)(b)
			}
		}
		f.Add(encoded(b))
	}
	f.Fuzz(func(t *testing.T, data []byte) { useIfAccepted(t, data, len(data)) })
}
