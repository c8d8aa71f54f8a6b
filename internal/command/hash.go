package command

import (
	"slices"
	"strconv"

	"github.com/rankd/rankd/internal/base/longdouble"
	"github.com/rankd/rankd/protocol"
	"github.com/rankd/rankd/zset"
)

var hashCommands = []spec{
	{name: "hset", arity: -4, flags: writes | grows, keys: oneKey, run: hset, probe: probeLookup,
		syntax:  "key (field value)...",
		summary: "Sets fields, and counts the new ones."},
	{name: "hmset", arity: -4, flags: writes | grows, keys: oneKey, run: hmset, probe: probeLookup,
		syntax:  "key (field value)...",
		summary: "Is HSET, but answers OK."},
	{name: "hsetnx", arity: 4, flags: writes | grows, keys: oneKey, run: hsetnx, probe: probeLookup,
		syntax:  "key field value",
		summary: "Sets a field, unless it exists."},
	{name: "hincrby", arity: 4, flags: writes | grows, keys: oneKey, run: hincrby, probe: probeLookup,
		syntax:  "key field increment",
		summary: "Adds an integer to a field."},
	{name: "hincrbyfloat", arity: 4, flags: writes | grows, keys: oneKey, run: hincrbyfloat, probe: probeLookup,
		syntax:  "key field increment",
		summary: "Adds any number to a field."},
	{name: "hdel", arity: -3, flags: writes, keys: oneKey, run: hdel, probe: probeLookup,
		syntax:  "key field...",
		summary: "Removes fields."},
	{name: "hgetdel", arity: -5, flags: writes, keys: oneKey, run: hgetdel,
		syntax:  "key FIELDS numfields field...",
		summary: "Gives the values of fields, and removes them."},
	{name: "hget", arity: 3, flags: reads, keys: oneKey, run: readingHash(hget), probe: probeLookup,
		syntax:  "key field",
		summary: "Gives the value of a field."},
	{name: "hmget", arity: -3, flags: reads, keys: oneKey, run: readingHash(hmget), probe: probeLookup,
		syntax:  "key field...",
		summary: "Gives the values of several fields."},
	{name: "hexists", arity: 3, flags: reads, keys: oneKey, run: readingHash(hexists), probe: probeLookup,
		syntax:  "key field",
		summary: "Tells whether a field exists."},
	{name: "hstrlen", arity: 3, flags: reads, keys: oneKey, run: readingHash(hstrlen), probe: probeLookup,
		syntax:  "key field",
		summary: "Counts the bytes of a field's value."},
	{name: "hlen", arity: 2, flags: reads, keys: oneKey, run: readingHash(hlen),
		syntax:  "key",
		summary: "Counts the fields."},
	{name: "hgetall", arity: 2, flags: reads, keys: oneKey, run: readingHash(hgetall),
		syntax:  "key",
		summary: "Lists the fields with their values."},
	{name: "hkeys", arity: 2, flags: reads, keys: oneKey, run: readingHash(entryListing{}.answer),
		syntax:  "key",
		summary: "Lists the fields."},
	{name: "hvals", arity: 2, flags: reads, keys: oneKey, run: readingHash(entryListing{onlyValues: true}.answer),
		syntax:  "key",
		summary: "Lists the values."},
	{name: "hrandfield", arity: -2, flags: reads, keys: oneKey, run: hrandfield,
		syntax:  "key [count [WITHVALUES]]",
		summary: "Picks fields at random; a negative count allows repeats."},
	{name: "hscan", arity: -3, flags: reads, keys: oneKey, run: hscan,
		syntax:  "key cursor [MATCH pattern] [COUNT count] [NOVALUES]",
		summary: "Goes through the fields a few at a time."},
}

// readingHash makes a handler of what answers from a hash and the arguments after its key.
func readingHash(answer func(c *Client, h *hashValue, fields [][]byte) error) handler {
	return func(c *Client, args [][]byte) error {
		h, err := c.readHash(args[1])
		if err != nil {
			return err
		}
		return answer(c, h, args[2:])
	}
}

func hget(c *Client, h *hashValue, fields [][]byte) error {
	h.writeValue(c.reply, fields[0])
	return nil
}

func hmget(c *Client, h *hashValue, fields [][]byte) error {
	c.expectWork(len(fields))
	writeValues(c.reply, h, fields)
	return nil
}

func hexists(c *Client, h *hashValue, fields [][]byte) error {
	_, found := h.Get(fields[0])
	return c.answerBool(found)
}

func hstrlen(c *Client, h *hashValue, fields [][]byte) error {
	value, _ := h.Get(fields[0])
	return c.answer(len(value))
}

func hlen(c *Client, h *hashValue, _ [][]byte) error { return c.answer(h.Len()) }

