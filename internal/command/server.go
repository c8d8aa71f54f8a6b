package command

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"github.com/rankd/rankd/internal/glob"
)

var serverCommands = []spec{
	{name: "time", arity: 1, run: tellTime,
		summary: "Gives the server's time, in Unix seconds and microseconds."},
	{name: "info", arity: -1, flags: counts, run: info,
		syntax:  "[section...]",
		summary: "Reports on the server."},
	{name: "config", arity: -2, summary: "Works on settings.", subcommands: []spec{
		{name: "config|get", arity: -3, run: configGet,
			syntax:  "pattern...",
			summary: "Gives the settings whose names match."},
	}},
}

func tellTime(c *Client, _ [][]byte) error {
	now := c.engine.Now()
	var digits [20]byte
	c.reply.Array(2)
	c.reply.Bulk(strconv.AppendInt(digits[:0], now.Unix(), 10))
	c.reply.Bulk(strconv.AppendInt(digits[:0], int64(now.Nanosecond()/1000), 10))
	return nil
}

func configGet(c *Client, args [][]byte) error {
	spelling := map[string]string{}
	for _, pattern := range args[2:] {
		for name := range c.engine.Settings {
			switch _, seen := spelling[name]; {
			case seen:
			case is(pattern, name): // Redis answers in the client's letter case
				spelling[name] = string(pattern)
			case glob.Match(bytes.ToLower(pattern), []byte(name)):
				spelling[name] = name
			}
		}
	}
	c.reply.Map(len(spelling))
	for _, name := range slices.Sorted(maps.Keys(spelling)) {
		writeField(c.reply, spelling[name], c.engine.Settings[name])
	}
	return nil
}
