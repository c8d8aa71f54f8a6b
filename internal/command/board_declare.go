package command

import (
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/board"
)

const viewClauses = "[PERIOD unit [KEEP n]]... [CYCLE name length FROM date [KEEP n]]... [ROLLING length]..." +
	" [SPAN name from to]... [TRENDING half-life] [GROUP dimension]..."

var boardCommands = []Spec{
	{Name: "rank.create", Arity: -2, Flags: Writes | MayGrow | TakesViews, Keys: oneKey, Run: rankCreate,
		Syntax: "board " + viewClauses + " [LEAGUE period [COHORT n] [DIVISIONS n] [PROMOTE n] [DEMOTE n]]" +
			" [TZ zone] [WEEKSTART weekday] [DAYSTART hh:mm] [MODE (SUM|BEST|LATEST)]" +
			" [ORDER (DESC|ASC)] [TIES (FIRST|MEMBER|TIEBREAK)] [LATE duration] [DEDUP duration] [VOTEWEIGHT n]",
		Summary: "Declares a board, or confirms that it exists as declared."},
	{Name: "rank.alter", Arity: -2, Flags: Writes | MayGrow | TakesViews, Keys: oneKey, Run: rankAlter,
		Syntax:  "board " + viewClauses + " [DROP name]... [LATE duration] [DEDUP duration] [REWIND]",
		Summary: "Adds and drops views and dimensions, moves spans, and changes how long things are kept."},
	{Name: "rank.info", Arity: 2, Flags: Reads, Keys: oneKey, Run: rankInfo,
		Syntax:  "board",
		Summary: "Gives a board's definition, and the bounds, size and expiry of each view."},
	{Name: "rank.list", Arity: -1, Flags: Reads | AllKeys, Run: rankList,
		Syntax:  "[MATCH pattern] [AFTER name] [LIMIT limit]",
		Summary: "Names the boards in byte order, a page at a time."},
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

func rankCreate(c *Call, args [][]byte) error {
	name := args[1]
	def, err := board.Parse(words(args[2:]))
	if err != nil {
		return boardError(err)
	}
	if b := c.Tx.Board(name); b != nil {
		if err := b.Satisfies(def); err != nil {
			return boardError(err)
		}
		return c.OK()
	}
	if c.IsOutOfMemory {
		return ErrOutOfMemory
	}
	if err := checkBoardName(c, name); err != nil {
		return err
	}
	if value := c.Tx.Get(name); value != nil {
		return Errorf("WRONGTYPE the key holds a %s: RENAME it, create the board, and copy any scores in with RANK.SET", value.Type())
	}
	if err := c.reserveMore(definitionSize); err != nil {
		return err
	}
	if err := c.Tx.CreateBoard(name, def); err != nil {
		return logError(err)
	}
	return c.OK()
}

func rankAlter(c *Call, args [][]byte) error {
	b, err := needBoard(c, args[1])
	if err != nil {
		return err
	}
	if len(args) == 2 {
		return Error("ERR nothing to alter: the options are PERIOD, ROLLING, CYCLE, SPAN, TRENDING, GROUP, DROP, LATE, DEDUP, REWIND")
	}
	if err := c.reserveMore(definitionSize); err != nil {
		return err
	}
	if err := alter(c, b, args[2:]); err != nil {
		return err
	}
	c.Tx.SaveBoard(args[1], b)
	return c.OK()
}

func alter(c *Call, b *state.Board, options [][]byte) error {
	if len(options) == 1 && Is(options[0], "rewind") {
		c.ExpectWork(b.Entries())
		return boardError(b.Rewind(c.Tx.BoardTime()))
	}
	def, err := b.Definition().Altered(words(options))
	switch {
	case err != nil:
		return boardError(err)
	case c.IsOutOfMemory && def.Exceeds(b.Definition()):
		return ErrOutOfMemory
	}
	if task := b.PrepareAlter(def, c.Merges); task != nil && c.mayPrepare() {
		return c.Postpone(task.Memory, task.Run)
	}
	c.ExpectWork(b.Entries())
	return boardError(b.Alter(def))
}

// writeInstant writes a field that is Unix milliseconds, or null for 0.
func writeInstant(w *protocol.Writer, name string, ms int64) {
	w.BulkString(name)
	if ms == 0 {
		w.Null()
	} else {
		w.Int(ms)
	}
}

func writeCount(w *protocol.Writer, name string, n int) {
	w.BulkString(name)
	w.Int(int64(n))
}

func rankInfo(c *Call, args [][]byte) error {
	b, err := needBoard(c, args[1])
	if err != nil {
		return err
	}
	views := 0
	for _, s := range b.Views {
		if err := prepareView(c, b, s); err != nil {
			return err
		}
		views++
	}
	w, definition := c.Reply, b.Definition().Words()
	counts, dimensions := b.Counts(), b.Dimensions()
	w.Map(7)
	w.BulkString("definition")
	w.Array(len(definition))
	for _, word := range definition {
		w.BulkString(word)
	}
	writeCount(w, "members", b.Len())
	writeCount(w, "banned", counts.Banned)
	writeCount(w, "ids", counts.IDs)
	w.BulkString("views")
	w.Array(views)
	for name, s := range b.Views {
		w.Map(8)
		WriteField(w, "name", name)
		writeInstant(w, "start", s.Start)
		writeInstant(w, "end", s.End)
		writeCount(w, "size", b.Read(s).Len())
		writeInstant(w, "expires", b.Expiry(s))
		writeCount(w, "final", One(s.Final))
		writeCount(w, "incomplete", One(s.Incomplete))
		writeCount(w, "sealed", One(s.Sealed))
	}
	writeCount(w, "hidden", counts.Concealed)
	w.BulkString("dimensions")
	w.Array(len(dimensions))
	for _, d := range dimensions {
		w.Map(3)
		WriteField(w, "name", d.Name)
		writeCount(w, "incomplete", One(d.Since != 0))
		writeInstant(w, "since", d.Since)
	}
	return nil
}
