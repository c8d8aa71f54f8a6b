package command

import "strconv"

var serverCommands = []spec{
	{name: "time", arity: 1, run: tellTime,
		summary: "Gives the server's time, in Unix seconds and microseconds."},
	{name: "info", arity: -1, flags: counts, run: info,
		syntax:  "[section...]",
		summary: "Reports on the server."},
}

func tellTime(c *Client, _ [][]byte) error {
	now := c.engine.Now()
	var digits [20]byte
	c.reply.Array(2)
	c.reply.Bulk(strconv.AppendInt(digits[:0], now.Unix(), 10))
	c.reply.Bulk(strconv.AppendInt(digits[:0], int64(now.Nanosecond()/1000), 10))
	return nil
}
