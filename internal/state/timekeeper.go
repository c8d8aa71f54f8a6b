package state

import (
	"bytes"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/period"
)

// Clocks are where a node's time comes from.
type Clocks struct {
	// Wall tells Unix milliseconds, and may be wrong.
	Wall func() int64
	// Monotonic tells milliseconds of running time, from any origin.
	Monotonic func() int64
	// IsExact says that Wall is never wrong, so that no step of it is a jump.
	IsExact bool
}

// read tells both for one instant, even if the process is paused in between.
func (c *Clocks) read() (wall, monotonic int64) {
	const moment = 1000
	for {
		monotonic, wall = c.Monotonic(), c.Wall()
		if c.Monotonic()-monotonic < moment {
			return wall, monotonic
		}
	}
}

// A Timekeeper turns the clock into records, on the node that takes writes. One record a
// minute advances every board. It also tells a jump of the clock from the passage of time,
// so that boards keep what only the jump has taken from them. It is safe for concurrent use.
type Timekeeper struct {
	state  *State
	clocks Clocks
	logger *slog.Logger

	// origin is what Wall should tell when Monotonic tells 0.
	origin       atomic.Int64
	jumps        atomic.Int64
	hiddenMemory atomic.Int64

	mu         sync.Mutex
	tx         *Tx
	recordedAt int64 // by Monotonic
}

// NewTimekeeper returns one that may be used once the state is loaded and logs.
func (s *State) NewTimekeeper(clocks Clocks, logger *slog.Logger) *Timekeeper {
	return &Timekeeper{state: s, clocks: clocks, logger: logger}
}

// Resume is called before the node begins to take writes. All the time since the latest record
// then counts as gained by the clock.
func (k *Timekeeper) Resume() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.tx = k.state.NewTx(nil)
	k.tx.LockAll()
	defer k.tx.Unlock()
	last := k.state.time.Load().Now
	switch {
	case k.tx.Census().Timed == 0:
		last = max(last, k.clocks.Wall())
	case last == 0: // the boards are older than any record of the time
		k.tx.eachBoard(func(_ []byte, b *Board) { last = max(last, b.Clock()) })
	}
	k.recordedAt = k.clocks.Monotonic()
	k.origin.Store(last - k.recordedAt)
	k.state.timekeeper.Store(k)
}

// CatchUp follows Resume once records can be made, and comes before any client's write.
func (k *Timekeeper) CatchUp() {
	k.mu.Lock()
	k.tx.LockAll()
	k.recordZones()
	k.measureHidden()
	k.tx.Unlock()
	k.mu.Unlock()
	k.Tick()
}

// recordZones has the rules of every zone in use recorded, as this machine knows them.
func (k *Timekeeper) recordZones() {
	tx, t := k.tx, k.state.time.Load()
	names := slices.Collect(maps.Keys(t.zoneRules))
	if len(names) == 0 { // boards are without them only after an upgrade or a repair
		tx.eachBoard(func(_ []byte, b *Board) { names = append(names, b.Definition().Calendar.Zone.String()) })
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		zone, err := period.LoadZone(name)
		if err != nil {
			continue // the recorded rules stay in force
		}
		if rules := encodeZone(zone); !bytes.Equal(rules, t.zoneRules[name]) && tx.Reserve(RecordSize(rules)) == nil {
			tx.recordWhole(opZone, []byte(name), rules)
			_ = tx.applyZone(name, rules) // which were just encoded
		}
	}
}

// gain returns how far a reading of the wall clock is ahead of where running time puts it.
func (k *Timekeeper) gain(wall int64) int64 { return wall - k.origin.Load() - k.clocks.Monotonic() }

// BoardTime returns the present as boards may take it: no earlier than the recorded time, and
// without any jump that has yet to be recorded.
func (tx *Tx) BoardTime() int64 {
	now, recorded := tx.Now(), tx.state.time.Load().Now
	if now-recorded <= minJump {
		return max(now, recorded)
	}
	if k := tx.state.timekeeper.Load(); k != nil && !k.clocks.IsExact {
		if gained := k.gain(now); gained > minJump {
			return max(now-gained, recorded)
		}
	}
	return now
}

