package command

import (
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/set"
)

var setMergeCommands = []Spec{
	{Name: "sunion", Arity: -2, Flags: Reads, Keys: OnlyKeys, Run: smerge(union),
		Syntax:  "key...",
		Summary: "Lists the members that are in any of the sets."},
	{Name: "sinter", Arity: -2, Flags: Reads, Keys: OnlyKeys, Run: smerge(intersection),
		Syntax:  "key...",
		Summary: "Lists the members that are in all of the sets."},
	{Name: "sdiff", Arity: -2, Flags: Reads, Keys: OnlyKeys, Run: smerge(difference),
		Syntax:  "key...",
		Summary: "Lists the members that are in the first set only."},
	{Name: "sunionstore", Arity: -3, Flags: Writes | Grows | Stores, Keys: OnlyKeys, Run: smergestore(union),
		Syntax:  "destination key...",
		Summary: "Stores the members that are in any of the sets."},
	{Name: "sinterstore", Arity: -3, Flags: Writes | Grows | Stores, Keys: OnlyKeys, Run: smergestore(intersection),
		Syntax:  "destination key...",
		Summary: "Stores the members that are in all of the sets."},
	{Name: "sdiffstore", Arity: -3, Flags: Writes | Grows | Stores, Keys: OnlyKeys, Run: smergestore(difference),
		Syntax:  "destination key...",
		Summary: "Stores the members that are in the first set only."},
	{Name: "sintercard", Arity: -3, Flags: Reads, Keys: countedKeys, Run: sintercard,
		Syntax:  "numkeys key... [LIMIT limit]",
		Summary: "Counts the members that are in all of the sets."},
}

var setOperations = [...]func([]*set.Set) set.Merge{
	union:        set.Union,
	intersection: set.Intersection,
	difference:   set.Difference,
}

// withSets calls use with the sets at keys, frozen if the merge will be long.
func withSets(c *Call, op operation, keys, destinations [][]byte, use func([]*set.Set) error) (err error) {
	sources, sets := make([]*state.Set, len(keys)), make([]*set.Set, len(keys))
	for i, key := range keys {
		if sources[i], err = readSet(c, key); err != nil {
			return err
		}
	}
	defer freezeSources(c, mergeWork(op, sources), sources, destinations)()
	for i, source := range sources {
		sets[i] = &source.Set
	}
	return use(sets)
}

func smerge(op operation) Handler {
	return func(c *Call, args [][]byte) error {
		return withSets(c, op, args[1:], nil, func(sets []*set.Set) error {
			merged := setOperations[op](sets)
			c.Reply.Set(merged.Len())
			for member := range merged.Whole.From(0) {
				c.Reply.Bulk(member)
			}
			c.Reply.Bulks(merged.Rest)
			return nil
		})
	}
}

func smergestore(op operation) Handler {
	return func(c *Call, args [][]byte) error {
		return withSets(c, op, args[2:], args[1:2], func(sets []*set.Set) error {
			return store(c, args[1], &state.Set{Set: *setOperations[op](sets).Set()})
		})
	}
}

func sintercard(c *Call, args [][]byte) error {
	n, err := ParseAtLeast(args[1], 1, errNoKeyCount)
	if err != nil {
		return err
	}
	if n > len(args)-2 {
		return Error("ERR Number of keys can't be greater than number of args")
	}
	limit, err := parseLimit(args[2+n:])
	if err != nil {
		return err
	}
	return withSets(c, intersection, args[2:2+n], nil, func(sets []*set.Set) error {
		return c.Answer(set.IntersectionLen(limit, sets))
	})
}
