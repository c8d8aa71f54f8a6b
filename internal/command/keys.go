package command

import "bytes"

var keyCommands = []spec{
	{name: "del", arity: -2, flags: writes, keys: onlyKeys, run: del,
		syntax:  "key...",
		summary: "Removes keys. Their memory is freed in the background."},
	{name: "unlink", arity: -2, flags: writes, keys: onlyKeys, run: del,
		syntax:  "key...",
		summary: "Is the same as DEL."},
	{name: "exists", arity: -2, flags: reads, keys: onlyKeys, run: exists,
		syntax:  "key...",
		summary: "Counts the keys that exist."},
	{name: "touch", arity: -2, flags: reads, keys: onlyKeys, run: exists,
		syntax:  "key...",
		summary: "Is the same as EXISTS, since no key is ever evicted."},
	{name: "type", arity: 2, flags: reads, keys: oneKey, run: typeOf,
		syntax:  "key",
		summary: "Names the type of a key's value."},
	{name: "rename", arity: 3, flags: writes, keys: twoKeys, run: rename,
		syntax:  "key newkey",
		summary: "Renames a key, replacing any other of that name."},
	{name: "renamenx", arity: 3, flags: writes, keys: twoKeys, run: renamenx,
		syntax:  "key newkey",
		summary: "Renames a key, unless the new name is taken."},
	{name: "copy", arity: -3, flags: writes | grows, keys: twoKeys, run: copyKey,
		syntax:  "source destination [DB index] [REPLACE]",
		summary: "Copies a key. A large copy shares its memory until it changes."},
	{name: "move", arity: 3, flags: writes, keys: oneKey, run: move,
		syntax:  "key index",
		summary: "Moves a key to another database, unless it exists there."},
}

const (
	errNoSuchKey  replyError = "ERR no such key"
	errSameObject replyError = "ERR source and destination objects are the same"
)

// countKeys answers for how many of keys test is true.
func (c *Client) countKeys(keys [][]byte, test func(key []byte) bool) error {
	c.expectWork(len(keys))
	n := 0
	for _, key := range keys {
		if test(key) {
			n++
		}
	}
	return c.answer(n)
}

func del(c *Client, args [][]byte) error { return c.countKeys(args[1:], c.Tx.Delete) }

func exists(c *Client, args [][]byte) error {
	return c.countKeys(args[1:], func(key []byte) bool { return c.Tx.Get(key) != nil })
}

func typeOf(c *Client, args [][]byte) error {
	name := "none"
	if value := c.Tx.Get(args[1]); value != nil {
		name = value.Type()
	}
	c.reply.Simple(name)
	return nil
}

// A transfer takes a key's value and deadline to another name or database.
type transfer struct {
	from, to   []byte
	toDB       int
	keepSource bool
	replace    bool
}

func (t transfer) isOntoItself(c *Client) bool { return t.toDB == c.Tx.DB && bytes.Equal(t.from, t.to) }

// run reports whether there was a source, and room for it.
func (t transfer) run(c *Client) bool {
	tx, fromDB := c.Tx, c.Tx.DB
	defer func() { tx.DB = fromDB }()

	deadline, found := tx.Deadline(t.from)
	if tx.DB = t.toDB; !found || !t.replace && tx.Get(t.to) != nil {
		return false
	}
	tx.DB = fromDB
	value := tx.Edit(t.from)
	if t.keepSource {
		value = value.Clone()
	} else {
		tx.Delete(t.from)
	}
	tx.DB = t.toDB
	tx.Put(t.to, value, deadline)
	return true
}

func rename(c *Client, args [][]byte) error {
	if c.Tx.Get(args[1]) == nil {
		return errNoSuchKey
	}
	if t := (transfer{from: args[1], to: args[2], toDB: c.Tx.DB, replace: true}); !t.isOntoItself(c) {
		t.run(c)
	}
	return c.ok()
}

func renamenx(c *Client, args [][]byte) error {
	if c.Tx.Get(args[1]) == nil {
		return errNoSuchKey
	}
	return c.answerBool(transfer{from: args[1], to: args[2], toDB: c.Tx.DB}.run(c))
}

func copyKey(c *Client, args [][]byte) (err error) {
	t := transfer{from: args[1], to: args[2], toDB: c.Tx.DB, keepSource: true}
	for options := args[3:]; len(options) > 0; options = options[1:] {
		switch {
		case is(options[0], "replace"):
			t.replace = true
		case len(options) > 1 && is(options[0], "db"):
			options = options[1:]
			if t.toDB, err = parseDatabase(options[0]); err != nil {
				return err
			}
		default:
			return errSyntax
		}
	}
	if t.isOntoItself(c) {
		return errSameObject
	}
	return c.answerBool(t.run(c))
}

func move(c *Client, args [][]byte) (err error) {
	t := transfer{from: args[1], to: args[1]}
	if t.toDB, err = parseDatabase(args[2]); err != nil {
		return err
	}
	if t.isOntoItself(c) {
		return errSameObject
	}
	return c.answerBool(t.run(c))
}
