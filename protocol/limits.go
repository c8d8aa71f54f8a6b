package protocol

import "cmp"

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
}

func (l Limits) withDefaults() Limits {
	return Limits{
		ArgumentSize:  cmp.Or(l.ArgumentSize, 512<<20),
		ArgumentCount: cmp.Or(l.ArgumentCount, 1<<24),
		InlineLength:  cmp.Or(l.InlineLength, 64<<10),
		UnreadInput:   cmp.Or(l.UnreadInput, 1<<30),
		PendingOutput: cmp.Or(l.PendingOutput, 16<<20),
	}
}
