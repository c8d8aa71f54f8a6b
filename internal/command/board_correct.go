package command

import (
	"bytes"

	"github.com/rankd/rankd/internal/value/board"
)

// needView is viewAt for a key that must be a board or a view.
func needView(c *Call, key []byte) (v view, err error) {
	if v, err = viewAt(c, key); err == nil && v.board == nil {
		_, err = needBoard(c, key)
	}
	return v, err
}

// needPeriod is needView for a command that cannot take the whole board.
func needPeriod(c *Call, command string, key []byte) (view, error) {
	v, err := needView(c, key)
	if err == nil && bytes.Equal(v.name, key) {
		err = Errorf("ERR %s takes one period, as in %.64q", command, string(key)+"@day-1")
	}
	return v, err
}

func rankSet(c *Call, args [][]byte) error {
	pairs := args[2:]
	inOrder := len(pairs)%2 != 0 && Is(pairs[0], "inorder")
	pairs = pairs[One(inOrder):]
	if len(pairs)%2 != 0 {
		return Error("ERR RANK.SET takes pairs of a member and then its score")
	}
	v, err := needPeriod(c, "RANK.SET", args[1])
	if err != nil {
		return err
	}
	n := len(pairs) / 2
	members, scores := make([][]byte, n), make([]float64, n)
	for i := range n {
		members[i] = pairs[2*i]
		if scores[i], err = board.ParseValue(pairs[2*i+1]); err != nil {
			return boardError(err)
		}
	}
	if err := expectOperations(c, n); err != nil {
		return err
	}
	if n, err = v.board.Set(&v.Selection, members, scores, inOrder); err != nil {
		return boardError(err)
	}
	c.Tx.SaveBoard(v.name, v.board)
	return c.Answer(n)
}

func rankRem(c *Call, args [][]byte) error {
	v, err := needView(c, args[1])
	if err != nil {
		return err
	}
	members, n := args[2:], 0
	if err := expectOperations(c, len(members)); err != nil {
		return err
	}
	if bytes.Equal(v.name, args[1]) {
		for _, member := range members {
			n += One(v.board.Erase(member))
		}
	} else if n, err = v.board.Remove(&v.Selection, members); err != nil {
		return boardError(err)
	}
	c.Tx.SaveBoard(v.name, v.board)
	return c.Answer(n)
}
