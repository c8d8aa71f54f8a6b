package command

import (
	"math"

	"github.com/rankd/rankd/internal/keyspace"
)

const expiryConditions = " [NX|XX|GT|LT]"

var expiryCommands = []spec{
	{name: "expire", arity: -3, flags: writes, keys: oneKey, run: secondsFromNow.expire,
		syntax:  "key seconds" + expiryConditions,
		summary: "Makes a key expire after some seconds."},
	{name: "pexpire", arity: -3, flags: writes, keys: oneKey, run: millisecondsFromNow.expire,
		syntax:  "key milliseconds" + expiryConditions,
		summary: "Makes a key expire after some milliseconds."},
	{name: "expireat", arity: -3, flags: writes, keys: oneKey, run: unixSeconds.expire,
		syntax:  "key unix-seconds" + expiryConditions,
		summary: "Makes a key expire at a Unix time in seconds."},
	{name: "pexpireat", arity: -3, flags: writes, keys: oneKey, run: unixMilliseconds.expire,
		syntax:  "key unix-milliseconds" + expiryConditions,
		summary: "Makes a key expire at a Unix time in milliseconds."},
	{name: "ttl", arity: 2, flags: reads, keys: oneKey, run: secondsFromNow.tell,
		syntax:  "key",
		summary: "Gives the seconds until a key expires."},
	{name: "pttl", arity: 2, flags: reads, keys: oneKey, run: millisecondsFromNow.tell,
		syntax:  "key",
		summary: "Gives the milliseconds until a key expires."},
	{name: "expiretime", arity: 2, flags: reads, keys: oneKey, run: unixSeconds.tell,
		syntax:  "key",
		summary: "Gives the Unix time in seconds at which a key expires."},
	{name: "pexpiretime", arity: 2, flags: reads, keys: oneKey, run: unixMilliseconds.tell,
		syntax:  "key",
		summary: "Gives the Unix time in milliseconds at which a key expires."},
	{name: "persist", arity: 2, flags: writes, keys: oneKey, run: persist,
		syntax:  "key",
		summary: "Stops a key from expiring."},
}

// A timeScale is a way to spell a deadline.
type timeScale struct {
	unit    int64 // in milliseconds
	fromNow bool
}

var (
	secondsFromNow      = timeScale{1000, true}
	millisecondsFromNow = timeScale{1, true}
	unixSeconds         = timeScale{1000, false}
	unixMilliseconds    = timeScale{1, false}
)

func (t timeScale) origin(c *Client) int64 {
	if t.fromNow {
		return c.Tx.Now()
	}
	return 0
}

// parse returns the deadline that arg spells.
func (t timeScale) parse(c *Client, arg []byte) (int64, error) {
	n, err := parseInt(arg)
	if origin := t.origin(c); err != nil {
		return 0, err
	} else if n >= math.MinInt64/t.unit && n <= (math.MaxInt64-max(origin, 0))/t.unit {
		return origin + n*t.unit, nil
	}
	return 0, c.invalidExpiry()
}

func (c *Client) invalidExpiry() error {
	return errorf("ERR invalid expire time in '%s' command", c.spec.name)
}

type expiryCondition struct{ ifNone, ifAny, ifLater, ifSooner bool }

func (e *expiryCondition) parse(options [][]byte) error {
	for _, option := range options {
		switch {
		case is(option, "nx"):
			e.ifNone = true
		case is(option, "xx"):
			e.ifAny = true
		case is(option, "gt"):
			e.ifLater = true
		case is(option, "lt"):
			e.ifSooner = true
		default:
			return errorf("ERR Unsupported option %s", excerpt(option))
		}
	}
	switch {
	case e.ifNone && (e.ifAny || e.ifLater || e.ifSooner):
		return replyError("ERR NX and XX, GT or LT options at the same time are not compatible")
	case e.ifLater && e.ifSooner:
		return replyError("ERR GT and LT options at the same time are not compatible")
	}
	return nil
}

func (e *expiryCondition) allows(old, deadline int64) bool {
	if old == keyspace.Never {
		return !e.ifAny && !e.ifLater
	}
	return !e.ifNone && (!e.ifLater || deadline > old) && (!e.ifSooner || deadline < old)
}

func (t timeScale) expire(c *Client, args [][]byte) error {
	key := args[1]
	var condition expiryCondition
	if err := condition.parse(args[3:]); err != nil {
		return err
	}
	deadline, err := t.parse(c, args[2])
	if err != nil {
		return err
	}
	if old, found := c.Tx.Deadline(key); !found || !condition.allows(old, deadline) {
		return c.answer(0)
	}
	c.expireAt(key, deadline)
	return c.answer(1)
}

func (c *Client) hasPassed(deadline int64) bool { return deadline <= max(c.Tx.Now(), keyspace.Never) }

// expireAt gives a key a deadline, or removes the key if that has passed.
func (c *Client) expireAt(key []byte, deadline int64) {
	if c.hasPassed(deadline) {
		c.recordAs("DEL", [][]byte{key})
		c.Tx.Delete(key)
	} else {
		c.recordAs("PEXPIREAT", [][]byte{key}, deadline)
		c.Tx.SetDeadline(key, deadline)
	}
}

func (t timeScale) tell(c *Client, args [][]byte) error {
	value, deadline, err := c.inspect(args[1])
	switch {
	case err != nil:
		return err
	case value == nil:
		return c.answer(-2)
	case deadline == keyspace.Never:
		return c.answer(-1)
	}
	ms := deadline - t.origin(c)
	c.reply.Int(ms/t.unit + ms%t.unit*2/t.unit) // to the nearest unit
	return nil
}

func persist(c *Client, args [][]byte) error { return c.answerBool(c.clearDeadline(args[1])) }

// clearDeadline reports whether the key had one.
func (c *Client) clearDeadline(key []byte) bool {
	deadline, _ := c.Tx.Deadline(key)
	if deadline != keyspace.Never {
		c.Tx.SetDeadline(key, keyspace.Never)
	}
	return deadline != keyspace.Never
}
