package command

import (
	"math"

	"github.com/rankd/rankd/internal/keyspace"
)

const expiryConditions = " [NX|XX|GT|LT]"

var expiryCommands = []Spec{
	{Name: "expire", Arity: -3, Flags: Writes, Keys: oneKey, Run: secondsFromNow.expire,
		Syntax:  "key seconds" + expiryConditions,
		Summary: "Makes a key expire after some seconds."},
	{Name: "pexpire", Arity: -3, Flags: Writes, Keys: oneKey, Run: millisecondsFromNow.expire,
		Syntax:  "key milliseconds" + expiryConditions,
		Summary: "Makes a key expire after some milliseconds."},
	{Name: "expireat", Arity: -3, Flags: Writes, Keys: oneKey, Run: unixSeconds.expire,
		Syntax:  "key unix-seconds" + expiryConditions,
		Summary: "Makes a key expire at a Unix time in seconds."},
	{Name: "pexpireat", Arity: -3, Flags: Writes, Keys: oneKey, Run: unixMilliseconds.expire,
		Syntax:  "key unix-milliseconds" + expiryConditions,
		Summary: "Makes a key expire at a Unix time in milliseconds."},
	{Name: "ttl", Arity: 2, Flags: Reads | Shares, Keys: oneKey, Run: secondsFromNow.tell,
		Syntax:  "key",
		Summary: "Gives the seconds until a key expires."},
	{Name: "pttl", Arity: 2, Flags: Reads | Shares, Keys: oneKey, Run: millisecondsFromNow.tell,
		Syntax:  "key",
		Summary: "Gives the milliseconds until a key expires."},
	{Name: "expiretime", Arity: 2, Flags: Reads | Shares, Keys: oneKey, Run: unixSeconds.tell,
		Syntax:  "key",
		Summary: "Gives the Unix time in seconds at which a key expires."},
	{Name: "pexpiretime", Arity: 2, Flags: Reads | Shares, Keys: oneKey, Run: unixMilliseconds.tell,
		Syntax:  "key",
		Summary: "Gives the Unix time in milliseconds at which a key expires."},
	{Name: "persist", Arity: 2, Flags: Writes, Keys: oneKey, Run: persist,
		Syntax:  "key",
		Summary: "Stops a key from expiring."},
}

// A timeScale is a way to write a deadline.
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

func (t timeScale) origin(c *Call) int64 {
	if t.fromNow {
		return c.Tx.Now()
	}
	return 0
}

// parse returns the deadline that arg gives.
func (t timeScale) parse(c *Call, arg []byte) (int64, error) {
	n, err := ParseInt(arg)
	if origin := t.origin(c); err != nil {
		return 0, err
	} else if n >= math.MinInt64/t.unit && n <= (math.MaxInt64-max(origin, 0))/t.unit {
		return origin + n*t.unit, nil
	}
	return 0, invalidExpiry(c)
}

func invalidExpiry(c *Call) error {
	return Errorf("ERR invalid expire time in '%s' command", c.Spec.Name)
}

type expiryCondition struct{ ifNone, ifAny, ifLater, ifSooner bool }

func (e *expiryCondition) parse(options [][]byte) error {
	for _, option := range options {
		switch {
		case Is(option, "nx"):
			e.ifNone = true
		case Is(option, "xx"):
			e.ifAny = true
		case Is(option, "gt"):
			e.ifLater = true
		case Is(option, "lt"):
			e.ifSooner = true
		default:
			return Errorf("ERR Unsupported option %s", Excerpt(option))
		}
	}
	switch {
	case e.ifNone && (e.ifAny || e.ifLater || e.ifSooner):
		return Error("ERR NX and XX, GT or LT options at the same time are not compatible")
	case e.ifLater && e.ifSooner:
		return Error("ERR GT and LT options at the same time are not compatible")
	}
	return nil
}

func (e *expiryCondition) allows(old, deadline int64) bool {
	if old == keyspace.Never {
		return !e.ifAny && !e.ifLater
	}
	return !e.ifNone && (!e.ifLater || deadline > old) && (!e.ifSooner || deadline < old)
}

func (t timeScale) expire(c *Call, args [][]byte) error {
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
		return c.Answer(0)
	}
	expireAt(c, key, deadline)
	return c.Answer(1)
}

func hasPassed(c *Call, deadline int64) bool { return deadline <= max(c.Tx.Now(), keyspace.Never) }

// expireAt gives a key a deadline, or removes the key if that has passed.
func expireAt(c *Call, key []byte, deadline int64) {
	if hasPassed(c, deadline) {
		c.Tx.Delete(key)
	} else {
		c.Tx.SetDeadline(key, deadline)
	}
}

func (t timeScale) tell(c *Call, args [][]byte) error {
	value, deadline, err := inspect(c, args[1])
	switch {
	case err != nil:
		return err
	case value == nil:
		return c.Answer(-2)
	case deadline == keyspace.Never:
		return c.Answer(-1)
	}
	ms := deadline - t.origin(c)
	c.Reply.Int(ms/t.unit + ms%t.unit*2/t.unit) // to the nearest unit
	return nil
}

func persist(c *Call, args [][]byte) error { return c.AnswerBool(clearDeadline(c, args[1])) }

// clearDeadline reports whether the key had one.
func clearDeadline(c *Call, key []byte) bool {
	deadline, _ := c.Tx.Deadline(key)
	if deadline != keyspace.Never {
		c.Tx.SetDeadline(key, keyspace.Never)
	}
	return deadline != keyspace.Never
}
