package board

import (
	"slices"

	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/value/zset"
)

// A queue is members to attend to, a few at a time. It may have repeats, and IDs that have since
// been freed or given to another, so attending to a member that does not need it must do no harm.
type queue struct {
	sets []queued
	ids  []zset.ID
}

// queued is a whole set of them, of which so many are done.
type queued struct {
	set  zset.Shared
	done int
}

// push takes a set over.
func (q *queue) push(s zset.Shared) {
	if s.Len() > 0 {
		q.sets = append(q.sets, queued{set: s})
	}
}

func (q *queue) len() int {
	n := len(q.ids)
	for i := range q.sets {
		n += q.sets[i].set.Len() - q.sets[i].done
	}
	return n
}

func (q *queue) isEmpty() bool { return len(q.sets) == 0 && len(q.ids) == 0 }

// drain takes out up to limit members and visits them.
func (q *queue) drain(limit int, visit func(zset.ID)) {
	for limit > 0 && len(q.sets) > 0 {
		next := &q.sets[len(q.sets)-1]
		s, from := next.set, next.done
		n := min(limit, s.Len()-from)
		next.done, limit = from+n, limit-n
		isLast := next.done == s.Len()
		if isLast {
			q.sets = slices.Delete(q.sets, len(q.sets)-1, len(q.sets))
		}
		for e := range s.Range(from, from+n) {
			visit(e.ID)
		}
		if isLast {
			s.Release()
		}
	}
	for ; limit > 0 && len(q.ids) > 0; limit-- {
		id := q.ids[0]
		q.ids = q.ids[1:]
		visit(id)
	}
	if q.isEmpty() && (q.sets != nil || q.ids != nil) {
		*q = queue{}
	}
}

func (q *queue) clone() queue {
	c := queue{slices.Clone(q.sets), slices.Clone(q.ids)}
	for i := range c.sets {
		c.sets[i].set = c.sets[i].set.Clone()
	}
	return c
}

func (q *queue) release() {
	for i := range q.sets {
		q.sets[i].set.Release()
	}
	*q = queue{}
}

func (q *queue) size() int {
	size := paged.SliceSize(q.sets) + paged.SliceSize(q.ids)
	for i := range q.sets {
		size += q.sets[i].set.Size()
	}
	return size
}
