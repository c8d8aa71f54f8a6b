package command

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"

	"github.com/rankd/rankd/internal/keyspace"
)

// A command that changes anything goes in the log as it came. One whose effect
// depends on the clock, on chance, or on how a set is laid out in memory goes in
// as the command that it resolved to: EXPIRE as PEXPIREAT, SPOP as SREM.

// A rewrite is room for such a command, kept so that it costs no allocation.
type rewrite struct {
	args [][]byte
	text []byte
}

// spell returns a command made of a name, keys and numbers. It is valid until the next call.
func (r *rewrite) spell(name string, keys [][]byte, numbers ...int64) [][]byte {
	r.text = append(r.text[:0], name...)
	r.args = append(append(r.args[:0], r.text), keys...)
	for _, n := range numbers {
		start := len(r.text)
		r.text = strconv.AppendInt(r.text, n, 10)
		r.args = append(r.args, r.text[start:])
	}
	return r.args
}

// recordAs has the running command logged as another.
func (c *Client) recordAs(name string, keys [][]byte, numbers ...int64) {
	if c.Tx.Logs() {
		c.record = c.rewrite.spell(name, keys, numbers...)
	}
}

var pxatName = []byte("PXAT")

// recordUntil is recordAs for a command that ends in PXAT and a deadline.
func (c *Client) recordUntil(name string, args [][]byte, deadline int64) {
	if r := &c.rewrite; c.Tx.Logs() {
		r.args = slices.Insert(r.spell(name, args, deadline), 1+len(args), pxatName)
		c.record = r.args
	}
}

// recordNow gives the running command its place in the log ahead of its change.
func (c *Client) recordNow() {
	c.Tx.Record(c.record...)
	c.record = nil
}

func (s *spec) recordSize(args [][]byte) int {
	if s.flags&writes == 0 {
		return 0
	}
	return keyspace.RecordSize(args...)
}

// reserve refuses a write, before it changes anything, if the disk has no room.
func (c *Client) reserve(size int) error {
	err := c.Tx.Reserve(size)
	if err == nil {
		return nil
	}
	if cause, hasPath := errors.AsType[*fs.PathError](err); hasPath {
		err = cause.Err
	}
	return errorf("MISCONF Writes are refused while the log cannot grow: %v", err)
}

// reserveMore is reserve for a handler whose record may outgrow its arguments. A
// transaction that has begun is not broken up over what the log's slack can take.
func (c *Client) reserveMore(size int) error {
	const little = 1 << 10
	if err := c.reserve(size); !c.inExec || size > little {
		return err
	}
	return nil
}
