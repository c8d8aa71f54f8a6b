package command

import (
	"bytes"

	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/zset"
)

// needView is viewAt for a key that must be a board or a view.
func (c *Client) needView(key []byte) (v view, err error) {
	if v, err = c.viewAt(key); err == nil && v.board == nil {
		_, err = c.needBoard(key)
	}
	return v, err
}

// needPeriod is needView for a command that cannot take the whole board.
func (c *Client) needPeriod(command string, key []byte) (view, error) {
	v, err := c.needView(key)
	if err == nil && bytes.Equal(v.name, key) {
		err = errorf("ERR %s takes one period, as in %.64q or %.64q", command, string(key)+"@day-1", string(key)+"@all")
	}
	return v, err
}

// correct runs a correction of so many operations.
func (c *Client) correct(v *view, operations int, correction func() (int, error)) error {
	if err := c.expectOperations(operations); err != nil {
		return err
	}
	n, err := correction()
	if err != nil {
		return boardError(err)
	}
	v.board.save(c.Tx, v.name)
	return c.answer(n)
}

func rankSet(c *Client, args [][]byte) error {
	pairs := args[2:]
	inOrder := len(pairs)%2 != 0 && is(pairs[0], "inorder")
	if pairs = pairs[one(inOrder):]; len(pairs)%2 != 0 {
		return replyError("ERR RANK.SET takes pairs of a member and then its score")
	}
	v, err := c.needPeriod("RANK.SET", args[1])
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
	return c.correct(&v, n, func() (int, error) { return v.board.Set(&v.Selection, members, scores, inOrder) })
}

func rankReplace(c *Client, args [][]byte) error {
	if len(args) > 4 {
		return replyError("ERR RANK.REPLACE takes a period, a sorted set of scores, and perhaps one that orders their ties")
	}
	v, err := c.needPeriod("RANK.REPLACE", args[1])
	if err != nil {
		return err
	}
	source, ok := c.Tx.Get(args[2]).(*sortedSet)
	if !ok {
		return errorf("ERR RANK.REPLACE takes its scores from a plain sorted set, and %.64q is not one", args[2])
	}
	// The journal names each member that is set or removed, and the command names none.
	members, names := 0, 0
	for _, r := range []*zset.Set{&source.Set, c.readInPlace(v.board, &v.Selection).Set} {
		c.expectWork(r.Len())
		for member := range r.All() {
			members, names = members+1, names+len(member)
		}
	}
	var order *zset.Set
	if len(args) == 4 {
		places, ok := c.Tx.Get(args[3]).(*sortedSet)
		if !ok {
			return errorf("ERR RANK.REPLACE takes its order from a plain sorted set, and %.64q is not one", args[3])
		}
		c.expectWork(places.Len())
		order = &places.Set
	}
	return c.correct(&v, members+names/operationSize+1, func() (int, error) { return v.board.Replace(&v.Selection, &source.Set, order) })
}

func rankRem(c *Client, args [][]byte) error {
	v, err := c.needView(args[1])
	if err != nil {
		return err
	}
	members, n := args[2:], 0
	if err := c.expectOperations(len(members)); err != nil {
		return err
	}
	if bytes.Equal(v.name, args[1]) {
		for _, member := range members {
			n += one(v.board.Erase(member))
		}
	} else if n, err = v.board.Remove(&v.Selection, members); err != nil {
		return boardError(err)
	}
	v.board.save(c.Tx, v.name)
	return c.answer(n)
}
