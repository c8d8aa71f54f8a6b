package command

import (
	"cmp"
	"errors"
	"strings"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/session"
)

var transactionCommands = []spec{
	{name: "multi", arity: 1, flags: unqueued, run: multi,
		summary: "Starts to queue commands for EXEC."},
	{name: "exec", arity: 1, flags: unqueued, run: exec,
		summary: "Runs the queued commands as one, unless a watched key has changed."},
	{name: "discard", arity: 1, flags: unqueued, run: discard,
		summary: "Drops the queued commands."},
	{name: "watch", arity: -2, flags: unqueued | grows, keys: onlyKeys, run: watch,
		syntax:  "key...",
		summary: "Makes the next EXEC depend on keys not changing."},
	{name: "unwatch", arity: 1, run: unwatch,
		summary: "Stops watching all keys."},
}

func multi(c *Client, _ [][]byte) error {
	if c.Multi != nil {
		return replyError("ERR MULTI calls can not be nested")
	}
	c.Begin()
	return c.ok()
}

func (c *Client) queue(s *spec, args [][]byte) error {
	if s.flags&noMulti != 0 {
		return replyError("ERR Command not allowed inside a transaction")
	}
	if err := c.Queue(args); errors.Is(err, session.ErrOutOfMemory) {
		return errOutOfMemory
	} else if err != nil {
		return errorf("ERR %v", err)
	}
	c.reply.Simple("QUEUED")
	return nil
}

func execAborted(cause error) error {
	return replyError("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(cause.Error(), "ERR "))
}

func exec(c *Client, _ [][]byte) error {
	queued := c.Multi
	if queued == nil {
		return replyError("ERR EXEC without MULTI")
	}
	if c.Multi = nil; queued.Failed {
		c.Unwatch()
		return replyError("EXECABORT Transaction discarded because of previous errors.")
	}

	specs := make([]*spec, 0, window)
	keys := append(make([][]byte, 0, len(c.Watched())+len(queued.Commands)), c.Watched()...)
	recordSize, all := 0, flags(0)
	for i, args := range queued.Commands {
		specs = append(specs, c.lookUp(args))
		recordSize += specs[i].recordSize(args)
		own := c.keysOf(specs[i], args)
		keys, all = append(keys, own...), all|specs[i].flags
	}
	c.isOutOfMemory = all&(grows|mayGrow) != 0 && c.engine.IsOutOfMemory(c.Tx.Unlock)
	c.lock(keys, keyspace.Hint{}, all&(allKeys|counts) != 0)
	c.EachWatched(func(key []byte) { c.boardAt(keyspace.LockName(key)) }) // a roll-over that is due is a change
	if c.EndWatch() {
		c.reply.NullArray()
		return nil
	}
	if c.isOutOfMemory && all&grows != 0 {
		return execAborted(errOutOfMemory)
	}
	if err := c.reserve(recordSize); err != nil {
		return execAborted(err)
	}

	c.inExec = true
	c.reply.Array(len(specs))
	for i, args := range queued.Commands {
		c.expectWork(len(args))
		c.runMetered(specs[i], args)
		c.limitReplies()
	}
	c.inExec = false
	return nil
}

var errReplies = errors.New("the replies of its transaction were too large")

// limitReplies cuts off a client whose transaction, which must run to its end all
// the same, has piled up more replies than the server can hold.
func (c *Client) limitReplies() {
	if c.Conn == nil || !c.reply.Full() {
		return
	}
	most := int64(512 << 20)
	if c.Role == session.Reader {
		most = session.ResultAllowance
	}
	if int64(c.reply.Len()) > min(cmp.Or(c.engine.Tunables.MaxMemory.Load(), most), most) {
		c.Conn.Kill(errReplies)
		c.leave()
		c.reply.Reset()
	}
}

func discard(c *Client, _ [][]byte) error {
	if c.Multi == nil {
		return replyError("ERR DISCARD without MULTI")
	}
	c.Multi = nil
	c.Unwatch()
	return c.ok()
}

func watch(c *Client, args [][]byte) error {
	if c.Multi != nil {
		return replyError("ERR WATCH inside MULTI is not allowed")
	}
	if !c.HasRoomFor(args[1:]) {
		return errAllowance
	}
	for _, key := range args[1:] {
		c.boardAt(keyspace.LockName(key)) // what is due happens before the watch
		c.Watch(key)
	}
	return c.ok()
}

func unwatch(c *Client, _ [][]byte) error {
	if !c.inExec { // which has ended the watch, and needs its locks
		c.Unwatch()
	}
	return c.ok()
}
