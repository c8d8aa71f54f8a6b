package server

import (
	"cmp"
	"errors"
	"strings"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/server/auth"
	"github.com/rankd/rankd/internal/server/quota"
)

var transactionCommands = []command.Spec{
	{Name: "multi", Arity: 1, Flags: command.Unqueued | command.WhileBusy, Run: onClient(multi),
		Summary: "Starts to queue commands for EXEC."},
	{Name: "exec", Arity: 1, Flags: command.Unqueued, Run: onClient(exec),
		Summary: "Runs the queued commands as one, unless a watched key has changed."},
	{Name: "discard", Arity: 1, Flags: command.Unqueued | command.WhileBusy, Run: onClient(discard),
		Summary: "Drops the queued commands."},
	{Name: "watch", Arity: -2, Flags: command.Unqueued | command.Grows, Keys: command.OnlyKeys, Run: onClient(watch),
		Syntax:  "key...",
		Summary: "Makes the next EXEC depend on keys not changing."},
	{Name: "unwatch", Arity: 1, Flags: command.NoScript | command.WhileBusy, Run: onClient(unwatch),
		Summary: "Stops watching all keys."},
}

func multi(c *Client, _ [][]byte) error {
	if c.transaction.isOpen {
		return command.Error("ERR MULTI calls can not be nested")
	}
	c.transaction.begin()
	return c.OK()
}

// maxTransactionSize is the most memory that the commands of one MULTI may take.
const maxTransactionSize = 1 << 30

func queue(c *Client, s *command.Spec, args [][]byte) error {
	if s.Flags&command.NoMulti != 0 {
		return command.Error("ERR Command not allowed inside a transaction")
	}
	if t := &c.transaction; t.refusal == nil {
		length := t.weigh(args)
		switch {
		case t.size > maxTransactionSize:
			return command.Error("ERR a transaction holds at most 1 GiB of commands")
		case !c.hasRoomFor(nil):
			return errQuota
		case t.size > quota.Held && c.isOverMaxMemory():
			return command.ErrOutOfMemory
		}
		t.add(args, length)
	}
	c.Reply.Simple("QUEUED")
	return nil
}

func execAborted(cause error) error {
	return command.Error("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(cause.Error(), "ERR "))
}

// execDoomed answers EXEC after a command was refused. Unlike Redis it quotes READONLY, with its
// dash, which go-redis looks for. That client would otherwise keep its connection to a follower.
func execDoomed(refusal error) error {
	if errors.Is(refusal, command.ErrReadOnly) {
		return execAborted("-" + command.ErrReadOnly)
	}
	return command.Error("EXECABORT Transaction discarded because of previous errors.")
}

func exec(c *Client, _ [][]byte) error {
	if !c.transaction.isOpen {
		return command.Error("ERR EXEC without MULTI")
	}
	refusal := c.transaction.refusal
	queued := c.transaction.end()
	if refusal != nil {
		c.watched.clear(c.Tx)
		return execDoomed(refusal)
	}

	specs := make([]*command.Spec, 0, command.Window)
	keys := append(make([][]byte, 0, len(c.watched.keys)+len(queued)), c.watched.keys...)
	recordSize, all := 0, command.Flags(0)
	for _, args := range queued {
		s, _ := c.server.table.Resolve(args) // as it did to be queued
		specs, keys = append(specs, s), append(keys, c.KeysOf(s, args)...)
		recordSize, all = recordSize+s.RecordSize(args), all|s.Flags
	}
	if c.server.replica != nil && all&usesData != 0 {
		if err := admitToSet(c, &command.Spec{Flags: all}); err != nil {
			c.watched.clear(c.Tx)
			return err
		}
	}
	c.IsOutOfMemory = all&(command.Grows|command.MayGrow) != 0 && c.isOverMaxMemory()
	if all&command.Counts != 0 {
		all |= command.AllKeys
	}
	if err := c.lock(all&^command.Shares, keys, keyspace.Hint{}); err != nil {
		c.watched.clear(c.Tx)
		return execAborted(err)
	}
	c.watched.each(c.Tx, passTime)
	hasChanged := c.watched.end(c.Tx)
	if hasChanged {
		c.Reply.NullArray()
		return nil
	}
	if c.IsOutOfMemory && all&command.Grows != 0 {
		return execAborted(command.ErrOutOfMemory)
	}
	if err := c.Reserve(recordSize); errors.Is(err, command.ErrReadOnly) {
		return err
	} else if err != nil {
		return execAborted(err)
	}

	c.InTransaction = true
	defer func() { c.InTransaction = false }()
	c.Reply.Array(len(specs))
	for i, args := range queued {
		c.ExpectWork(len(args))
		c.run(specs[i], args)
		limitReplies(c)
	}
	return nil
}

var errReplies = errors.New("the replies of its transaction were too large")

// limitReplies cuts off a client whose transaction, which must run to its end all
// the same, has piled up more replies than the server can hold.
func limitReplies(c *Client) {
	if c.Conn == nil || !c.Reply.Full() {
		return
	}
	most := int64(512 << 20)
	if c.Role == auth.Reader {
		most = quota.Results
	}
	if int64(c.Reply.Len()) > min(cmp.Or(c.server.Tunables.MaxMemory.Load(), most), most) {
		c.Conn.Kill(errReplies)
		c.leave()
		c.Reply.Reset()
	}
}

func discard(c *Client, _ [][]byte) error {
	if !c.transaction.isOpen {
		return command.Error("ERR DISCARD without MULTI")
	}
	c.transaction.end()
	c.watched.clear(c.Tx)
	return c.OK()
}

func watch(c *Client, args [][]byte) error {
	if c.transaction.isOpen {
		return command.Error("ERR WATCH inside MULTI is not allowed")
	}
	if !c.hasRoomFor(args[1:]) {
		return errQuota
	}
	for _, key := range args[1:] {
		c.watched.add(c.Tx, key)
	}
	return c.OK()
}

func unwatch(c *Client, _ [][]byte) error {
	if !c.InTransaction { // which has ended the watch, and needs its locks
		c.watched.clear(c.Tx)
	}
	return c.OK()
}
