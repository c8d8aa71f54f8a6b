package command

import (
	"github.com/rankd/rankd/internal/value/zset"
)

var setCommands = []Spec{
	{Name: "sadd", Arity: -3, Flags: Writes | Grows, Keys: oneKey, Run: sadd, Probe: probeLookup,
		Syntax:  "key member...",
		Summary: "Adds members."},
	{Name: "srem", Arity: -3, Flags: Writes, Keys: oneKey, Run: srem, Probe: probeLookup,
		Syntax:  "key member...",
		Summary: "Removes members."},
	{Name: "smove", Arity: 4, Flags: Writes, Keys: twoKeys, Run: smove,
		Syntax:  "source destination member",
		Summary: "Moves a member from one set to another."},
	{Name: "scard", Arity: 2, Flags: Reads | Shares, Keys: oneKey, Run: scard,
		Syntax:  "key",
		Summary: "Counts the members."},
	{Name: "sismember", Arity: 3, Flags: Reads | Shares, Keys: oneKey, Run: sismember, Probe: probeLookup,
		Syntax:  "key member",
		Summary: "Tells whether a member is in the set."},
	{Name: "smismember", Arity: -3, Flags: Reads, Keys: oneKey, Run: smismember, Probe: probeLookup,
		Syntax:  "key member...",
		Summary: "Tells which of several members are in the set."},
	{Name: "smembers", Arity: 2, Flags: Reads, Keys: oneKey, Run: smembers,
		Syntax:  "key",
		Summary: "Lists the members, in no fixed order."},
	{Name: "spop", Arity: -2, Flags: Writes, Keys: oneKey, Run: spop,
		Syntax:  "key [count]",
		Summary: "Removes and lists members picked at random."},
	{Name: "srandmember", Arity: -2, Flags: Reads, Keys: oneKey, Run: srandmember,
		Syntax:  "key [count]",
		Summary: "Picks members at random; a negative count allows repeats."},
	{Name: "sscan", Arity: -3, Flags: Reads, Keys: oneKey, Run: sscan,
		Syntax:  "key cursor [MATCH pattern] [COUNT count]",
		Summary: "Goes through the members a few at a time."},
}

func sadd(c *Call, args [][]byte) error {
	key, members := args[1], args[2:]
	s, err := editSet(c, key)
	if err != nil {
		return err
	}
	if s.Len() > zset.MaxLen-len(members) {
		return Errorf("ERR a set holds at most %d members", zset.MaxLen)
	}
	c.ExpectWork(len(members))
	return c.Answer(c.Tx.AddMembers(key, s, members))
}

func srem(c *Call, args [][]byte) error {
	key, members := args[1], args[2:]
	s, err := editSet(c, key)
	if err != nil {
		return err
	}
	c.ExpectWork(len(members))
	return c.Answer(c.Tx.RemoveMembers(key, s, members))
}

func smove(c *Call, args [][]byte) error {
	member := args[3]
	from, err := editSet(c, args[1])
	if err != nil {
		return err
	}
	if from.Len() == 0 {
		return c.Answer(0)
	}
	to, err := editSet(c, args[2])
	if err != nil {
		return err
	}
	if from == to {
		return c.AnswerBool(from.Has(member))
	}
	moved := c.Tx.RemoveMembers(args[1], from, args[3:])
	if moved > 0 {
		c.Tx.AddMembers(args[2], to, args[3:])
	}
	return c.Answer(moved)
}

func scard(c *Call, args [][]byte) error {
	s, err := readSet(c, args[1])
	if err != nil {
		return err
	}
	return c.Answer(s.Len())
}

func sismember(c *Call, args [][]byte) error {
	s, err := readSet(c, args[1])
	if err != nil {
		return err
	}
	return c.AnswerBool(s.Has(args[2]))
}

func smismember(c *Call, args [][]byte) error {
	s, err := readSet(c, args[1])
	if err != nil {
		return err
	}
	members := args[2:]
	c.ExpectWork(len(members))
	c.Reply.Array(len(members))
	for _, found := range s.HasEach(members) {
		_ = c.AnswerBool(found)
	}
	return nil
}

func smembers(c *Call, args [][]byte) error {
	s, err := readSet(c, args[1])
	if err != nil {
		return err
	}
	writeMembers(c.Reply, s)
	return nil
}
