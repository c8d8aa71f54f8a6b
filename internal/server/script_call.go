package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/server/auth"
	"github.com/rankd/rankd/internal/state"
)

func (r *scriptRun) Call(args [][]byte, resp3 bool) (reply []byte, _ error) {
	c, outer := r.Client, r.Reply
	r.scratch.Reset()
	c.Reply, r.scratch.RESP3 = &r.scratch, resp3
	defer func() { c.Reply = outer }()
	switch err := r.runCommand(args); {
	case c.hasLeft, c.ledIn != nil && errors.Is(err, command.ErrReadOnly):
		return nil, errDeposed
	case err == nil:
	case errors.Is(err, errKilled):
		return nil, err
	default:
		r.scratch.Error(err.Error())
	}
	if !r.scratch.Full() {
		return r.scratch.Bytes(), nil
	}
	whole := limitedBuffer{most: r.MaxAllocation()}
	if _, err := r.scratch.WriteTo(&whole); err != nil {
		r.scratch.Error(err.Error())
		return r.scratch.Bytes(), nil
	}
	return whole.bytes, nil
}

type limitedBuffer struct {
	bytes []byte
	most  int
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if len(b.bytes)+len(p) > b.most {
		return 0, fmt.Errorf("ERR a reply to a script may take at most %d bytes", b.most)
	}
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}

func (r *scriptRun) runCommand(args [][]byte) error {
	c := r.Client
	s, err := c.server.table.Resolve(args)
	if s == nil {
		return command.Error("ERR Unknown Redis command called from script")
	} else if err != nil {
		return command.Error("ERR Wrong number of args calling Redis command from script")
	}
	if err := r.admit(s); err != nil {
		c.server.Stats.NoteRejected(s)
		return err
	}
	if s.Flags&(command.AllKeys|command.Counts) != 0 {
		c.Tx.ExtendToAll(c.Keys)
	}
	for _, key := range c.KeysOf(s, args) {
		c.Tx.Extend(c.Keys, key)
	}
	if s.Flags&command.Writes != 0 || s.Flags&command.Publishes != 0 && c.server.replica != nil {
		if err := r.beginWrite(args); err != nil {
			return err
		}
	}
	c.meter.NoteInner(s)
	c.guess.learn(r.eval, s, args)
	return c.runCounted(s, args, c.Reply.Mark())
}

func (r *scriptRun) admit(s *command.Spec) error {
	c, hasEffects := r.Client, s.Flags&(command.Writes|command.Publishes) != 0
	if s.Flags&(command.NoScript|command.NoMulti|command.Unqueued) != 0 {
		return command.Error("ERR This Redis command is not allowed from script")
	}
	if err := checkRole(c.Role, s); err != nil || !hasEffects {
		return err
	}
	switch {
	case r.onlyReads:
		return command.Error("ERR Write commands are not allowed from read-only scripts.")
	case c.isOnFollower():
		return command.ErrReadOnly
	case s.Flags&command.Grows != 0 && c.IsOutOfMemory && !r.script.AllowsOOM && !r.hasWritten():
		return command.ErrOutOfMemory
	}
	return nil
}

func (r *scriptRun) beginWrite(args [][]byte) error {
	if err := r.Reserve(state.RecordSize(args...)); err != nil {
		return err
	}
	phase := &r.server.runner.phase
	phase.CompareAndSwap(onlyRead, hasWritten)
	if phase.Load() == isKilled {
		return errKilled
	}
	return nil
}

func (r *scriptRun) Permits(args [][]byte) (bool, error) {
	switch s, err := r.server.table.Resolve(args); {
	case s == nil:
		return false, command.Error("ERR Invalid command passed to redis.acl_check_cmd()")
	case err != nil:
		return false, command.Error("ERR Wrong number of args for redis.acl_check_cmd()")
	default:
		return checkRole(r.Role, s) == nil, nil
	}
}

// Log passes over a read-only client's messages, which could fill the disk.
func (r *scriptRun) Log(level slog.Level, message string) {
	if r.Role != auth.Reader {
		r.server.Logger.Log(context.Background(), level, "a script says", "sha", r.script.SHA, "message", message)
	}
}
