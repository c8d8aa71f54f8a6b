package command

import "github.com/rankd/rankd/internal/keyspace"

const (
	deadlineSyntax   = "EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-milliseconds"
	comparisonSyntax = "IFEQ value|IFNE value|IFDEQ digest|IFDNE digest"
)

var stringCommands = []spec{
	{name: "set", arity: -3, flags: writes | grows, keys: oneKey, run: setKey,
		syntax:  "key value [NX|XX|" + comparisonSyntax + "] [GET] [" + deadlineSyntax + "|KEEPTTL]",
		summary: "Sets a string, in place of anything but a board."},
	{name: "setnx", arity: 3, flags: writes | grows, keys: oneKey, run: msetnx,
		syntax:  "key value",
		summary: "Sets a string, unless the key exists."},
	{name: "setex", arity: 4, flags: writes | grows, keys: oneKey, run: secondsFromNow.setex,
		syntax:  "key seconds value",
		summary: "Sets a string that expires after some seconds."},
	{name: "psetex", arity: 4, flags: writes | grows, keys: oneKey, run: millisecondsFromNow.setex,
		syntax:  "key milliseconds value",
		summary: "Sets a string that expires after some milliseconds."},
	{name: "getset", arity: 3, flags: writes | grows, keys: oneKey, run: getset,
		syntax:  "key value",
		summary: "Sets a string, and gives the old one."},
	{name: "mset", arity: -3, flags: writes | grows, keys: pairedKeys, run: mset,
		syntax:  "(key value)...",
		summary: "Sets several strings."},
	{name: "msetnx", arity: -3, flags: writes | grows, keys: pairedKeys, run: msetnx,
		syntax:  "(key value)...",
		summary: "Sets several strings, unless any of the keys exists."},
	{name: "msetex", arity: -4, flags: writes | grows, keys: countedPairs, run: msetex,
		syntax:  "numkeys (key value)... [NX|XX] [" + deadlineSyntax + "|KEEPTTL]",
		summary: "Sets several strings, with one condition and one deadline."},
	{name: "get", arity: 2, flags: reads, keys: oneKey, run: get,
		syntax:  "key",
		summary: "Gives a string."},
	{name: "mget", arity: -2, flags: reads, keys: onlyKeys, run: mget,
		syntax:  "key...",
		summary: "Gives several strings, with null for a key that holds none."},
	{name: "getex", arity: -2, flags: writes, keys: oneKey, run: getex,
		syntax:  "key [" + deadlineSyntax + "|PERSIST]",
		summary: "Gives a string, and changes its deadline."},
	{name: "getdel", arity: 2, flags: writes, keys: oneKey, run: getdel,
		syntax:  "key",
		summary: "Gives a string, and removes it."},
	{name: "delex", arity: -2, flags: writes, keys: oneKey, run: delex,
		syntax:  "key [" + comparisonSyntax + "]",
		summary: "Removes a key, if its string passes a comparison."},
	{name: "digest", arity: 2, flags: reads, keys: oneKey, run: digest,
		syntax:  "key",
		summary: "Gives the 64-bit XXH3 hash of a string, in hexadecimal."},
	{name: "strlen", arity: 2, flags: reads, keys: oneKey, run: strlen,
		syntax:  "key",
		summary: "Counts the bytes of a string."},
	{name: "append", arity: 3, flags: writes | grows, keys: oneKey, run: appendString,
		syntax:  "key value",
		summary: "Adds bytes to the end of a string."},
	{name: "setrange", arity: 4, flags: writes | grows, keys: oneKey, run: setrange,
		syntax:  "key offset value",
		summary: "Overwrites part of a string, filling any gap with zeros."},
	{name: "getrange", arity: 4, flags: reads, keys: oneKey, run: getrange,
		syntax:  "key start end",
		summary: "Gives part of a string."},
	{name: "substr", arity: 4, flags: reads, keys: oneKey, run: getrange,
		syntax:  "key start end",
		summary: "Is the same as GETRANGE."},
	{name: "lcs", arity: -3, flags: reads, keys: twoKeys, run: commonSubsequence,
		syntax:  "key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]",
		summary: "Finds the longest common subsequence of two strings."},
}

func get(c *Client, args [][]byte) error {
	s, err := c.readString(args[1])
	if err == nil {
		writeString(c.reply, s)
	}
	return err
}

func mget(c *Client, args [][]byte) error {
	keys := args[1:]
	c.expectWork(len(keys))
	c.reply.Array(len(keys))
	var later []*stringValue // those past a buffer's worth
	for _, key := range keys {
		if s, _ := c.Tx.Get(key).(*stringValue); c.reply.Full() {
			later = append(later, s)
		} else {
			writeString(c.reply, s)
		}
	}
	if later != nil {
		streamStrings(c.reply, later)
	}
	return nil
}

func getdel(c *Client, args [][]byte) error {
	err := get(c, args)
	if err == nil {
		c.Tx.Delete(args[1])
	}
	return err
}

func getex(c *Client, args [][]byte) error {
	key := args[1]
	var e expiryOption
	for options := args[2:]; len(options) > 0; {
		n := e.accept(options, "persist")
		if n == 0 {
			return errSyntax
		}
		options = options[n:]
	}
	s, err := c.readString(key)
	if err != nil {
		return err
	} else if s == nil {
		return c.null()
	}
	deadline, err := e.deadline(c, keepDeadline)
	if err != nil {
		return err
	}
	writeString(c.reply, s)
	switch deadline {
	case keepDeadline:
	case keyspace.Never:
		c.recordAs("PERSIST", args[1:2])
		c.clearDeadline(key)
	default:
		c.expireAt(key, deadline)
	}
	return nil
}

func strlen(c *Client, args [][]byte) error {
	s, err := readAs(c, args[1], noString)
	if err != nil {
		return err
	}
	return c.answer(s.text.Len())
}

func getrange(c *Client, args [][]byte) error {
	start, err := parseInt(args[2])
	if err != nil {
		return err
	}
	end, err := parseInt(args[3])
	if err != nil {
		return err
	}
	s, err := readAs(c, args[1], noString)
	if err != nil {
		return err
	}
	size := int64(s.text.Len())
	position := func(index int64) int64 {
		if index < 0 {
			return max(size+index, 0)
		}
		return index
	}
	from, last := position(start), min(position(end), size-1)
	if from > last || end < start && start < 0 {
		return c.answerBulk(nil)
	}
	writeSubstring(c.reply, s, int(from), int(last)+1)
	return nil
}

func appendString(c *Client, args [][]byte) error {
	s, err := editAs[stringValue](c, args[1])
	if err != nil {
		return err
	}
	return c.overwrite(args[1], s, int64(s.text.Len()), args[2])
}

func setrange(c *Client, args [][]byte) error {
	offset, err := parseInt(args[2])
	switch {
	case err != nil:
		return err
	case offset < 0:
		return replyError("ERR offset is out of range")
	case len(args[3]) == 0:
		return strlen(c, args)
	}
	s, err := editAs[stringValue](c, args[1])
	if err != nil {
		return err
	}
	return c.overwrite(args[1], s, offset, args[3])
}

// maxString is the length of the longest string, as in Redis.
const maxString = 512 << 20

// overwrite writes text into a key's string, and answers the new length.
func (c *Client) overwrite(key []byte, s *stringValue, offset int64, text []byte) error {
	if offset > int64(maxString-len(text)) {
		return replyError("ERR string exceeds maximum allowed size (proto-max-bulk-len)")
	}
	c.expectBytes(len(text))
	s.text.WriteAt(text, int(offset))
	save(c.Tx, key, s)
	return c.answer(s.text.Len())
}
