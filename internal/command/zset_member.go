package command

import (
	"errors"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/packed"
	"github.com/rankd/rankd/protocol"
	"github.com/rankd/rankd/zset"
)

var zsetMemberCommands = []spec{
	{name: "zadd", arity: -4, flags: writes | grows, keys: oneKey, run: zadd(addOptions{}), probe: probeWrite(zset.ToSet),
		syntax:  "key [NX|XX] [GT|LT] [CH] [INCR] (score member)...",
		summary: "Sets the scores of members, adding those that are new."},
	{name: "zincrby", arity: 4, flags: writes | grows, keys: oneKey, run: zadd(addOptions{increment: true}), probe: probeWrite(zset.ToIncrement),
		syntax:  "key increment member",
		summary: "Adds to a member's score, which starts at 0."},
	{name: "zrem", arity: -3, flags: writes, keys: oneKey, run: zrem, probe: probeRank,
		syntax:  "key member...",
		summary: "Removes members."},
	{name: "zcard", arity: 2, flags: reads, keys: oneKey, run: zcard,
		syntax:  "key",
		summary: "Counts the members."},
	{name: "zscore", arity: 3, flags: reads, keys: oneKey, run: zscore, probe: probeLookup,
		syntax:  "key member",
		summary: "Gives a member's score."},
	{name: "zmscore", arity: -3, flags: reads, keys: oneKey, run: zmscore, probe: probeLookup,
		syntax:  "key member...",
		summary: "Gives the scores of several members."},
	{name: "zrank", arity: -3, flags: reads, keys: oneKey, run: zrank("zrank", false), probe: probeRank,
		syntax:  "key member [WITHSCORE]",
		summary: "Gives a member's rank, from 0 for the lowest score."},
	{name: "zrevrank", arity: -3, flags: reads, keys: oneKey, run: zrank("zrevrank", true), probe: probeRank,
		syntax:  "key member [WITHSCORE]",
		summary: "Gives a member's rank, from 0 for the highest score."},
	{name: "zrandmember", arity: -2, flags: reads, keys: oneKey, run: zrandmember,
		syntax:  "key [count [WITHSCORES]]",
		summary: "Picks members at random; a negative count allows repeats."},
	{name: "zscan", arity: -3, flags: reads, keys: oneKey, run: zscan,
		syntax:  "key cursor [MATCH pattern] [COUNT count]",
		summary: "Goes through the members and scores a few at a time."},
}

type addOptions struct {
	onlyNew, onlyExisting  bool // NX, XX
	onlyGreater, onlyLower bool // GT, LT
	countChanged           bool // CH
	increment              bool // INCR
}

// parse returns the scores and members that follow the options.
func (o *addOptions) parse(args [][]byte) (pairs [][]byte, err error) {
options:
	for ; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case len(arg) == 0 || arg[0] <= '9': // a score, and no need to try the words
			break options
		case is(arg, "nx"):
			o.onlyNew = true
		case is(arg, "xx"):
			o.onlyExisting = true
		case is(arg, "gt"):
			o.onlyGreater = true
		case is(arg, "lt"):
			o.onlyLower = true
		case is(arg, "ch"):
			o.countChanged = true
		case is(arg, "incr"):
			o.increment = true
		default:
			break options
		}
	}
	switch {
	case len(args) == 0 || len(args)%2 != 0:
		return nil, errSyntax
	case o.onlyNew && o.onlyExisting:
		return nil, replyError("ERR XX and NX options at the same time are not compatible")
	case o.onlyNew && (o.onlyGreater || o.onlyLower), o.onlyGreater && o.onlyLower:
		return nil, replyError("ERR GT, LT, and/or NX options at the same time are not compatible")
	case o.increment && len(args) > 2:
		return nil, replyError("ERR INCR option supports a single increment-element pair")
	}
	return args, nil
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

