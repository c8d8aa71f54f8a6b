package command

import (
	"bytes"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

var keyCommands = []Spec{
	{Name: "del", Arity: -2, Flags: Writes, Keys: OnlyKeys, Run: del,
		Syntax:  "key...",
		Summary: "Removes keys. Their memory is freed in the background."},
	{Name: "unlink", Arity: -2, Flags: Writes, Keys: OnlyKeys, Run: del,
		Syntax:  "key...",
		Summary: "Is the same as DEL."},
	{Name: "exists", Arity: -2, Flags: Reads, Keys: OnlyKeys, Run: exists,
		Syntax:  "key...",
		Summary: "Counts the keys that exist."},
	{Name: "touch", Arity: -2, Flags: Reads, Keys: OnlyKeys, Run: exists,
		Syntax:  "key...",
		Summary: "Is the same as EXISTS, since no key is ever evicted."},
	{Name: "type", Arity: 2, Flags: Reads | Shares, Keys: oneKey, Run: typeOf,
		Syntax:  "key",
		Summary: "Names the type of a key's value."},
	{Name: "rename", Arity: 3, Flags: Writes, Keys: twoKeys, Run: rename,
		Syntax:  "key newkey",
		Summary: "Renames a key, replacing any other of that name."},
	{Name: "renamenx", Arity: 3, Flags: Writes, Keys: twoKeys, Run: renamenx,
		Syntax:  "key newkey",
		Summary: "Renames a key, unless the new name is taken."},
	{Name: "copy", Arity: -3, Flags: Writes | Grows, Keys: twoKeys, Run: copyKey,
		Syntax:  "source destination [DB index] [REPLACE]",
		Summary: "Copies a key. A large copy shares its memory until it changes."},
	{Name: "move", Arity: 3, Flags: Writes, Keys: oneKey, Run: move,
		Syntax:  "key index",
		Summary: "Moves a key to another database, unless it exists there."},
}

const (
	errNoSuchKey  Error = "ERR no such key"
	errSameObject Error = "ERR source and destination objects are the same"
)

func del(c *Call, args [][]byte) error {
	c.ExpectWork(len(args))
	n := 0
	for _, key := range args[1:] {
		n += One(c.Tx.Delete(key))
	}
	return c.Answer(n)
}

func exists(c *Call, args [][]byte) error {
	c.ExpectWork(len(args))
	n := 0
	for _, key := range args[1:] {
		value, _, err := inspect(c, key)
		if err != nil {
			return err
		}
		n += One(value != nil)
	}
	return c.Answer(n)
}

func typeOf(c *Call, args [][]byte) error {
	switch value, _, err := inspect(c, args[1]); {
	case err != nil:
		return err
	case value == nil:
		c.Reply.Simple("none")
	default:
		c.Reply.Simple(value.Type())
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

func (t transfer) isOntoItself(c *Call) bool { return t.toDB == c.Tx.DB && bytes.Equal(t.from, t.to) }

// run reports whether there was a source, and room for it.
func (t transfer) run(c *Call) (done bool, err error) {
	value := c.Tx.Get(t.from)
	if value == nil {
		return false, nil
	}
	if hasRoom, err := t.checkDestination(c, value); !hasRoom {
		return false, err
	}
	if !t.keepSource {
		c.Tx.Move(t.from, t.toDB, t.to)
		return true, nil
	}
	if b, isBoard := value.(*state.Board); isBoard {
		c.ExpectWork(b.Len())
	}
	c.Tx.Copy(t.from, t.toDB, t.to)
	return true, nil
}

func (t transfer) checkDestination(c *Call, value keyspace.Value) (hasRoom bool, err error) {
	fromDB := c.Tx.DB
	c.Tx.DB = t.toDB
	defer func() { c.Tx.DB = fromDB }()
	_, isBoard := value.(*state.Board)
	switch {
	case !t.replace && c.Tx.Get(t.to) != nil:
		return false, nil
	case isView(c, t.to):
		err = errViewWrite
	case isBoard:
		err = checkBoardName(c, t.to)
	case protectsBoard(c, t.to):
		err = errBoardWrite
	}
	return err == nil, err
}

// answer runs the transfer, and answers whether it was made.
func (t transfer) answer(c *Call) error {
	done, err := t.run(c)
	if err != nil {
		return err
	}
	return c.AnswerBool(done)
}

func rename(c *Call, args [][]byte) error {
	if c.Tx.Get(args[1]) == nil {
		return errNoSuchKey
	}
	if t := (transfer{from: args[1], to: args[2], toDB: c.Tx.DB, replace: true}); !t.isOntoItself(c) {
		if _, err := t.run(c); err != nil {
			return err
		}
	}
	return c.OK()
}

func renamenx(c *Call, args [][]byte) error {
	if c.Tx.Get(args[1]) == nil {
		return errNoSuchKey
	}
	return transfer{from: args[1], to: args[2], toDB: c.Tx.DB}.answer(c)
}

func copyKey(c *Call, args [][]byte) (err error) {
	t := transfer{from: args[1], to: args[2], toDB: c.Tx.DB, keepSource: true}
	for options := args[3:]; len(options) > 0; options = options[1:] {
		switch {
		case Is(options[0], "replace"):
			t.replace = true
		case len(options) > 1 && Is(options[0], "db"):
			options = options[1:]
			if t.toDB, err = ParseDatabase(options[0]); err != nil {
				return err
			}
		default:
			return ErrSyntax
		}
	}
	if t.isOntoItself(c) {
		return errSameObject
	}
	return t.answer(c)
}

func move(c *Call, args [][]byte) (err error) {
	t := transfer{from: args[1], to: args[1]}
	if t.toDB, err = ParseDatabase(args[2]); err != nil {
		return err
	}
	if t.isOntoItself(c) {
		return errSameObject
	}
	return t.answer(c)
}
