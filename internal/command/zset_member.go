package command

import (
	"errors"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/packed"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/zset"
)

var zsetMemberCommands = []Spec{
	{Name: "zadd", Arity: -4, Flags: Writes | Grows, Keys: oneKey, Run: zadd(addOptions{}), Probe: probeWrite(zset.ToSet),
		Syntax:  "key [NX|XX] [GT|LT] [CH] [INCR] (score member)...",
		Summary: "Sets the scores of members, adding those that are new."},
	{Name: "zincrby", Arity: 4, Flags: Writes | Grows, Keys: oneKey, Run: zadd(addOptions{increment: true}), Probe: probeWrite(zset.ToIncrement),
		Syntax:  "key increment member",
		Summary: "Adds to a member's score, which starts at 0."},
	{Name: "zrem", Arity: -3, Flags: Writes, Keys: oneKey, Run: zrem, Probe: probeRank,
		Syntax:  "key member...",
		Summary: "Removes members."},
	{Name: "zcard", Arity: 2, Flags: Reads | Shares, Keys: oneKey, Run: zcard,
		Syntax:  "key",
		Summary: "Counts the members."},
	{Name: "zscore", Arity: 3, Flags: Reads | Shares, Keys: oneKey, Run: zscore, Probe: probeLookup,
		Syntax:  "key member",
		Summary: "Gives a member's score."},
	{Name: "zmscore", Arity: -3, Flags: Reads | Shares, Keys: oneKey, Run: zmscore, Probe: probeLookup,
		Syntax:  "key member...",
		Summary: "Gives the scores of several members."},
	{Name: "zrank", Arity: -3, Flags: Reads | Shares, Keys: oneKey, Run: zrank("zrank", false), Probe: probeRank,
		Syntax:  "key member [WITHSCORE]",
		Summary: "Gives a member's rank, from 0 for the lowest score."},
	{Name: "zrevrank", Arity: -3, Flags: Reads | Shares, Keys: oneKey, Run: zrank("zrevrank", true), Probe: probeRank,
		Syntax:  "key member [WITHSCORE]",
		Summary: "Gives a member's rank, from 0 for the highest score."},
	{Name: "zrandmember", Arity: -2, Flags: Reads, Keys: oneKey, Run: zrandmember,
		Syntax:  "key [count [WITHSCORES]]",
		Summary: "Picks members at random; a negative count allows repeats."},
	{Name: "zscan", Arity: -3, Flags: Reads, Keys: oneKey, Run: zscan,
		Syntax:  "key cursor [MATCH pattern] [COUNT count]",
		Summary: "Goes through the members and scores a few at a time."},
}

type addOptions struct {
	onlyNew, onlyExisting  bool // NX, XX
	onlyGreater, onlyLower bool // GT, LT
	countChanged           bool // CH
	increment              bool // INCR
}

// parse returns the scores and members that follow the options.
func (o *addOptions) parse(args [][]byte) (pairs [][]byte, err error) {
	pairs = o.parseWords(args)
	if len(pairs) == 0 || len(pairs)%2 != 0 {
		return nil, ErrSyntax
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	if o.increment && len(pairs) > 2 {
		return nil, Error("ERR INCR option supports a single increment-element pair")
	}
	return pairs, nil
}

func (o *addOptions) parseWords(args [][]byte) (rest [][]byte) {
options:
	for ; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case len(arg) == 0 || arg[0] <= '9': // a score, and no need to try the words
			break options
		case Is(arg, "nx"):
			o.onlyNew = true
		case Is(arg, "xx"):
			o.onlyExisting = true
		case Is(arg, "gt"):
			o.onlyGreater = true
		case Is(arg, "lt"):
			o.onlyLower = true
		case Is(arg, "ch"):
			o.countChanged = true
		case Is(arg, "incr"):
			o.increment = true
		default:
			break options
		}
	}
	return args
}

func (o *addOptions) check() error {
	switch {
	case o.onlyNew && o.onlyExisting:
		return Error("ERR XX and NX options at the same time are not compatible")
	case o.onlyNew && (o.onlyGreater || o.onlyLower), o.onlyGreater && o.onlyLower:
		return Error("ERR GT, LT, and/or NX options at the same time are not compatible")
	}
	return nil
}

// An outcome is what ZADD does with one member.
type outcome uint8

const (
	skipped outcome = iota
	unchanged
	added
	changed
	notANumber
)

// decide returns a member's new score.
func (o *addOptions) decide(given, old float64, found bool) (float64, outcome) {
	switch {
	case !found && !o.onlyExisting:
		return given, added
	case !found || o.onlyNew:
		return 0, skipped
	case o.increment:
		given += old
	}
	switch {
	case math.IsNaN(given):
		return 0, notANumber
	case o.onlyGreater && given <= old, o.onlyLower && given >= old:
		return 0, skipped
	case given == old:
		return given, unchanged
	}
	return given, changed
}

