package command

import (
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/blob"
)

const (
	deadlineSyntax   = "EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-milliseconds"
	comparisonSyntax = "IFEQ value|IFNE value|IFDEQ digest|IFDNE digest"
)

var stringCommands = []Spec{
	{Name: "set", Arity: -3, Flags: Writes | Grows, Keys: oneKey, Run: setKey,
		Syntax:  "key value [NX|XX|" + comparisonSyntax + "] [GET] [" + deadlineSyntax + "|KEEPTTL]",
		Summary: "Sets a string, in place of anything but a board."},
	{Name: "setnx", Arity: 3, Flags: Writes | Grows, Keys: oneKey, Run: msetnx,
		Syntax:  "key value",
		Summary: "Sets a string, unless the key exists."},
	{Name: "setex", Arity: 4, Flags: Writes | Grows, Keys: oneKey, Run: secondsFromNow.setex,
		Syntax:  "key seconds value",
		Summary: "Sets a string that expires after some seconds."},
	{Name: "psetex", Arity: 4, Flags: Writes | Grows, Keys: oneKey, Run: millisecondsFromNow.setex,
		Syntax:  "key milliseconds value",
		Summary: "Sets a string that expires after some milliseconds."},
	{Name: "getset", Arity: 3, Flags: Writes | Grows, Keys: oneKey, Run: getset,
		Syntax:  "key value",
		Summary: "Sets a string, and gives the old one."},
	{Name: "mset", Arity: -3, Flags: Writes | Grows, Keys: pairedKeys, Run: mset,
		Syntax:  "(key value)...",
		Summary: "Sets several strings."},
	{Name: "msetnx", Arity: -3, Flags: Writes | Grows, Keys: pairedKeys, Run: msetnx,
		Syntax:  "(key value)...",
		Summary: "Sets several strings, unless any of the keys exists."},
	{Name: "msetex", Arity: -4, Flags: Writes | Grows, Keys: countedPairs, Run: msetex,
		Syntax:  "numkeys (key value)... [NX|XX] [" + deadlineSyntax + "|KEEPTTL]",
		Summary: "Sets several strings, with one condition and one deadline."},
	{Name: "get", Arity: 2, Flags: Reads | Shares, Keys: oneKey, Run: get,
		Syntax:  "key",
		Summary: "Gives a string."},
	{Name: "mget", Arity: -2, Flags: Reads, Keys: OnlyKeys, Run: mget,
		Syntax:  "key...",
		Summary: "Gives several strings, with null for a key that holds none."},
	{Name: "getex", Arity: -2, Flags: Writes, Keys: oneKey, Run: getex,
		Syntax:  "key [" + deadlineSyntax + "|PERSIST]",
		Summary: "Gives a string, and changes its deadline."},
	{Name: "getdel", Arity: 2, Flags: Writes, Keys: oneKey, Run: getdel,
		Syntax:  "key",
		Summary: "Gives a string, and removes it."},
	{Name: "delex", Arity: -2, Flags: Writes, Keys: oneKey, Run: delex,
		Syntax:  "key [" + comparisonSyntax + "]",
		Summary: "Removes a key, if its string passes a comparison."},
	{Name: "digest", Arity: 2, Flags: Reads, Keys: oneKey, Run: digest,
		Syntax:  "key",
		Summary: "Gives the 64-bit XXH3 hash of a string, in hexadecimal."},
	{Name: "strlen", Arity: 2, Flags: Reads | Shares, Keys: oneKey, Run: strlen,
		Syntax:  "key",
		Summary: "Counts the bytes of a string."},
	{Name: "append", Arity: 3, Flags: Writes | Grows, Keys: oneKey, Run: appendString,
		Syntax:  "key value",
		Summary: "Adds bytes to the end of a string."},
	{Name: "setrange", Arity: 4, Flags: Writes | Grows, Keys: oneKey, Run: setrange,
		Syntax:  "key offset value",
		Summary: "Overwrites part of a string, filling any gap with zeros."},
	{Name: "getrange", Arity: 4, Flags: Reads, Keys: oneKey, Run: getrange,
		Syntax:  "key start end",
		Summary: "Gives part of a string."},
	{Name: "substr", Arity: 4, Flags: Reads, Keys: oneKey, Run: getrange,
		Syntax:  "key start end",
		Summary: "Is the same as GETRANGE."},
	{Name: "lcs", Arity: -3, Flags: Reads, Keys: twoKeys, Run: commonSubsequence,
		Syntax:  "key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]",
		Summary: "Finds the longest common subsequence of two strings."},
}

