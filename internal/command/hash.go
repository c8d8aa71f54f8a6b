package command

import (
	"slices"
	"strconv"

	"github.com/rankd/rankd/internal/base/longdouble"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/zset"
)

var hashCommands = []Spec{
	{Name: "hset", Arity: -4, Flags: Writes | Grows, Keys: oneKey, Run: hset, Probe: probeLookup,
		Syntax:  "key (field value)...",
		Summary: "Sets fields, and counts the new ones."},
	{Name: "hmset", Arity: -4, Flags: Writes | Grows, Keys: oneKey, Run: hmset, Probe: probeLookup,
		Syntax:  "key (field value)...",
		Summary: "Is HSET, but answers OK."},
	{Name: "hsetnx", Arity: 4, Flags: Writes | Grows, Keys: oneKey, Run: hsetnx, Probe: probeLookup,
		Syntax:  "key field value",
		Summary: "Sets a field, unless it exists."},
	{Name: "hincrby", Arity: 4, Flags: Writes | Grows, Keys: oneKey, Run: hincrby, Probe: probeLookup,
		Syntax:  "key field increment",
		Summary: "Adds an integer to a field."},
	{Name: "hincrbyfloat", Arity: 4, Flags: Writes | Grows, Keys: oneKey, Run: hincrbyfloat, Probe: probeLookup,
		Syntax:  "key field increment",
		Summary: "Adds any number to a field."},
	{Name: "hdel", Arity: -3, Flags: Writes, Keys: oneKey, Run: hdel, Probe: probeLookup,
		Syntax:  "key field...",
		Summary: "Removes fields."},
	{Name: "hgetdel", Arity: -5, Flags: Writes, Keys: oneKey, Run: hgetdel,
		Syntax:  "key FIELDS numfields field...",
		Summary: "Gives the values of fields, and removes them."},
	{Name: "hget", Arity: 3, Flags: Reads, Keys: oneKey, Run: readingHash(hget), Probe: probeLookup,
		Syntax:  "key field",
		Summary: "Gives the value of a field."},
	{Name: "hmget", Arity: -3, Flags: Reads, Keys: oneKey, Run: readingHash(hmget), Probe: probeLookup,
		Syntax:  "key field...",
		Summary: "Gives the values of several fields."},
	{Name: "hexists", Arity: 3, Flags: Reads | Shares, Keys: oneKey, Run: readingHash(hexists), Probe: probeLookup,
		Syntax:  "key field",
		Summary: "Tells whether a field exists."},
	{Name: "hstrlen", Arity: 3, Flags: Reads | Shares, Keys: oneKey, Run: readingHash(hstrlen), Probe: probeLookup,
		Syntax:  "key field",
		Summary: "Counts the bytes of a field's value."},
	{Name: "hlen", Arity: 2, Flags: Reads | Shares, Keys: oneKey, Run: readingHash(hlen),
		Syntax:  "key",
		Summary: "Counts the fields."},
	{Name: "hgetall", Arity: 2, Flags: Reads, Keys: oneKey, Run: readingHash(hgetall),
		Syntax:  "key",
		Summary: "Lists the fields with their values."},
	{Name: "hkeys", Arity: 2, Flags: Reads, Keys: oneKey, Run: readingHash(entryListing{}.answer),
		Syntax:  "key",
		Summary: "Lists the fields."},
	{Name: "hvals", Arity: 2, Flags: Reads, Keys: oneKey, Run: readingHash(entryListing{onlyValues: true}.answer),
		Syntax:  "key",
		Summary: "Lists the values."},
	{Name: "hrandfield", Arity: -2, Flags: Reads, Keys: oneKey, Run: hrandfield,
		Syntax:  "key [count [WITHVALUES]]",
		Summary: "Picks fields at random; a negative count allows repeats."},
	{Name: "hscan", Arity: -3, Flags: Reads, Keys: oneKey, Run: hscan,
		Syntax:  "key cursor [MATCH pattern] [COUNT count] [NOVALUES]",
		Summary: "Goes through the fields a few at a time."},
}

// readingHash makes a handler of what answers from a hash and the arguments after its key.
func readingHash(answer func(c *Call, h *state.Hash, fields [][]byte) error) Handler {
	return func(c *Call, args [][]byte) error {
		h, err := readHash(c, args[1])
		if err != nil {
			return err
		}
		return answer(c, h, args[2:])
	}
}

func hget(c *Call, h *state.Hash, fields [][]byte) error {
	writeValue(c.Reply, h, fields[0])
	return nil
}

func hmget(c *Call, h *state.Hash, fields [][]byte) error {
	c.ExpectWork(len(fields))
	writeValues(c.Reply, h, fields)
	return nil
}

func hexists(c *Call, h *state.Hash, fields [][]byte) error {
	_, found := h.Get(fields[0])
	return c.AnswerBool(found)
}

