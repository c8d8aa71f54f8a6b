package command

import (
	"strconv"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/blob"
)

// digitsOf returns the text to parse as a number, which for a missing key is 0. It
// does not gather the pages of a long one, as no number is that long.
func digitsOf(s *state.String) []byte {
	switch {
	case s == nil:
		return zeroDigits
	case s.Text.Len() > blob.PageSize:
		return nil
	}
	return s.Text.Bytes()
}

var zeroDigits = []byte("0")

// readString returns nil for a missing key.
func readString(c *Call, key []byte) (*state.String, error) {
	return readAs[*state.String](c, key, nil)
}

// expectBytes is expectWork for bytes to copy or compare.
func (c *Call) expectBytes(n int) {
	const perMember = 1 << 10
	if n >= perMember {
		c.ExpectWork(n / perMember)
	}
}

// setString makes a key hold text until a deadline, or removes it if that has passed.
func setString(c *Call, key, text []byte, deadline int64) {
	if deadline > keyspace.Never && hasPassed(c, deadline) {
		c.Tx.Delete(key)
		return
	}
	c.expectBytes(len(text))
	c.Tx.SetString(key, text, deadline)
}

// writeString writes a string, or null for nil.
func writeString(w *protocol.Writer, s *state.String) {
	if s == nil {
		w.Null()
	} else {
		writeSubstring(w, s, 0, s.Text.Len())
	}
}

// writeSubstring writes the bytes [from, to) as one bulk string.
func writeSubstring(w *protocol.Writer, s *state.String, from, to int) {
	if s.Text.Len() <= blob.PageSize {
		w.Bulk(s.Text.Bytes()[from:to])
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
	for piece := range value.(*state.String).Text.Pieces(from, to) {
		w.Raw(piece)
	}
	return int64(to - l.from)
}

// streamStrings writes strings from frozen views, as fast as the client reads.
func streamStrings(w *protocol.Writer, values []*state.String) {
	views, size := map[*state.String]*state.String{}, 0
	for _, s := range values {
		if s != nil && views[s] == nil {
			views[s] = s.Clone().(*state.String)
			size += cloneSize(s)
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
	w.Weigh(size)
}