func get(c *Call, args [][]byte) error {
	s, err := readString(c, args[1])
	if err != nil {
		return err
	}
	if c.Tx.IsShared() && s != nil && s.Text.Len() > blob.PageSize { // which may be sent from a clone
		return ErrShared
	}
	writeString(c.Reply, s)
	return nil
}

func mget(c *Call, args [][]byte) error {
	keys := args[1:]
	c.ExpectWork(len(keys))
	c.Reply.Array(len(keys))
	var later []*state.String // those past a buffer's worth
	for _, key := range keys {
		if s, _ := c.Tx.Get(key).(*state.String); c.Reply.Full() {
			later = append(later, s)
		} else {
			writeString(c.Reply, s)
		}
	}
	if later != nil {
		streamStrings(c.Reply, later)
	}
	return nil
}

func getdel(c *Call, args [][]byte) error {
	err := get(c, args)
	if err == nil {
		c.Tx.Delete(args[1])
	}
	return err
}

func getex(c *Call, args [][]byte) error {
	key := args[1]
	var e expiryOption
	for options := args[2:]; len(options) > 0; {
		n := e.accept(options, "persist")
		if n == 0 {
			return ErrSyntax
		}
		options = options[n:]
	}
	s, err := readString(c, key)
	if err != nil {
		return err
	} else if s == nil {
		return c.Null()
	}
	deadline, err := e.deadline(c, state.KeepDeadline)
	if err != nil {
		return err
	}
	writeString(c.Reply, s)
	switch deadline {
	case state.KeepDeadline:
	case keyspace.Never:
		clearDeadline(c, key)
	default:
		expireAt(c, key, deadline)
	}
	return nil
}

func strlen(c *Call, args [][]byte) error {
	s, err := readAs(c, args[1], noString)
	if err != nil {
		return err
	}
	return c.Answer(s.Text.Len())
}

func getrange(c *Call, args [][]byte) error {
	start, err := ParseInt(args[2])
	if err != nil {
		return err
	}
	end, err := ParseInt(args[3])
	if err != nil {
		return err
	}
	s, err := readAs(c, args[1], noString)
	if err != nil {
		return err
	}
	size := int64(s.Text.Len())
	position := func(index int64) int64 {
		if index < 0 {
			return max(size+index, 0)
		}
		return index
	}
	from, last := position(start), min(position(end), size-1)
	if from > last || end < start && start < 0 {
		return c.AnswerBulk(nil)
	}
	writeSubstring(c.Reply, s, int(from), int(last)+1)
	return nil
}

func appendString(c *Call, args [][]byte) error {
	s, err := editAs[state.String](c, args[1])
	if err != nil {
		return err
	}
	return overwrite(c, args[1], s, int64(s.Text.Len()), args[2])
}

func setrange(c *Call, args [][]byte) error {
	offset, err := ParseInt(args[2])
	switch {
	case err != nil:
		return err
	case offset < 0:
		return Error("ERR offset is out of range")
	case len(args[3]) == 0:
		return strlen(c, args)
	}
	s, err := editAs[state.String](c, args[1])
	if err != nil {
		return err
	}
	return overwrite(c, args[1], s, offset, args[3])
}

// overwrite writes text into a key's string, and answers the new length.
func overwrite(c *Call, key []byte, s *state.String, offset int64, text []byte) error {
	if offset > int64(state.MaxString-len(text)) {
		return Error("ERR string exceeds maximum allowed size (proto-max-bulk-len)")
	}
	c.expectBytes(len(text))
	c.Tx.WriteAt(key, s, int(offset), text)
	return c.Answer(s.Text.Len())
}
