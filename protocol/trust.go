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
	limits := c.limits
	if trusted {
		c.deadline.Stop()
	} else {
		limits.ArgumentCount = min(limits.ArgumentCount, untrustedArgumentCount)
		limits.ArgumentSize = min(limits.ArgumentSize, untrustedArgumentSize)
		limits.UnreadInput = min(limits.UnreadInput, untrustedInput)
		limits.PendingOutput = min(limits.PendingOutput, untrustedOutput)
		c.deadline = time.AfterFunc(limits.UntrustedTime, func() { c.socket.abort(errUntrustedTime) })
	}
	c.framer.limits, c.framer.untrusted, c.input.limit = limits, !trusted, limits.UnreadInput
}

// A porch holds the connections that were turned away, or never trusted, while they
// take their last reply. No limit on clients counts those, so without a limit of
// their own they could take the descriptors that the server needs for its files.
type porch chan struct{}

const porchSize = 8

// enter reports whether there was room. If so, leave must follow.
func (p porch) enter() bool {
	select {
	case p <- struct{}{}:
		return true
	default:
		return false
	}
}

func (p porch) leave() { <-p }
