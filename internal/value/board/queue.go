package board

import (
	"slices"

	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/value/zset"
)

// A queue is members to attend to, a few at a time. It may have repeats, and IDs that have since
// been freed or given to another, so attending to a member that does not need it must do no harm.
type queue struct {
	sheets []queued
	ids    []zset.ID
}

// queued is those of a whole sheet, so many of whose holdings are done.
type queued struct {
	sheet
	done int
}

// push takes a sheet over.
func (q *queue) push(s sheet) {
	if s.len() > 0 {
		q.sheets = append(q.sheets, queued{sheet: s})
	}
}

func (q *queue) len() int {
	n := len(q.ids)
	for i := range q.sheets {
		n += q.sheets[i].len() - q.sheets[i].done
	}
	return n
}

func (q *queue) isEmpty() bool { return len(q.sheets) == 0 && len(q.ids) == 0 }

// drain takes out up to limit members and visits them.
func (q *queue) drain(limit int, visit func(zset.ID)) {
	for limit > 0 && len(q.sheets) > 0 {
		next := &q.sheets[len(q.sheets)-1]
		s, from := next.sheet, next.done
		n := min(limit, s.len()-from)
		next.done, limit = from+n, limit-n
		isLast := next.done == s.len()
		if isLast {
			q.sheets = slices.Delete(q.sheets, len(q.sheets)-1, len(q.sheets))
		}
		s.eachMember(from, from+n, visit)
		if isLast {
			s.release()
		}
	}
	for ; limit > 0 && len(q.ids) > 0; limit-- {
		id := q.ids[0]
		q.ids = q.ids[1:]
		visit(id)
	}
	if q.isEmpty() && (q.sheets != nil || q.ids != nil) {
		*q = queue{}
	}
}

func (q *queue) clone() queue {
	c := queue{slices.Clone(q.sheets), slices.Clone(q.ids)}
	for i := range c.sheets {
		c.sheets[i].sheet = q.sheets[i].clone()
	}
	return c
}

func (q *queue) release() {
	for i := range q.sheets {
		q.sheets[i].release()
	}
	*q = queue{}
}

func (q *queue) size() int {
	size := paged.SliceSize(q.sheets) + paged.SliceSize(q.ids)
	for i := range q.sheets {
		size += q.sheets[i].size()
	}
	return size
}
