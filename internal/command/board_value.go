package command

import (
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/board"
)

// A boardValue is a board as the value of a key. It is [keyspace.Tended].
type boardValue struct{ *board.Board }

func (*boardValue) Type() string            { return "zset" }
func (b *boardValue) Clone() keyspace.Value { return &boardValue{b.Board.Clone()} }

func (b *boardValue) Tend(tx *keyspace.Tx, key []byte) {
	b.advance(tx, key)
	b.Board.Tend()
}

// In the log, every change to a board is this command with the board's journal.
// Clients do not know it.
var (
	applyName    = []byte("RANK.APPLY")
	applyCommand = spec{name: "rank.apply", arity: 3, flags: writes | takesViews, keys: oneKey, run: apply}
)

func apply(c *Client, args [][]byte) error {
	b, exists := c.Tx.Edit(args[1]).(*boardValue)
	if !exists {
		b = &boardValue{board.New()}
	}
	switch err := b.Replay(args[2]); {
	case err != nil:
		return err
	case exists:
		c.Tx.Changed(args[1])
	default:
		c.Tx.Put(args[1], b, keyspace.Never)
	}
	return nil
}

// advance brings a board up to the present.
func (b *boardValue) advance(tx *keyspace.Tx, key []byte) {
	fades := b.Fades(tx.Now())
	rolls := b.Advance(tx.Now())
	if rolls {
		tx.RecordDue(applyName, key, b.TakeJournal())
	}
	if rolls || fades {
		tx.Aged(key)
	}
}

// save completes whatever changes have been made to a board.
func (b *boardValue) save(tx *keyspace.Tx, key []byte) {
	if journal := b.TakeJournal(); len(journal) > 0 {
		tx.Changed(key)
		tx.Record(applyName, key, journal)
	}
}

// boardAt returns the board that a key holds, up to date and ready for any use, or
// nil. Even a read may finish background work, so there is no other way in.
func (c *Client) boardAt(key []byte) *boardValue {
	if _, isBoard := c.Tx.Get(key).(*boardValue); !isBoard {
		return nil
	}
	b := c.Tx.Edit(key).(*boardValue)
	b.advance(c.Tx, key)
	return b
}

// needBoard is boardAt for a command that takes nothing else.
func (c *Client) needBoard(key []byte) (*boardValue, error) {
	switch b := c.boardAt(key); {
	case b != nil:
		return b, nil
	case c.Tx.Get(key) != nil:
		return nil, errorf("WRONGTYPE the key %.64q is not a board", key)
	case c.isView(key):
		return nil, errorf("ERR this command takes the board %.64q, not one of its views", keyspace.LockName(key))
	}
	return nil, errorf("ERR there is no board %.64q: make it with RANK.CREATE", keyspace.LockName(key))
}

// checkBoardName returns why a board cannot have a name, or nil.
func (c *Client) checkBoardName(name []byte) error {
	if len(keyspace.LockName(name)) < len(name) {
		return replyError("ERR a board's name cannot contain '@', which begins the name of a view")
	}
	if key := c.Tx.Namesake(name); key != nil {
		return errorf("ERR a board of that name would hide the key %.64q: rename or delete that first", key)
	}
	return nil
}

// boardError gives the board package's errors their code.
func boardError(err error) error {
	if err == nil {
		return nil
	}
	return replyError("ERR " + err.Error())
}
