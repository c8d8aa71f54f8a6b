package command

import (
	"math"

	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/zset"
)

var zsetRangeCommands = []Spec{
	{Name: "zrange", Arity: -4, Flags: Reads | Shares, Keys: oneKey, Run: zrange(rangeQuery{open: true}),
		Syntax:  "key start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count] [WITHSCORES]",
		Summary: "Lists a range of ranks, scores or members."},
	{Name: "zrangestore", Arity: -5, Flags: Writes | Grows | Stores, Keys: twoKeys, Run: zrangestore,
		Syntax:  "destination source start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count]",
		Summary: "Stores a range as a sorted set of its own."},
	{Name: "zrevrange", Arity: -4, Flags: Reads | Shares, Keys: oneKey, Run: zrange(rangeQuery{descending: true}),
		Syntax:  "key start stop [WITHSCORES]",
		Summary: "Lists a range of ranks, highest score first."},
	{Name: "zrangebyscore", Arity: -4, Flags: Reads | Shares, Keys: oneKey, Run: zrange(rangeQuery{by: byScore}),
		Syntax:  "key min max [WITHSCORES] [LIMIT offset count]",
		Summary: "Lists a range of scores, lowest first."},
	{Name: "zrevrangebyscore", Arity: -4, Flags: Reads | Shares, Keys: oneKey, Run: zrange(rangeQuery{by: byScore, descending: true}),
		Syntax:  "key max min [WITHSCORES] [LIMIT offset count]",
		Summary: "Lists a range of scores, highest first."},
	{Name: "zrangebylex", Arity: -4, Flags: Reads | Shares, Keys: oneKey, Run: zrange(rangeQuery{by: byMember}),
		Syntax:  "key min max [LIMIT offset count]",
		Summary: "Lists a range of members that have equal scores."},
	{Name: "zrevrangebylex", Arity: -4, Flags: Reads | Shares, Keys: oneKey, Run: zrange(rangeQuery{by: byMember, descending: true}),
		Syntax:  "key max min [LIMIT offset count]",
		Summary: "Lists a range of members that have equal scores, backwards."},
	{Name: "zcount", Arity: 4, Flags: Reads | Shares, Keys: oneKey, Run: zcount(byScore),
		Syntax:  "key min max",
		Summary: "Counts a range of scores."},
	{Name: "zlexcount", Arity: 4, Flags: Reads | Shares, Keys: oneKey, Run: zcount(byMember),
		Syntax:  "key min max",
		Summary: "Counts a range of members that have equal scores."},
	{Name: "zremrangebyrank", Arity: 4, Flags: Writes, Keys: oneKey, Run: zremrange(byRank),
		Syntax:  "key start stop",
		Summary: "Removes a range of ranks."},
	{Name: "zremrangebyscore", Arity: 4, Flags: Writes, Keys: oneKey, Run: zremrange(byScore),
		Syntax:  "key min max",
		Summary: "Removes a range of scores."},
	{Name: "zremrangebylex", Arity: 4, Flags: Writes, Keys: oneKey, Run: zremrange(byMember),
		Syntax:  "key min max",
		Summary: "Removes a range of members that have equal scores."},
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
		case !q.storing && Is(option, "withscores"):
			q.withScores = true
		case len(options) > 2 && Is(option, "limit"):
			if q.offset, err = ParseInt(options[1]); err != nil {
				return err
			}
			if q.limit, err = ParseInt(options[2]); err != nil {
				return err
			}
			options = options[2:]
		case q.open && !q.descending && Is(option, "rev"):
			q.descending = true
		case q.open && q.by == byRank && Is(option, "byscore"):
			q.by = byScore
		case q.open && q.by == byRank && Is(option, "bylex"):
			q.by = byMember
		default:
			return ErrSyntax
		}
	}
	switch {
	case q.by == byRank && q.limit != -1:
		return Error("ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX")
	case q.by == byMember && q.withScores:
		return Error("ERR syntax error, WITHSCORES not supported in combination with BYLEX")
	case q.by != byRank && q.descending:
		return q.interval.parse(q.by, args[1], args[0])
	}
	return q.interval.parse(q.by, args[0], args[1])
}

func (q *rangeQuery) spanIn(z *state.SortedSet) span {
	s := q.interval.spanIn(z)
	s.descending = q.descending
	switch {
	case q.by == byRank && q.descending: // its ranks count from the top
		s.from, s.to = z.Len()-s.to, z.Len()-s.from
	case q.by == byRank:
	case q.offset < 0:
		return span{}
	default:
		s = s.skip(int(min(q.offset, math.MaxInt)))
		if q.limit >= 0 {
			s = s.take(int(min(q.limit, math.MaxInt)))
		}
	}
	return s
}

func zrange(preset rangeQuery) Handler {
	return func(c *Call, args [][]byte) error {
		q := preset
		if err := q.parse(args[2:]); err != nil {
			return err
		}
		z, err := readSorted(c, args[1])
		if err != nil {
			return err
		}
		if c.Tx.IsShared() {
			return writeShortSpan(c.Reply, z, q.spanIn(z), scored(c.Reply, q.withScores))
		}
		writeSpan(c.Reply, z, q.spanIn(z), scored(c.Reply, q.withScores))
		return nil
	}
}

func zrangestore(c *Call, args [][]byte) error {
	q := rangeQuery{open: true, storing: true}
	if err := q.parse(args[3:]); err != nil {
		return err
	}
	z, err := readSorted(c, args[2])
	if err != nil {
		return err
	}
	s, source := q.spanIn(z), []*state.SortedSet{z}
	if s.len() == 0 {
		return store(c, args[1], noSortedSet)
	}
	defer freezeSources(c, s.len(), source, args[1:2])()
	b := zset.NewBuilder()
	for member, score := range source[0].Ascend(s.from, s.to) {
		b.Add(member, score)
	}
	return storeSorted(c, args[1], new(b.Build()))
}

func zcount(by measure) Handler {
	return func(c *Call, args [][]byte) error {
		var in interval
		if err := in.parse(by, args[2], args[3]); err != nil {
			return err
		}
		z, err := readSorted(c, args[1])
		if err != nil {
			return err
		}
		return c.Answer(in.spanIn(z).len())
	}
}

func zremrange(by measure) Handler {
	return func(c *Call, args [][]byte) error {
		var in interval
		if err := in.parse(by, args[2], args[3]); err != nil {
			return err
		}
		z, err := editSorted(c, args[1])
		if err != nil {
			return err
		}
		s := in.spanIn(z)
		c.ExpectWork(min(s.len(), z.Len()-s.len()))
		c.Tx.RemoveRanks(args[1], z, s.from, s.to)
		return c.Answer(s.len())
	}
}
