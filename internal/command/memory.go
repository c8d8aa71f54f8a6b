package command

import "github.com/rankd/rankd/internal/state"

var memoryCommands = []Spec{
	{Name: "memory", Arity: -2, Summary: "Reports on memory.", Subcommands: []Spec{
		{Name: "memory|usage", Arity: -3, Flags: Reads, Keys: subcommandKey, Run: memoryUsage,
			Syntax:  "key [SAMPLES count]",
			Summary: "Gives the bytes that a key holds. A board counts all that it keeps, and a view only its own order. SAMPLES changes nothing."},
	}},
}

// keyOverhead is what a database spends on a key besides its name: a length byte,
// 7 bytes of hash index, and the interface that holds the value.
const keyOverhead = 1 + 7 + 16

func memoryUsage(c *Call, args [][]byte) error {
	for options := args[3:]; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !Is(options[0], "samples") {
			return ErrSyntax
		}
		if samples, err := ParseInt(options[1]); err != nil {
			return err
		} else if samples < 0 {
			return ErrSyntax
		}
	}
	key := args[2]
	return answerAbout(c, key, func(o state.Object) error { return c.Answer(keyOverhead + len(key) + o.Size()) })
}
