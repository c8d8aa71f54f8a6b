package command

import "github.com/rankd/rankd/internal/base/paged"

var memoryCommands = []spec{
	{name: "memory", arity: -2, summary: "Reports on memory.", subcommands: []spec{
		{name: "memory|usage", arity: -3, flags: reads, keys: subcommandKey, run: memoryUsage,
			syntax:  "key [SAMPLES count]",
			summary: "Gives the bytes that a key holds. A board counts all that it keeps, and a view only its own order. SAMPLES changes nothing."},
	}},
}

// keyOverhead is what a database spends on a key besides its name: a length byte,
// 7 bytes of hash index, and the interface that holds the value.
const keyOverhead = 1 + 7 + 16

func (z *sortedSet) Size() int  { return paged.SizeOf(z) + z.Set.Size() }
func (s *plainSet) Size() int   { return paged.SizeOf(s) + s.Set.Size() }
func (b *boardValue) Size() int { return paged.SizeOf(b) + paged.SizeOf(b.Board) + b.Board.Size() }

func memoryUsage(c *Client, args [][]byte) error {
	for options := args[3:]; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !is(options[0], "samples") {
			return errSyntax
		}
		if samples, err := parseInt(options[1]); err != nil {
			return err
		} else if samples < 0 {
			return errSyntax
		}
	}
	key := args[2]
	return c.answerAbout(key, func(o object) error { return c.answer(keyOverhead + len(key) + o.Size()) })
}
