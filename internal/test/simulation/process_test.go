package simulation

import (
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/rankd/rankd/internal/commit"
	"github.com/rankd/rankd/internal/commit/replica"
	"github.com/rankd/rankd/internal/state"
)

// A process is a whole node, from its start until it crashes. It is a [replica.Host].
type process struct {
	*machine
	startedAt time.Duration
	node      *replica.Node
	view      *replica.View
	lanes     [replica.Lanes][]func() func()
	// waiters are asked after each step whether they are done.
	waiters []func() bool
	// isLocked says that a command holds its keys, so that whatever else uses the state must wait.
	isLocked bool
}

// A ledgerLog is a [state.Log] that is polled, as nothing here may block.
type ledgerLog struct{ *replica.Ledger }

func (ledgerLog) Wait(int64) error { panic("a simulated node has waited") }

func startProcess(m *machine) {
	w, s, logger := m.world, state.New(), slog.New(slog.DiscardHandler)
	p := &process{machine: m, startedAt: w.now}
	m.process = p
	var peers []string
	for _, founder := range w.founders {
		peers = append(peers, founder.addr)
	}
	clocks := state.Clocks{Wall: m.wall, Monotonic: func() int64 { return m.monotonic().Milliseconds() }}
	var err error
	p.node, err = replica.NewNode(replica.Config{
		Addr: m.addr, Peers: peers, State: s, Timekeeper: s.NewTimekeeper(clocks, logger), NewLoader: commit.Folder{}.NewLoader,
		Deliver: func(_ bool, _, message []byte) { p.checkDelivery(string(message)) },
		Format:  m.format, Tail: pick(w, 200, 1000, 20_000), Disk: m.disk, Host: p, Logger: logger,
	})
	if err != nil {
		w.failf("%s does not start: %v", m, err)
	}
	s.StartLogging(ledgerLog{&p.node.Ledger})
	p.tick()
	p.sweep()
}

func (p *process) tick() {
	p.after(time.Duration(float64(replica.TickInterval)/p.rate), func() {
		p.tick()
		p.node.Tick()
	})
}

func (p *process) sweep() {
	p.withState(p.world.upTo(time.Second), func() {
		p.sweep()
		p.node.Timekeeper.Tick()
		tx := p.node.State.NewTx(p.wall)
		for more := true; more; {
			more = tx.Sweep()
		}
		p.node.Flush()
	})
}

// step does something once the process is not paused, unless it has crashed by then.
func (p *process) step(do func()) {
	w := p.world
	if p.process != p {
		return
	}
	if w.now < p.pausedUntil {
		p.after(p.pausedUntil-w.now+w.upTo(5*ms), do)
		return
	}
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ := cause.(error); !errors.Is(err, errPowerCut) {
				panic(cause)
			}
			p.crash()
		}
	}()
	do()
	p.waiters = slices.DeleteFunc(p.waiters, func(isDone func() bool) bool { return isDone() })
}

func (p *process) after(delay time.Duration, do func()) {
	p.world.after(delay, func() { p.step(do) })
}

// withState is after for what locks keys.
func (p *process) withState(delay time.Duration, do func()) {
	p.after(delay, func() {
		if p.isLocked {
			p.withState(p.world.upTo(5*ms), do)
		} else {
			do()
		}
	})
}

func (p *process) Now() time.Duration { return p.monotonic() }

func (p *process) Send(addr string, m *replica.Message) {
	p.world.send(link{p.machine, p.world.machineAt(addr)}, m)
}

func (p *process) Run(lane replica.Lane, job func() func()) {
	p.lanes[lane] = append(p.lanes[lane], job)
	if len(p.lanes[lane]) == 1 {
		p.runNext(lane)
	}
}

func (p *process) runNext(lane replica.Lane) {
	w, schedule, usual := p.world, p.withState, 3*ms
	switch lane {
	case replica.LogLane:
		schedule = p.after
	case replica.SaveLane:
		usual = 30 * ms
	}
	schedule(w.latency(usual), func() {
		then := p.lanes[lane][0]()
		p.after(w.latency(ms), func() {
			then()
			p.lanes[lane] = p.lanes[lane][1:]
			if len(p.lanes[lane]) > 0 {
				p.runNext(lane)
			}
		})
	})
}

func (p *process) Show(v *replica.View) {
	p.view = v
	p.world.note("%s shows leader %q, serving %t, changing %t, refusal: %v", p, v.Leader, v.Term != nil, v.IsChanging, v.Refusal)
	if p.node == nil || p.world.isForging {
		return
	}
	p.checkSet()
	if v.Term != nil {
		p.checkLeases()
	}
}

func (p *process) Fail(err error) {
	if !p.world.isForging {
		p.world.failf("%s fails: %v", p, err)
	}
}
