package command

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/rankd/rankd/internal/base/longdouble"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

// An arithmetic is what INCREX needs of integers or of floats.
type arithmetic[N any] struct {
	least, most N
	parse       func([]byte) (N, bool)
	compare     func(a, b N) int
	isInf       func(N) bool
	add, sub    func(a, b N) (_ N, fits bool)
	format      func(N) []byte

	notNumber                string // completes a complaint about an option
	errNotNumber, errTooWide Error
	resp3Type                byte
}

var integers = arithmetic[int64]{
	least: math.MinInt64, most: math.MaxInt64,
	parse:   protocol.ParseInt,
	compare: cmp.Compare[int64],
	isInf:   func(int64) bool { return false },
	add:     addInts,
	sub:     func(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) },
	format:  func(n int64) []byte { return strconv.AppendInt(nil, n, 10) },

	notNumber:    "is not an integer or out of range",
	errNotNumber: errNotInteger,
	errTooWide:   "ERR applied increment would overflow",
	resp3Type:    ':',
}

var floats = arithmetic[longdouble.Float]{
	least: longdouble.Max.Neg(), most: longdouble.Max,
	parse:   longdouble.Parse,
	compare: longdouble.Float.Cmp,
	isInf:   longdouble.Float.IsInf,
	add:     func(a, b longdouble.Float) (longdouble.Float, bool) { return finite(a.Add(b)) },
	sub:     func(a, b longdouble.Float) (longdouble.Float, bool) { return finite(a.Add(b.Neg())) },
	format:  longdouble.Float.Text,

	notNumber:    "is not a valid float",
	errNotNumber: errNotFloat,
	errTooWide:   "ERR applied increment would be Infinity",
	resp3Type:    ',',
}

func finite(x longdouble.Float) (longdouble.Float, bool) { return x, !x.IsInf() }

// option parses an option's number, which is nil if the option was not given.
func (a *arithmetic[N]) option(name string, text []byte, byDefault N) (N, error) {
	if text == nil {
		return byDefault, nil
	}
	n, ok := a.parse(text)
	if !ok {
		return n, Errorf("ERR %s %s", name, a.notNumber)
	}
	return n, nil
}

func (a *arithmetic[N]) checkIncrement(text []byte) error {
	n, err := a.option("Increment", text, a.most)
	if err == nil && a.isInf(n) {
		return Error("ERR BYFLOAT increment cannot be Infinity")
	}
	return err
}

func (a *arithmetic[N]) write(w *protocol.Writer, n N) {
	if w.RESP3 || a.resp3Type == ':' {
		w.Raw(slices.Concat([]byte{a.resp3Type}, a.format(n), lineEnd))
	} else {
		w.Bulk(a.format(n))
	}
}

type increxOptions struct {
	increment, least, most          []byte // nil unless given
	isFloat, saturates, onlyIfNoTTL bool
	expiry                          expiryOption
}

func (o *increxOptions) parse(options [][]byte) (err error) {
	for len(options) > 0 && err == nil {
		n := 2
		switch option, hasValue := options[0], len(options) > 1; {
		case Is(option, "byint") && hasValue && o.increment == nil:
			o.increment, err = options[1], integers.checkIncrement(options[1])
		case Is(option, "byfloat") && hasValue && o.increment == nil:
			o.increment, o.isFloat, err = options[1], true, floats.checkIncrement(options[1])
		case Is(option, "lbound") && hasValue && o.least == nil:
			o.least = options[1]
		case Is(option, "ubound") && hasValue && o.most == nil:
			o.most = options[1]
		case Is(option, "saturate") && !o.saturates:
			o.saturates, n = true, 1
		case Is(option, "enx") && !o.onlyIfNoTTL:
			o.onlyIfNoTTL, n = true, 1
		case o.expiry.isGiven():
			n = 0
		default:
			n = o.expiry.accept(options, "persist")
		}
		if n == 0 || o.onlyIfNoTTL && o.expiry.word != "" {
			return ErrSyntax
		}
		options = options[n:]
	}
	if o.increment == nil {
		o.increment = []byte("1")
	}
	return err
}

// deadline returns what becomes of the key's deadline.
func (o *increxOptions) deadline(c *Call, key []byte) (int64, error) {
	if o.onlyIfNoTTL && !o.expiry.isTime() {
		return 0, Error("ERR ENX flag requires an expiration")
	}
	deadline, err := o.expiry.deadline(c, state.KeepDeadline)
	if old, _ := c.Tx.Deadline(key); o.onlyIfNoTTL && old != keyspace.Never {
		deadline = state.KeepDeadline
	}
	return deadline, err
}

func increx(c *Call, args [][]byte) error {
	var o increxOptions
	if err := o.parse(args[2:]); err != nil {
		return err
	}
	if o.isFloat {
		return floats.increx(c, args[1], &o)
	}
	return integers.increx(c, args[1], &o)
}

func (a *arithmetic[N]) increx(c *Call, key []byte, o *increxOptions) error {
	least, errLeast := a.option("LBOUND", o.least, a.least)
	most, errMost := a.option("UBOUND", o.most, a.most)
	if err := cmp.Or(errLeast, errMost); err != nil {
		return err
	} else if a.compare(least, most) > 0 {
		return Error("ERR LBOUND can't be greater than UBOUND")
	}
	deadline, errDeadline := o.deadline(c, key)
	s, errType := readString(c, key)
	if err := cmp.Or(errDeadline, errType); err != nil {
		return err
	}
	old, ok := a.parse(digitsOf(s))
	if !ok {
		return a.errNotNumber
	} else if a.isInf(old) {
		return Error("ERR value cannot be Infinity")
	}

	increment, _ := a.parse(o.increment)
	sum, inBounds := a.addWithin(old, increment, least, most)
	applies := inBounds || o.saturates
	if !applies {
		sum = old
	}
	applied, fits := a.sub(sum, old)
	if !fits {
		return a.errTooWide
	}
	if applies {
		text := a.format(sum)
		if err := c.reserveMore(len(text)); err != nil {
			return err
		}
		setString(c, key, text, deadline)
	}
	c.Reply.Array(2)
	a.write(c.Reply, sum)
	a.write(c.Reply, applied)
	return nil
}

// addWithin returns a sum, or else the bound that it goes past.
func (a *arithmetic[N]) addWithin(n, increment, least, most N) (_ N, inBounds bool) {
	zero, _ := a.sub(n, n)
	switch sum, fits := a.add(n, increment); {
	case fits && a.compare(sum, most) > 0, !fits && a.compare(increment, zero) > 0:
		return most, false
	case !fits || a.compare(sum, least) < 0:
		return least, false
	default:
		return sum, true
	}
}
