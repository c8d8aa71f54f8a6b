package command

import (
	"bytes"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/payload"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

const errBusyKey Error = "BUSYKEY Target key name already exists."

// A restoration is the arguments that RESTORE and RESTORE.FROM share.
type restoration struct {
	transfer
	deadline int64
}

// parseRestoration also refuses a key that is taken, at the point where Redis does.
func parseRestoration(c *Call, key, ttl []byte, options [][]byte) (r restoration, _ error) {
	r.to, r.toDB = key, c.Tx.DB
	var isAbsolute, hasIdleTime, hasFrequency bool
	for ; len(options) > 0; options = options[1:] {
		var err error
		switch option, hasValue := options[0], len(options) > 1; {
		case Is(option, "replace"):
			r.replace = true
		case Is(option, "absttl"):
			isAbsolute = true
		case Is(option, "idletime") && hasValue && !hasFrequency: // both are for eviction, so they are only checked
			options, hasIdleTime = options[1:], true
			_, err = parseUpTo(options[0], math.MaxInt64, "ERR Invalid IDLETIME value, must be >= 0")
		case Is(option, "freq") && hasValue && !hasIdleTime:
			options, hasFrequency = options[1:], true
			_, err = parseUpTo(options[0], math.MaxUint8, "ERR Invalid FREQ value, must be >= 0 and <= 255")
		default:
			err = ErrSyntax
		}
		if err != nil {
			return r, err
		}
	}
	if !r.replace && c.Tx.Get(key) != nil {
		return r, errBusyKey
	}
	ms, err := parseUpTo(ttl, math.MaxInt64, "ERR Invalid TTL value, must be >= 0")
	r.deadline = ms
	if ms > 0 && !isAbsolute {
		r.deadline += c.Tx.Now()
	}
	if r.deadline < 0 {
		return r, invalidExpiry(c)
	}
	return r, err
}

func parseUpTo(arg []byte, most int64, complaint Error) (int64, error) {
	n, err := ParseInt(arg)
	if err == nil && (n < 0 || n > most) {
		return 0, complaint
	}
	return n, err
}

// run has put store a value, unless something is in its way or its deadline has passed.
func (r restoration) run(c *Call, value keyspace.Value, put func() error) error {
	if _, err := r.checkDestination(c, value); err != nil {
		return err
	}
	if b, isBoard := value.(*state.Board); isBoard {
		if err := c.Tx.CheckArrival(b); err != nil {
			return boardError(err)
		}
	}
	if err := put(); err != nil {
		return logError(err)
	}
	if r.deadline != keyspace.Never {
		expireAt(c, r.to, r.deadline)
	}
	return c.OK()
}

func restore(c *Call, args [][]byte) error {
	r, err := parseRestoration(c, args[1], args[2], args[4:])
	if err != nil {
		return err
	}
	d, err := decodePayload(c, args[3:4], nil)
	if err != nil {
		return err
	}
	return r.run(c, d.value, func() error { return c.Tx.Restore(r.to, d.value, d.chunks[0]) })
}

func restoreFrom(c *Call, args [][]byte) error {
	r, err := parseRestoration(c, args[1], args[3], args[4:])
	if err != nil {
		return err
	}
	r.from = args[2]
	if r.isOntoItself(c) {
		return errSameObject
	}
	list, err := as[*state.List](c.Tx.Get(r.from), nil)
	if err != nil {
		return err
	}
	if list == nil {
		return errNoSuchKey
	}
	d, err := decodePayload(c, slices.Collect(list.From(0)), list)
	if err != nil {
		return err
	}
	return r.run(c, d.value, func() error { return c.Tx.RestoreFrom(r.to, d.value, r.from) })
}

// A decoding is a payload, and what has come of it.
type decoding struct {
	pieces, chunks [][]byte
	value          keyspace.Value
	err            error
}

func (*decoding) Abandon() {}

// run begins each error as Redis does, since clients match on that.
func (d *decoding) run() {
	var err error
	if d.chunks, err = payload.Open(d.pieces...); err != nil {
		d.err = Errorf("ERR DUMP payload version or checksum are wrong: %v", err)
	} else if d.value, err = state.DecodeUntrusted(d.chunks); err != nil {
		d.err = Errorf("ERR Bad data format: %v", err)
	}
}

// decodePayload postpones the command to decode a long one with no lock held. list is what has the pieces, if any.
func decodePayload(c *Call, pieces [][]byte, list *state.List) (*decoding, error) {
	earlier, _ := c.Progress.(*decoding)
	if earlier != nil && slices.EqualFunc(pieces, earlier.pieces, bytes.Equal) { // at once, where they are the same memory
		return earlier, earlier.err
	}
	d, size := &decoding{pieces: pieces}, 0
	for _, piece := range pieces {
		size += len(piece)
	}
	const bytesPerMember = 16
	if work := size / bytesPerMember; work < LongWork || earlier != nil || !c.MayPostpone() {
		c.ExpectWork(work)
		d.run()
		return d, d.err
	}
	if list != nil {
		d.pieces = slices.Collect(list.Clone().(*state.List).From(0))
	}
	c.Progress = d
	return nil, c.Postpone(0, d.run)
}
