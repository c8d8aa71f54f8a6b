package protocol

import "github.com/rankd/rankd/internal/base/protocol"

// A Writer encodes replies into its connection's buffer. It speaks RESP2 until its one
// field, RESP3, is set. It is not safe for concurrent use.
type Writer protocol.Writer

func (w *Writer) inner() *protocol.Writer { return (*protocol.Writer)(w) }

// Full reports whether enough is buffered that Handle should return, to have it sent.
func (w *Writer) Full() bool { return w.inner().Full() }

// Simple writes a simple string. CR and LF become spaces.
func (w *Writer) Simple(s string) { w.inner().Simple(s) }

// OK writes the simple string OK.
func (w *Writer) OK() { w.inner().OK() }

// Error writes an error, such as "ERR syntax error". CR and LF become spaces.
func (w *Writer) Error(text string) { w.inner().Error(text) }

// Int writes an integer.
func (w *Writer) Int(n int64) { w.inner().Int(n) }

// Double writes a double as Redis formats it. In RESP2 it is a bulk string.
func (w *Writer) Double(f float64) { w.inner().Double(f) }

// Bulk writes a copy of b as a bulk string.
func (w *Writer) Bulk(b []byte) { w.inner().Bulk(b) }

// BulkString writes s as a bulk string.
func (w *Writer) BulkString(s string) { w.inner().BulkString(s) }

// Verbatim writes plain text for people to read. In RESP2 it is a bulk string.
func (w *Writer) Verbatim(text string) { w.inner().Verbatim(text) }

// Null writes the absence of a string.
func (w *Writer) Null() { w.inner().Null() }

// NullArray writes the absence of an array.
func (w *Writer) NullArray() { w.inner().NullArray() }

// Array starts an array: the next n values are its elements.
func (w *Writer) Array(n int) { w.inner().Array(n) }

// Map starts a map of n pairs. In RESP2 it is an array of 2n values.
func (w *Writer) Map(n int) { w.inner().Map(n) }

// Set starts a set of n values. In RESP2 it is an array.
func (w *Writer) Set(n int) { w.inner().Set(n) }

// Push starts a message of n values that is no reply. In RESP2 it is an array.
func (w *Writer) Push(n int) { w.inner().Push(n) }
