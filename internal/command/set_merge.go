package command

import (
	"slices"

	"github.com/rankd/rankd/internal/base/protocol"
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

func readSets(c *Call, keys [][]byte) (sources []*state.Set, err error) {
	sources = make([]*state.Set, len(keys))
	for i, key := range keys {
		if sources[i], err = readSet(c, key); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// freezeSets returns the sets to merge; see freezeSources.
func freezeSets(c *Call, op operation, sources []*state.Set, destinations [][]byte) (sets []*set.Set, release func()) {
	sets, release = make([]*set.Set, len(sources)), freezeSources(c, mergeWork(op, sources), sources, destinations)
	for i, source := range sources {
		sets[i] = &source.Set
	}
	return sets, release
}

// withSets calls use with the sets at keys, frozen if the merge will be long.
func withSets(c *Call, op operation, keys, destinations [][]byte, use func([]*set.Set) error) error {
	sources, err := readSets(c, keys)
	if err != nil {
		return err
	}
	sets, release := freezeSets(c, op, sources, destinations)
	defer release()
	return use(sets)
}

func smerge(op operation) Handler {
	return func(c *Call, args [][]byte) error {
		sources, err := readSets(c, args[1:])
		if err != nil {
			return err
		}
		size := mergeMemory(op, sources)
		if err := c.needMemory(size); err != nil {
			return err
		}
		isFrozen := freezes(c, mergeWork(op, sources))
		sets, release := freezeSets(c, op, sources, nil)
		merged := setOperations[op](sets)
		c.Reply.Set(merged.Len())
		if !isFrozen {
			writeMerged(c.Reply, merged, func() bool { return true })
			return nil
		}
		c.Reply.Stream(func(w *protocol.Writer, flush func() bool) {
			defer release()
			writeMerged(w, merged, flush)
		})
		c.Reply.Weigh(size)
		return nil
	}
}

func writeMerged(w *protocol.Writer, merged set.Merge, flush func() bool) {
	write := func(member []byte) bool {
		w.LongBulk(member)
		return !w.Full() || flush()
	}
	for member := range merged.Whole.From(0) {
		isOpen := write(member)
		if !isOpen {
			return
		}
	}
	slices.Values(merged.Rest)(write)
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
