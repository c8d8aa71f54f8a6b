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

// parseSetOptions splits the arguments of RANK.SET that follow the period. A member may be
// named like an option, so a word is one only if it cannot begin the pairs.
func parseSetOptions(args [][]byte) (o board.SetOptions, pairs [][]byte, err error) {
	option := func(word []byte) *bool {
		switch {
		case Is(word, "inorder"):
			return &o.InOrder
		case Is(word, "gt"):
			return &o.GT
		case Is(word, "lt"):
			return &o.LT
		}
		return nil
	}
	for len(args) > 2 && option(args[0]) != nil && (len(args)%2 != 0 || option(args[1]) != nil) {
		*option(args[0]), args = true, args[1:]
	}
	switch {
	case len(args)%2 != 0:
		err = Error("ERR RANK.SET takes pairs of a member and then its score")
	case o.GT && o.LT:
		err = Error("ERR RANK.SET takes GT or LT, not both")
	}
	return o, args, err
}

func rankSet(c *Call, args [][]byte) error {
	options, pairs, err := parseSetOptions(args[2:])
	if err != nil {
		return err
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
	if n, err = v.board.Set(&v.Selection, members, scores, options); err != nil {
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
