package command

import (
	"math"
	"slices"

	"github.com/rankd/rankd/internal/keyspace"
)

// setOptions are those of SET and its kin.
type setOptions struct {
	ifMissing, ifExists bool
	answersOld          bool
	comparison          comparison
	expiry              expiryOption
}

// parse takes GET and the comparisons only if there is one key.
func (o *setOptions) parse(options [][]byte, isOneKey bool) error {
	for len(options) > 0 {
		n := 1
		switch option := options[0]; {
		case is(option, "nx") && !o.ifExists:
			o.ifMissing = true
		case is(option, "xx") && !o.ifMissing:
			o.ifExists = true
		case is(option, "get") && isOneKey:
			o.answersOld = true
		case isOneKey && !o.ifMissing && !o.ifExists && o.comparison.accept(options):
			n = 2
		default:
			if n = o.expiry.accept(options, "keepttl"); n == 0 {
				return errSyntax
			}
		}
		options = options[n:]
	}
	return nil
}

// allows reports whether the conditions hold for a key's value, which may be nil.
func (o *setOptions) allows(c *Client, value keyspace.Value) (bool, error) {
	s, isString := value.(*stringValue)
	switch {
	case value == nil:
		return !o.ifExists && !o.comparison.wantsMatch(), nil
	case o.ifMissing:
		return false, nil
	case o.comparison.kind == noComparison:
		return true, nil
	case !isString:
		return false, errWrongType
	}
	return o.comparison.holds(c, s)
}

func setKey(c *Client, args [][]byte) error {
	var o setOptions
	if err := o.parse(args[3:], true); err != nil {
		return err
	}
	return c.setWith(args[1], args[2], &o)
}

func (t timeScale) setex(c *Client, args [][]byte) error {
	return c.setWith(args[1], args[3], &setOptions{expiry: expiryOption{scale: t, time: args[2]}})
}

func getset(c *Client, args [][]byte) error {
	return c.setWith(args[1], args[2], &setOptions{answersOld: true})
}

func (c *Client) setWith(key, text []byte, o *setOptions) error {
	deadline, err := o.expiry.deadline(c, keyspace.Never)
	if err != nil {
		return err
	}
	value := c.Tx.Get(key)
	old, err := as[*stringValue](value, nil)
	if err != nil && o.answersOld {
		return err
	}
	allowed, err := o.allows(c, value)
	switch _, isBoard := value.(*boardValue); {
	case err != nil:
		return err
	case allowed && isBoard:
		return errBoardWrite
	case o.answersOld:
		writeString(c.reply, old)
	case allowed:
		c.reply.OK()
	default:
		c.reply.Null()
	}
	if allowed {
		c.setString(key, text, deadline)
	}
	return nil
}

func mset(c *Client, args [][]byte) error {
	if _, err := c.setAll(args[1:], &setOptions{}, keyspace.Never); err != nil {
		return err
	}
	return c.ok()
}

func msetnx(c *Client, args [][]byte) error {
	done, err := c.setAll(args[1:], &setOptions{ifMissing: true}, keyspace.Never)
	if err != nil {
		return err
	}
	return c.answerBool(done)
}

func msetex(c *Client, args [][]byte) error {
	n, err := parseBetween(args[1], 1, math.MaxInt32)
	switch {
	case err != nil:
		return replyError("ERR invalid numkeys value")
	case 2*n > int64(len(args)-2):
		return replyError("ERR wrong number of key-value pairs")
	}
	end := 2 + 2*n
	var o setOptions
	if err := o.parse(args[end:], false); err != nil {
		return err
	}
	deadline, err := o.expiry.deadline(c, keyspace.Never)
	if err != nil {
		return err
	}
	done, err := c.setAll(args[2:end], &o, deadline)
	switch {
	case err != nil:
		return err
	case !done || !o.expiry.isTime():
	case c.hasPassed(deadline):
		keys := c.keysOf(c.spec, args)
		c.recordAs("DEL", keys)
		for _, key := range keys {
			c.Tx.Delete(key)
		}
	default:
		c.recordUntil("MSETEX", args[1:end], deadline)
	}
	return c.answerBool(done)
}

// setAll sets every key of some pairs, or none unless all meet the conditions.
func (c *Client) setAll(pairs [][]byte, o *setOptions, deadline int64) (done bool, err error) {
	if len(pairs)%2 != 0 {
		return false, wrongArity(c.spec.name)
	}
	c.expectWork(len(pairs) / 2)
	anyBoard := false
	for pair := range slices.Chunk(pairs, 2) {
		value := c.Tx.Get(pair[0])
		if allowed, err := o.allows(c, value); !allowed {
			return false, err
		}
		_, isBoard := value.(*boardValue)
		anyBoard = anyBoard || isBoard
	}
	if anyBoard {
		return false, errBoardWrite
	}
	if o.expiry.isTime() && c.hasPassed(deadline) {
		deadline = keyspace.Never // the caller removes them, and they must not expire first
	}
	for pair := range slices.Chunk(pairs, 2) {
		c.putString(pair[0], pair[1], deadline)
	}
	return true, nil
}
