package command

import "github.com/rankd/rankd/internal/state"

var objectCommands = []Spec{
	{Name: "object", Arity: -2, Summary: "Reports on how values are stored.", Subcommands: []Spec{
		{Name: "object|encoding", Arity: 3, Flags: Reads, Keys: subcommandKey, Run: objectEncoding,
			Syntax:  "key",
			Summary: "Gives Redis's name for the form that a value is in, compact or large."},
		{Name: "object|refcount", Arity: 3, Flags: Reads, Keys: subcommandKey, Run: objectRefcount,
			Syntax:  "key",
			Summary: "Answers 1, since no two keys hold the same value."},
	}},
}

var subcommandKey = keySpec{first: 2, last: 2}

// answerAbout answers about a key's value, a board as a whole, or a view's sorted set.
// Where EXISTS would answer 0, it answers null.
func answerAbout(c *Call, key []byte, answer func(state.Object) error) (err error) {
	value := c.Tx.Get(key)
	if value == nil {
		if value, err = read(c, key); err != nil {
			return err
		} else if value == nil || value.Len() == 0 {
			return c.Null()
		}
	}
	return answer(value.(state.Object))
}

func objectEncoding(c *Call, args [][]byte) error {
	return answerAbout(c, args[2], func(o state.Object) error {
		c.Reply.BulkString(o.Encoding())
		return nil
	})
}

func objectRefcount(c *Call, args [][]byte) error {
	return answerAbout(c, args[2], func(state.Object) error { return c.Answer(1) })
}
