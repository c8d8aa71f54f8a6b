package command

import (
	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/base/protocol"
)

// ErrPostponed is what [Call.Postpone] returns. It is never sent, and must not be wrapped.
const ErrPostponed Error = "ERR internal error: the command was postponed where it cannot be"

// A Postponement is what a handler has asked for before it runs again.
type Postponement struct {
	Memory int
	Work   func()
}

// MayPostpone reports whether the handler may call Postpone.
func (c *Call) MayPostpone() bool { return !c.InTransaction && !c.WasAccepted && !c.Tx.IsNarrowed() }

// Postpone returns the error with which a handler, having changed nothing and written no reply,
// has itself run again from the start. In between no lock is held: the caller waits for so many
// more bytes of the budget, which are the command's until it ends, and calls work, which may be
// nil. With no memory it only lets other clients in. The command may be refused instead of run again.
func (c *Call) Postpone(memory int, work func()) error {
	c.Postponed = Postponement{memory, work}
	c.Postponements += One(memory > 0)
	return ErrPostponed
}

// HoldMemory charges the budget, with no wait, for bytes that the reply keeps alive. That lasts
// until it has been sent, and happens only if it is streamed. Calls add up within one run of a handler.
func (c *Call) HoldMemory(bytes int) { c.replyMemory += bytes }

// End follows a command's last run, however that went. Its reply began at start.
func (c *Call) End(start protocol.Mark) {
	if c.Progress != nil || c.Share.Size()|c.replyMemory|c.reserved|c.Postponements != 0 {
		c.endLong(start)
	}
}

func (c *Call) endLong(start protocol.Mark) {
	if progress := c.Progress; progress != nil {
		c.Progress = nil
		progress.Abandon()
	}
	budget, kept := c.Budget, c.paid
	if c.Reply.HasStreamSince(start) {
		kept += c.replyMemory
	}
	if budget != nil && kept != c.Share.Size() {
		budget.Resize(&c.Share, kept)
	}
	if c.Share.Size() > 0 {
		share := c.Share
		c.Reply.Stream(func(*protocol.Writer, func() bool) { budget.Resize(&share, 0) })
	}
	c.Share, c.replyMemory, c.reserved, c.paid, c.Postponements = memory.Share{}, 0, 0, 0, 0
}
