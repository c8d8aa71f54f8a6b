package command

import (
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

const restoreOptionsSyntax = " [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]"

var dumpCommands = []Spec{
	{Name: "dump", Arity: 2, Flags: Reads, Keys: oneKey, Run: dump,
		Syntax:  "key",
		Summary: "Gives a key's value, or a whole board, as a payload for RESTORE. The format is rankd's own."},
	{Name: "dump.digest", Arity: 3, Flags: Reads, Keys: oneKey, Run: dumpDigest,
		Syntax:  "key unix-time-milliseconds",
		Summary: "Gives a hash of a key's value as it will be at an instant, and that instant, or a board's own time if that is later."},
	{Name: "restore", Arity: -4, Flags: Writes | Grows | Dangerous, Keys: oneKey, Run: restore,
		Syntax:  "key ttl payload" + restoreOptionsSyntax,
		Summary: "Makes a key from a payload of DUMP."},
	{Name: "restore.from", Arity: -4, Flags: Writes | Grows | Dangerous, Keys: twoKeys, Run: restoreFrom,
		Syntax:  "key list ttl" + restoreOptionsSyntax,
		Summary: "Is RESTORE for a payload of any size, whose pieces are the items of a list. It removes the list."},
}

// ReadWhole returns what is dumped for a key, or nil: a board with all its views, or a view as a sorted set.
func ReadWhole(c *Call, key []byte) (keyspace.Value, error) {
	if b := c.Tx.Board(key); b != nil {
		return b, nil
	}
	value, err := read(c, key)
	if err != nil || value == nil || value.Len() == 0 {
		return nil, err
	}
	return value, nil
}

// PiecesMemory estimates what dumping a clone of a value in pieces takes.
func PiecesMemory(value keyspace.Value) int {
	return cloneSize(value) + dumpCopies*min(value.(state.Object).Size(), state.PieceSize)
}

// dumpCopies are a chunk, its piece and the reply.
const dumpCopies = 3

// expectWhole is ExpectWork for all of a value, and returns its size.
func (c *Call) expectWhole(value keyspace.Value) (size int) {
	size = value.(state.Object).Size()
	c.ExpectWork(value.Len())
	c.expectBytes(size)
	return size
}

func dump(c *Call, args [][]byte) error {
	value, err := ReadWhole(c, args[1])
	if err != nil {
		return err
	}
	if value == nil {
		return c.Null()
	}
	const limit = state.MaxString // as for an argument of RESTORE
	if err := c.needMemory(dumpCopies * min(c.expectWhole(value), limit)); err != nil {
		return err
	}
	dumped, err := state.Dump(value, limit)
	if err != nil {
		return Errorf("ERR %v of 512 MiB: copy it with rankd migrate", err)
	}
	return c.AnswerBulk(dumped)
}

func dumpDigest(c *Call, args [][]byte) error {
	const furthest = int64(24 * time.Hour / time.Millisecond)
	at, err := ParseInt(args[2])
	switch {
	case err != nil:
		return err
	case at < 0 || at > c.Tx.BoardTime()+furthest:
		return Error("ERR the instant must be from 1970 to a day ahead of this server's clock")
	}
	value, err := ReadWhole(c, args[1])
	if err != nil {
		return err
	}
	if value == nil {
		c.Reply.NullArray()
		return nil
	}
	c.expectWhole(value)
	weight := cloneSize(value)
	if b, isBoard := value.(*state.Board); isBoard {
		const bytesPerName = 64
		value, at, weight = &state.Board{Board: b.Copy()}, max(at, b.Clock()), weight+b.Len()*bytesPerName
	} else {
		value = value.Clone()
	}
	t := c.Tx.TimeAt(at)
	c.Caller.Stream(args, func(w *protocol.Writer, flush func() bool) {
		defer value.Release()
		if flush() {
			w.Array(2)
			w.BulkString(state.DigestAt(value, t).String())
			w.Int(at)
		}
	})
	c.Reply.Weigh(weight)
	return nil
}
