package command

import (
	"bytes"
	"slices"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/board"
)

// This file makes views keys. To a command that reads, a view is a sorted set like
// any other; to one that writes, it is an error.

const (
	errViewWrite  replyError = "ERR a view of a board cannot be written to: use RANK.ADD on the board, or RANK.SET and RANK.REM on a period"
	errBoardWrite replyError = "ERR this key is a board: write to it with RANK.ADD, RANK.SET and RANK.REM, or DEL it first"
)

// isView reports whether a key is a board's name, '@' and anything.
func (c *Client) isView(key []byte) bool {
	name := keyspace.LockName(key)
	if len(name) == len(key) {
		return false
	}
	_, isBoard := c.Tx.Get(name).(*boardValue)
	return isBoard
}

// protectsBoard reports whether a key holds a board, which the running command must
// not remove. The log of an earlier release may hold one that did.
func (c *Client) protectsBoard(key []byte) bool {
	_, isBoard := c.Tx.Get(key).(*boardValue)
	return isBoard && !c.replaying
}

// guardBoards keeps Redis's writes off views, and its stores off boards.
func (c *Client) guardBoards(s *spec, args [][]byte) error {
	if s.flags&(writes|takesViews) != writes {
		return nil
	}
	written := c.keys
	if c.inExec { // which has locked the keys of all its commands
		written = c.keysOf(s, args)
	}
	if s.flags&stores != 0 {
		written = written[:1]
		if _, isBoard := c.Tx.Get(written[0]).(*boardValue); isBoard {
			return errBoardWrite
		}
	}
	if slices.ContainsFunc(written, c.isView) {
		return errViewWrite
	}
	return nil
}

// A view is what a key selects of a board.
type view struct {
	board *boardValue // nil if the key is no board and no view
	name  []byte      // of the board
	board.Selection
}

func (c *Client) viewAt(key []byte) (v view, err error) {
	v.name = keyspace.LockName(key)
	switch v.board = c.boardAt(v.name); {
	case v.board == nil:
	case len(v.name) == len(key):
		v.Selection = v.board.First()
	default:
		v.Selection, err = v.board.Select(key[len(v.name)+1:])
	}
	return v, boardError(err)
}

// read returns a key's value, with a sorted set in place of a board or a view.
func (c *Client) read(key []byte) (keyspace.Value, error) {
	value := c.Tx.Get(key)
	if _, isBoard := value.(*boardValue); value != nil && !isBoard {
		return value, nil
	}
	v, err := c.viewAt(key)
	if err != nil || v.board == nil {
		return nil, err
	}
	if c.spec.flags&writes != 0 {
		c.pin(key, &v)
	}
	ranking, err := c.readView(&v)
	if err != nil {
		return nil, err
	}
	return &sortedSet{*ranking.Set}, nil
}

// readView ranks a view. A long range is merged from a clone of the board with no
// lock held, if the command needs nothing else.
func (c *Client) readView(v *view) (board.Ranking, error) {
	work := v.board.Work(&v.Selection)
	if v.IsRange() && work >= longWork && len(c.keys) <= 1 && c.spec.flags&writes == 0 && !c.inExec {
		c.frozenBoard = v.board.Board.Clone()
		v.board = &boardValue{c.frozenBoard}
		c.Tx.Commit()
		c.Tx.StepAside(nil)
	} else if work > 0 {
		c.expectWork(work)
	}
	if !c.replaying { // what is in the log was accepted, whatever the limits are now
		if err := v.board.CheckRange(&v.Selection); err != nil {
			return board.Ranking{}, boardError(err)
		}
	}
	return v.board.Read(&v.Selection), nil
}

// readInPlace ranks a view that the board keeps, under its lock.
func (c *Client) readInPlace(b *boardValue, s *board.Selection) board.Ranking {
	if work := b.Work(s); work > 0 {
		c.expectWork(work)
	}
	return b.Read(s)
}

// pin makes sure that replaying the running command will read the same view, which
// it must with no clock and no calendar.
func (c *Client) pin(key []byte, v *view) {
	v.board.NoteClock()
	if journal := v.board.TakeJournal(); len(journal) > 0 {
		c.Tx.Record(applyName, v.name, journal)
	}
	if undated := v.Undated(); undated != nil {
		if i := slices.IndexFunc(c.record, func(arg []byte) bool { return bytes.Equal(arg, key) }); i >= 0 {
			c.record[i] = slices.Concat(v.name, []byte("@"), undated)
		}
	}
}

// inspect returns what EXISTS, TYPE and TTL need: a value of the key's type, or nil
// if it does not exist, and its deadline.
func (c *Client) inspect(key []byte) (_ keyspace.Value, deadline int64, err error) {
	if deadline, found := c.Tx.Deadline(key); found {
		return c.Tx.Get(key), deadline, nil
	}
	v, err := c.viewAt(key)
	if err != nil || v.board == nil {
		return nil, 0, err
	}
	if !v.IsRange() {
		c.expectWork(v.board.Work(&v.Selection))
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
