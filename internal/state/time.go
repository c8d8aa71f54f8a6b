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
	// tolerance is how far off a clock may be that has come back.
	tolerance = int64(5 * time.Minute / time.Millisecond)
)

// A recordedTime is what the records have said of the time. It is never modified.
type recordedTime struct {
	board.Time
	running int64  // how long servers have been running, in all
	jumps   []jump // those on probation, oldest first
	// zoneRules are what Zones were made from, as they are stored.
	zoneRules map[string][]byte
}

// A jump is a step of the wall clock that the monotonic clock did not take.
type jump struct {
	size   int64 // below 0 if the clock was set back
	seenAt int64 // in running time
}

// doubt returns how far the clock may be ahead.
func (t *recordedTime) doubt() (ms int64) {
	for _, j := range t.jumps {
		ms += max(j.size, 0)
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
	switch remaining, unexplained := cancel(s.jumps, gained); {
	case gained > minJump:
		s.jumps = remaining
		if unexplained > minJump {
			s.addJump(unexplained)
		}
	case gained >= -minJump:
	case unexplained >= -tolerance:
		s.now, s.jumps, s.isReturn = max(now, t.Trusted), remaining, true
	default:
		s.now = now
		s.addJump(gained)
	}
	return s
}

// cancel sets a step of the clock off against the latest jumps that went the other way, and
// returns what is left of both.
func cancel(jumps []jump, size int64) ([]jump, int64) {
	jumps = slices.Clone(jumps)
	for len(jumps) > 0 && size != 0 {
		last := &jumps[len(jumps)-1]
		if last.size > 0 == (size > 0) {
			break
		}
		if rest := last.size + size; rest > 0 == (last.size > 0) && max(rest, -rest) > tolerance {
			last.size = rest
			return jumps, 0
		}
		size += last.size
		jumps = jumps[:len(jumps)-1]
		if size > 0 == (last.size > 0) {
			return jumps, 0
		}
	}
	return jumps, size
}

// addJump joins jumps that come in quick succession, which keeps the list short.
func (s *timeStep) addJump(size int64) {
	if n := len(s.jumps); n > 0 && s.jumps[n-1].size > 0 == (size > 0) && s.running-s.jumps[n-1].seenAt < minJump {
		size += s.jumps[n-1].size
		s.jumps = s.jumps[:n-1]
	}
	s.jumps = append(s.jumps, jump{size, s.running})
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
		s.jumps = append(s.jumps, jump{d.Int(), d.Int()})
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
