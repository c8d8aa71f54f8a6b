package protocol

import (
	"slices"
	"strconv"

	"github.com/tidwall/redcon"
)

const (
	// flushSize is the amount of output that is worth a system call of its own.
	flushSize = 64 << 10

	// maxKeptOutput is the largest buffer that a Writer reuses. It leaves room
	// for the reply that crosses flushSize, so steady traffic never reallocates.
	maxKeptOutput = 4 * flushSize
)

// A Writer encodes replies into a buffer. The zero value is ready to use and
// speaks RESP2. A Writer is not safe for concurrent use.
type Writer struct {
	// RESP3 selects the encoding of the replies written from now on.
	RESP3 bool

	buf     []byte
	streams []stream
	balance int // the weights of the streams, less what has been paid for
	// send is where a stream's own Writer is flushed to.
	send func([]byte) bool
}

// A stream is a part of the output that has a position but no bytes yet.
type stream struct {
	offset  int
	resp3   bool
	weight  int
	produce func(w *Writer, flush func() bool)
}

// OK writes the simple string OK.
func (w *Writer) OK() { w.buf = redcon.AppendOK(w.buf) }

// Simple writes a simple string. CR and LF become spaces.
func (w *Writer) Simple(s string) { w.buf = redcon.AppendString(w.buf, s) }

// Error writes an error, such as "ERR syntax error". CR and LF become spaces.
func (w *Writer) Error(text string) { w.buf = redcon.AppendError(w.buf, text) }

// Int writes an integer.
func (w *Writer) Int(n int64) { w.buf = appendNumber(w.buf, ':', n) }

// Bulk writes a copy of b as a bulk string.
func (w *Writer) Bulk(b []byte) { w.buf = appendBulk(w.buf, b) }

// LongBulk is Bulk for what may be too long to copy. In a stream it then flushes, and sends b itself.
func (w *Writer) LongBulk(b []byte) {
	if len(b) < flushSize || w.send == nil {
		w.Bulk(b)
		return
	}
	w.buf = append(strconv.AppendInt(append(w.buf, '$'), int64(len(b)), 10), "\r\n"...)
	w.drain(w.send)
	w.send(b)
	w.buf = append(w.buf, "\r\n"...)
}

// BulkString writes s as a bulk string.
func (w *Writer) BulkString(s string) { w.buf = appendBulk(w.buf, []byte(s)) }

// Double writes a double, which in RESP2 is a bulk string.
func (w *Writer) Double(f float64) { w.buf = appendDoubleReply(w.buf, f, w.RESP3) }

// Bulks writes each element of list as a bulk string, with no array header.
func (w *Writer) Bulks(list [][]byte) {
	buf := w.buf
	for _, b := range list {
		buf = appendBulk(buf, b)
	}
	w.buf = buf
}

// Pairs writes each name as a bulk string and then its number as a double. If
// nested is set, each pair is an array of its own.
func (w *Writer) Pairs(names [][]byte, numbers []float64, nested bool) {
	w.buf = appendPairs(w.buf, names, numbers, nested, w.RESP3)
}

// BulkDouble writes a double as a bulk string in either version.
func (w *Writer) BulkDouble(f float64) { w.buf = appendDoubleReply(w.buf, f, false) }

// Null writes the absence of a string.
func (w *Writer) Null() { w.null("$-1\r\n") }

// NullArray writes the absence of an array.
func (w *Writer) NullArray() { w.null("*-1\r\n") }

func (w *Writer) null(resp2 string) {
	if w.RESP3 {
		w.buf = append(w.buf, "_\r\n"...)
	} else {
		w.buf = append(w.buf, resp2...)
	}
}

// Array starts an array: the next n values are its elements.
func (w *Writer) Array(n int) { w.header('*', n) }

// Map starts a map of n pairs, which in RESP2 is an array of 2n values.
func (w *Writer) Map(n int) {
	if w.RESP3 {
		w.header('%', n)
	} else {
		w.Array(2 * n)
	}
}

// Set starts a set of n values, which in RESP2 is an array.
func (w *Writer) Set(n int) {
	if w.RESP3 {
		w.header('~', n)
	} else {
		w.Array(n)
	}
}

// Push starts a message of n values that is no reply. In RESP2 it is an array.
func (w *Writer) Push(n int) {
	if w.RESP3 {
		w.header('>', n)
	} else {
		w.Array(n)
	}
}

// Verbatim writes plain text for people to read, in RESP2 as a bulk string.
func (w *Writer) Verbatim(text string) { w.VerbatimBytes([]byte(text)) }

