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

// readClock is the clock of the client's transaction.
func (c *Client) readClock() (milliseconds int64) {
	c.instant = c.server.Now()
	return c.instant.UnixMilli()
}

// tellTime gives the instant that keys expire by, which stands still in a transaction or a script.
func tellTime(c *Client, _ [][]byte) error {
	c.Tx.Now() // which reads the clock, unless it has been read
	now := c.instant
	var digits [20]byte
	c.Reply.Array(2)
	c.Reply.Bulk(strconv.AppendInt(digits[:0], now.Unix(), 10))
	c.Reply.Bulk(strconv.AppendInt(digits[:0], int64(now.Nanosecond()/1000), 10))
	return nil
}
