package command

var objectCommands = []spec{
	{name: "object", arity: -2, summary: "Reports on how values are stored.", subcommands: []spec{
		{name: "object|encoding", arity: 3, flags: reads, keys: subcommandKey, run: objectEncoding,
			syntax:  "key",
			summary: "Gives Redis's name for the form that a value is in, compact or large."},
		{name: "object|refcount", arity: 3, flags: reads, keys: subcommandKey, run: objectRefcount,
			syntax:  "key",
			summary: "Answers 1, since no two keys hold the same value."},
	}},
}

var subcommandKey = keySpec{first: 2, last: 2}

// An object is a value as MEMORY and OBJECT see it. Every type of value is one.
type object interface {
	// Size returns the bytes of heap that the value takes, itself included.
	Size() int
	// Encoding returns Redis's name for the nearest of its own forms.
	Encoding() string
}

func (z *sortedSet) Encoding() string {
	if z.IsCompact() {
		return "listpack"
	}
	return "skiplist"
}

func (s *plainSet) Encoding() string {
	if s.IsCompact() {
		return "listpack"
	}
	return "hashtable"
}

func (*boardValue) Encoding() string { return "skiplist" }

// answerAbout answers about a key's value, a board as a whole, or a view's sorted set.
// Where EXISTS would answer 0, it answers null.
func (c *Client) answerAbout(key []byte, answer func(object) error) (err error) {
	value := c.Tx.Get(key)
	if value == nil {
		if value, err = c.read(key); err != nil {
			return err
		} else if value == nil || value.Len() == 0 {
			return c.null()
		}
	}
	return answer(value.(object))
}

func objectEncoding(c *Client, args [][]byte) error {
	return c.answerAbout(args[2], func(o object) error {
		c.reply.BulkString(o.Encoding())
		return nil
	})
}

func objectRefcount(c *Client, args [][]byte) error {
	return c.answerAbout(args[2], func(object) error { return c.answer(1) })
}
