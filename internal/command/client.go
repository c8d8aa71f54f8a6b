package command

import (
	"cmp"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/protocol"
)

// A Client runs the commands of one connection. It is a [protocol.Handler].
type Client struct {
	*session.Session
	server *Server
	engine *engine.Engine
	reply  *protocol.Writer

	// Of the running command, or of the whole transaction inside EXEC:
	keys   [][]byte // that are locked
	work   int      // how many members it has been expected to handle
	inExec bool
	// isOutOfMemory is found out before locking, and only for commands that mayGrow.
	isOutOfMemory bool

	// Of the running command alone:
	spec        *spec
	record      [][]byte     // what goes in the log if it changes anything
	frozenBoard *board.Board // a clone that it reads, to release after it

	streak   streak
	isMarked bool // by CLIENT CACHING

	hasLeft    bool
	stopServer bool // after SHUTDOWN, once the replies before it have gone

	replaying bool  // whether the commands come from the log
	failure   error // the latest error from a handler, which ends a replay

	// Kept from one command to the next only to spare work:
	rewrite   rewrite
	keyRoom   [10][]byte
	scoreRoom [cpucache.Batch]float64
}

// window is how many commands are warmed together, and run before locks are let go.
const window = cpucache.Batch

// Handle runs the first commands of a batch, and returns how many.
func (c *Client) Handle(batch []protocol.Command) int {
	c.startClock()
	ran := c.runWindow(batch)
	c.endStreak()
	c.Pause()
	c.writePushed()
	return ran
}

func (c *Client) runWindow(batch []protocol.Command) (ran int) {
	batch = batch[:min(len(batch), window)]
	var specs [window]*spec
	for i, args := range batch {
		specs[i] = c.lookUp(args)
	}
	var hints [window]keyspace.Hint
	c.warm(batch, specs[:len(batch)], &hints)
	for i, args := range batch {
		c.writePushed()
		if c.dispatch(specs[i], args, hints[i]); c.isMarked {
			c.spendMark(specs[i])
		}
		if ran++; c.reply.Full() || c.hasLeft {
			break
		}
	}
	c.Tx.Unlock()
	// These point into the input, which may be large.
	c.keys, c.record = nil, nil
	clear(c.rewrite.args)
	clear(c.keyRoom[:])
	return ran
}

// Settle waits, with no lock held, until the replies so far would survive a crash.
func (c *Client) Settle() error { return c.engine.Settle(c.Tx) }

// leave ends the connection, once the replies so far have been sent.
func (c *Client) leave() {
	if c.hasLeft = true; c.Conn != nil {
		c.Conn.Quit()
	}
}

// Close is called when the connection ends.
func (c *Client) Close() {
	if c.Session.Close(); c.stopServer {
		c.engine.Stop()
	}
}

// lookUp returns the row that runs a command, or nil. It also knows the rows that only
// the log may use.
func (c *Client) lookUp(args [][]byte) *spec {
	if c.replaying && is(args[0], applyCommand.name) && applyCommand.accepts(len(args)) {
		return &applyCommand
	}
	if s, err := resolve(args); err == nil {
		return s
	}
	return nil
}

// dispatch refuses, queues or executes a command, given what lookUp found.
func (c *Client) dispatch(s *spec, args [][]byte, hint keyspace.Hint) {
	var err error
	switch {
	case s == nil:
		s, err = resolve(args) // for the reason, which a window does not keep
	case !c.replaying:
		err = c.admit(s)
	}
	switch {
	case err != nil:
	case c.Multi != nil && s.flags&unqueued == 0:
		err = c.queue(s, args)
	default:
		err = c.execute(s, args, hint)
	}
	if err != nil {
		c.refuse(s, err)
	}
}

// execute locks and runs a command. An error means that it has not run.
func (c *Client) execute(s *spec, args [][]byte, hint keyspace.Hint) error {
	c.isOutOfMemory = s.flags&mayGrow != 0 && !c.replaying && c.engine.IsOutOfMemory(c.Tx.Unlock)
	c.lock(c.keysOf(s, args), hint, s.flags&allKeys != 0)
	c.Tx.Commit()
	c.work = 0
	if err := c.reserve(s.recordSize(args)); err != nil {
		return err
	}
	if c.replaying {
		c.failure = cmp.Or(c.run(s, args), c.failure)
	} else {
		c.runMetered(s, args)
	}
	c.Tx.ServeWaiters()
	if c.Tx.IsAside() {
		c.Tx.Unlock()
	}
	return nil
}

// lock locks keys, or everything, and notes them for whatever the command goes on to do.
func (c *Client) lock(keys [][]byte, hint keyspace.Hint, everything bool) {
	if c.keys = keys; everything {
		c.Tx.LockAll()
	} else {
		c.Tx.LockHinted(keys, hint)
	}
}

// run writes a command's reply. If that is an error, it also returns it.
func (c *Client) run(s *spec, args [][]byte) error {
	c.spec, c.record = s, args
	if s.flags&reads != 0 && c.IsTracked() {
		c.track(s, args)
	}
	err := c.guardBoards(s, args)
	if err == nil {
		err = s.run(c, args)
	}
	if c.frozenBoard != nil {
		c.frozenBoard.Release()
		c.frozenBoard = nil
	}
	if err != nil {
		c.reply.Error(err.Error())
	}
	if c.Tx.HasUnrecorded() {
		if c.Tx.Record(c.record...); s.flags&grows == 0 && !c.replaying {
			c.engine.NoteFreed()
		}
	}
	return err
}

// refuse answers a command that is not run. s is nil if it has no row.
func (c *Client) refuse(s *spec, err error) {
	if s != nil {
		c.server.tallies[s.number].rejected.Add(1)
	}
	switch {
	case s != nil && s.name == "exec":
		c.Multi = nil
		c.Unwatch()
		err = execAborted(err)
	case c.Multi != nil:
		c.Multi.Fail()
	}
	c.reply.Error(err.Error())
}

// longWork is the number of members from which a command counts as long. That
// many take about a millisecond.
const longWork = 4096

// expectWork says that the command is about to handle so many members. If they
// add up to many, over a whole transaction, it steps aside for the clients of
// other keys.
func (c *Client) expectWork(members int) {
	if c.work += members; c.work >= longWork {
		c.Tx.StepAside(c.keys)
	}
}
