package simulation

import (
	"time"

	"github.com/rankd/rankd/internal/base/persist"
)

const (
	oldFormat = persist.Version
	newFormat = oldFormat + 1
)

// epoch is a few seconds before the hour, so that boards roll over in each run.
var epoch = time.Date(2030, 1, 1, 11, 59, 50, 0, time.UTC)

// A machine is what outlasts a process.
type machine struct {
	world   *world
	addr    string
	disk    *disk
	format  uint64
	process *process // nil while it is down

	skew        time.Duration // of the wall clock
	rate        float64       // of the monotonic clock
	pausedUntil time.Duration

	shown     int             // the longest list that it has shown
	delivered map[string]bool // the messages that its subscribers have had
}

func (w *world) addMachine(addr string) *machine {
	m := &machine{
		world: w, addr: addr, disk: new(disk), format: pick[uint64](w, oldFormat, newFormat),
		skew: w.upTo(time.Second), rate: 0.95 + w.random.Float64()/10, delivered: map[string]bool{},
	}
	w.machines = append(w.machines, m)
	return m
}

func (m *machine) String() string { return m.addr }

func (m *machine) wall() int64 { return epoch.Add(m.world.now + m.skew).UnixMilli() }

func (m *machine) monotonic() time.Duration {
	return time.Hour + time.Duration(float64(m.world.now)*m.rate)
}

func (m *machine) pause(length time.Duration) {
	m.world.note("%s pauses for %v", m, length)
	m.pausedUntil = max(m.pausedUntil, m.world.now+length)
}

func (m *machine) start() {
	if m.process == nil {
		m.world.note("%s starts with format %d", m, m.format)
		startProcess(m)
	}
}

// crash ends any process, and has another start in a while.
func (m *machine) crash() {
	w := m.world
	w.note("%s crashes", m)
	m.process, m.pausedUntil = nil, 0
	m.disk.crash(w)
	w.after(w.upTo(pick(w, 20*ms, 500*ms, 3*time.Second)), m.start)
}
