package command

import (
	"bytes"
	"iter"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/protocol"
)

var databaseCommands = []spec{
	{name: "keys", arity: 2, flags: reads | allKeys, run: listKeys,
		syntax:  "pattern",
		summary: "Lists the keys that match a pattern, without holding up other clients."},
	{name: "scan", arity: -2, flags: reads | allKeys, run: scan,
		syntax:  "cursor [MATCH pattern] [COUNT count] [TYPE type]",
		summary: "Goes through the keys a few at a time."},
	{name: "randomkey", arity: 1, flags: reads | allKeys, run: randomKey,
		summary: "Picks a key at random."},
	{name: "dbsize", arity: 1, flags: reads | allKeys, run: dbsize,
		summary: "Counts the keys."},
	{name: "flushdb", arity: -1, flags: writes | allKeys | dangerous, run: flush(false),
		syntax:  "[ASYNC|SYNC]",
		summary: "Removes every key of the selected database."},
	{name: "flushall", arity: -1, flags: writes | allKeys | dangerous, run: flush(true),
		syntax:  "[ASYNC|SYNC]",
		summary: "Removes every key of every database."},
}

func listKeys(c *Client, args [][]byte) error {
	if err := checkPatterns(args[1]); err != nil {
		return err
	}
	n := c.Tx.Len()
	if c.expectWork(n); n < longWork {
		writeMatching(c.reply, c.Tx.Keys, args[1], func() bool { return true })
		return nil
	}
	keys, release := c.Tx.FreezeKeys()
	pattern := bytes.Clone(args[1])
	c.streamMetered(args, func(w *protocol.Writer, flush func() bool) {
		defer release()
		writeMatching(w, keys, pattern, flush)
	})
	return nil
}

func writeMatching(w *protocol.Writer, keys iter.Seq[[]byte], pattern []byte, flush func() bool) {
	var matches [][]byte
	for key := range keys {
		if glob.Match(pattern, key) {
			matches = append(matches, key)
		}
	}
	w.Array(len(matches))
	for _, key := range matches {
		if w.Bulk(key); w.Full() && !flush() {
			return
		}
	}
}

func randomKey(c *Client, _ [][]byte) error {
	if key, found := c.Tx.RandomKey(); found {
		return c.answerBulk(key)
	}
	return c.null()
}

func dbsize(c *Client, _ [][]byte) error { return c.answer(c.Tx.Len()) }

func flush(everyDatabase bool) handler {
	return func(c *Client, args [][]byte) error {
		if len(args) > 2 || len(args) == 2 && !is(args[1], "sync") && !is(args[1], "async") {
			return errSyntax
		}
		if everyDatabase {
			c.Tx.Flush(0, keyspace.Databases)
		} else {
			c.Tx.Flush(c.Tx.DB, c.Tx.DB+1)
		}
		if !c.replaying {
			c.server.hub.InvalidateAll()
		}
		return c.ok()
	}
}
