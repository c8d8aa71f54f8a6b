package command

import (
	"bytes"
	"iter"
	"slices"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
)

var databaseCommands = []Spec{
	{Name: "keys", Arity: 2, Flags: Reads | AllKeys, Run: listKeys,
		Syntax:  "pattern",
		Summary: "Lists the keys that match a pattern, without holding up other clients."},
	{Name: "scan", Arity: -2, Flags: Reads | AllKeys, Run: scan,
		Syntax:  "cursor [MATCH pattern] [COUNT count] [TYPE type]",
		Summary: "Goes through the keys a few at a time."},
	{Name: "randomkey", Arity: 1, Flags: Reads | AllKeys, Run: randomKey,
		Summary: "Picks a key at random."},
	{Name: "dbsize", Arity: 1, Flags: Reads | AllKeys, Run: dbsize,
		Summary: "Counts the keys."},
	{Name: "flushdb", Arity: -1, Flags: Writes | AllKeys | Dangerous, Run: flush(false),
		Syntax:  "[ASYNC|SYNC]",
		Summary: "Removes every key of the selected database."},
	{Name: "flushall", Arity: -1, Flags: Writes | AllKeys | Dangerous, Run: flush(true),
		Syntax:  "[ASYNC|SYNC]",
		Summary: "Removes every key of every database."},
}

func listKeys(c *Call, args [][]byte) error {
	if err := CheckPatterns(args[1]); err != nil {
		return err
	}
	n := c.Tx.Database().Len()
	c.ExpectWork(n)
	if n < LongWork {
		writeMatching(c.Reply, c.Tx.Database().Keys, args[1], func() bool { return true })
		return nil
	}
	keys, release := c.Tx.Database().FreezeKeys()
	pattern := bytes.Clone(args[1])
	c.Caller.Stream(args, func(w *protocol.Writer, flush func() bool) {
		defer release()
		if flush() {
			writeMatching(w, keys, pattern, flush)
		}
	})
	const tableSizes = 256 << 10 // besides about a byte for each key
	c.Reply.Weigh(tableSizes + n)
	return nil
}

// writeMatching must count the matches first. If they are many it finds them again, rather than keep them.
func writeMatching(w *protocol.Writer, keys iter.Seq[[]byte], pattern []byte, flush func() bool) {
	var first [][]byte
	n := 0
	for key := range keys {
		if glob.Match(pattern, key) {
			n++
			if n <= LongWork {
				first = append(first, key)
			}
		}
	}
	w.Array(n)
	isKept := n == len(first)
	if isKept {
		keys = slices.Values(first)
	}
	for key := range keys {
		if isKept || glob.Match(pattern, key) {
			w.LongBulk(key)
		}
		if w.Full() && !flush() {
			return
		}
	}
}

func randomKey(c *Call, _ [][]byte) error {
	if key, found := c.Tx.Database().RandomKey(); found {
		return c.AnswerBulk(key)
	}
	return c.Null()
}

func dbsize(c *Call, _ [][]byte) error { return c.Answer(c.Tx.Database().Len()) }

func flush(everyDatabase bool) Handler {
	return func(c *Call, args [][]byte) error {
		if len(args) > 2 || len(args) == 2 && !Is(args[1], "sync") && !Is(args[1], "async") {
			return ErrSyntax
		}
		if everyDatabase {
			c.Tx.Flush(0, keyspace.Databases)
		} else {
			c.Tx.Flush(c.Tx.DB, c.Tx.DB+1)
		}
		return c.OK()
	}
}
