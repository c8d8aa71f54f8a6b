package command

import (
	"math"

	"github.com/rankd/rankd/zset"
)

var zsetRangeCommands = []spec{
	{name: "zrange", arity: -4, flags: reads, keys: oneKey, run: zrange(rangeQuery{open: true}),
		syntax:  "key start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count] [WITHSCORES]",
		summary: "Lists a range of ranks, scores or members."},
	{name: "zrangestore", arity: -5, flags: writes | grows | stores, keys: twoKeys, run: zrangestore,
		syntax:  "destination source start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count]",
		summary: "Stores a range as a sorted set of its own."},
	{name: "zrevrange", arity: -4, flags: reads, keys: oneKey, run: zrange(rangeQuery{descending: true}),
		syntax:  "key start stop [WITHSCORES]",
		summary: "Lists a range of ranks, highest score first."},
	{name: "zrangebyscore", arity: -4, flags: reads, keys: oneKey, run: zrange(rangeQuery{by: byScore}),
		syntax:  "key min max [WITHSCORES] [LIMIT offset count]",
		summary: "Lists a range of scores, lowest first."},
	{name: "zrevrangebyscore", arity: -4, flags: reads, keys: oneKey, run: zrange(rangeQuery{by: byScore, descending: true}),
		syntax:  "key max min [WITHSCORES] [LIMIT offset count]",
		summary: "Lists a range of scores, highest first."},
	{name: "zrangebylex", arity: -4, flags: reads, keys: oneKey, run: zrange(rangeQuery{by: byMember}),
		syntax:  "key min max [LIMIT offset count]",
		summary: "Lists a range of members that have equal scores."},
	{name: "zrevrangebylex", arity: -4, flags: reads, keys: oneKey, run: zrange(rangeQuery{by: byMember, descending: true}),
		syntax:  "key max min [LIMIT offset count]",
		summary: "Lists a range of members that have equal scores, backwards."},
	{name: "zcount", arity: 4, flags: reads, keys: oneKey, run: zcount(byScore),
		syntax:  "key min max",
		summary: "Counts a range of scores."},
	{name: "zlexcount", arity: 4, flags: reads, keys: oneKey, run: zcount(byMember),
		syntax:  "key min max",
		summary: "Counts a range of members that have equal scores."},
	{name: "zremrangebyrank", arity: 4, flags: writes, keys: oneKey, run: zremrange(byRank),
		syntax:  "key start stop",
		summary: "Removes a range of ranks."},
	{name: "zremrangebyscore", arity: 4, flags: writes, keys: oneKey, run: zremrange(byScore),
		syntax:  "key min max",
		summary: "Removes a range of scores."},
	{name: "zremrangebylex", arity: 4, flags: writes, keys: oneKey, run: zremrange(byMember),
		syntax:  "key min max",
		summary: "Removes a range of members that have equal scores."},
}

// A rangeQuery is any form of ZRANGE. The older commands are presets of it.
type rangeQuery struct {
	by         measure
	descending bool
	open       bool // whether options may choose the two above
	storing    bool

	interval      interval
	offset, limit int64 // a negative limit is none
	withScores    bool
}

// parse takes the arguments after the key.
func (q *rangeQuery) parse(args [][]byte) (err error) {
	q.limit = -1
	for options := args[2:]; len(options) > 0; options = options[1:] {
		switch option := options[0]; {
		case !q.storing && is(option, "withscores"):
			q.withScores = true
		case len(options) > 2 && is(option, "limit"):
			if q.offset, err = parseInt(options[1]); err != nil {
				return err
			}
			if q.limit, err = parseInt(options[2]); err != nil {
				return err
			}
			options = options[2:]
		case q.open && !q.descending && is(option, "rev"):
			q.descending = true
		case q.open && q.by == byRank && is(option, "byscore"):
			q.by = byScore
		case q.open && q.by == byRank && is(option, "bylex"):
			q.by = byMember
		default:
			return errSyntax
		}
	}
	switch {
	case q.by == byRank && q.limit != -1:
		return replyError("ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX")
	case q.by == byMember && q.withScores:
		return replyError("ERR syntax error, WITHSCORES not supported in combination with BYLEX")
	case q.by != byRank && q.descending:
		return q.interval.parse(q.by, args[1], args[0])
	}
	return q.interval.parse(q.by, args[0], args[1])
}

func (q *rangeQuery) spanIn(z *sortedSet) span {
	s := q.interval.spanIn(z)
	s.descending = q.descending
	switch {
	case q.by == byRank && q.descending: // its ranks count from the top
		s.from, s.to = z.Len()-s.to, z.Len()-s.from
	case q.by == byRank:
	case q.offset < 0:
		return span{}
	default:
		if s = s.skip(int(min(q.offset, math.MaxInt))); q.limit >= 0 {
			s = s.take(int(min(q.limit, math.MaxInt)))
		}
	}
	return s
}

func zrange(preset rangeQuery) handler {
	return func(c *Client, args [][]byte) error {
		q := preset
		if err := q.parse(args[2:]); err != nil {
			return err
		}
		z, err := c.readSorted(args[1])
		if err != nil {
			return err
		}
		writeSpan(c.reply, z, q.spanIn(z), scored(c.reply, q.withScores))
		return nil
	}
}

func zrangestore(c *Client, args [][]byte) error {
	q := rangeQuery{open: true, storing: true}
	if err := q.parse(args[3:]); err != nil {
		return err
	}
	z, err := c.readSorted(args[2])
	if err != nil {
		return err
	}
	s, source := q.spanIn(z), []*sortedSet{z}
	if s.len() == 0 {
		c.recordAs("DEL", args[1:2])
		return c.store(args[1], noSortedSet)
	}
	c.recordAs("ZRANGESTORE", args[1:3], int64(s.from), int64(s.to-1))
	defer freezeSources(c, s.len(), source, args[1:2])()
	b := zset.NewBuilder(s.len())
	for member, score := range source[0].Ascend(s.from, s.to) {
		b.Add(member, score)
	}
	return c.storeSorted(args[1], b.Build())
}

func zcount(by measure) handler {
	return func(c *Client, args [][]byte) error {
		var in interval
		if err := in.parse(by, args[2], args[3]); err != nil {
			return err
		}
		z, err := c.readSorted(args[1])
		if err != nil {
			return err
		}
		return c.answer(in.spanIn(z).len())
	}
}

func zremrange(by measure) handler {
	return func(c *Client, args [][]byte) error {
		var in interval
		if err := in.parse(by, args[2], args[3]); err != nil {
			return err
		}
		z, err := c.editSorted(args[1])
		if err != nil {
			return err
		}
		s := in.spanIn(z)
		c.expectWork(min(s.len(), z.Len()-s.len()))
		c.recordAs("ZREMRANGEBYRANK", args[1:2], int64(s.from), int64(s.to-1))
		z.RemoveRange(s.from, s.to)
		return c.saveAndCount(args[1], z, s.len())
	}
}
