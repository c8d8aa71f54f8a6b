package command

import "github.com/rankd/rankd/internal/value/set"

var setMergeCommands = []spec{
	{name: "sunion", arity: -2, flags: reads, keys: onlyKeys, run: smerge(union),
		syntax:  "key...",
		summary: "Lists the members that are in any of the sets."},
	{name: "sinter", arity: -2, flags: reads, keys: onlyKeys, run: smerge(intersection),
		syntax:  "key...",
		summary: "Lists the members that are in all of the sets."},
	{name: "sdiff", arity: -2, flags: reads, keys: onlyKeys, run: smerge(difference),
		syntax:  "key...",
		summary: "Lists the members that are in the first set only."},
	{name: "sunionstore", arity: -3, flags: writes | grows | stores, keys: onlyKeys, run: smergestore(union),
		syntax:  "destination key...",
		summary: "Stores the members that are in any of the sets."},
	{name: "sinterstore", arity: -3, flags: writes | grows | stores, keys: onlyKeys, run: smergestore(intersection),
		syntax:  "destination key...",
		summary: "Stores the members that are in all of the sets."},
	{name: "sdiffstore", arity: -3, flags: writes | grows | stores, keys: onlyKeys, run: smergestore(difference),
		syntax:  "destination key...",
		summary: "Stores the members that are in the first set only."},
	{name: "sintercard", arity: -3, flags: reads, keys: countedKeys, run: sintercard,
		syntax:  "numkeys key... [LIMIT limit]",
		summary: "Counts the members that are in all of the sets."},
}

var setOperations = [...]func([]*set.Set) set.Merge{
	union:        set.Union,
	intersection: set.Intersection,
	difference:   set.Difference,
}

// withSets calls use with the sets at keys, frozen if the merge will be long.
func (c *Client) withSets(op operation, keys, destinations [][]byte, use func([]*set.Set) error) (err error) {
	sources, sets := make([]*plainSet, len(keys)), make([]*set.Set, len(keys))
	for i, key := range keys {
		if sources[i], err = c.readSet(key); err != nil {
			return err
		}
	}
	defer freezeSources(c, mergeWork(op, sources), sources, destinations)()
	for i, source := range sources {
		sets[i] = &source.Set
	}
	return use(sets)
}

func smerge(op operation) handler {
	return func(c *Client, args [][]byte) error {
		return c.withSets(op, args[1:], nil, func(sets []*set.Set) error {
			merged := setOperations[op](sets)
			c.reply.Set(merged.Len())
			for member := range merged.Whole.From(0) {
				c.reply.Bulk(member)
			}
			c.reply.Bulks(merged.Rest)
			return nil
		})
	}
}

func smergestore(op operation) handler {
	return func(c *Client, args [][]byte) error {
		return c.withSets(op, args[2:], args[1:2], func(sets []*set.Set) error {
			return c.store(args[1], &plainSet{*setOperations[op](sets).Set()})
		})
	}
}

func sintercard(c *Client, args [][]byte) error {
	n, err := parseAtLeast(args[1], 1, errNoKeyCount)
	if err != nil {
		return err
	}
	if n > len(args)-2 {
		return replyError("ERR Number of keys can't be greater than number of args")
	}
	limit, err := parseLimit(args[2+n:])
	if err != nil {
		return err
	}
	return c.withSets(intersection, args[2:2+n], nil, func(sets []*set.Set) error {
		return c.answer(set.IntersectionLen(limit, sets))
	})
}
