package server

import (
	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/server/process"
	"github.com/rankd/rankd/internal/state"
)

// A payload of any size leaves a piece to a reply, so that any client library can fetch it.
var dumpCommands = []command.Spec{
	{Name: "dump.all", Arity: 1, Flags: command.Reads | command.NoMulti | command.Admin | command.Dangerous, Run: onClient(dumpAll),
		Summary: "Freezes every database for DUMP.NEXT, as rankd backup does. Gives the number of keys, and the Unix time in milliseconds."},
	{Name: "dump.key", Arity: 2, Flags: command.Reads | command.NoMulti, Keys: command.OnlyKeys, Run: onClient(dumpKey),
		Syntax:  "key",
		Summary: "Freezes a key's value, of any size, for DUMP.NEXT. Gives 1, or 0 if there is no such key."},
	{Name: "dump.next", Arity: 1, Flags: command.NoMulti, Run: onClient(dumpNext),
		Summary: "Gives the next piece of what this connection has frozen, or null after the last."},
}

// dumpAll relies on [Client.Settle]: it has seen every key, so neither its reply nor any piece
// leaves until all that is in the checkpoint is committed.
func dumpAll(c *Client, _ [][]byte) error {
	s := c.server
	c.closeCursor()
	if err := c.Lock(nil, keyspace.Hint{}, command.AllKeys); err != nil {
		return err
	}
	defer c.Tx.Unlock()
	wasBackingUp := s.isBackingUp.Swap(true)
	if wasBackingUp { // each may come to hold a copy of all the data
		return command.Error("ERR a backup of this server is already in progress")
	}
	checkpoint, takeBack := c.Tx.Freeze(), func() {}
	if s.options.OwnsProcess {
		takeBack = process.LendProcessors()
	}
	c.cursor = newCursor(checkpoint.DumpPieces, func() {
		checkpoint.Release(false)
		takeBack()
		s.isBackingUp.Store(false)
	})
	s.Logger.Info("sending a backup", "to", c.Addr, "keys", checkpoint.Len())
	c.Reply.Array(2)
	c.Reply.Int(int64(checkpoint.Len()))
	c.Reply.Int(c.Tx.Now())
	return nil
}

func dumpKey(c *Client, args [][]byte) error {
	if c.cursor != nil {
		c.closeCursor()
		return c.Postpone(0, nil) // to lock the key again
	}
	value, err := command.ReadWhole(&c.Call, args[1])
	if err != nil {
		return err
	}
	if value == nil {
		return c.Answer(0)
	}
	lacking := command.PiecesMemory(value) - c.Share.Size()
	isTaken := lacking <= 0 || c.Budget.TryTake(&c.Share, lacking)
	if !isTaken {
		return c.Postpone(lacking, nil)
	}
	clone, share, budget := value.Clone(), c.Share, c.Budget
	c.Share = memory.Share{}
	c.cursor = newCursor(func(write func([]byte) error) error { return state.DumpPieces(clone, write) }, func() {
		clone.Release()
		budget.Resize(&share, 0)
	})
	return c.Answer(1)
}

func dumpNext(c *Client, _ [][]byte) error {
	if c.cursor == nil {
		return command.Error("ERR this connection has nothing frozen: use DUMP.KEY or DUMP.ALL first")
	}
	c.Tx.Unlock()
	hasMore, err := c.cursor.next(c.Reply.Bulk)
	if hasMore {
		return nil
	}
	c.closeCursor()
	if err != nil {
		return err
	}
	return c.Null()
}

// closeCursor lets go of the locks if there is one, since releasing a checkpoint takes them.
func (c *Client) closeCursor() {
	if c.cursor != nil {
		c.Tx.Unlock()
		c.cursor.close()
		c.cursor = nil
	}
}