func hgetall(c *Client, h *hashValue, _ [][]byte) error {
	c.reply.Map(h.Len())
	writeListing(c.reply, h, int64(h.Len()), entryListing{shape: flat})
	return nil
}

func (l entryListing) answer(c *Client, h *hashValue, _ [][]byte) error {
	l.shape.begin(c.reply, h.Len())
	writeListing(c.reply, h, int64(h.Len()), l)
	return nil
}

// editHash returns a hash for writing, which has room for so many more fields.
func (c *Client) editHash(key []byte, more int) (*hashValue, error) {
	h, err := editAs[hashValue](c, key)
	if err == nil && h.Len() > zset.MaxLen-more {
		err = errorf("ERR a hash holds at most %d fields", zset.MaxLen)
	}
	return h, err
}

func (c *Client) setFields(key []byte, pairs [][]byte) (added int, err error) {
	if len(pairs)%2 != 0 {
		return 0, wrongArity(c.spec.name)
	}
	h, err := c.editHash(key, len(pairs)/2)
	if err != nil {
		return 0, err
	}
	c.expectWork(len(pairs) / 2)
	for pair := range slices.Chunk(pairs, 2) {
		c.expectBytes(len(pair[0]) + len(pair[1]))
	}
	added = h.SetAll(pairs)
	save(c.Tx, key, h)
	return added, nil
}

func hset(c *Client, args [][]byte) error {
	added, err := c.setFields(args[1], args[2:])
	if err != nil {
		return err
	}
	return c.answer(added)
}

func hmset(c *Client, args [][]byte) error {
	if _, err := c.setFields(args[1], args[2:]); err != nil {
		return err
	}
	return c.ok()
}

func hsetnx(c *Client, args [][]byte) error {
	h, _ := c.readHash(args[1]) // HSET refuses another type
	if _, found := h.Get(args[2]); found {
		return c.answer(0)
	}
	return hset(c, args)
}

// digits returns the text to parse as a number, which for a missing field is 0.
func (h *hashValue) digits(field []byte) []byte {
	if value, found := h.Get(field); found {
		return value
	}
	return zeroDigits
}

func hincrby(c *Client, args [][]byte) error {
	key, field := args[1], args[2]
	increment, err := parseInt(args[3])
	if err != nil {
		return err
	}
	h, err := c.editHash(key, 1)
	if err != nil {
		return err
	}
	old, isInt := protocol.ParseInt(h.digits(field))
	sum, fits := addInts(old, increment)
	if !isInt {
		return replyError("ERR hash value is not an integer")
	} else if !fits {
		return errOverflow
	}
	var digits [maxIntText]byte
	h.Set(field, strconv.AppendInt(digits[:0], sum, 10))
	save(c.Tx, key, h)
	c.reply.Int(sum)
	return nil
}

func hincrbyfloat(c *Client, args [][]byte) error {
	key, field := args[1], args[2]
	increment, isFloat := longdouble.Parse(args[3])
	if !isFloat {
		return errNotFloat
	} else if increment.IsInf() {
		return replyError("ERR value is NaN or Infinity")
	}
	h, err := c.editHash(key, 1)
	if err != nil {
		return err
	}
	old, isFloat := longdouble.Parse(h.digits(field))
	if !isFloat {
		return replyError("ERR hash value is not a float")
	}
	text, err := c.addFloats(old, increment)
	if err != nil {
		return err
	}
	c.recordAs("HSET", [][]byte{key, field, text})
	h.Set(field, text)
	save(c.Tx, key, h)
	return c.answerBulk(text)
}

func hdel(c *Client, args [][]byte) error {
	key, fields := args[1], args[2:]
	h, err := c.editHash(key, 0)
	if err != nil {
		return err
	}
	c.expectWork(len(fields))
	removed := 0
	for _, field := range fields {
		removed += one(h.Remove(field))
	}
	return c.saveAndCount(key, h, removed)
}

func hgetdel(c *Client, args [][]byte) error {
	key, fields := args[1], args[4:]
	h, err := c.editHash(key, 0)
	if err != nil {
		return err
	} else if !is(args[2], "fields") {
		return replyError("ERR Mandatory argument FIELDS is missing or not at the right position")
	}
	n, err := parseAtLeast(args[3], 1, "ERR Number of fields must be a positive integer")
	if err != nil {
		return err
	} else if n != len(fields) {
		return replyError("ERR The `numfields` parameter must match the number of arguments")
	}
	c.expectWork(n)
	c.reply.Array(n)
	before := h.Len()
	for _, field := range fields {
		h.writeValue(c.reply, field)
		h.Remove(field)
	}
	if h.Len() < before {
		save(c.Tx, key, h)
	}
	return nil
}
