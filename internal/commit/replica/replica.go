package replica

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/commit"
	"github.com/rankd/rankd/internal/state"
)

// MaxRecord is the most bytes that one command or transaction may log in a set.
const MaxRecord = 1 << 30

// Options configure a [Replica]. Most are as in [Config].
type Options struct {
	Addr       string
	Peers      []string
	Folder     commit.Folder
	Timekeeper *state.Timekeeper
	Deliver    state.Deliverer
	Dialer     Dialer
	// OnView is told of each view, and must not block.
	OnView func(old, next *View)
}

// A Replica is the [commit.Log] of a set's member: a [Node] with a real clock, disk and network.
// It is safe for concurrent use.
//
// There is no goroutine that owns the node. Whoever has news for it takes its lock, which
// spares each commit several hand-offs.
type Replica struct {
	*Ledger
	options   Options
	started   time.Time
	disk      *folderDisk
	transport *transport
	view      atomic.Pointer[View]

	mu    sync.Mutex
	node  *Node
	lanes [Lanes]lane
	err   error

	isFlushing atomic.Bool
	lost       context.Context
	lose       context.CancelFunc
	running    sync.WaitGroup
}

// A lane has a goroutine, which waits for its jobs.
type lane struct {
	jobs    []func() func()
	hasJobs sync.Cond
	isEnded bool
}

// Open loads a folder into an empty state. The node does nothing until [Replica.Start].
func Open(s *state.State, options Options) (*Replica, error) {
	folder := options.Folder
	r := &Replica{options: options, started: time.Now(), disk: &folderDisk{folder: folder}}
	r.lost, r.lose = context.WithCancel(context.Background())
	r.transport = newTransport(options.Dialer, folder.Logger)
	for i := range r.lanes {
		r.lanes[i].hasJobs.L = &r.mu
	}
	node, err := NewNode(Config{
		Addr: options.Addr, Peers: options.Peers, State: s, Timekeeper: options.Timekeeper, NewLoader: folder.NewLoader,
		Deliver: options.Deliver, Format: persist.Version, Tail: 2 << 20, Disk: r.disk, Host: host{r}, Logger: folder.Logger,
	})
	if err != nil && r.disk.store != nil {
		err = errors.Join(err, r.disk.store.Close())
	}
	if err != nil {
		return nil, err
	}
	if me := node.membership.withID(node.identity.node); me != nil && me.Addr != options.Addr {
		folder.Logger.Warn("the replica set knows this node by another address: remove that, and add this one", "known", me.Addr, "advertised", options.Addr)
	}
	r.node, r.Ledger = node, &node.Ledger
	r.disk.snapshots = commit.NewSnapshots(s, r.disk.store, folder, func() error { return r.ask(node.Save) })
	folder.LogLoaded(s, r.disk.store, r.started)
	return r, nil
}

// Start has the node take part in its set.
func (r *Replica) Start() {
	for i := range r.lanes {
		r.running.Go(func() { r.runLane(&r.lanes[i]) })
	}
	r.running.Go(func() {
		for r.lost.Err() == nil {
			select {
			case <-time.After(TickInterval):
				r.do(r.node.Tick)
			case <-r.disk.store.Failed():
				r.lose()
			case <-r.lost.Done():
			}
		}
	})
}

func (r *Replica) do(step func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	step()
}

// ask waits for what a node has been asked to do.
func (r *Replica) ask(request func(done func(error))) error {
	outcome := make(chan error, 1)
	r.do(func() { request(func(err error) { outcome <- err }) })
	err := <-outcome
	if silence, isSilent := errors.AsType[*SilenceError](err); isSilent {
		silence.cause = r.transport.failure(silence.Addr)
	}
	return err
}

func (r *Replica) runLane(l *lane) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		for len(l.jobs) == 0 && !l.isEnded {
			l.hasJobs.Wait()
		}
		if len(l.jobs) == 0 {
			return
		}
		job := l.jobs[0]
		l.jobs[0], l.jobs = nil, l.jobs[1:]
		r.mu.Unlock()
		then := job()
		r.mu.Lock()
		then()
	}
}

