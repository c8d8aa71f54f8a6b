package command

import (
	"bytes"
	"math"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/list"
)

var listCommands = []Spec{
	{Name: "lpush", Arity: -3, Flags: Writes | Grows, Keys: oneKey, Run: push(state.Left, false),
		Syntax:  "key element...",
		Summary: "Adds elements at the head, one after another."},
	{Name: "rpush", Arity: -3, Flags: Writes | Grows, Keys: oneKey, Run: push(state.Right, false),
		Syntax:  "key element...",
		Summary: "Adds elements at the tail."},
	{Name: "lpushx", Arity: -3, Flags: Writes | Grows, Keys: oneKey, Run: push(state.Left, true),
		Syntax:  "key element...",
		Summary: "Is LPUSH, but only if the list exists."},
	{Name: "rpushx", Arity: -3, Flags: Writes | Grows, Keys: oneKey, Run: push(state.Right, true),
		Syntax:  "key element...",
		Summary: "Is RPUSH, but only if the list exists."},
	{Name: "linsert", Arity: 5, Flags: Writes | Grows, Keys: oneKey, Run: linsert,
		Syntax:  "key (BEFORE|AFTER) pivot element",
		Summary: "Adds an element beside the first that equals the pivot."},
	{Name: "lset", Arity: 4, Flags: Writes | Grows, Keys: oneKey, Run: lset,
		Syntax:  "key index element",
		Summary: "Replaces the element at an index."},
	{Name: "lrem", Arity: 4, Flags: Writes, Keys: oneKey, Run: lrem,
		Syntax:  "key count element",
		Summary: "Removes so many equal elements: from the tail if count is negative, and all if it is 0."},
	{Name: "ltrim", Arity: 4, Flags: Writes, Keys: oneKey, Run: ltrim,
		Syntax:  "key start stop",
		Summary: "Keeps only a range of elements."},
	{Name: "llen", Arity: 2, Flags: Reads | Shares, Keys: oneKey, Run: llen,
		Syntax:  "key",
		Summary: "Counts the elements."},
	{Name: "lindex", Arity: 3, Flags: Reads, Keys: oneKey, Run: lindex,
		Syntax:  "key index",
		Summary: "Gives the element at an index."},
	{Name: "lrange", Arity: 4, Flags: Reads, Keys: oneKey, Run: lrange,
		Syntax:  "key start stop",
		Summary: "Lists a range of elements."},
	{Name: "lpos", Arity: -3, Flags: Reads, Keys: oneKey, Run: lpos,
		Syntax:  "key element [RANK rank] [COUNT num-matches] [MAXLEN len]",
		Summary: "Gives the indexes of equal elements."},
}

var errListFull = Errorf("ERR a list holds at most %d elements", list.MaxLen)

func readList(c *Call, key []byte) (*state.List, error) { return readAs(c, key, noList) }
func editList(c *Call, key []byte) (*state.List, error) { return editAs[state.List](c, key) }

// scanWork is a search through so many items, in the members that [Call.ExpectWork] counts.
func scanWork(items int) int { return items / 32 }

func push(end state.End, mustExist bool) Handler {
	return func(c *Call, args [][]byte) error {
		key, items := args[1], args[2:]
		l, err := editList(c, key)
		switch {
		case err != nil:
			return err
		case l.Len() > list.MaxLen-len(items):
			return errListFull
		case l.Len() > 0 || !mustExist:
			c.ExpectWork(len(items))
			c.Tx.Push(key, l, end, items)
		}
		return c.Answer(l.Len())
	}
}

func linsert(c *Call, args [][]byte) error {
	isAfter := Is(args[2], "after")
	if !isAfter && !Is(args[2], "before") {
		return ErrSyntax
	}
	l, err := editList(c, args[1])
	switch {
	case err != nil:
		return err
	case l.Len() == 0:
		return c.Answer(0)
	case l.Len() == list.MaxLen:
		return errListFull
	}
	c.ExpectWork(scanWork(l.Len()))
	index := 0
	for item := range l.From(0) {
		if bytes.Equal(item, args[3]) {
			break
		}
		index++
	}
	if index == l.Len() {
		return c.Answer(-1)
	}
	c.Tx.InsertItem(args[1], l, index+One(isAfter), args[4])
	return c.Answer(l.Len())
}

// parseIndex counts a negative one from the tail.
func parseIndex(arg []byte, l *state.List) (index int, exists bool, _ error) {
	n, err := ParseInt(arg)
	if n < 0 {
		n += int64(l.Len())
	}
	return int(n), 0 <= n && n < int64(l.Len()), err
}

func lset(c *Call, args [][]byte) error {
	l, err := editList(c, args[1])
	if err != nil {
		return err
	}
	switch index, exists, err := parseIndex(args[2], l); {
	case l.Len() == 0:
		return Error("ERR no such key")
	case err != nil:
		return err
	case !exists:
		return Error("ERR index out of range")
	default:
		c.Tx.SetItem(args[1], l, index, args[3])
		return c.OK()
	}
}

