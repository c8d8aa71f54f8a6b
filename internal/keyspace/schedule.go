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
//
// An instant that is put off, as a sliding expiry is at each use, keeps its place in
// the order until that comes due. Moving it every time would triple the cost of
// EXPIRE among a million keys.
type schedule struct {
	entries paged.Array[entry]
	order   *btree.BTreeG[appointment]
}

// An entry is a key's instant, and the one that it is ordered by, which is no later.
type entry struct{ at, filed int64 }

// An appointment names its key by ID, so that there is no second copy of it.
type appointment struct {
	at int64
	id dict.ID
}

func (a appointment) before(b appointment) bool { return a.at < b.at || a.at == b.at && a.id < b.id }

func makeSchedule() schedule { return schedule{entries: dict.MakeColumn[entry]()} }

func (s *schedule) len() int {
	if s.order == nil {
		return 0
	}
	return s.order.Len()
}

func (s *schedule) entry(id dict.ID) entry {
	if !s.entries.Has(id) {
		return entry{Never, Never}
	}
	return *s.entries.At(id)
}

func (s *schedule) get(id dict.ID) int64 { return s.entry(id).at }

func (s *schedule) set(id dict.ID, at int64) {
	switch old := s.entry(id); {
	case old.at == at:
	case old.at != Never && at != Never && at >= old.filed:
		s.entries.Edit(id).at = at
	default:
		s.file(id, at)
	}
}

// file sets an instant, and orders the key by it.
func (s *schedule) file(id dict.ID, at int64) {
	e := s.entries.Extend(id)
	if e.filed != Never {
		s.order.Delete(appointment{e.filed, id})
	}
	if *e = (entry{at, at}); at == Never {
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
	s.entries.Cut(last)
}

// through yields the keys whose instants are no later than one, and also those that
// have been put off since they were.
func (s *schedule) through(at int64) iter.Seq[dict.ID] {
	return func(yield func(dict.ID) bool) {
		if s.len() > 0 {
			s.order.Ascend(func(a appointment) bool { return a.at <= at && yield(a.id) })
		}
	}
}
