package command

import (
	"bytes"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

func readHash(c *Call, key []byte) (*state.Hash, error) { return readAs(c, key, noHash) }

// writeValue writes the value of a field or null, and returns it.
func writeValue(w *protocol.Writer, h *state.Hash, field []byte) []byte {
	value, found := h.Get(field)
	if found {
		w.LongBulk(value)
	} else {
		w.Null()
	}
	return value
}

// writeEntry is write for a field and its value.
func (s shape) writeEntry(w *protocol.Writer, p *page, field, value []byte) (room bool) {
	if s == nested {
		w.Array(2)
	}
	w.LongBulk(field)
	if s != bare {
		w.LongBulk(value)
		p.add(value)
	}
	return p.add(field)
}

// An entryListing is a whole hash, in a shape or as its values alone.
type entryListing struct {
	shape      shape
	onlyValues bool
}

func (l entryListing) writePage(w *protocol.Writer, h keyspace.Value, next int64) int64 {
	var p page
	for field, value := range h.(*state.Hash).From(int(next)) {
		if l.onlyValues {
			field = value
		}
		next++
		if !l.shape.writeEntry(w, &p, field, value) {
			break
		}
	}
	return next
}

// A valueListing is the values of some fields.
type valueListing [][]byte

func (l valueListing) writePage(w *protocol.Writer, h keyspace.Value, next int64) int64 {
	var p page
	for room := true; room && next < int64(len(l)); next++ {
		room = p.add(writeValue(w, h.(*state.Hash), l[next]))
	}
	return next
}

// writeValues is writeListing for fields that will not outlast the command.
func writeValues(w *protocol.Writer, h *state.Hash, fields [][]byte) {
	w.Array(len(fields))
	var rest valueListing
	for _, field := range fields[valueListing(fields).writePage(w, h, 0):] {
		rest = append(rest, bytes.Clone(field))
	}
	if rest != nil {
		streamListing(w, h.Clone(), 0, int64(len(rest)), rest)
	}
}
