package command

import (
	"slices"

	"github.com/rankd/rankd/zset"
)

var setCommands = []spec{
	{name: "sadd", arity: -3, flags: writes | grows, keys: oneKey, run: sadd, probe: probeLookup,
		syntax:  "key member...",
		summary: "Adds members."},
	{name: "srem", arity: -3, flags: writes, keys: oneKey, run: srem, probe: probeLookup,
		syntax:  "key member...",
		summary: "Removes members."},
	{name: "smove", arity: 4, flags: writes, keys: twoKeys, run: smove,
		syntax:  "source destination member",
		summary: "Moves a member from one set to another."},
	{name: "scard", arity: 2, flags: reads, keys: oneKey, run: scard,
		syntax:  "key",
		summary: "Counts the members."},
	{name: "sismember", arity: 3, flags: reads, keys: oneKey, run: sismember, probe: probeLookup,
		syntax:  "key member",
		summary: "Tells whether a member is in the set."},
	{name: "smismember", arity: -3, flags: reads, keys: oneKey, run: smismember, probe: probeLookup,
		syntax:  "key member...",
		summary: "Tells which of several members are in the set."},
	{name: "smembers", arity: 2, flags: reads, keys: oneKey, run: smembers,
		syntax:  "key",
		summary: "Lists the members, in no fixed order."},
	{name: "spop", arity: -2, flags: writes, keys: oneKey, run: spop,
		syntax:  "key [count]",
		summary: "Removes and lists members picked at random."},
	{name: "srandmember", arity: -2, flags: reads, keys: oneKey, run: srandmember,
		syntax:  "key [count]",
		summary: "Picks members at random; a negative count allows repeats."},
	{name: "sscan", arity: -3, flags: reads, keys: oneKey, run: sscan,
		syntax:  "key cursor [MATCH pattern] [COUNT count]",
		summary: "Goes through the members a few at a time."},
}

func sadd(c *Client, args [][]byte) error {
	key, members := args[1], args[2:]
	s, err := c.editSet(key)
	if err != nil {
		return err
	}
	if s.Len() > zset.MaxLen-len(members) {
		return errorf("ERR a set holds at most %d members", zset.MaxLen)
	}
	c.expectWork(len(members))
	return c.saveAndCount(key, s, s.Add(members...))
}

func srem(c *Client, args [][]byte) error {
	key, members := args[1], args[2:]
	s, err := c.editSet(key)
	if err != nil {
		return err
	}
	c.expectWork(len(members))
	return c.saveAndCount(key, s, removeMembers(s, members))
}

func removeMembers(s *plainSet, members [][]byte) (removed int) {
	before := s.Len()
	for batch := range slices.Chunk(members, window) {
		if len(batch) > 1 {
			s.Warm(batch)
		}
		for _, member := range batch {
			s.Remove(member)
		}
	}
	return before - s.Len()
}

func smove(c *Client, args [][]byte) error {
	member := args[3]
	from, err := c.editSet(args[1])
	if err != nil {
		return err
	}
	if from.Len() == 0 {
		return c.answer(0)
	}
	to, err := c.editSet(args[2])
	if err != nil {
		return err
	}
	if from == to {
		return c.answerBool(from.Has(member))
	}
	if !from.Remove(member) {
		return c.answer(0)
	}
	save(c.Tx, args[1], from)
	if to.Add(member) > 0 {
		save(c.Tx, args[2], to)
	}
	return c.answer(1)
}

func scard(c *Client, args [][]byte) error {
	s, err := c.readSet(args[1])
	if err != nil {
		return err
	}
	return c.answer(s.Len())
}

func sismember(c *Client, args [][]byte) error {
	s, err := c.readSet(args[1])
	if err != nil {
		return err
	}
	return c.answerBool(s.Has(args[2]))
}

func smismember(c *Client, args [][]byte) error {
	s, err := c.readSet(args[1])
	if err != nil {
		return err
	}
	members := args[2:]
	c.expectWork(len(members))
	c.reply.Array(len(members))
	for _, found := range s.HasEach(members) {
		_ = c.answerBool(found)
	}
	return nil
}

func smembers(c *Client, args [][]byte) error {
	s, err := c.readSet(args[1])
	if err != nil {
		return err
	}
	writeMembers(c.reply, s)
	return nil
}
