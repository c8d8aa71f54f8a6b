package protocol

import (
	"net"

	"github.com/rankd/rankd/internal/base/protocol"
)

// A Conn is a client's connection. Its methods are for the goroutine that calls the
// Handler, unless they say otherwise. For its one field, Listening, see [Conn.Push].
type Conn protocol.Conn

func (c *Conn) inner() *protocol.Conn { return (*protocol.Conn)(c) }

// Writer returns the connection's Writer, which is always the same one.
func (c *Conn) Writer() *Writer { return (*Writer)(c.inner().Writer()) }

// RemoteAddr returns the client's address, to any goroutine.
func (c *Conn) RemoteAddr() net.Addr { return c.inner().RemoteAddr() }

// Quit makes the connection run nothing more once Handle returns, send the replies
// written by then, and close.
func (c *Conn) Quit() { c.inner().Quit() }

// Await is how a blocking command waits, from inside Handle. It sends the replies so far,
// and returns true when it has received from done. It returns false, which implies Quit,
// as soon as the client disconnects or the server closes.
func (c *Conn) Await(done <-chan struct{}) bool { return c.inner().Await(done) }

// Push queues a message of about size bytes that the client has not asked for, and reports
// whether the connection is still open. Any goroutine may call it, and it never waits: a
// client that is too far behind is disconnected instead.
//
// write is called later, between two replies. In RESP2, where a message cannot be told
// from a reply, it is dropped unless the Handler has set c.Listening.
func (c *Conn) Push(size int, write func(*Writer)) bool {
	return c.inner().Push(size, func(w *protocol.Writer) { write((*Writer)(w)) })
}
