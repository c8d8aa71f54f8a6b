package server

import (
	"strconv"

	"github.com/rankd/rankd/internal/command"
)

var serverCommands = []command.Spec{
	{Name: "time", Arity: 1, Run: onClient(tellTime),
		Summary: "Gives the server's time, in Unix seconds and microseconds."},
	{Name: "info", Arity: -1, Flags: command.Counts, Run: onClient(info),
		Syntax:  "[section...]",
		Summary: "Reports on the server."},
}

func tellTime(c *Client, _ [][]byte) error {
	now := c.server.Now()
	var digits [20]byte
	c.Reply.Array(2)
	c.Reply.Bulk(strconv.AppendInt(digits[:0], now.Unix(), 10))
	c.Reply.Bulk(strconv.AppendInt(digits[:0], int64(now.Nanosecond()/1000), 10))
	return nil
}