// zadd serves ZINCRBY too, which is ZADD INCR.
func zadd(preset addOptions) handler {
	return func(c *Client, args [][]byte) error {
		key, options := args[1], preset
		pairs, err := options.parse(args[2:])
		if err != nil {
			return err
		}
		c.expectWork(len(pairs) / 2) // to parse; the lookup below takes the stripe back
		scores := c.scoreRoom[:0]
		for i := 0; i < len(pairs); i += 2 {
			score, ok := protocol.ParseDouble(pairs[i])
			if !ok {
				return errNotFloat
			}
			scores = append(scores, score)
		}
		z, err := c.editSorted(key)
		if errors.Is(err, errBoardWrite) {
			return c.addToBoard(key, pairs, scores, options, preset.increment)
		} else if err != nil {
			return err
		}
		if z.Len() > zset.MaxLen-len(scores) {
			return errorf("ERR a sorted set holds at most %d members", zset.MaxLen)
		}
		c.expectWork(len(scores))

		var outcomes [notANumber + 1]int
		var score float64
		for i, given := range scores {
			if i%window == 0 && len(scores) > 1 {
				warmPairs(z, pairs[2*i:], scores[i:])
			}
			z.Update(pairs[2*i+1], func(old float64, found bool) (float64, bool) {
				var result outcome
				score, result = options.decide(given, old, found)
				outcomes[result]++
				return asStored(z, score), result == added || result == changed
			})
		}
		if outcomes[added]+outcomes[changed] > 0 {
			save(c.Tx, key, z)
		}

		switch {
		case outcomes[notANumber] > 0:
			return replyError("ERR resulting score is not a number (NaN)")
		case options.increment && outcomes[skipped] > 0:
			return c.null()
		case options.increment:
			c.reply.Double(score)
			return nil
		case options.countChanged:
			return c.answer(outcomes[added] + outcomes[changed])
		}
		return c.answer(outcomes[added])
	}
}

func warmPairs(z *sortedSet, pairs [][]byte, scores []float64) {
	var probes [window]zset.Probe
	n := min(len(scores), window)
	for i := range n {
		probes[i] = zset.Probe{Member: pairs[2*i+1], Score: scores[i], Intent: zset.ToSet}
	}
	z.Warm(probes[:n])
}

// asStored follows Redis, whose small sets do not keep the sign of -0.
func asStored(z *sortedSet, score float64) float64 {
	if score == 0 && z.Len() <= packed.MaxEntries {
		return 0
	}
	return score
}

func zrem(c *Client, args [][]byte) error {
	key, members := args[1], args[2:]
	z, err := c.editSorted(key)
	if errors.Is(err, errBoardWrite) {
		return c.removeFromBoard(key, members)
	} else if err != nil {
		return err
	}
	c.expectWork(len(members))
	before := z.Len()
	for batch := range slices.Chunk(members, window) {
		if len(batch) > 1 && z.WorthWarming() {
			z.Scores(batch, c.scoreRoom[:])
		}
		for _, member := range batch {
			z.Remove(member)
		}
	}
	return c.saveAndCount(key, z, before-z.Len())
}

func zcard(c *Client, args [][]byte) error {
	z, err := c.readSorted(args[1])
	if err != nil {
		return err
	}
	return c.answer(z.Len())
}

func zscore(c *Client, args [][]byte) error {
	z, err := c.readSorted(args[1])
	if err != nil {
		return err
	}
	score, found := z.Score(args[2])
	if !found {
		return c.null()
	}
	c.reply.Double(score)
	return nil
}

func zmscore(c *Client, args [][]byte) error {
	z, err := c.readSorted(args[1])
	if err != nil {
		return err
	}
	members := args[2:]
	c.expectWork(len(members))
	c.reply.Array(len(members))
	for batch := range slices.Chunk(members, len(c.scoreRoom)) {
		z.Scores(batch, c.scoreRoom[:])
		for _, score := range c.scoreRoom[:len(batch)] {
			if math.IsNaN(score) {
				c.reply.Null()
			} else {
				c.reply.Double(score)
			}
		}
	}
	return nil
}

func zrank(name string, descending bool) handler {
	return func(c *Client, args [][]byte) error {
		withScore := len(args) == 4
		switch {
		case len(args) > 4:
			return wrongArity(name)
		case withScore && !is(args[3], "withscore"):
			return errSyntax
		}
		z, err := c.readSorted(args[1])
		if err != nil {
			return err
		}
		rank, score, found := z.Rank(args[2])
		if descending {
			rank = z.Len() - 1 - rank
		}
		switch {
		case !found && withScore:
			c.reply.NullArray()
		case !found:
			c.reply.Null()
		case withScore:
			c.reply.Array(2)
			c.reply.Int(int64(rank))
			c.reply.Double(score)
		default:
			c.reply.Int(int64(rank))
		}
		return nil
	}
}
