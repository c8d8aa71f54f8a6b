package command

import (
	"errors"
	"slices"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/zset"
)

// These commands count a stream exactly once. Each checks the offsets, the key and the form of the whole
// batch before it changes anything, and then puts the batch and the next offsets in one record.
// A transaction would not do, since EXEC goes on after an error.
var consumeCommands = []Spec{
	{Name: "rank.consume", Arity: -5, Flags: boardWrite | Grows, Keys: oneKey, Run: onBoard(rankConsume),
		Syntax:  "board topic expected next [CORRECT] [count (ADD|VOTE|META) argument...]...",
		Summary: "Counts a batch of a topic's messages and advances its offsets, if those are as expected."},
	{Name: "rank.zconsume", Arity: -6, Flags: Writes | Grows, Keys: twoKeys, Run: rankZConsume,
		Syntax:  "key hash topic expected next [NX|XX] [GT|LT] [INCR] [score member]...",
		Summary: "Is RANK.CONSUME for a plain sorted set, whose offsets are in a hash."},
	{Name: "rank.offsets", Arity: 2, Flags: Reads, Keys: oneKey, Run: rankOffsets,
		Syntax:  "board",
		Summary: "Gives each topic that a board has counted, with its offsets."},
}

// An advance is the part of a batch that moves a topic's offsets. Empty ones are none.
type advance struct{ topic, expected, next []byte }

// parseAdvance takes "-" for no offsets too.
func parseAdvance(args [][]byte) advance {
	offsets := func(arg []byte) []byte {
		if Is(arg, "-") {
			return nil
		}
		return arg
	}
	return advance{args[0], offsets(args[1]), offsets(args[2])}
}

func (a advance) check(present string) error {
	switch {
	case len(a.topic) == 0:
		return Error("ERR the topic's name is empty")
	case present != string(a.expected):
		return Errorf("OFFSETS the offsets of %.64q are not the expected ones, so nothing was applied", a.topic)
	}
	return nil
}

// A remark tells of an entry of a batch that did not simply count.
type remark struct {
	index int
	fate  string
	cause error // may be nil
}

// The fates.
const (
	fateIgnored   = "ignored"   // a duplicate, a banned name, or passed over by XX or GT
	fateCorrected = "corrected" // it counted in a final period too
	fateLate      = "late"      // it missed a final period, and counted in other views
	fateFinal     = "final"     // no view took it
	fateRefused   = "refused"
)

func answerRemarks(c *Call, remarks []remark) error {
	c.Reply.Array(len(remarks))
	for _, r := range remarks {
		c.Reply.Array(2 + One(r.cause != nil))
		c.Reply.Int(int64(r.index))
		c.Reply.BulkString(r.fate)
		if r.cause != nil {
			c.Reply.BulkString(r.cause.Error())
		}
	}
	return nil
}

func rankOffsets(c *Call, args [][]byte) error {
	b, err := needBoard(c, args[1])
	if err != nil {
		return err
	}
	n, topics := b.Topics()
	c.Reply.Map(n)
	for topic, offsets := range topics {
		WriteField(c.Reply, topic, offsets)
	}
	return nil
}

var errSumIsNaN = errors.New("the sum of the scores is not a number")

func rankZConsume(c *Call, args [][]byte) error {
	key, hashKey, a := args[1], args[2], parseAdvance(args[3:])
	if slices.Equal(key, hashKey) {
		return Error("ERR the sorted set and the hash of its offsets must be two keys")
	}
	options, pairs, scores, err := parseScoreBatch(args[6:])
	if err != nil {
		return err
	}
	z, err := editSorted(c, key)
	if errors.Is(err, errBoardWrite) {
		return Errorf("WRONGTYPE the key %.64q is a board, not a plain sorted set", key)
	} else if err != nil {
		return Errorf("WRONGTYPE the key %.64q is not a sorted set", key)
	}
	h, err := editAs[state.Hash](c, hashKey)
	if err != nil {
		return Errorf("WRONGTYPE the key %.64q is not a hash, so it cannot hold offsets", hashKey)
	}
	present, _ := h.Get(a.topic)
	if err := a.check(string(present)); err != nil {
		return err
	}
	if z.Len() > zset.MaxLen-len(scores) {
		return errSetIsFull
	}
	c.ExpectWork(len(scores))

	var remarks []remark
	options.apply(c, key, z, pairs, scores, func(i int, _ float64, result outcome) {
		switch result {
		case skipped:
			remarks = append(remarks, remark{index: i, fate: fateIgnored})
		case notANumber:
			remarks = append(remarks, remark{i, fateRefused, errSumIsNaN})
		}
	})
	if len(a.next) == 0 {
		c.Tx.RemoveMembers(hashKey, h, [][]byte{a.topic})
	} else {
		c.Tx.SetField(hashKey, h, a.topic, a.next)
	}
	return answerRemarks(c, remarks)
}

// parseScoreBatch reads the arguments of a ZADD that may have no pairs, or many with INCR.
func parseScoreBatch(args [][]byte) (o addOptions, pairs [][]byte, scores []float64, err error) {
	pairs = o.parseWords(args)
	if len(pairs)%2 != 0 || o.countChanged {
		return o, nil, nil, ErrSyntax
	}
	scores = make([]float64, len(pairs)/2)
	for i := range scores {
		var ok bool
		if scores[i], ok = protocol.ParseDouble(pairs[2*i]); !ok {
			return o, nil, nil, errNotFloat
		}
	}
	return o, pairs, scores, o.check()
}
