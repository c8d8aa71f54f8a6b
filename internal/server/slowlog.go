package server

import "github.com/rankd/rankd/internal/command"

var slowLogCommands = []command.Spec{
	{Name: "slowlog", Arity: -2, Summary: "Works on the log of slow commands.", Subcommands: []command.Spec{
		{Name: "slowlog|get", Arity: -2, Flags: command.Admin, Run: onClient(slowLogGet),
			Syntax:  "[count]",
			Summary: "Lists the latest slow commands: 10 of them, or all for -1."},
		{Name: "slowlog|len", Arity: 2, Flags: command.Admin, Run: onClient(slowLogLen),
			Summary: "Counts the entries."},
		{Name: "slowlog|reset", Arity: 2, Flags: command.Admin | command.Dangerous, Run: onClient(slowLogReset),
			Summary: "Removes the entries."},
	}},
}

func slowLogGet(c *Client, args [][]byte) (err error) {
	count := 10
	switch {
	case len(args) > 3:
		return wrongSubcommandArity(c, args)
	case len(args) == 3:
		if count, err = command.ParseAtLeast(args[2], -1, "ERR count should be greater than or equal to -1"); err != nil {
			return err
		}
	}
	entries, w := c.server.Stats.SlowLog.Entries(), c.Reply
	if count < 0 || count > len(entries) {
		count = len(entries)
	}
	w.Array(count)
	for i := range count {
		entry := entries[len(entries)-1-i]
		w.Array(6)
		w.Int(entry.ID)
		w.Int(entry.At.Unix())
		w.Int(entry.Took.Microseconds())
		command.WriteStrings(w, entry.Args)
		w.BulkString(entry.Addr)
		w.BulkString(entry.Name)
	}
	return nil
}

func slowLogLen(c *Client, _ [][]byte) error { return c.Answer(len(c.server.Stats.SlowLog.Entries())) }

func slowLogReset(c *Client, _ [][]byte) error {
	c.server.Stats.SlowLog.Reset()
	return c.OK()
}
