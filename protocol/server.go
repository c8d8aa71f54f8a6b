// Package protocol serves RESP, the Redis protocol: it frames commands, encodes RESP2
// and RESP3 replies, and runs the connections. It knows no command.
//
// Give [Serve] a function that makes a [Handler] for each connection. The Handler gets
// batches, which are the complete commands that have arrived so far, and writes their
// replies to the connection's [Writer].
//
// Input takes memory in proportion to the bytes received, never to a length that the
// client announced. A connection that waits goes on reading, so a client may write any
// pipeline within the [Limits] before it reads a reply.
package protocol

import (
	"crypto/tls"
	"net"

	"github.com/rankd/rankd/internal/base/protocol"
)

// A Command is a name and its arguments. It is never empty. Its bytes are valid until
// the Handle call that got it returns.
type Command = [][]byte

// A Handler runs the commands of one connection. Only one of its methods runs at a
// time, except that Settle may while Handle is inside [Conn.Await].
type Handler interface {
	// Handle runs a non-empty prefix of batch, writing replies to the connection's
	// Writer, and returns its length. It returns early when the Writer is Full, to be
	// called again with the rest, and after Quit or an Await that returned false.
	Handle(batch []Command) int

	// Settle is called before any reply or message leaves, and may wait until they are
	// safe to send. An error closes the connection without them.
	Settle() error

	// Close is called once, when the connection ends.
	Close()
}

// Limits bound what one connection may ask of the server. A zero field means its default.
//
//	ArgumentSize   512 MiB     bytes in an argument
//	ArgumentCount  16,777,216  arguments in a command
//	InlineLength   64 KiB      bytes in a line
//	UnreadInput    1 GiB       bytes received and not yet run
//	PendingOutput  16 MiB      bytes of replies that wait, before commands pause
//	StallTime      1 minute    for a paused client to read or send
//	PendingPushes  32 MiB      bytes of messages that wait; see Conn.Push
//	UntrustedTime  10 seconds  for a TLS handshake
type Limits = protocol.Limits

// A Server runs the connections of one listener.
type Server protocol.Server

// Serve accepts connections from l in the background until the Server is closed. It
// outlasts failures to accept, such as running out of descriptors.
//
// open is called for each new connection, on a goroutine of its own. To turn a client away,
// it can write an error and Quit.
func Serve(l net.Listener, limits Limits, open func(*Conn) Handler) *Server {
	return ServeTLS(l, nil, limits, open)
}

// ServeTLS is [Serve] with TLS on every connection, unless config is nil. l must not be
// a TLS listener itself. open is called before the handshake.
func ServeTLS(l net.Listener, config *tls.Config, limits Limits, open func(*Conn) Handler) *Server {
	return (*Server)(protocol.ServeTLS(l, config, limits, func(c *protocol.Conn) protocol.Handler {
		return open((*Conn)(c))
	}))
}

// Close closes the listener and every connection, abandoning unsent replies, and waits
// until every Handler has been closed. It must not be called from a Handler.
func (s *Server) Close() error { return (*protocol.Server)(s).Close() }
