package command

import (
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/board"
)

// On a board's own name, ZINCRBY, ZADD and ZREM are events and erasures, and give
// Redis's replies for the first view.

// acceptedForm returns why a form of ZADD or ZINCRBY does not fit a board, or nil.
func acceptedForm(def *board.Definition, o addOptions, isIncrBy bool) error {
	better := addOptions{onlyGreater: !def.Ascending, onlyLower: def.Ascending}
	switch {
	case def.Mode == board.Sum && (!isIncrBy || o != addOptions{increment: true}):
		return Error("ERR this board has MODE sum: add to a score with ZINCRBY or RANK.ADD, or correct one with RANK.SET")
	case def.Mode == board.Latest && o != addOptions{}:
		return Error("ERR this board has MODE latest: use RANK.ADD, or ZADD with no options")
	case def.Mode == board.Best && o != addOptions{} && o != better:
		return Errorf("ERR this board has MODE best: use RANK.ADD, or ZADD with no options or with %s", [...]string{"GT", "LT"}[One(def.Ascending)])
	}
	return nil
}

// beginEvents prepares for a write to so many members, and returns the size of the first view.
func beginEvents(c *Call, b *state.Board, first *board.Selection, members int) (size int, _ error) {
	first.Room = &c.viewRoom
	ranking, err := readView(c, b, first)
	if err != nil {
		return 0, err
	}
	return ranking.Len(), expectOperations(c, members)
}

// addToBoard takes the pairs of a ZADD, and their scores as parsed.
func addToBoard(c *Call, key []byte, pairs [][]byte, values []float64, o addOptions, isIncrBy bool) (err error) {
	b := c.Tx.Board(key)
	if err := acceptedForm(b.Definition(), o, isIncrBy); err != nil {
		return err
	}
	for i, value := range values {
		if values[i], err = board.CheckValue(value, pairs[2*i]); err != nil {
			return boardError(err)
		}
	}

	first := b.First()
	before, err := beginEvents(c, b, &first, len(values))
	if err != nil {
		return err
	}

	// What refuses one event of a ZADD would have refused the first.
	defer c.Tx.SaveBoard(key, b)
	for i, value := range values {
		if _, err := b.Add(&board.Event{Member: pairs[2*i+1], Value: value}); err != nil {
			return boardError(err)
		}
	}
	after := b.Read(&first)
	if !isIncrBy {
		return c.Answer(after.Len() - before)
	}
	score, found := after.Score(pairs[1])
	if !found {
		return c.Null()
	}
	c.Reply.Double(score)
	return nil
}

func removeFromBoard(c *Call, key []byte, members [][]byte) error {
	b := c.Tx.Board(key)
	first := b.First()
	before, err := beginEvents(c, b, &first, len(members))
	if err != nil {
		return err
	}
	for _, member := range members {
		b.Erase(member)
	}
	c.Tx.SaveBoard(key, b)
	return c.Answer(before - b.Read(&first).Len())
}