// apply writes pairs whose scores have been parsed, and tells what became of each.
func (o *addOptions) apply(c *Call, key []byte, z *state.SortedSet, pairs [][]byte, scores []float64, tell func(i int, score float64, result outcome)) {
	hasChanged := false
	for i, given := range scores {
		if i%Window == 0 && len(scores) > 1 {
			prefetchPairs(z, pairs[2*i:], scores[i:])
		}
		var score, stored float64
		var result outcome
		z.Update(pairs[2*i+1], func(old float64, found bool) (float64, bool) {
			score, result = o.decide(given, old, found)
			stored = asStored(z, score)
			return stored, result == added || result == changed
		})
		if result == added || result == changed {
			c.Tx.NoteScore(key, pairs[2*i+1], stored)
			hasChanged = true
		}
		tell(i, score, result)
	}
	if hasChanged {
		c.Tx.Save(key, z)
	}
}

var errSetIsFull = Errorf("ERR a sorted set holds at most %d members", zset.MaxLen)

// zadd serves ZINCRBY too, which is ZADD INCR.
func zadd(preset addOptions) Handler {
	return func(c *Call, args [][]byte) error {
		key, options := args[1], preset
		pairs, err := options.parse(args[2:])
		if err != nil {
			return err
		}
		c.ExpectWork(len(pairs) / 2) // to parse; the lookup below takes the stripe back
		scores := c.scoreRoom[:0]
		for i := 0; i < len(pairs); i += 2 {
			score, ok := protocol.ParseDouble(pairs[i])
			if !ok {
				return errNotFloat
			}
			scores = append(scores, score)
		}
		z, err := editSorted(c, key)
		if errors.Is(err, errBoardWrite) {
			return addToBoard(c, key, pairs, scores, options, preset.increment)
		} else if err != nil {
			return err
		}
		if z.Len() > zset.MaxLen-len(scores) {
			return errSetIsFull
		}
		c.ExpectWork(len(scores))

		var outcomes [notANumber + 1]int
		var score float64
		options.apply(c, key, z, pairs, scores, func(_ int, last float64, result outcome) {
			score = last
			outcomes[result]++
		})

		switch {
		case outcomes[notANumber] > 0:
			return Error("ERR resulting score is not a number (NaN)")
		case options.increment && outcomes[skipped] > 0:
			return c.Null()
		case options.increment:
			c.Reply.Double(score)
			return nil
		case options.countChanged:
			return c.Answer(outcomes[added] + outcomes[changed])
		}
		return c.Answer(outcomes[added])
	}
}

func prefetchPairs(z *state.SortedSet, pairs [][]byte, scores []float64) {
	var probes [Window]zset.Probe
	n := min(len(scores), Window)
	for i := range n {
		probes[i] = zset.Probe{Member: pairs[2*i+1], Score: scores[i], Intent: zset.ToSet}
	}
	z.Prefetch(probes[:n])
}

// asStored follows Redis, whose small sets do not keep the sign of -0.
func asStored(z *state.SortedSet, score float64) float64 {
	if score == 0 && z.Len() <= packed.MaxEntries {
		return 0
	}
	return score
}

func zrem(c *Call, args [][]byte) error {
	key, members := args[1], args[2:]
	z, err := editSorted(c, key)
	if errors.Is(err, errBoardWrite) {
		return removeFromBoard(c, key, members)
	} else if err != nil {
		return err
	}
	c.ExpectWork(len(members))
	return c.Answer(c.Tx.RemoveMembers(key, z, members))
}

func zcard(c *Call, args [][]byte) error {
	z, err := readSorted(c, args[1])
	if err != nil {
		return err
	}
	return c.Answer(z.Len())
}

func zscore(c *Call, args [][]byte) error {
	z, err := readScores(c, args[1], args[2:])
	if err != nil {
		return err
	}
	score, found := z.Score(args[2])
	if !found {
		return c.Null()
	}
	c.Reply.Double(score)
	return nil
}

func zmscore(c *Call, args [][]byte) error {
	z, err := readScores(c, args[1], args[2:])
	if err != nil {
		return err
	}
	members := args[2:]
	if err := c.expectRead(len(members)); err != nil {
		return err
	}
	c.Reply.Array(len(members))
	for batch := range slices.Chunk(members, len(c.scoreRoom)) {
		z.Scores(batch, c.scoreRoom[:])
		for _, score := range c.scoreRoom[:len(batch)] {
			if math.IsNaN(score) {
				c.Reply.Null()
			} else {
				c.Reply.Double(score)
			}
		}
	}
	return nil
}

func zrank(name string, descending bool) Handler {
	return func(c *Call, args [][]byte) error {
		withScore := len(args) == 4
		switch {
		case len(args) > 4:
			return WrongArity(name)
		case withScore && !Is(args[3], "withscore"):
			return ErrSyntax
		}
		z, err := readSorted(c, args[1])
		if err != nil {
			return err
		}
		rank, score, found := z.Rank(args[2])
		if descending {
			rank = z.Len() - 1 - rank
		}
		switch {
		case !found && withScore:
			c.Reply.NullArray()
		case !found:
			c.Reply.Null()
		case withScore:
			c.Reply.Array(2)
			c.Reply.Int(int64(rank))
			c.Reply.Double(score)
		default:
			c.Reply.Int(int64(rank))
		}
		return nil
	}
}
