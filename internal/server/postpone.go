package server

import (
	"errors"

	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/server/process"
)

// resume does what a handler has asked for with [command.Call.Postpone]. The command must then pass
// every check again, since anything may have changed meanwhile. An error refuses it.
func (c *Client) resume(s *command.Spec, args [][]byte) error {
	asked := c.Postponed
	c.Postponed = command.Postponement{}
	c.meter.NoteLong()
	c.Tx.Unlock()
	if err := c.awaitMemory(asked.Memory); err != nil {
		return err
	}
	process.Yield()
	if asked.Work != nil {
		asked.Work()
	}
	if c.server.stopping.Err() != nil {
		return errStopping
	}
	if err := admit(c, s); err != nil {
		return err
	}
	return c.prepareAgain(s, args)
}

const errStopping command.Error = "ERR the server is stopping"

// awaitMemory adds bytes to the running command's share of the budget.
func (c *Client) awaitMemory(bytes int) error {
	if bytes == 0 || c.Budget.TryTake(&c.Share, bytes) {
		return nil
	}
	request := c.Budget.Request(&c.Share, bytes)
	c.await(request.Done)
	c.Budget.Cancel(request)
	switch {
	case c.hasLeft:
		return errClosing
	case errors.Is(request.Err, memory.ErrStalled):
		return command.Errorf("OOM the memory for long reads is taken, and none has been given back for %v: look for clients that do not read their replies", memory.Patience)
	case request.Err != nil:
		return errStopping
	}
	return nil
}
