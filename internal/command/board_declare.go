package command

import (
	"bytes"
	"slices"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/protocol"
)

const viewClauses = "[PERIOD unit [KEEP n]]... [ROLLING length]... [SPAN name from to]... [TRENDING half-life]"

var boardCommands = []spec{
	{name: "rank.create", arity: -2, flags: writes | mayGrow | takesViews, keys: oneKey, run: rankCreate,
		syntax: "board " + viewClauses + " [TZ zone] [WEEKSTART weekday] [DAYSTART hh:mm] [MODE (SUM|BEST|LATEST)]" +
			" [ORDER (DESC|ASC)] [TIES (FIRST|MEMBER|TIEBREAK)] [LATE duration] [DEDUP duration] [VOTEWEIGHT n]",
		summary: "Declares a board, or confirms that it exists as declared."},
	{name: "rank.alter", arity: -2, flags: writes | mayGrow | takesViews, keys: oneKey, run: rankAlter,
		syntax:  "board " + viewClauses + " [DROP view]... [LATE duration] [DEDUP duration] [REWIND]",
		summary: "Adds and drops views, and changes how long things are kept."},
	{name: "rank.info", arity: 2, flags: reads, keys: oneKey, run: rankInfo,
		syntax:  "board",
		summary: "Gives a board's definition, and the bounds, size and expiry of each view."},
	{name: "rank.banned", arity: 2, flags: reads, keys: oneKey, run: rankBanned,
		syntax:  "board",
		summary: "Lists a board's banned members."},
	{name: "rank.list", arity: -1, flags: reads | allKeys, run: rankList,
		syntax:  "[LIMIT limit]",
		summary: "Names the boards, or any so many of them."},
}

func words(args [][]byte) []string {
	list := make([]string, len(args))
	for i, arg := range args {
		list[i] = string(arg)
	}
	return list
}

// definitionSize is enough log for any definition, with the bounds of its periods.
const definitionSize = 64 << 10

func rankCreate(c *Client, args [][]byte) error {
	name := args[1]
	def, err := board.Parse(words(args[2:]))
	if err != nil {
		return boardError(err)
	}
	if b := c.boardAt(name); b != nil {
		if err := b.Satisfies(&def); err != nil {
			return boardError(err)
		}
		return c.ok()
	}
	if c.isOutOfMemory {
		return errOutOfMemory
	}
	if err := c.checkBoardName(name); err != nil {
		return err
	}
	if value := c.Tx.Get(name); value != nil {
		return errorf("WRONGTYPE the key holds a %s: RENAME it, create the board, and copy any scores in with RANK.SET", value.Type())
	}
	if err := c.reserveMore(definitionSize); err != nil {
		return err
	}
	b := &boardValue{board.New()}
	b.Define(def, c.Tx.Now())
	c.Tx.Put(name, b, keyspace.Never)
	b.save(c.Tx, name)
	return c.ok()
}

func rankAlter(c *Client, args [][]byte) error {
	b, err := c.needBoard(args[1])
	if err != nil {
		return err
	}
	if len(args) == 2 {
		return replyError("ERR nothing to alter: the options are PERIOD, ROLLING, SPAN, TRENDING, DROP, LATE, DEDUP, REWIND")
	}
	if err := c.reserveMore(definitionSize); err != nil {
		return err
	}
	c.expectWork(b.Entries())
	if err := c.alter(b, args[2:]); err != nil {
		return err
	}
	b.save(c.Tx, args[1])
	return c.ok()
}

func (c *Client) alter(b *boardValue, options [][]byte) error {
	if len(options) == 1 && is(options[0], "rewind") {
		return boardError(b.Rewind(c.Tx.Now()))
	}
	def, err := b.Definition().Altered(words(options))
	switch {
	case err != nil:
		return boardError(err)
	case c.isOutOfMemory && def.Exceeds(b.Definition()):
		return errOutOfMemory
	}
	return boardError(b.Alter(def))
}

// writeInstant writes a field that is Unix milliseconds, or null for 0.
func writeInstant(w *protocol.Writer, name string, ms int64) {
	if w.BulkString(name); ms == 0 {
		w.Null()
	} else {
		w.Int(ms)
	}
}

func writeCount(w *protocol.Writer, name string, n int) {
	w.BulkString(name)
	w.Int(int64(n))
}

func rankInfo(c *Client, args [][]byte) error {
	b, err := c.needBoard(args[1])
	if err != nil {
		return err
	}
	views := 0
	for range b.Views {
		views++
	}
	w, definition := c.reply, b.Definition().Words()
	banned, ids := b.Counts()
	w.Map(5)
	w.BulkString("definition")
	w.Array(len(definition))
	for _, word := range definition {
		w.BulkString(word)
	}
	writeCount(w, "members", b.Len())
	writeCount(w, "banned", banned)
	writeCount(w, "ids", ids)
	w.BulkString("views")
	w.Array(views)
	for name, s := range b.Views {
		w.Map(7)
		writeField(w, "name", name)
		writeInstant(w, "start", s.Start)
		writeInstant(w, "end", s.End)
		writeCount(w, "size", c.readInPlace(b, s).Len())
		writeInstant(w, "expires", b.Expiry(s))
		writeCount(w, "final", one(s.Final))
		writeCount(w, "incomplete", one(s.Incomplete))
	}
	return nil
}

func rankBanned(c *Client, args [][]byte) error {
	b, err := c.needBoard(args[1])
	if err != nil {
		return err
	}
	n, _ := b.Counts()
	c.expectWork(n)
	c.reply.Array(n)
	c.reply.Bulks(slices.SortedFunc(b.Banned(), bytes.Compare))
	return nil
}

func rankList(c *Client, args [][]byte) error {
	limit, err := parseLimit(args[1:])
	if err != nil {
		return err
	}
	var names [][]byte
	for name := range c.Tx.TendedKeys {
		if names = append(names, name); len(names) == limit {
			break
		}
	}
	slices.SortFunc(names, bytes.Compare)
	c.reply.Array(len(names))
	c.reply.Bulks(names)
	return nil
}