// VerbatimBytes is Verbatim for a copy of some bytes.
func (w *Writer) VerbatimBytes(text []byte) {
	if !w.RESP3 {
		w.Bulk(text)
		return
	}
	const format = "txt:"
	w.header('=', len(format)+len(text))
	w.buf = append(w.buf, format...)
	w.buf = append(w.buf, text...)
	w.buf = append(w.buf, "\r\n"...)
}

func (w *Writer) header(kind byte, n int) { w.buf = appendNumber(w.buf, kind, int64(n)) }

// Grow makes room for n more bytes.
func (w *Writer) Grow(n int) { w.buf = slices.Grow(w.buf, n) }

// Raw writes bytes that are already encoded.
func (w *Writer) Raw(encoded []byte) { w.buf = append(w.buf, encoded...) }

// Stream reserves this position in the output for a part that is produced
// later, when the connection flushes and the caller holds no lock. That is how
// a huge reply leaves without ever being in memory whole.
//
// produce gets a Writer of the RESP version in force now, and should call flush
// whenever that Writer is Full. flush sends what is buffered and waits while
// the client is behind; once it returns false the client is gone and produce
// should return. produce is called exactly once, even if the output is thrown
// away, so it can release what it holds.
func (w *Writer) Stream(produce func(w *Writer, flush func() bool)) {
	w.streams = append(w.streams, stream{offset: len(w.buf), resp3: w.RESP3, produce: produce})
}

// Weigh says that the stream which ends the output, if one does, keeps so many more bytes alive.
func (w *Writer) Weigh(bytes int) {
	if last := len(w.streams) - 1; last >= 0 && w.streams[last].offset == len(w.buf) {
		w.streams[last].weight += bytes
		w.balance += bytes
	}
}

// Unpaid returns the memory of the buffer and the streams that has come since MarkPaid.
func (w *Writer) Unpaid() int { return len(w.buf) + w.balance }

// MarkPaid says that the output so far is accounted for.
func (w *Writer) MarkPaid() { w.balance = -len(w.buf) }

// Len returns the number of bytes buffered. Streams do not count.
func (w *Writer) Len() int { return len(w.buf) }

// A Mark is a place in the output.
type Mark struct {
	Len     int // as [Writer.Len] gave it there
	streams int
}

// Mark returns the end of the output.
func (w *Writer) Mark() Mark { return Mark{len(w.buf), len(w.streams)} }

// HasStreamSince reports whether a stream has been added after a mark.
func (w *Writer) HasStreamSince(m Mark) bool { return len(w.streams) > m.streams }

// Truncate throws away what has been written since a mark, unless it has been sent.
func (w *Writer) Truncate(m Mark) {
	if m.Len > len(w.buf) || m.streams > len(w.streams) {
		return
	}
	rest := Writer{buf: w.buf, streams: w.streams[m.streams:]}
	for _, s := range rest.streams {
		w.balance -= s.weight
	}
	rest.Reset()
	w.buf, w.streams = w.buf[:m.Len], w.streams[:m.streams]
	if cap(w.buf) > maxKeptOutput && m.Len < cap(w.buf)/4 {
		w.buf = append([]byte(nil), w.buf...)
	}
}

// Full reports whether it is time to flush: enough is buffered, or a stream is
// waiting.
func (w *Writer) Full() bool { return len(w.buf) >= flushSize || len(w.streams) > 0 }

// Bytes returns everything written, running any streams to completion first.
// The result is valid until the next write or Reset.
func (w *Writer) Bytes() []byte {
	if len(w.streams) > 0 {
		var whole []byte
		w.drain(func(p []byte) bool {
			whole = append(whole, p...)
			return true
		})
		w.buf = whole
		w.MarkPaid()
	}
	return w.buf
}

// Reset throws away everything written and keeps the RESP version. Streams run
// with a flush that returns false.
func (w *Writer) Reset() { w.drain(func([]byte) bool { return false }) }

// drain passes the output to send in order, running the streams, and empties w.
// It returns the last result of send, which must not keep its argument and,
// having returned false, must go on doing so.
func (w *Writer) drain(send func([]byte) bool) bool {
	sent := 0
	for _, s := range w.streams {
		send(w.buf[sent:s.offset])
		sent = s.offset

		part := &Writer{RESP3: s.resp3, send: send}
		flush := func() bool { return part.drain(send) }
		s.produce(part, flush)
		flush()
	}
	ok := send(w.buf[sent:])

	clear(w.streams)
	w.buf, w.streams, w.balance = w.buf[:0], w.streams[:0], 0
	if cap(w.buf) > maxKeptOutput {
		w.buf = nil
	}
	return ok
}
