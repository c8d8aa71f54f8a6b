package command

import (
	"bytes"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/packed"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/set"
	"github.com/rankd/rankd/internal/value/zset"
)

const weighting = " [WEIGHTS weight...] [AGGREGATE (SUM|MIN|MAX|COUNT)]"

var zsetMergeCommands = []Spec{
	{Name: "zunion", Arity: -3, Flags: Reads, Keys: countedKeys, Run: zmerge(union),
		Syntax:  "numkeys key..." + weighting + " [WITHSCORES]",
		Summary: "Lists the members that are in any of the keys."},
	{Name: "zinter", Arity: -3, Flags: Reads, Keys: countedKeys, Run: zmerge(intersection),
		Syntax:  "numkeys key..." + weighting + " [WITHSCORES]",
		Summary: "Lists the members that are in all of the keys."},
	{Name: "zdiff", Arity: -3, Flags: Reads, Keys: countedKeys, Run: zmerge(difference),
		Syntax:  "numkeys key... [WITHSCORES]",
		Summary: "Lists the members that are in the first key only."},
	{Name: "zunionstore", Arity: -4, Flags: Writes | Grows | Stores, Keys: storeCounted, Run: zmergestore(union),
		Syntax:  "destination numkeys key..." + weighting,
		Summary: "Stores the members that are in any of the keys."},
	{Name: "zinterstore", Arity: -4, Flags: Writes | Grows | Stores, Keys: storeCounted, Run: zmergestore(intersection),
		Syntax:  "destination numkeys key..." + weighting,
		Summary: "Stores the members that are in all of the keys."},
	{Name: "zdiffstore", Arity: -4, Flags: Writes | Grows | Stores, Keys: storeCounted, Run: zmergestore(difference),
		Syntax:  "destination numkeys key...",
		Summary: "Stores the members that are in the first key only."},
	{Name: "zintercard", Arity: -3, Flags: Reads, Keys: countedKeys, Run: zintercard,
		Syntax:  "numkeys key... [LIMIT limit]",
		Summary: "Counts the members that are in all of the keys."},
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
func (m *merge) readSources(c *Call, name []byte, args [][]byte) (options [][]byte, err error) {
	n, err := ParseInt(args[0])
	switch {
	case err != nil:
		return nil, err
	case n < 1:
		return nil, Errorf("ERR at least 1 input key is needed for '%s' command", bytes.ToLower(name))
	case n >= int64(len(args)):
		return nil, ErrSyntax
	}
	m.sources, m.inputs = make([]collection, n), make([]zset.Input, n)
	for i, key := range args[1 : 1+n] {
		value, err := read(c, key)
		if err != nil {
			return nil, err
		}
		switch value.(type) {
		case *state.SortedSet, *state.Set:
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
		case m.op != difference && len(rest) >= len(m.inputs) && Is(option, "weights"):
			for i := range m.inputs {
				var ok bool
				m.inputs[i].Weight, ok = protocol.ParseDouble(rest[i])
				if !ok {
					return Error("ERR weight value is not a float")
				}
			}
			options = rest[len(m.inputs):]
		case m.op != difference && len(rest) > 0 && Is(option, "aggregate"):
			i := slices.IndexFunc(aggregateNames[:], func(name string) bool { return Is(rest[0], name) })
			if i < 0 {
				return ErrSyntax
			}
			m.aggregate, options = zset.Aggregate(i), rest[1:]
		case !storing && Is(option, "withscores"):
			m.withScores, options = true, rest
		default:
			return ErrSyntax
		}
	}
	return nil
}

// freeze fixes the inputs; see freezeSources.
func (m *merge) freeze(c *Call, destinations [][]byte) (release func()) {
	release = freezeSources(c, mergeWork(m.op, m.sources), m.sources, destinations)
	for i, source := range m.sources {
		if s, isPlain := source.(*state.Set); isPlain {
			m.inputs[i].Source = set.Scored{Set: &s.Set}
		} else {
			m.inputs[i].Source = &source.(*state.SortedSet).Set
		}
	}
	return release
}

// run takes the arguments from numkeys on.
func (m *merge) run(c *Call, name []byte, args, destinations [][]byte) (*zset.Set, error) {
	options, err := m.readSources(c, name, args)
	if err != nil {
		return nil, err
	}
	if err := m.parseOptions(options, destinations != nil); err != nil {
		return nil, err
	}
	if destinations == nil {
		if err := c.needMemory(mergeMemory(m.op, m.sources)); err != nil {
			return nil, err
		}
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

func zmerge(op operation) Handler {
	return func(c *Call, args [][]byte) error {
		m := merge{op: op}
		result, err := m.run(c, args[0], args[1:], nil)
		if err != nil {
			return err
		}
		writeSpan(c.Reply, &state.SortedSet{Set: *result}, span{to: result.Len()}, scored(c.Reply, m.withScores))
		c.Reply.Weigh(result.Size())
		return nil
	}
}

func zmergestore(op operation) Handler {
	return func(c *Call, args [][]byte) error {
		m := merge{op: op}
		result, err := m.run(c, args[0], args[2:], args[1:2])
		if err != nil {
			return err
		}
		return storeSorted(c, args[1], result)
	}
}

// storeSorted is store for a new sorted set, with asStored applied to its zeros.
func storeSorted(c *Call, key []byte, result *zset.Set) error {
	z := &state.SortedSet{Set: *result}
	if z.Len() <= packed.MaxEntries {
		for rank, end := z.CountBelow(0), z.CountThrough(0); rank < end; rank++ {
			if member, score := z.At(rank); math.Signbit(score) {
				member = bytes.Clone(member)
				z.Remove(member)
				z.Add(member, asStored(z, score))
			}
		}
	}
	return store(c, key, z)
}

func zintercard(c *Call, args [][]byte) error {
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
	return c.Answer(zset.IntersectionLen(limit, m.inputs...))
}
