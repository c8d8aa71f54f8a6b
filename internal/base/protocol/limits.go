package protocol

import (
	"cmp"
	"time"
)

// Limits bound what one connection may ask of the server. A zero field means
// its default.
type Limits struct {
	// ArgumentSize is the most bytes in one argument of a multibulk command.
	// More is a protocol error. The default is 512 MiB.
	ArgumentSize int

	// ArgumentCount is the most arguments in a multibulk command. More is a
	// protocol error. The default of 16,777,216 fits a ZADD of 8 million members.
	ArgumentCount int

	// InlineLength is the most bytes in a line, be it an inline command or a
	// header of a multibulk. More is a protocol error. The default is 64 KiB.
	InlineLength int

	// UnreadInput is the most bytes held that have not been run, which also
	// bounds the size of a command. A client that fills it is dropped. The
	// default is 1 GiB.
	UnreadInput int

	// PendingOutput is the most reply bytes that may wait for a slow client
	// before its commands stop running. The default is 16 MiB.
	PendingOutput int

	// TotalPendingOutput is the same for all the connections of a listener together. Beyond
	// it, each may have only 256 KiB. The default is 64 MiB.
	TotalPendingOutput int

	// StallTime is how long a client whose commands have stopped may go without
	// reading or sending a byte. Then it is cut off. The default is a minute.
	StallTime time.Duration

	// PendingPushes is the most bytes of messages that may wait for a slow client
	// before it is cut off; see [Conn.Push]. The default is 32 MiB.
	PendingPushes int

	// UntrustedTime is how long a client has for a TLS handshake, and to become
	// trusted; see [Conn.SetTrusted]. The default is 10 seconds.
	UntrustedTime time.Duration
}

func (l Limits) withDefaults() Limits {
	return Limits{
		ArgumentSize:       cmp.Or(l.ArgumentSize, 512<<20),
		ArgumentCount:      cmp.Or(l.ArgumentCount, 1<<24),
		InlineLength:       cmp.Or(l.InlineLength, 64<<10),
		UnreadInput:        cmp.Or(l.UnreadInput, 1<<30),
		PendingOutput:      cmp.Or(l.PendingOutput, 16<<20),
		TotalPendingOutput: cmp.Or(l.TotalPendingOutput, 64<<20),
		StallTime:          cmp.Or(l.StallTime, time.Minute),
		PendingPushes:      cmp.Or(l.PendingPushes, 32<<20),
		UntrustedTime:      cmp.Or(l.UntrustedTime, 10*time.Second),
	}
}
