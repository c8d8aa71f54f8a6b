package server

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
)

const errBug command.Error = "ERR internal error: the server's log has the details"

// runIsolated runs a command so that a bug in it takes no data. A read fails by itself. A write
// may have left memory half changed, so the server stops: nothing of it is logged or shown.
func (c *Client) runIsolated(s *command.Spec, args [][]byte, start *protocol.Mark) (err error) {
	writes := c.Tx.Writes
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		c.server.logPanic(s.Name, cause)
		c.Reply.Truncate(*start)
		err = errBug
		if s.Flags&command.Writes != 0 || c.Tx.Writes != writes {
			c.server.State.Fail(fmt.Errorf("stopped by a bug in %s, with every acknowledged write in the log: %v", s.Title(), cause))
			c.server.stop()
			c.leave()
		}
	}()
	for {
		err = c.runTracked(s, args)
		if err == nil && c.Reply.Unpaid() >= command.ShortRead && s.Flags&(command.Reads|command.Scripts) != 0 && c.Tx.Writes == writes {
			err = c.PayForReply(s, *start)
		}
		switch {
		case err == nil || c.InTransaction:
			return err
		case errors.Is(err, command.ErrShared):
			err = c.prepareAgain(s, args)
		case errors.Is(err, command.ErrPostponed):
			err = c.resume(s, args)
			*start = c.Reply.Mark() // a wait sends the replies so far
		}
		if err != nil {
			return err
		}
	}
}

func (c *Client) runTracked(s *command.Spec, args [][]byte) error {
	if s.Flags&command.Reads != 0 && (c.tracker != nil || c.server.trackers.IsBroadcasting()) {
		if c.Tx.IsShared() {
			return command.ErrShared
		}
		track(c, s, args)
	}
	return c.Run(s, args)
}

func (s *Server) logPanic(in string, cause any) {
	s.Logger.Error("a bug: please report it", "in", in, "panic", cause, "stack", string(debug.Stack()))
}