// NoticeJump is Tick, but only if the clock has jumped. The caller must hold no lock.
func (k *Timekeeper) NoticeJump() {
	if isJump(k.gain(k.clocks.Wall())) {
		k.Tick()
	}
}

func isJump(gained int64) bool { return max(gained, -gained) > minJump }

// Tick records the time if that is due. The caller must hold no lock.
func (k *Timekeeper) Tick() {
	const minute = int64(time.Minute / time.Millisecond)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.tx == nil { // it has never led
		return
	}
	t, now := k.state.time.Load(), k.clocks.Wall()
	if isJump(k.gain(now)) || now/minute > t.Now/minute && (len(t.jumps) > 0 || k.state.Census().Timed > 0) {
		k.record()
	}
}

func (k *Timekeeper) record() {
	tx := k.tx
	mayRecord := tx.reserveSpare(0) // which spares a node that cannot a stop of every client
	tx.Unlock()
	if !mayRecord {
		return
	}
	tx.LockAll()
	defer tx.Unlock()
	old := k.state.time.Load()
	now, running := k.clocks.read()
	gained := now - k.origin.Load() - running
	if k.clocks.IsExact {
		gained = min(gained, 0)
	}
	step := old.step(now, running-k.recordedAt, gained)
	encoded := step.encode()
	mayRecord = tx.reserveSpare(len(encoded))
	if !mayRecord {
		return
	}
	tx.recordWhole(opTime, encoded)
	_ = tx.applyTime(encoded) // which was just encoded
	k.recordedAt = running
	k.origin.Store(step.now - running)

	if k.state.time.Load().doubt() != old.doubt() {
		k.measureHidden()
	}
	if isJump(gained) && tx.Census().Timed > 0 {
		k.report(time.Duration(gained)*time.Millisecond, step.isReturn)
	}
}

func (k *Timekeeper) measureHidden() {
	size := 0
	if k.state.time.Load().doubt() > 0 {
		k.tx.eachBoard(func(_ []byte, b *Board) { size += b.HiddenSize() })
	}
	k.hiddenMemory.Store(int64(size))
}

func (k *Timekeeper) report(gained time.Duration, isReturn bool) {
	switch by := gained.Abs().Round(time.Second); {
	case gained > 0:
		k.jumps.Add(1)
		k.logger.Warn("the clock has jumped ahead, or the server was down: boards keep what that hides for 7 days",
			"by", by, "hidden_bytes", k.hiddenMemory.Load())
	case isReturn:
		k.logger.Warn("the clock has come back from a jump: boards have again what it hid", "by", by)
	default:
		k.logger.Warn("the clock has been set back: boards wait until it reaches their time", "by", by)
	}
}

// Jumps returns how many this node has seen, and about how many bytes were hidden when
// the doubt about the clock last changed.
func (k *Timekeeper) Jumps() (seen, hiddenMemory int64) { return k.jumps.Load(), k.hiddenMemory.Load() }

// Sweep does a step of the work that time has made due, and reports whether there was any.
// Where nothing can be recorded it only frees what the records have already ended.
// The transaction must hold no lock.
func (tx *Tx) Sweep() (worked bool) {
	t := tx.state.time.Load()
	sweep := keyspace.Sweep{
		Now: t.Now, Trusted: t.Trusted, Doubt: t.Now - t.Trusted,
		MayExpire: func(key []byte) bool { return tx.Reserve(RecordSize(key)) == nil },
	}
	if tx.Reserve(1) == nil {
		sweep.Now = tx.BoardTime()
	}
	tx.Unlock()
	sweep.Maintain = func(key []byte) bool {
		b := tx.Board(key)
		if b.FreeAt() <= t.Trusted { // so that what it frees leaves the disk too
			tx.state.noteUnsaved()
		}
		b.Maintain(sweep.Now)
		return b.ChangesAt() > sweep.Now // or else the log has just filled up
	}
	return sweep.Run(&tx.Tx)
}
