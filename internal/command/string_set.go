package command

import (
	"math"
	"slices"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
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
		case Is(option, "nx") && !o.ifExists:
			o.ifMissing = true
		case Is(option, "xx") && !o.ifMissing:
			o.ifExists = true
		case Is(option, "get") && isOneKey:
			o.answersOld = true
		case isOneKey && !o.ifMissing && !o.ifExists && o.comparison.accept(options):
			n = 2
		default:
			n = o.expiry.accept(options, "keepttl")
			if n == 0 {
				return ErrSyntax
			}
		}
		options = options[n:]
	}
	return nil
}

// allows reports whether the conditions hold for a key's value, which may be nil.
func (o *setOptions) allows(c *Call, value keyspace.Value) (bool, error) {
	s, isString := value.(*state.String)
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

func setKey(c *Call, args [][]byte) error {
	var o setOptions
	if err := o.parse(args[3:], true); err != nil {
		return err
	}
	return setWith(c, args[1], args[2], &o)
}

func (t timeScale) setex(c *Call, args [][]byte) error {
	return setWith(c, args[1], args[3], &setOptions{expiry: expiryOption{scale: t, time: args[2]}})
}

func getset(c *Call, args [][]byte) error {
	return setWith(c, args[1], args[2], &setOptions{answersOld: true})
}

func setWith(c *Call, key, text []byte, o *setOptions) error {
	deadline, err := o.expiry.deadline(c, keyspace.Never)
	if err != nil {
		return err
	}
	value := c.Tx.Get(key)
	old, err := as[*state.String](value, nil)
	if err != nil && o.answersOld {
		return err
	}
	allowed, err := o.allows(c, value)
	switch _, isBoard := value.(*state.Board); {
	case err != nil:
		return err
	case allowed && isBoard:
		return errBoardWrite
	case o.answersOld:
		writeString(c.Reply, old)
	case allowed:
		c.Reply.OK()
	default:
		c.Reply.Null()
	}
	if allowed {
		setString(c, key, text, deadline)
	}
	return nil
}

func mset(c *Call, args [][]byte) error {
	if _, err := setAll(c, args[1:], &setOptions{}, keyspace.Never); err != nil {
		return err
	}
	return c.OK()
}

func msetnx(c *Call, args [][]byte) error {
	done, err := setAll(c, args[1:], &setOptions{ifMissing: true}, keyspace.Never)
	if err != nil {
		return err
	}
	return c.AnswerBool(done)
}

func msetex(c *Call, args [][]byte) error {
	n, err := ParseBetween(args[1], 1, math.MaxInt32)
	switch {
	case err != nil:
		return Error("ERR invalid numkeys value")
	case 2*n > int64(len(args)-2):
		return Error("ERR wrong number of key-value pairs")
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
	done, err := setAll(c, args[2:end], &o, deadline)
	if err != nil {
		return err
	}
	return c.AnswerBool(done)
}

// setAll sets every key of some pairs, or none unless all meet the conditions.
func setAll(c *Call, pairs [][]byte, o *setOptions, deadline int64) (done bool, err error) {
	if len(pairs)%2 != 0 {
		return false, WrongArity(c.Spec.Name)
	}
	c.ExpectWork(len(pairs) / 2)
	anyBoard := false
	for pair := range slices.Chunk(pairs, 2) {
		value := c.Tx.Get(pair[0])
		if allowed, err := o.allows(c, value); !allowed {
			return false, err
		}
		_, isBoard := value.(*state.Board)
		anyBoard = anyBoard || isBoard
	}
	if anyBoard {
		return false, errBoardWrite
	}
	for pair := range slices.Chunk(pairs, 2) {
		setString(c, pair[0], pair[1], deadline)
	}
	return true, nil
}
