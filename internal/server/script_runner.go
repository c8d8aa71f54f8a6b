package server

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/script"
	"github.com/rankd/rankd/internal/server/auth"
)

// A scriptRunner runs scripts one at a time, beside commands on other keys. That is what lets a
// script lock keys as it comes to them: no other transaction waits while it holds any.
type scriptRunner struct {
	// turn is full while a client may run scripts. The client must hold no lock while it waits for that.
	turn chan struct{}
	// busy is closed when a script has run for too long, and replaced when that ends.
	busy   atomic.Pointer[chan struct{}]
	isBusy atomic.Bool
	phase  atomic.Int32

	engine  *script.Engine
	current scriptRun // under the turn
}

// The phases, which decide a race between a script's first write and SCRIPT KILL.
const (
	noScript int32 = iota
	onlyRead
	hasWritten
	isKilled
)

func (r *scriptRunner) init() {
	r.turn = make(chan struct{}, 1)
	r.busy.Store(new(make(chan struct{})))
	r.engine = script.NewEngine(RedisVersion)
}

// takeTurn lets the client run scripts until it yields. A pipeline of them so takes one turn.
func (c *Client) takeTurn() error {
	if c.hasTurn {
		return nil
	}
	r := &c.server.runner
	select {
	case r.turn <- struct{}{}:
	default:
		c.Tx.Unlock()
		select {
		case r.turn <- struct{}{}:
		case <-*r.busy.Load():
			return command.ErrBusy
		}
	}
	c.hasTurn = true
	return nil
}

func (c *Client) yieldTurn() {
	if c.hasTurn {
		c.hasTurn = false
		<-c.server.runner.turn
	}
}

func (r *scriptRunner) kill() error {
	r.phase.CompareAndSwap(onlyRead, isKilled)
	switch r.phase.Load() {
	case noScript:
		return command.Error("NOTBUSY No scripts in execution right now.")
	case hasWritten:
		return command.Error("UNKILLABLE Sorry the script already executed write commands against the dataset. " +
			"You can either wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.")
	}
	return nil
}

// A scriptRun is a [script.Host].
type scriptRun struct {
	*Client
	script    *script.Script
	eval      [][]byte // the command that runs it
	onlyReads bool
	// scratch takes the replies of its commands.
	scratch protocol.Writer

	// From its first poll on:
	began     time.Time
	heapLimit uint64
	heap      *memory.Guard
}

// run needs the turn, and the declared keys locked. To the commands inside, a script is a transaction.
func (r *scriptRunner) run(c *Client, s *script.Script, onlyReads bool, eval [][]byte, keys int) error {
	r.current = scriptRun{Client: c, script: s, eval: eval, onlyReads: onlyReads, scratch: r.current.scratch}
	db, wasInTransaction := c.Tx.DB, c.InTransaction
	c.InTransaction, c.isInScript = true, true
	r.phase.Store(onlyRead)
	defer func() {
		r.phase.Store(noScript)
		if r.isBusy.Load() {
			r.busy.Store(new(make(chan struct{})))
			r.isBusy.Store(false)
			c.server.Logger.Warn("the slow script has ended", "sha", s.SHA)
		}
		c.Tx.DB, c.InTransaction, c.isInScript = db, wasInTransaction, false
		r.current.scratch.Reset()
		r.current.Client, r.current.eval = nil, nil
	}()
	err := r.engine.Run(s, &r.current, keys, eval[3:], c.Reply)
	limitReplies(c)
	return err
}

// memoryLimit is how far the live heap may grow while a script runs.
func (r *scriptRun) memoryLimit() int64 {
	const least, most = 16 << 20, 512 << 20
	return min(max(cmp.Or(r.server.Tunables.MaxMemory.Load()/4, most), least), most)
}

func (r *scriptRun) MaxAllocation() int { return int(r.memoryLimit() / 2) }

func (r *scriptRun) Poll() error {
	r.expectLongWork() // which also lets go of any stripe that a command has left held
	now := time.Now()
	if r.began.IsZero() {
		r.began, r.heap, r.heapLimit = now, new(memory.Guard), memory.Measure().Heap+uint64(r.memoryLimit())
	}
	switch ran, s := now.Sub(r.began), r.server; {
	case s.runner.phase.Load() == isKilled:
		return errKilled
	case r.heap.IsOver(r.heapLimit, func() {}):
		return fmt.Errorf("OOM the script was stopped: memory grew by more than %d bytes while it ran", r.memoryLimit())
	case s.stopping.Err() != nil && ran > time.Second:
		return r.dropAtShutdown()
	case !s.runner.isBusy.Load() && ran.Milliseconds() >= cmp.Or(s.Tunables.BusyAfter.Load(), math.MaxInt64):
		return r.becomeBusy(ran)
	}
	return nil
}

const errKilled command.Error = "ERR Script killed by user with SCRIPT KILL..."

// errScriptDropped is a failure that leaves the files sound.
var errScriptDropped = errors.New("ERR the server is stopping, and keeps none of the script's writes")

func (r *scriptRun) hasWritten() bool { return r.server.runner.phase.Load() == hasWritten }

func (r *scriptRun) dropAtShutdown() error {
	if r.hasWritten() {
		r.server.Logger.Warn("stopping amid a script, whose writes are dropped", "sha", r.script.SHA)
		r.server.State.Fail(errScriptDropped)
	}
	return errScriptDropped
}

func (r *scriptRun) becomeBusy(ran time.Duration) error {
	s := r.server
	s.Logger.Warn("a script is slow", "sha", r.script.SHA, "for", ran, "has_written", r.hasWritten())
	switch {
	case s.replica != nil && r.hasWritten():
		s.replica.Resign()
		return errDeposed
	case r.isOnFollower() || r.Role == auth.Reader:
		return command.Error("ERR the script was stopped: on a follower, or with the read-only password, it may run only for busy-reply-threshold")
	}
	s.runner.isBusy.Store(true)
	close(*s.runner.busy.Load())
	r.Tx.Stall()
	return nil
}
