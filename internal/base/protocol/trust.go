package protocol

import (
	"errors"
	"time"
)

// What a client that is not trusted may ask: enough to give a password.
const (
	untrustedArgumentCount = 10
	untrustedArgumentSize  = 16 << 10
	untrustedInput         = 256 << 10
	untrustedOutput        = 16 << 10
)

var errUntrustedTime = errors.New("it did not authenticate in time")

// SetTrusted chooses the connection's limits. A trusted one, as each is at first,
// has the server's. An untrusted one has small limits and must become trusted
// within [Limits.UntrustedTime], as befits a client that has yet to authenticate.
func (c *Conn) SetTrusted(trusted bool) {
	if c.framer.untrusted == !trusted {
		return
	}
	c.framer.untrusted = !trusted
	if trusted {
		c.deadline.Stop()
	} else {
		c.deadline = time.AfterFunc(c.limits.UntrustedTime, func() { c.socket.abort(errUntrustedTime) })
	}
	c.applyLimits()
}

// SetAllowance lowers the limits on a connection's input and on its waiting replies
// to so many bytes each. With 0, as at first, it has the server's.
func (c *Conn) SetAllowance(bytes int) {
	c.allowance = bytes
	c.applyLimits()
}

func (c *Conn) applyLimits() {
	l := c.limits
	lower := func(argumentCount, argumentSize, input, output int) {
		l.ArgumentCount, l.ArgumentSize = min(l.ArgumentCount, argumentCount), min(l.ArgumentSize, argumentSize)
		l.UnreadInput, l.PendingOutput = min(l.UnreadInput, input), min(l.PendingOutput, output)
	}
	if bytes := c.allowance; bytes > 0 {
		const perArgument = 32 // its slice, and the least that it takes on the wire
		lower(bytes/perArgument, bytes, bytes, bytes)
	}
	if c.framer.untrusted {
		lower(untrustedArgumentCount, untrustedArgumentSize, untrustedInput, untrustedOutput)
	}
	c.framer.limits, c.input.limit = l, l.UnreadInput
}

// lingerSlots counts the connections that were turned away, or never trusted, while they
// take their last reply. No limit on clients counts those, so without a limit of
// their own they could take the descriptors that the server needs for its files.
type lingerSlots chan struct{}

const maxLingering = 8

// acquire reports whether a slot was free. If so, release must follow.
func (s lingerSlots) acquire() bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s lingerSlots) release() { <-s }
