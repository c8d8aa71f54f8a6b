package command

import (
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

// OK writes a whole reply and returns nil, for a handler to return in turn. So do its kin.
func (c *Call) OK() error {
	c.Reply.OK()
	return nil
}

// Null answers null.
func (c *Call) Null() error {
	c.Reply.Null()
	return nil
}

// Answer answers an integer.
func (c *Call) Answer(n int) error {
	c.Reply.Int(int64(n))
	return nil
}

// AnswerBool answers 1 or 0.
func (c *Call) AnswerBool(yes bool) error { return c.Answer(One(yes)) }

// One returns 1 or 0.
func One(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// AnswerBulk answers a string.
func (c *Call) AnswerBulk(text []byte) error {
	c.Reply.Bulk(text)
	return nil
}

// A listing is the elements of a reply that are drawn from one value.
type listing interface {
	// writePage writes elements from number next on, until they run out or fill
	// a page, and returns the number of the first that it has not written.
	writePage(w *protocol.Writer, value keyspace.Value, next int64) int64
}

// pageSize is how many bytes of a listing are written under the lock, and how
// many are in memory at a time after that.
const pageSize = 128 << 10

// A page counts the bytes of the elements written to it.
type page int

// add reports whether there is room for more.
func (p *page) add(member []byte) bool {
	const framing = 16
	*p += page(len(member) + framing)
	return *p < pageSize
}

// addAll adds members until one fills the page, and returns how many.
func (p *page) addAll(members [][]byte) (n int, hasRoom bool) {
	filled := *p // in a register
	for hasRoom = true; n < len(members) && hasRoom; n++ {
		hasRoom = filled.add(members[n])
	}
	*p = filled
	return n, hasRoom
}

// writeListing writes n elements. Past the first page they come from a frozen
// view, as fast as the client takes them and with no lock held.
func writeListing[L listing](w *protocol.Writer, value keyspace.Value, n int64, l L) {
	// Nothing leaves until a transaction ends, so its first pages would add up. For
	// a few elements, a view would cost more than they do.
	const few = 1024
	var next int64
	if n <= few || !w.Full() {
		next = l.writePage(w, value, 0)
	}
	if next < n {
		streamListing(w, value.Clone(), next, n, l)
	}
}

func streamListing(w *protocol.Writer, view keyspace.Value, next, n int64, l listing) {
	w.Stream(func(w *protocol.Writer, flush func() bool) {
		defer view.Release()
		for next < n && flush() {
			next = l.writePage(w, view, next)
		}
	})
	w.Weigh(cloneSize(view))
}

// A shape is how the members of a sorted set appear in a reply.
type shape uint8

const (
	bare   shape = iota // member, member
	flat                // member, score, member, score
	nested              // [member, score], [member, score]
)

// scored returns the usual shape with or without WITHSCORES.
func scored(w *protocol.Writer, withScores bool) shape {
	switch {
	case !withScores:
		return bare
	case w.RESP3:
		return nested
	}
	return flat
}

func (s shape) begin(w *protocol.Writer, members int) {
	if s == flat {
		members *= 2
	}
	w.Array(members)
}

func (s shape) write(w *protocol.Writer, member []byte, score float64) {
	if s == nested {
		w.Array(2)
	}
	w.Bulk(member)
	if s != bare {
		w.Double(score)
	}
}

// A span is the ranks [from, to) of a sorted set, and the end to start at.
type span struct {
	from, to   int
	descending bool
}

func (s span) len() int { return s.to - s.from }

// skip drops n ranks from the start, and take all but n.
func (s span) skip(n int) span {
	n = min(n, s.len())
	if s.descending {
		s.to -= n
	} else {
		s.from += n
	}
	return s
}

func (s span) take(n int) span {
	n = min(n, s.len())
	if s.descending {
		s.from = s.to - n
	} else {
		s.to = s.from + n
	}
	return s
}

type spanListing struct {
	span
	shape shape
}

func (l spanListing) writePage(w *protocol.Writer, value keyspace.Value, next int64) int64 {
	var p page
	rest := l.skip(int(next))
	value.(*state.SortedSet).Pages(rest.from, rest.to, rest.descending, func(members [][]byte, scores []float64) bool {
		n, room := p.addAll(members)
		next += int64(n)
		if l.shape == bare {
			w.Bulks(members[:n])
		} else {
			w.Pairs(members[:n], scores, l.shape == nested)
		}
		return room
	})
	return next
}

// writeSpan writes a span as an array.
func writeSpan(w *protocol.Writer, z *state.SortedSet, s span, shape shape) {
	shape.begin(w, s.len())
	writeListing(w, z, int64(s.len()), spanListing{s, shape})
}

// writeShortSpan is writeSpan under a shared lock, where there can be no clone for a second page.
func writeShortSpan(w *protocol.Writer, z *state.SortedSet, s span, shape shape) error {
	if s.len() >= LongWork {
		return ErrShared
	}
	start := w.Mark()
	shape.begin(w, s.len())
	written := spanListing{s, shape}.writePage(w, z, 0)
	if written < int64(s.len()) {
		w.Truncate(start)
		return ErrShared
	}
	return nil
}

type memberListing struct{}

func (memberListing) writePage(w *protocol.Writer, value keyspace.Value, next int64) int64 {
	var p page
	for member := range value.(*state.Set).From(int(next)) {
		w.Bulk(member)
		next++
		if !p.add(member) {
			break
		}
	}
	return next
}

// writeMembers writes a whole set.
func writeMembers(w *protocol.Writer, s *state.Set) {
	w.Set(s.Len())
	writeListing(w, s, int64(s.Len()), memberListing{})
}
