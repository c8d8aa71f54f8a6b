package command

import (
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

// needBoard is [state.Tx.Board] for a command that takes nothing else.
func needBoard(c *Call, key []byte) (*state.Board, error) {
	switch b := c.Tx.Board(key); {
	case b != nil:
		return b, nil
	case c.Tx.Get(key) != nil:
		return nil, Errorf("WRONGTYPE the key %.64q is not a board", key)
	case isView(c, key):
		return nil, Errorf("ERR this command takes the board %.64q, not one of its views", keyspace.LockName(key))
	}
	return nil, Errorf("ERR there is no board %.64q: make it with RANK.CREATE", keyspace.LockName(key))
}

// checkBoardName returns why a board cannot have a name, or nil.
func checkBoardName(c *Call, name []byte) error {
	if len(keyspace.LockName(name)) < len(name) {
		return Error("ERR a board's name cannot contain '@', which begins the name of a view")
	}
	if key := c.Tx.Namesake(name); key != nil {
		return Errorf("ERR a board of that name would hide the key %.64q: rename or delete that first", key)
	}
	return nil
}

// boardError gives the board package's errors their code.
func boardError(err error) error {
	if err == nil {
		return nil
	}
	return Error("ERR " + err.Error())
}
