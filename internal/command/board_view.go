package command

import (
	"slices"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/board"
)

// This file makes views keys. To a command that reads, a view is a sorted set like
// any other; to one that writes, it is an error.

const (
	errViewWrite  Error = "ERR a view of a board cannot be written to: use RANK.ADD on the board, or RANK.SET and RANK.REM on a period"
	errBoardWrite Error = "ERR this key is a board: write to it with RANK.ADD, RANK.SET and RANK.REM, or DEL it first"
)

// isView reports whether a key is a board's name, '@' and anything.
func isView(c *Call, key []byte) bool {
	name := keyspace.LockName(key)
	if len(name) == len(key) {
		return false
	}
	_, isBoard := c.Tx.Get(name).(*state.Board)
	return isBoard
}

// protectsBoard reports whether a key holds a board, which the running command must
// not remove. The log of an earlier release may hold one that did.
func protectsBoard(c *Call, key []byte) bool {
	_, isBoard := c.Tx.Get(key).(*state.Board)
	return isBoard && !c.WasAccepted
}

// guardBoards keeps Redis's writes off views, and its stores off boards.
func guardBoards(c *Call, s *Spec, args [][]byte) error {
	if s.Flags&(Writes|TakesViews) != Writes {
		return nil
	}
	written := c.Keys
	if c.InTransaction { // which has locked the keys of all its commands
		written = c.KeysOf(s, args)
	}
	if s.Flags&Stores != 0 {
		written = written[:1]
		if _, isBoard := c.Tx.Get(written[0]).(*state.Board); isBoard {
			return errBoardWrite
		}
	}
	if slices.ContainsFunc(written, func(key []byte) bool { return isView(c, key) }) {
		return errViewWrite
	}
	return nil
}

// A view is what a key selects of a board.
type view struct {
	board *state.Board // nil if the key is no board and no view
	name  []byte       // of the board
	board.Selection
}

func viewAt(c *Call, key []byte) (v view, err error) {
	v.name = keyspace.LockName(key)
	v.board = c.Tx.Board(v.name)
	switch {
	case v.board == nil:
	case len(v.name) == len(key):
		v.Selection = v.board.First()
	default:
		v.Selection, err = v.board.Select(key[len(v.name)+1:])
	}
	return v, boardError(err)
}

// read returns a key's value, with a sorted set in place of a board or a view.
func read(c *Call, key []byte) (keyspace.Value, error) {
	value := c.Tx.Get(key)
	if _, isBoard := value.(*state.Board); value != nil && !isBoard {
		return value, nil
	}
	v, err := viewAt(c, key)
	if err != nil || v.board == nil {
		return nil, err
	}
	ranking, err := readView(c, &v)
	if err != nil {
		return nil, err
	}
	return &state.SortedSet{Set: *ranking.Set}, nil
}

// readView ranks a view. A long range is merged from a clone of the board with no
// lock held, if the command needs nothing else.
func readView(c *Call, v *view) (board.Ranking, error) {
	work := v.board.Work(&v.Selection)
	if v.IsRange() && work >= LongWork && len(c.Keys) <= 1 && c.Spec.Flags&Writes == 0 && !c.InTransaction {
		c.frozenBoard = v.board.Board.Clone()
		v.board = &state.Board{Board: c.frozenBoard}
		c.Tx.EndCommand()
		c.Tx.Narrow(nil)
	} else if work > 0 {
		c.ExpectWork(work)
	}
	if !c.WasAccepted {
		if err := v.board.CheckRange(&v.Selection); err != nil {
			return board.Ranking{}, boardError(err)
		}
	}
	return v.board.Read(&v.Selection), nil
}

// readInPlace ranks a view that the board keeps, under its lock.
func readInPlace(c *Call, b *state.Board, s *board.Selection) board.Ranking {
	if work := b.Work(s); work > 0 {
		c.ExpectWork(work)
	}
	return b.Read(s)
}

// inspect returns what EXISTS, TYPE and TTL need: a value of the key's type, or nil
// if it does not exist, and its deadline.
func inspect(c *Call, key []byte) (_ keyspace.Value, deadline int64, err error) {
	if deadline, found := c.Tx.Deadline(key); found {
		return c.Tx.Get(key), deadline, nil
	}
	v, err := viewAt(c, key)
	if err != nil || v.board == nil {
		return nil, 0, err
	}
	if !v.IsRange() {
		c.ExpectWork(v.board.Work(&v.Selection))
	}
	if v.board.IsEmpty(&v.Selection) {
		return nil, 0, nil
	}
	deadline, _ = c.Tx.Deadline(v.name)
	if expiry := v.board.Expiry(&v.Selection); expiry != 0 && (deadline == keyspace.Never || expiry < deadline) {
		deadline = expiry
	}
	return v.board, deadline, nil
}
