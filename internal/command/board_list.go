package command

import (
	"bytes"
	"cmp"
	"math"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/base/protocol"
)

// A boardList is RANK.LIST under way. Every key is locked for a step, so a long list takes several.
type boardList struct {
	pattern, prefix []byte
	limit           int

	from   []byte // the least name that is yet to be looked at
	isDone bool
	pages  [][]byte // the names so far, encoded
	names  int
	size   int
}

func (*boardList) Abandon() {}

var listOptionNames = []string{"match", "after", "limit"}

func parseBoardList(args [][]byte) (_ *boardList, err error) {
	var options [3][]byte
	if err := parseOptions(args, listOptionNames, len(options), options[:]); err != nil {
		return nil, err
	}
	pattern, after, limit := options[0], options[1], options[2]
	l := &boardList{pattern: pattern, prefix: glob.Prefix(pattern)}
	l.from = l.prefix
	if after != nil && bytes.Compare(after, l.from) >= 0 {
		l.from = append(bytes.Clone(after), 0)
	}
	if limit != nil {
		l.limit, err = ParseAtLeast(limit, 0, errLimit)
	}
	l.limit = cmp.Or(l.limit, math.MaxInt)
	return l, cmp.Or(err, CheckPatterns(pattern))
}

func rankList(c *Call, args [][]byte) (err error) {
	l, _ := c.Progress.(*boardList)
	if l == nil {
		if l, err = parseBoardList(args[1:]); err != nil {
			return err
		}
		c.Progress = l
	}
	for !l.isDone {
		l.step(c)
		if err := c.needMemory(l.size); err != nil {
			return err
		}
		if !l.isDone && c.MayPostpone() {
			return c.Postpone(0, nil)
		}
	}
	l.write(c.Reply)
	return nil
}

// step looks at boards for about a millisecond.
func (l *boardList) step(c *Call) {
	var w protocol.Writer
	seen := 0
	l.isDone = true
	for name, isOverdue := range c.Tx.Database().TimedKeysFrom(l.from) {
		if l.names == l.limit || !bytes.HasPrefix(name, l.prefix) {
			break
		}
		if seen == LongWork || w.Full() {
			l.from, l.isDone = bytes.Clone(name), false
			break
		}
		seen++
		if !isOverdue && (l.pattern == nil || glob.Match(l.pattern, name)) {
			w.Bulk(name)
			l.names++
		}
	}
	c.ExpectWork(seen)
	l.pages, l.size = append(l.pages, w.Bytes()), l.size+cap(w.Bytes())
}

func (l *boardList) write(w *protocol.Writer) {
	w.Array(l.names)
	if len(l.pages) == 1 {
		w.Raw(l.pages[0])
		return
	}
	w.Stream(func(w *protocol.Writer, flush func() bool) {
		for i := 0; i < len(l.pages) && flush(); i++ {
			w.Raw(l.pages[i])
		}
	})
	w.Weigh(l.size)
}
