package state

import (
	"slices"
	"time"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/value/board"
)

// All are in milliseconds.
const (
	// minJump is how much the clock must gain or lose for that to count as more than drift.
	minJump = int64(time.Hour / time.Millisecond)
	// probation is the running time after which a jump is believed.
	probation = 7 * 24 * minJump
)

// A recordedTime is what the records have said of the time. It is never modified.
type recordedTime struct {
	board.Time
	running int64  // how long servers have been running, in all
	jumps   []jump // those on probation, oldest first
	// zoneRules are what Zones were made from, as they are stored.
	zoneRules map[string][]byte
}

// A jump is a step ahead that the wall clock took, and the monotonic clock did not.
type jump struct {
	size   int64
	seenAt int64 // in running time
}

// doubt returns how far the clock may be ahead.
func (t *recordedTime) doubt() (ms int64) {
	for _, j := range t.jumps {
		ms += j.size
	}
	return ms
}

// A timeStep is the effect of a reading of the clock.
type timeStep struct {
	now, running int64
	jumps        []jump
	// isReturn says that the clock has come back from a jump, so that boards go back too.
	isReturn bool
}

// step works out what a reading means, given how long the server has run since the last
// one, and how much the clock has gained on that.
func (t *recordedTime) step(now, ran, gained int64) timeStep {
	s := timeStep{now: max(now, t.Now), running: t.running + ran}
	s.jumps = slices.DeleteFunc(slices.Clone(t.jumps), func(j jump) bool { return s.running-j.seenAt >= probation })
	if gained > minJump {
		s.addJump(gained)
	}
	if gained < -minJump {
		s.now, s.isReturn = now, s.undoJumps(-gained)
	}
	if s.isReturn {
		s.now = max(now, t.Trusted)
	}
	return s
}

// addJump keeps the list short, by joining the oldest.
func (s *timeStep) addJump(size int64) {
	const most = 64
	if len(s.jumps) == most {
		s.jumps[1].size += s.jumps[0].size
		s.jumps = s.jumps[1:]
	}
	s.jumps = append(s.jumps, jump{size, s.running})
}

// undoJumps takes a step back off the latest jumps, and reports whether it is their undoing. It is
// if it about equals them, or else lands in the stretch that one skipped, as when part of that
// was real downtime. Any other step lands in time that the server has lived through.
func (s *timeStep) undoJumps(back int64) bool {
	var sum int64
	for i, j := range slices.Backward(s.jumps) {
		sum += j.size
		rest, margin := sum-back, max(minJump, sum/10)
		if rest < -margin {
			continue
		}
		if sinceLanding := s.running - j.seenAt + sum - j.size; rest > margin && back <= sinceLanding {
			return false
		}
		s.jumps = s.jumps[:i]
		if rest > 0 {
			s.jumps = append(s.jumps, jump{rest, j.seenAt})
		}
		return true
	}
	return false
}

func (s *timeStep) encode() []byte {
	var e codec.Encoder
	e.Int(s.now)
	e.Int(s.running)
	e.Bool(s.isReturn)
	for _, j := range s.jumps {
		e.Int(j.size)
		e.Int(j.seenAt)
	}
	return e.Buffer
}

// asStep returns the step that leads to t from any earlier time.
func (t *recordedTime) asStep() *timeStep {
	return &timeStep{now: t.Now, running: t.running, jumps: t.jumps}
}

func decodeTimeStep(encoded []byte) (s timeStep, _ error) {
	d := codec.NewDecoder(encoded)
	s.now, s.running, s.isReturn = d.Int(), d.Int(), d.Bool()
	for d.More() {
		j := jump{d.Int(), d.Int()}
		if j.size <= 0 {
			d.Fail()
		}
		s.jumps = append(s.jumps, j)
	}
	return s, d.Err
}

// after returns the time that a step leads to.
func (t recordedTime) after(s timeStep) *recordedTime {
	t.Now, t.running, t.jumps = s.now, s.running, s.jumps
	t.Trusted = t.Now - t.doubt()
	return &t
}

// applyTime advances every board, as a rule without touching any. It needs LockAll.
func (tx *Tx) applyTime(encoded []byte) error {
	s, err := decodeTimeStep(encoded)
	if err != nil {
		return err
	}
	old := tx.state.time.Load()
	next := old.after(s)
	// A board that caught up only later would never learn how far the time had got.
	if s.isReturn || next.Now < old.Now || next.Trusted < old.Trusted {
		tx.eachBoard(func(key []byte, b *Board) {
			if s.isReturn {
				b.UndoJump(next.Now)
				tx.Aged(key)
			}
		})
	}
	tx.state.time.Store(next)
	return nil
}
