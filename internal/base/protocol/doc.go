// Package protocol speaks RESP, the Redis protocol: it frames commands, encodes
// RESP2 and RESP3 replies, and runs the connections. It knows no command.
//
// # Vocabulary
//
// A command is a list of arguments, sent as a multibulk (an array of bulk
// strings) or inline (a line of words). A batch is the complete commands that
// have arrived when the connection looks, and is what a Handler runs. A stream
// is a part of a reply that is produced only when its turn to leave comes.
// Unread input has been received but not yet run; pending output has been
// flushed but not yet taken by the kernel.
//
// # Invariants
//
//   - Replies leave in order, and only after the Handler's Settle has returned.
//   - A message that another goroutine pushes goes between two replies, and whoever
//     pushes it never waits for the client.
//   - Input takes memory in proportion to the bytes received, never to a length
//     that the client announced, and framing resumes where it stopped.
//   - A connection that waits, for a blocking command or for a slow client, goes
//     on reading. A client may therefore write any pipeline within the Limits
//     before it reads a reply.
//   - In the common case a batch costs one read and one write on one goroutine,
//     with no allocation, timer or channel operation.
//
// A reading and a writing goroutine for every connection would make waiting
// simpler, at the price of two handoffs per batch. Here each exists only for as
// long as a connection needs it. On Linux an idle connection without TLS is parked, and has
// neither a goroutine nor a buffer; see package poller.
package protocol
