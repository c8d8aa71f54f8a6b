package command

import (
	"math"
	"strconv"

	"github.com/rankd/rankd/internal/base/blob"
	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/protocol"
)

// A stringValue is a string as the value of a key. A counter is its digits.
type stringValue struct{ text blob.Blob }

// newString returns an empty string with room for size bytes. A short one has them in
// its own allocation, which spares a read a cache miss and the collector an object.
func newString(size int) *stringValue {
	switch {
	case size <= 16:
		return withRoom(func(room *[16]byte) []byte { return room[:] })
	case size <= 32:
		return withRoom(func(room *[32]byte) []byte { return room[:] })
	}
	return new(stringValue)
}

func withRoom[R any](slice func(*R) []byte) *stringValue {
	s := new(struct {
		stringValue
		room R
	})
	s.text = blob.In(slice(&s.room))
	return &s.stringValue
}

func (*stringValue) Type() string            { return "string" }
func (s *stringValue) Clone() keyspace.Value { return &stringValue{s.text.Clone()} }
func (s *stringValue) Release()              { s.text.Release() }
func (s *stringValue) Size() int             { return paged.SizeOf(s) + s.text.Size() }

func (s *stringValue) Packed() []byte { return s.text.Packed() }

// Len counts a string as one member: its key stays even if it is empty.
func (*stringValue) Len() int { return 1 }

// Encoding gives Redis's name for such a string under a key of one byte.
func (s *stringValue) Encoding() string {
	const maxEmbedded = 40
	switch _, isInt := protocol.ParseInt(s.digits()); {
	case isInt:
		return "int"
	case s.text.Len() <= maxEmbedded:
		return "embstr"
	}
	return "raw"
}

// digits returns the text to parse as a number, which for a missing key is 0. It
// does not gather the pages of a long one, as no number is that long.
func (s *stringValue) digits() []byte {
	switch {
	case s == nil:
		return zeroDigits
	case s.text.Len() > blob.PageSize:
		return nil
	}
	return s.text.Bytes()
}

var zeroDigits = []byte("0")

// readString returns nil for a missing key.
func (c *Client) readString(key []byte) (*stringValue, error) {
	return readAs[*stringValue](c, key, nil)
}

// expectBytes is expectWork for bytes to copy or compare.
func (c *Client) expectBytes(n int) {
	const perMember = 1 << 10
	if n >= perMember {
		c.expectWork(n / perMember)
	}
}

// keepDeadline stands for whatever deadline a key has.
const keepDeadline = math.MinInt64

// putString makes a key hold text until a deadline, in place of whatever it held.
func (c *Client) putString(key, text []byte, deadline int64) {
	var s *stringValue
	_, reused := c.Tx.Get(key).(*stringValue) // Edit would clone another type for nothing
	if reused {
		s = c.Tx.Edit(key).(*stringValue)
	} else {
		s = newString(len(text))
	}
	c.expectBytes(len(text))
	s.text.Set(text)
	switch {
	case deadline != keepDeadline:
		c.Tx.Put(key, s, deadline)
	case reused:
		c.Tx.Changed(key)
	default:
		deadline, _ = c.Tx.Deadline(key)
		c.Tx.Put(key, s, deadline)
	}
}

var keepTTLName = []byte("KEEPTTL")

// setString is putString logged as a SET, or a DEL if the deadline has passed.
func (c *Client) setString(key, text []byte, deadline int64) {
	switch {
	case deadline == keyspace.Never:
		c.recordAs("SET", [][]byte{key, text})
	case deadline == keepDeadline:
		c.recordAs("SET", [][]byte{key, text, keepTTLName})
	case c.hasPassed(deadline):
		c.expireAt(key, deadline)
		return
	default:
		c.recordUntil("SET", [][]byte{key, text}, deadline)
	}
	c.putString(key, text, deadline)
}

// writeString writes a string, or null for nil.
func writeString(w *protocol.Writer, s *stringValue) {
	if s == nil {
		w.Null()
	} else {
		writeSubstring(w, s, 0, s.text.Len())
	}
}

// writeSubstring writes the bytes [from, to) as one bulk string.
func writeSubstring(w *protocol.Writer, s *stringValue, from, to int) {
	if s.text.Len() <= blob.PageSize {
		w.Bulk(s.text.Bytes()[from:to])
		return
	}
	var header [24]byte
	w.Raw(strconv.AppendInt(append(header[:0], '$'), int64(to-from), 10))
	w.Raw(lineEnd)
	writeListing(w, s, int64(to-from), byteListing{from, to})
	w.Raw(lineEnd)
}

var lineEnd = []byte("\r\n")

// A byteListing has bytes for its elements.
type byteListing struct{ from, to int }

func (l byteListing) writePage(w *protocol.Writer, value keyspace.Value, next int64) int64 {
	from := l.from + int(next)
	to := min(from+pageSize, l.to)
	for piece := range value.(*stringValue).text.Pieces(from, to) {
		w.Raw(piece)
	}
	return int64(to - l.from)
}

// streamStrings writes strings from frozen views, as fast as the client reads.
func streamStrings(w *protocol.Writer, values []*stringValue) {
	views := map[*stringValue]*stringValue{}
	for _, s := range values {
		if s != nil && views[s] == nil {
			views[s] = s.Clone().(*stringValue)
		}
	}
	w.Stream(func(w *protocol.Writer, flush func() bool) {
		for i := 0; i < len(values) && (!w.Full() || flush()); i++ {
			writeString(w, views[values[i]])
		}
		for _, view := range views {
			view.Release()
		}
	})
}
