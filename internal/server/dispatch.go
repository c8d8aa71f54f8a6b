package server

import (
	"errors"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/keyspace"
)

// Handle runs the first commands of a batch, and returns how many.
func (c *Client) Handle(batch []protocol.Command) int {
	if c.server.options.Clock != nil && c.peer == nil { // whose owner expects a step to count before the next tick
		c.server.Timekeeper.NoticeJump()
	}
	if c.isPreviewed {
		c.isPreviewed = false
		c.server.previews.flush()
	}
	c.meter.Start()
	ran := c.runWindow(batch[:min(len(batch), command.Window)])
	c.meter.Stop()
	shedTracked(c)
	c.updateStatus(false)
	writePushed(c)
	return ran
}

// Settle waits, with no lock held, until all that the replies and messages so far tell of
// is committed.
func (c *Client) Settle() error {
	position := max(c.Tx.Observed(), c.outbox.Dependencies.Position())
	if c.view != nil {
		if err := c.server.replica.WaitRead(position, c.view); err != nil {
			return err
		}
		c.view = nil
	}
	return c.server.State.WaitCommitted(position)
}

func (c *Client) runWindow(batch []protocol.Command) (ran int) {
	var specs [command.Window]*command.Spec
	for i, args := range batch {
		if s, err := c.server.table.Resolve(args); err == nil {
			specs[i] = s
		}
	}
	var hints [command.Window]keyspace.Hint
	c.prefetch(batch, specs[:len(batch)], &hints)
	for i, args := range batch {
		writePushed(c)
		c.dispatch(specs[i], args, hints[i])
		if c.isMarked {
			spendMark(c, specs[i])
		}
		ran++
		if c.Reply.Full() || c.hasLeft {
			break
		}
	}
	c.Unlock()
	c.yieldTurn()
	return ran
}

func (c *Client) prefetch(batch []protocol.Command, specs []*command.Spec, hints *[command.Window]keyspace.Hint) {
	defer func() {
		if cause := recover(); cause != nil {
			c.server.logPanic("prefetching", cause)
			c.Tx.Unlock()
		}
	}()
	c.Prefetch(batch, specs, hints, c.server.isHeapLarge.Load())
	c.prefetchScripts(batch, specs)
}

// dispatch refuses, queues or executes a command. s is nil if it has no row that accepts it.
func (c *Client) dispatch(s *command.Spec, args [][]byte, hint keyspace.Hint) {
	if c.hasTurn && (s == nil || s.Flags&command.Scripts == 0) {
		c.yieldTurn()
	}
	var err error
	if s == nil {
		s, err = c.server.table.Resolve(args) // for the reason, which a window does not keep
	} else {
		err = admit(c, s)
	}
	switch {
	case err != nil:
	case c.transaction.isOpen && s.Flags&command.Unqueued == 0:
		err = queue(c, s, args)
	default:
		err = c.execute(s, args, hint)
	}
	if err != nil {
		c.refuse(s, err)
	}
}

// execute locks and runs a command. An error means that it has not run.
func (c *Client) execute(s *command.Spec, args [][]byte, hint keyspace.Hint) error {
	if err := c.prepare(s, s.Flags, args, hint); err != nil {
		return err
	}
	c.run(s, args)
	c.Tx.ServeWaiters(c.Keys)
	if c.Tx.IsNarrowed() {
		c.Tx.Unlock()
	}
	return nil
}

// prepare locks a command's keys, and reserves its room in the log.
func (c *Client) prepare(s *command.Spec, flags command.Flags, args [][]byte, hint keyspace.Hint) error {
	c.IsOutOfMemory = s.Flags&command.MayGrow != 0 && c.isOverMaxMemory()
	if err := c.lock(flags, c.KeysOf(s, args), hint); err != nil {
		return err
	}
	return c.Reserve(s.RecordSize(args))
}

// prepareAgain is for a command that has run without an answer. It gets its keys to itself.
func (c *Client) prepareAgain(s *command.Spec, args [][]byte) error {
	return c.prepare(s, s.Flags&^command.Shares, args, keyspace.Hint{})
}

// lock is [command.Call.Lock] for commands that have these flags between them.
func (c *Client) lock(flags command.Flags, keys [][]byte, hint keyspace.Hint) error {
	if flags&command.Scripts != 0 {
		if err := c.takeTurn(); err != nil {
			return err
		}
	}
	return c.Lock(keys, hint, flags)
}

// run writes the reply of a command whose keys are locked, and counts it.
func (c *Client) run(s *command.Spec, args [][]byte) {
	c.meter.Before(s)
	start := c.Reply.Mark()
	if err := c.runCounted(s, args, start); err != nil {
		c.answerError(err)
	}
	c.Command = s.Name
	c.Commands++
	c.meter.After(s, args, c.Reply.Len()-start.Len, c.Work, c.Tx.HasWaited())
}

// runCounted is the part of run that a script's commands share.
func (c *Client) runCounted(s *command.Spec, args [][]byte, start protocol.Mark) error {
	writes := c.Tx.Writes
	err := c.runIsolated(s, args, &start)
	c.End(start)
	if err != nil && c.meter.Stats != nil {
		c.meter.Stats.NoteFailed(s)
	}
	if c.Tx.Writes != writes && s.Flags&(command.Grows|command.Scripts) == 0 {
		c.server.memory.NoteFreed()
	}
	return err
}

// refuse answers a command that is not run. s is nil if it has no row.
func (c *Client) refuse(s *command.Spec, err error) {
	if s != nil && c.meter.Stats != nil {
		c.meter.Stats.NoteRejected(s)
	}
	switch {
	case s != nil && s.Name == "exec":
		c.transaction.end()
		c.watched.clear(c.Tx)
		err = execAborted(err)
	case c.transaction.isOpen:
		c.transaction.fail(err)
	}
	c.answerError(err)
}

// answerError closes the connection instead, if a leader is stepping down.
func (c *Client) answerError(err error) {
	if errors.Is(err, errDeposed) || c.ledIn != nil && errors.Is(err, command.ErrReadOnly) {
		c.leave()
		if c.Conn != nil && !c.InTransaction {
			return
		}
	}
	c.Reply.Error(err.Error())
}

// Stream is as in [command.Caller].
func (c *Client) Stream(args [][]byte, produce func(w *protocol.Writer, flush func() bool)) {
	if !c.isInScript { // which runs the stream itself
		produce = c.meter.Stream(c.Spec, args, produce)
	}
	c.Reply.Stream(produce)
}
