package command

import (
	"bytes"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/packed"
	"github.com/rankd/rankd/internal/value/set"
	"github.com/rankd/rankd/protocol"
	"github.com/rankd/rankd/zset"
)

const weighting = " [WEIGHTS weight...] [AGGREGATE (SUM|MIN|MAX|COUNT)]"

var zsetMergeCommands = []spec{
	{name: "zunion", arity: -3, flags: reads, keys: countedKeys, run: zmerge(union),
		syntax:  "numkeys key..." + weighting + " [WITHSCORES]",
		summary: "Lists the members that are in any of the keys."},
	{name: "zinter", arity: -3, flags: reads, keys: countedKeys, run: zmerge(intersection),
		syntax:  "numkeys key..." + weighting + " [WITHSCORES]",
		summary: "Lists the members that are in all of the keys."},
	{name: "zdiff", arity: -3, flags: reads, keys: countedKeys, run: zmerge(difference),
		syntax:  "numkeys key... [WITHSCORES]",
		summary: "Lists the members that are in the first key only."},
	{name: "zunionstore", arity: -4, flags: writes | grows | stores, keys: storeCounted, run: zmergestore(union),
		syntax:  "destination numkeys key..." + weighting,
		summary: "Stores the members that are in any of the keys."},
	{name: "zinterstore", arity: -4, flags: writes | grows | stores, keys: storeCounted, run: zmergestore(intersection),
		syntax:  "destination numkeys key..." + weighting,
		summary: "Stores the members that are in all of the keys."},
	{name: "zdiffstore", arity: -4, flags: writes | grows | stores, keys: storeCounted, run: zmergestore(difference),
		syntax:  "destination numkeys key...",
		summary: "Stores the members that are in the first key only."},
	{name: "zintercard", arity: -3, flags: reads, keys: countedKeys, run: zintercard,
		syntax:  "numkeys key... [LIMIT limit]",
		summary: "Counts the members that are in all of the keys."},
}

// A merge is ZUNION or one of its kin.
type merge struct {
	op         operation
	sources    []collection
	inputs     []zset.Input // one for each source
	aggregate  zset.Aggregate
	withScores bool
}

// readSources takes the arguments from numkeys on, and returns the options.
func (m *merge) readSources(c *Client, name []byte, args [][]byte) (options [][]byte, err error) {
	n, err := parseInt(args[0])
	switch {
	case err != nil:
		return nil, err
	case n < 1:
		return nil, errorf("ERR at least 1 input key is needed for '%s' command", bytes.ToLower(name))
	case n >= int64(len(args)):
		return nil, errSyntax
	}
	m.sources, m.inputs = make([]collection, n), make([]zset.Input, n)
	for i, key := range args[1 : 1+n] {
		value, err := c.read(key)
		if err != nil {
			return nil, err
		}
		switch value.(type) {
		case *sortedSet, *plainSet:
			m.sources[i] = value
		case nil:
			m.sources[i] = noSortedSet
		default:
			return nil, errWrongType
		}
		m.inputs[i].Weight = 1
	}
	return args[1+n:], nil
}

var aggregateNames = [...]string{zset.Sum: "sum", zset.Min: "min", zset.Max: "max", zset.Count: "count"}

func (m *merge) parseOptions(options [][]byte, storing bool) error {
	for len(options) > 0 {
		switch option, rest := options[0], options[1:]; {
		case m.op != difference && len(rest) >= len(m.inputs) && is(option, "weights"):
			for i := range m.inputs {
				var ok bool
				if m.inputs[i].Weight, ok = protocol.ParseDouble(rest[i]); !ok {
					return replyError("ERR weight value is not a float")
				}
			}
			options = rest[len(m.inputs):]
		case m.op != difference && len(rest) > 0 && is(option, "aggregate"):
			i := slices.IndexFunc(aggregateNames[:], func(name string) bool { return is(rest[0], name) })
			if i < 0 {
				return errSyntax
			}
			m.aggregate, options = zset.Aggregate(i), rest[1:]
		case !storing && is(option, "withscores"):
			m.withScores, options = true, rest
		default:
			return errSyntax
		}
	}
	return nil
}

// freeze fixes the inputs; see freezeSources.
func (m *merge) freeze(c *Client, destinations [][]byte) (release func()) {
	release = freezeSources(c, mergeWork(m.op, m.sources), m.sources, destinations)
	for i, source := range m.sources {
		if s, isPlain := source.(*plainSet); isPlain {
			m.inputs[i].Source = set.Scored{Set: &s.Set}
		} else {
			m.inputs[i].Source = &source.(*sortedSet).Set
		}
	}
	return release
}

// run takes the arguments from numkeys on.
func (m *merge) run(c *Client, name []byte, args, destinations [][]byte) (*zset.Set, error) {
	options, err := m.readSources(c, name, args)
	if err != nil {
		return nil, err
	}
	if err := m.parseOptions(options, destinations != nil); err != nil {
		return nil, err
	}
	defer m.freeze(c, destinations)()
	switch m.op {
	case union:
		return zset.Union(m.aggregate, m.inputs...), nil
	case intersection:
		return zset.Intersection(m.aggregate, m.inputs...), nil
	}
	others := make([]zset.Source, len(m.inputs)-1)
	for i := range others {
		others[i] = m.inputs[i+1].Source
	}
	return zset.Difference(m.inputs[0].Source, others...), nil
}

func zmerge(op operation) handler {
	return func(c *Client, args [][]byte) error {
		m := merge{op: op}
		result, err := m.run(c, args[0], args[1:], nil)
		if err != nil {
			return err
		}
		writeSpan(c.reply, &sortedSet{*result}, span{to: result.Len()}, scored(c.reply, m.withScores))
		return nil
	}
}

func zmergestore(op operation) handler {
	return func(c *Client, args [][]byte) error {
		m := merge{op: op}
		result, err := m.run(c, args[0], args[2:], args[1:2])
		if err != nil {
			return err
		}
		return c.storeSorted(args[1], result)
	}
}

// storeSorted is store for a new sorted set, with asStored applied to its zeros.
func (c *Client) storeSorted(key []byte, result *zset.Set) error {
	z := &sortedSet{*result}
	if z.Len() <= packed.MaxEntries {
		for rank, end := z.CountBelow(0), z.CountThrough(0); rank < end; rank++ {
			if member, score := z.At(rank); math.Signbit(score) {
				member = bytes.Clone(member)
				z.Remove(member)
				z.Add(member, asStored(z, score))
			}
		}
	}
	return c.store(key, z)
}

func zintercard(c *Client, args [][]byte) error {
	m := merge{op: intersection}
	options, err := m.readSources(c, args[0], args[1:])
	if err != nil {
		return err
	}
	limit, err := parseLimit(options)
	if err != nil {
		return err
	}
	defer m.freeze(c, nil)()
	return c.answer(zset.IntersectionLen(limit, m.inputs...))
}
