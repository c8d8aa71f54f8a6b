package command

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
)

// A scanQuery is a call to SCAN or its kin, and the page that it fills.
type scanQuery struct {
	cursor   uint64
	count    int
	pattern  []byte // nil matches everything
	typeName []byte // nil matches every type

	ofHash, noValues bool

	page     *protocol.Writer
	elements int
}

// maxScanCount caps COUNT, which is only a hint, so that no scan is a long command.
const maxScanCount = 10_000

func (q *scanQuery) parseCursor(arg []byte) (err error) {
	if n, isPlain := protocol.ParseInt(arg); isPlain && n >= 0 {
		q.cursor = uint64(n)
		return nil
	}
	text := strings.TrimLeft(string(untilNUL(arg)), " \t\n\v\f\r")
	if len(text) > 1 && text[0] == '+' {
		text = text[1:]
	}
	if q.cursor, err = strconv.ParseUint(text, 10, 64); err != nil {
		return Error("ERR invalid cursor")
	}
	return nil
}

func (q *scanQuery) parseOptions(options [][]byte, ofKeys bool) error {
	for q.count = 10; len(options) > 0; {
		taken := 2
		switch option := options[0]; {
		case Is(option, "novalues") && q.ofHash:
			q.noValues, taken = true, 1
		case Is(option, "novalues"):
			return Error("ERR NOVALUES option can only be used in HSCAN")
		case len(options) < 2:
			return ErrSyntax
		case Is(option, "count"):
			count, err := ParseInt(options[1])
			if err != nil {
				return err
			}
			if count < 1 {
				return ErrSyntax
			}
			q.count = int(min(count, maxScanCount))
		case Is(option, "match"):
			q.pattern = options[1]
		case ofKeys && Is(option, "type"):
			q.typeName = options[1]
		default:
			return ErrSyntax
		}
		options = options[taken:]
	}
	return CheckPatterns(q.pattern)
}

// add puts a name on the page if it matches, and reports whether it did.
func (q *scanQuery) add(name []byte) bool {
	if q.pattern != nil && !glob.Match(q.pattern, name) {
		return false
	}
	q.page.Bulk(name)
	q.elements++
	return true
}

// answerScan answers the page that fill makes, and the cursor that it returns.
func answerScan(c *Call, q *scanQuery, fill func() (next uint64)) error {
	q.page = scanPages.Get().(*protocol.Writer)
	defer scanPages.Put(q.page)
	q.page.Reset()
	var digits [20]byte
	next := strconv.AppendUint(digits[:0], fill(), 10)
	c.Reply.Array(2)
	c.Reply.Bulk(next)
	c.Reply.Array(q.elements)
	c.Reply.Raw(q.page.Bytes())
	return nil
}

// scanPages hold a page until its length, which precedes it, is known.
var scanPages = sync.Pool{New: func() any { return new(protocol.Writer) }}

func scan(c *Call, args [][]byte) error {
	var q scanQuery
	if err := cmp.Or(q.parseCursor(args[1]), q.parseOptions(args[2:], true)); err != nil {
		return err
	}
	return answerScan(c, &q, func() uint64 {
		return c.Tx.Database().Scan(q.cursor, q.count, func(key []byte, value keyspace.Value) {
			if q.typeName == nil || Is(q.typeName, value.Type()) {
				q.add(key)
			}
		})
	})
}

// scanMembers runs SSCAN, HSCAN or ZSCAN on a value that was looked up with lookupErr.
func scanMembers(c *Call, q *scanQuery, args [][]byte, value collection, lookupErr error, fill func(uint32) uint32) error {
	if err := cmp.Or(q.parseCursor(args[2]), lookupErr); err != nil {
		return err
	}
	if value.Len() > 0 { // Redis reads no options for a missing key
		if err := q.parseOptions(args[3:], false); err != nil {
			return err
		}
	}
	return answerScan(c, q, func() uint64 { return uint64(fill(uint32(min(q.cursor, math.MaxUint32)))) })
}

func sscan(c *Call, args [][]byte) error {
	var q scanQuery
	s, err := readSet(c, args[1])
	return scanMembers(c, &q, args, s, err, func(cursor uint32) uint32 {
		return s.Scan(cursor, q.count, func(member []byte) { q.add(member) })
	})
}

func hscan(c *Call, args [][]byte) error {
	q := scanQuery{ofHash: true}
	h, err := readHash(c, args[1])
	return scanMembers(c, &q, args, h, err, func(cursor uint32) uint32 {
		return h.Scan(cursor, q.count, func(field, value []byte) {
			if q.add(field) && !q.noValues {
				q.page.Bulk(value)
				q.elements++
			}
		})
	})
}

func zscan(c *Call, args [][]byte) error {
	var q scanQuery
	z, err := readSorted(c, args[1])
	return scanMembers(c, &q, args, z, err, func(cursor uint32) uint32 {
		return z.Scan(cursor, q.count, func(member []byte, score float64) {
			if q.add(member) {
				q.page.BulkDouble(score)
				q.elements++
			}
		})
	})
}
