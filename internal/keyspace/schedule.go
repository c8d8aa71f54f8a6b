package keyspace

import (
	"iter"

	"github.com/google/btree"

	"github.com/rankd/rankd/internal/dict"
	"github.com/rankd/rankd/internal/paged"
)

// Never is the deadline of a key that does not expire.
const Never = 0

// A schedule gives some of a table's keys an instant, and finds the earliest.
// Keys that have none take no room in it.
type schedule struct {
	instants paged.Array[int64]
	order    *btree.BTreeG[appointment]
}

// An appointment names its key by ID, so that there is no second copy of it.
type appointment struct {
	at int64
	id dict.ID
}

func (a appointment) before(b appointment) bool { return a.at < b.at || a.at == b.at && a.id < b.id }

func makeSchedule() schedule { return schedule{instants: dict.MakeColumn[int64]()} }

func (s *schedule) len() int {
	if s.order == nil {
		return 0
	}
	return s.order.Len()
}

func (s *schedule) get(id dict.ID) int64 {
	if !s.instants.Has(id) {
		return Never
	}
	return *s.instants.At(id)
}

func (s *schedule) set(id dict.ID, at int64) {
	old := s.get(id)
	if old == at {
		return
	}
	if old != Never {
		s.order.Delete(appointment{old, id})
	}
	if *s.instants.Extend(id) = at; at == Never {
		return
	}
	if s.order == nil {
		const degree = 16
		s.order = btree.NewWithFreeListG(degree, appointment.before, btree.NewFreeListG[appointment](1))
	}
	s.order.ReplaceOrInsert(appointment{at, id})
}

// follow is [dict.Follow] for a schedule.
func (s *schedule) follow(removed, last dict.ID) {
	s.set(removed, Never)
	at := s.get(last)
	s.set(last, Never)
	s.set(removed, at)
	s.instants.Cut(last)
}

// through yields the keys whose instants are no later than one, earliest first.
func (s *schedule) through(at int64) iter.Seq[dict.ID] {
	return func(yield func(dict.ID) bool) {
		if s.len() > 0 {
			s.order.Ascend(func(a appointment) bool { return a.at <= at && yield(a.id) })
		}
	}
}