func hstrlen(c *Call, h *state.Hash, fields [][]byte) error {
	value, _ := h.Get(fields[0])
	return c.Answer(len(value))
}

func hlen(c *Call, h *state.Hash, _ [][]byte) error { return c.Answer(h.Len()) }

func hgetall(c *Call, h *state.Hash, _ [][]byte) error {
	c.Reply.Map(h.Len())
	writeListing(c.Reply, h, int64(h.Len()), entryListing{shape: flat})
	return nil
}

func (l entryListing) answer(c *Call, h *state.Hash, _ [][]byte) error {
	l.shape.begin(c.Reply, h.Len())
	writeListing(c.Reply, h, int64(h.Len()), l)
	return nil
}

// editHash returns a hash for writing, which has room for so many more fields.
func editHash(c *Call, key []byte, more int) (*state.Hash, error) {
	h, err := editAs[state.Hash](c, key)
	if err == nil && h.Len() > zset.MaxLen-more {
		err = Errorf("ERR a hash holds at most %d fields", zset.MaxLen)
	}
	return h, err
}

func setFields(c *Call, key []byte, pairs [][]byte) (added int, err error) {
	if len(pairs)%2 != 0 {
		return 0, WrongArity(c.Spec.Name)
	}
	h, err := editHash(c, key, len(pairs)/2)
	if err != nil {
		return 0, err
	}
	c.ExpectWork(len(pairs) / 2)
	for pair := range slices.Chunk(pairs, 2) {
		c.expectBytes(len(pair[0]) + len(pair[1]))
	}
	return c.Tx.SetFields(key, h, pairs), nil
}

func hset(c *Call, args [][]byte) error {
	added, err := setFields(c, args[1], args[2:])
	if err != nil {
		return err
	}
	return c.Answer(added)
}

func hmset(c *Call, args [][]byte) error {
	if _, err := setFields(c, args[1], args[2:]); err != nil {
		return err
	}
	return c.OK()
}

func hsetnx(c *Call, args [][]byte) error {
	h, _ := readHash(c, args[1]) // HSET refuses another type
	if _, found := h.Get(args[2]); found {
		return c.Answer(0)
	}
	return hset(c, args)
}

// fieldDigits returns the text to parse as a number, which for a missing field is 0.
func fieldDigits(h *state.Hash, field []byte) []byte {
	if value, found := h.Get(field); found {
		return value
	}
	return zeroDigits
}

func hincrby(c *Call, args [][]byte) error {
	key, field := args[1], args[2]
	increment, err := ParseInt(args[3])
	if err != nil {
		return err
	}
	h, err := editHash(c, key, 1)
	if err != nil {
		return err
	}
	old, isInt := protocol.ParseInt(fieldDigits(h, field))
	sum, fits := addInts(old, increment)
	if !isInt {
		return Error("ERR hash value is not an integer")
	} else if !fits {
		return errOverflow
	}
	var digits [maxIntText]byte
	c.Tx.SetField(key, h, field, strconv.AppendInt(digits[:0], sum, 10))
	c.Reply.Int(sum)
	return nil
}

func hincrbyfloat(c *Call, args [][]byte) error {
	key, field := args[1], args[2]
	increment, isFloat := longdouble.Parse(args[3])
	if !isFloat {
		return errNotFloat
	} else if increment.IsInf() {
		return Error("ERR value is NaN or Infinity")
	}
	h, err := editHash(c, key, 1)
	if err != nil {
		return err
	}
	old, isFloat := longdouble.Parse(fieldDigits(h, field))
	if !isFloat {
		return Error("ERR hash value is not a float")
	}
	text, err := addFloats(c, old, increment)
	if err != nil {
		return err
	}
	c.Tx.SetField(key, h, field, text)
	return c.AnswerBulk(text)
}

func hdel(c *Call, args [][]byte) error {
	key, fields := args[1], args[2:]
	h, err := editHash(c, key, 0)
	if err != nil {
		return err
	}
	c.ExpectWork(len(fields))
	return c.Answer(c.Tx.RemoveMembers(key, h, fields))
}

func hgetdel(c *Call, args [][]byte) error {
	key, fields := args[1], args[4:]
	h, err := editHash(c, key, 0)
	if err != nil {
		return err
	} else if !Is(args[2], "fields") {
		return Error("ERR Mandatory argument FIELDS is missing or not at the right position")
	}
	n, err := ParseAtLeast(args[3], 1, "ERR Number of fields must be a positive integer")
	if err != nil {
		return err
	} else if n != len(fields) {
		return Error("ERR The `numfields` parameter must match the number of arguments")
	}
	c.ExpectWork(n)
	c.Reply.Array(n)
	for i, field := range fields {
		writeValue(c.Reply, h, field)
		c.Tx.RemoveMembers(key, h, fields[i:i+1])
	}
	return nil
}
