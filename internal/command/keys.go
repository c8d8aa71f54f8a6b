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

func del(c *Client, args [][]byte) error {
	c.expectWork(len(args))
	n := 0
	for _, key := range args[1:] {
		n += one(c.Tx.Delete(key))
	}
	return c.answer(n)
}

func exists(c *Client, args [][]byte) error {
	c.expectWork(len(args))
	n := 0
	for _, key := range args[1:] {
		value, _, err := c.inspect(key)
		if err != nil {
			return err
		}
		n += one(value != nil)
	}
	return c.answer(n)
}

func typeOf(c *Client, args [][]byte) error {
	switch value, _, err := c.inspect(args[1]); {
	case err != nil:
		return err
	case value == nil:
		c.reply.Simple("none")
	default:
		c.reply.Simple(value.Type())
	}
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
func (t transfer) run(c *Client) (done bool, err error) {
	tx, fromDB := c.Tx, c.Tx.DB
	defer func() { tx.DB = fromDB }()

	value := tx.Edit(t.from)
	deadline, _ := tx.Deadline(t.from)
	b, isBoard := value.(*boardValue)
	switch tx.DB = t.toDB; {
	case value == nil || !t.replace && tx.Get(t.to) != nil:
		return false, nil
	case c.isView(t.to):
		return false, errViewWrite
	case isBoard:
		if err := c.checkBoardName(t.to); err != nil {
			return false, err
		}
	case c.protectsBoard(t.to):
		return false, errBoardWrite
	}

	switch tx.DB = fromDB; {
	case !t.keepSource:
		tx.Delete(t.from)
	case isBoard:
		c.expectWork(b.Len())
		value = &boardValue{b.Copy()}
	default:
		value = value.Clone()
	}
	tx.DB = t.toDB
	tx.Put(t.to, value, deadline)
	return true, nil
}

// answer runs the transfer, and answers whether it was made.
func (t transfer) answer(c *Client) error {
	done, err := t.run(c)
	if err != nil {
		return err
	}
	return c.answerBool(done)
}

func rename(c *Client, args [][]byte) error {
	if c.Tx.Get(args[1]) == nil {
		return errNoSuchKey
	}
	if t := (transfer{from: args[1], to: args[2], toDB: c.Tx.DB, replace: true}); !t.isOntoItself(c) {
		if _, err := t.run(c); err != nil {
			return err
		}
	}
	return c.ok()
}

func renamenx(c *Client, args [][]byte) error {
	if c.Tx.Get(args[1]) == nil {
		return errNoSuchKey
	}
	return transfer{from: args[1], to: args[2], toDB: c.Tx.DB}.answer(c)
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
	return t.answer(c)
}

func move(c *Client, args [][]byte) (err error) {
	t := transfer{from: args[1], to: args[1]}
	if t.toDB, err = parseDatabase(args[2]); err != nil {
		return err
	}
	if t.isOntoItself(c) {
		return errSameObject
	}
	return t.answer(c)
}