func lindex(c *Call, args [][]byte) error {
	l, err := readList(c, args[1])
	if err != nil {
		return err
	}
	switch index, exists, err := parseIndex(args[2], l); {
	case err != nil && l.Len() > 0:
		return err
	case !exists:
		return c.Null()
	default:
		return c.AnswerBulk(l.At(index))
	}
}

func lrem(c *Call, args [][]byte) error {
	count, err := ParseBetween(args[2], -math.MaxInt64, math.MaxInt64)
	if err != nil {
		return err
	}
	l, err := editList(c, args[1])
	if err != nil {
		return err
	}
	if count == 0 || max(count, -count) > list.MaxLen {
		count = list.MaxLen
	}
	c.ExpectWork(scanWork(l.Len()))
	return c.Answer(c.Tx.RemoveEqual(args[1], l, int(count), args[3]))
}

// openRange takes the arguments of LRANGE or LTRIM.
func openRange(c *Call, args [][]byte, open func(*Call, []byte) (*state.List, error)) (*state.List, span, error) {
	var in interval
	if err := in.parse(byRank, args[2], args[3]); err != nil {
		return nil, span{}, err
	}
	l, err := open(c, args[1])
	from := ranksBefore(in.low.rank, l.Len(), false)
	return l, span{from: from, to: max(from, ranksBefore(in.high.rank, l.Len(), true))}, err
}

func ltrim(c *Call, args [][]byte) error {
	l, kept, err := openRange(c, args, editList)
	if err != nil {
		return err
	}
	if l.Len() > 0 && kept.len() == l.Len() { // to Redis's watchers, that is a change too
		c.Tx.Changed(args[1])
	}
	c.Tx.RemoveItems(args[1], l, kept.to, l.Len())
	c.Tx.RemoveItems(args[1], l, 0, kept.from)
	return c.OK()
}

func llen(c *Call, args [][]byte) error {
	l, err := readList(c, args[1])
	if err != nil {
		return err
	}
	return c.Answer(l.Len())
}

type itemListing span

func (s itemListing) writePage(w *protocol.Writer, value keyspace.Value, next int64) int64 {
	var p page
	l, rest := value.(*state.List), span(s).skip(int(next))
	left := rest.len()
	write := func(item []byte) bool {
		w.LongBulk(item)
		left--
		return p.add(item) && left > 0
	}
	switch {
	case left == 0:
	case rest.descending:
		l.Before(rest.to)(write)
	default:
		l.From(rest.from)(write)
	}
	return next + int64(rest.len()-left)
}

// writeItems writes a span of a list as an array.
func writeItems(w *protocol.Writer, l *state.List, s span) {
	w.Array(s.len())
	writeListing(w, l, int64(s.len()), itemListing(s))
}

func lrange(c *Call, args [][]byte) error {
	l, s, err := openRange(c, args, readList)
	if err != nil {
		return err
	}
	writeItems(c.Reply, l, s)
	return nil
}

// A search is the options of LPOS. A count or a maxLen of 0 is no limit.
type search struct {
	rank          int64
	count, maxLen int
	hasCount      bool
}

func parseSearch(options [][]byte) (s search, err error) {
	for s.rank = 1; len(options) > 0 && err == nil; options = options[2:] {
		switch {
		case len(options) < 2:
			return s, ErrSyntax
		case Is(options[0], "rank"):
			s.rank, err = ParseBetween(options[1], -math.MaxInt64, math.MaxInt64)
			if err == nil && s.rank == 0 {
				err = Error("ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use negative to start from the end of the list")
			}
		case Is(options[0], "count"):
			s.hasCount = true
			s.count, err = ParseAtLeast(options[1], 0, "ERR COUNT can't be negative")
		case Is(options[0], "maxlen"):
			s.maxLen, err = ParseAtLeast(options[1], 0, "ERR MAXLEN can't be negative")
		default:
			err = ErrSyntax
		}
	}
	return s, err
}

func lpos(c *Call, args [][]byte) error {
	s, err := parseSearch(args[3:])
	if err != nil {
		return err
	}
	l, err := readList(c, args[1])
	if err != nil {
		return err
	}
	c.ExpectWork(scanWork(l.Len()))
	found, seen, toSkip := make([]int, 0, 8), 0, max(s.rank, -s.rank)-1
	look := func(item []byte) bool {
		seen++
		switch {
		case !bytes.Equal(item, args[2]):
		case toSkip > 0:
			toSkip--
		case s.rank < 0:
			found = append(found, l.Len()-seen)
		default:
			found = append(found, seen-1)
		}
		return seen != s.maxLen && (len(found) == 0 || s.hasCount && len(found) != s.count)
	}
	if s.rank < 0 {
		l.Before(l.Len())(look)
	} else {
		l.From(0)(look)
	}
	if s.hasCount {
		c.Reply.Array(len(found))
	} else if len(found) == 0 {
		return c.Null()
	}
	for _, index := range found {
		c.Reply.Int(int64(index))
	}
	return nil
}
