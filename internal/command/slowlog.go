package command

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

var slowLogCommands = []spec{
	{name: "slowlog", arity: -2, summary: "Works on the log of slow commands.", subcommands: []spec{
		{name: "slowlog|get", arity: -2, flags: admin, run: slowLogGet,
			syntax:  "[count]",
			summary: "Lists the latest slow commands: 10 of them, or all for -1."},
		{name: "slowlog|len", arity: 2, flags: admin, run: slowLogLen,
			summary: "Counts the entries."},
		{name: "slowlog|reset", arity: 2, flags: admin | dangerous, run: slowLogReset,
			summary: "Removes the entries."},
	}},
}

type slowLog struct {
	mu      sync.Mutex
	nextID  int64
	entries []slowEntry // oldest first, and never overwritten
}

type slowEntry struct {
	id         int64
	at         time.Time
	took       time.Duration
	args       []string
	addr, name string
}

func (c *Client) noteSlow(s *spec, args [][]byte, took time.Duration) {
	if s.name == "exec" { // its commands are there by themselves
		return
	}
	entry := slowEntry{at: c.engine.Now(), took: took, args: abridge(s, args), addr: c.Addr, name: c.Name}
	l := &c.server.slowLog
	l.mu.Lock()
	defer l.mu.Unlock()
	entry.id = l.nextID
	l.nextID++
	l.entries = append(l.entries, entry)
	l.entries = l.entries[max(int64(len(l.entries))-c.engine.Tunables.SlowLogLength.Load(), 0):]
}

// abridge copies as much of a command as is worth keeping and safe to show.
func abridge(s *spec, args [][]byte) (kept []string) {
	const maxArguments = 32
	for i, arg := range args {
		switch {
		case i == maxArguments-1 && len(args) > maxArguments:
			return append(kept, fmt.Sprintf("... (%d more arguments)", len(args)-i))
		case s.flags&secret != 0 && i > strings.Count(s.name, "|"):
			kept = append(kept, "(redacted)")
		case len(arg) > maxExcerpt:
			kept = append(kept, fmt.Sprintf("%s... (%d more bytes)", arg[:maxExcerpt], len(arg)-maxExcerpt))
		default:
			kept = append(kept, string(arg))
		}
	}
	return kept
}

func (l *slowLog) all() []slowEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries
}

func slowLogGet(c *Client, args [][]byte) (err error) {
	count := 10
	switch {
	case len(args) > 3:
		return wrongSubcommandArity(args)
	case len(args) == 3:
		if count, err = parseAtLeast(args[2], -1, "ERR count should be greater than or equal to -1"); err != nil {
			return err
		}
	}
	entries, w := c.server.slowLog.all(), c.reply
	if count < 0 || count > len(entries) {
		count = len(entries)
	}
	w.Array(count)
	for i := range count {
		entry := entries[len(entries)-1-i]
		w.Array(6)
		w.Int(entry.id)
		w.Int(entry.at.Unix())
		w.Int(entry.took.Microseconds())
		writeStrings(w, entry.args)
		w.BulkString(entry.addr)
		w.BulkString(entry.name)
	}
	return nil
}

func slowLogLen(c *Client, _ [][]byte) error { return c.answer(len(c.server.slowLog.all())) }

func slowLogReset(c *Client, _ [][]byte) error {
	l := &c.server.slowLog
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = nil
	return c.ok()
}