// A host is a replica as its node sees it, with the lock held.
type host struct{ *Replica }

func (h host) Now() time.Duration           { return time.Since(h.started) + time.Hour }
func (h host) Send(addr string, m *Message) { h.transport.send(addr, m) }

func (h host) Run(l Lane, job func() func()) {
	h.lanes[l].jobs = append(h.lanes[l].jobs, job)
	h.lanes[l].hasJobs.Signal()
}

func (h host) Show(next *View) {
	if old := h.view.Swap(next); old != nil && h.options.OnView != nil {
		h.options.OnView(old, next)
	}
}

func (h host) Fail(err error) {
	h.err = errors.Join(h.err, err)
	h.lose()
}

// View returns the present one.
func (r *Replica) View() *View { return r.view.Load() }

// Status is [Node.Status].
func (r *Replica) Status() (s Status) {
	r.do(func() { s = r.node.Status() })
	return s
}

// Receive is [Node.Receive].
func (r *Replica) Receive(m *Message) { r.do(func() { r.node.Receive(m) }) }

// Init is [Node.Init].
func (r *Replica) Init() error { return r.ask(r.node.Init) }

// Add is [Node.Add].
func (r *Replica) Add(addr string) error {
	return r.ask(func(done func(error)) { r.node.Add(addr, done) })
}

// Remove is [Node.Remove].
func (r *Replica) Remove(addr string) error {
	return r.ask(func(done func(error)) { r.node.Remove(addr, done) })
}

// Transfer is [Node.Transfer].
func (r *Replica) Transfer(addr string) error {
	return r.ask(func(done func(error)) { r.node.Transfer(addr, done) })
}

// Resign has the leader step down at once and reload its disk, so that no write that is under way commits.
func (r *Replica) Resign() {
	r.do(func() {
		r.node.restart()
		r.node.advance()
	})
}

// Wait is as in [state.Log].
func (r *Replica) Wait(position int64) error { return r.WaitRead(position, nil) }

// WaitRead is Wait for replies that have read the state under a view, which may be nil.
func (r *Replica) WaitRead(position int64, view *View) error {
	claim := Claim{Position: position, View: view}
	if view != nil && view.Term != nil {
		claim.ReadAt = host{r}.Now()
	}
	if r.holds(claim) {
		return nil
	}
	if holds, err := r.Check(claim); holds || err != nil {
		return err
	}
	if wasFlushing := r.isFlushing.Swap(true); !wasFlushing {
		runtime.Gosched() // connections that are ready to run get to join this batch
		r.isFlushing.Store(false)
		r.do(r.node.Flush)
	}
	return r.wait(claim)
}

// Lost is closed when the disk fails, or the node cannot go on.
func (r *Replica) Lost() <-chan struct{} { return r.lost.Done() }

// Snapshots is as in [commit.Log].
func (r *Replica) Snapshots() *commit.Snapshots { return r.disk.snapshots }

// Sync is as in [commit.Log].
func (r *Replica) Sync() error { return r.disk.Sync() }

// Maintain is as in [commit.Log].
func (r *Replica) Maintain() { r.disk.maintain() }

// Halt hands over the lead, if the node has it, and leaves the set. Whoever waits for the
// node is then let go.
func (r *Replica) Halt() {
	r.do(func() { r.node.endRequest(ErrStopped) })
	if r.lost.Err() == nil && r.View().Term != nil && len(r.Status().Members) > 1 {
		if err := r.Transfer(""); err != nil {
			r.options.Folder.Logger.Warn("stopping without a hand-over", "because", err)
		}
	}
	r.disk.snapshots.Abort()
	_ = r.ask(func(done func(error)) { r.node.Halt(func() { done(nil) }) })
}

// Close is as in [commit.Log]. It must follow Halt.
func (r *Replica) Close() error {
	r.disk.snapshots.Stop()
	r.lose()
	r.do(func() {
		for i := range r.lanes {
			r.lanes[i].isEnded = true
			r.lanes[i].hasJobs.Signal()
		}
	})
	r.running.Wait()
	r.transport.close()
	return errors.Join(r.err, r.disk.store.Close())
}
