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
	isReady := true
	if c.Tx.IsShared() {
		v.board, isReady = c.Tx.BoardAtRest(v.name)
	} else {
		v.board = c.Tx.Board(v.name)
	}
	switch {
	case !isReady:
		return v, ErrShared
	case v.board == nil:
		return v, nil
	case len(v.name) == len(key):
		v.Selection = v.board.First()
	default:
		v.Selection, err = v.board.Select(key[len(v.name)+1:])
	}
	if err == nil && c.Tx.IsShared() && !v.board.IsReady(&v.Selection) {
		return v, ErrShared
	}
	return v, boardError(err)
}

// read returns a key's value, with a sorted set in place of a board or a view.
func read(c *Call, key []byte) (keyspace.Value, error) { return readSome(c, key, nil) }

// readSome is read for a command that wants only the scores of some members, if those are not nil.
func readSome(c *Call, key []byte, members [][]byte) (keyspace.Value, error) {
	value := c.Tx.Get(key)
	if _, isBoard := value.(*state.Board); value != nil && !isBoard {
		return value, nil
	}
	v, err := viewAt(c, key)
	if err != nil || v.board == nil {
		return nil, err
	}
	if members != nil && v.IsRange() && !v.IsSums() && len(members) < LongWork {
		if err := checkRange(c, v.board, &v.Selection); err != nil {
			return nil, err
		}
		return &state.SortedSet{Set: *v.board.ReadMembers(&v.Selection, members)}, nil
	}
	ranking, err := readView(c, v.board, &v.Selection)
	if err != nil {
		return nil, err
	}
	return &state.SortedSet{Set: *ranking.Set}, nil
}

func checkRange(c *Call, b *state.Board, s *board.Selection) error {
	if c.WasAccepted {
		return nil
	}
	return boardError(b.CheckRange(s))
}

// readView ranks a view. It may postpone the command, so it must come before any change.
func readView(c *Call, b *state.Board, s *board.Selection) (board.Ranking, error) {
	if err := prepareView(c, b, s); err != nil {
		return board.Ranking{}, err
	}
	if !s.IsRange() {
		return b.Read(s), nil
	}
	if err := checkRange(c, b, s); err != nil {
		return board.Ranking{}, err
	}
	ranking := b.Read(s)
	c.HoldMemory(ranking.Size())
	return ranking, nil
}

// prepareView has any long work that a view needs done while other clients go on.
func prepareView(c *Call, b *state.Board, s *board.Selection) error {
	if c.Merges == nil || c.Tx.IsShared() {
		return nil
	}
	task := b.Prepare(s, c.Merges)
	switch {
	case task == nil:
		return nil
	case c.mayPrepare():
		return c.Postpone(task.Memory, task.Run)
	}
	c.ExpectWork(b.Work(s))
	return nil
}

// mayPrepare is MayPostpone, unless what the command has had merged keeps being dropped.
func (c *Call) mayPrepare() bool {
	const mostMerges = 2 * board.MaxViews
	return c.MayPostpone() && c.Postponements < mostMerges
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
	if v.board.IsEmpty(&v.Selection) {
		return nil, 0, nil
	}
	deadline, _ = c.Tx.Deadline(v.name)
	if expiry := v.board.Expiry(&v.Selection); expiry != 0 && (deadline == keyspace.Never || expiry < deadline) {
		deadline = expiry
	}
	return v.board, deadline, nil
}
