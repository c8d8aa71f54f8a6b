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
// the order until that comes due. Moving it every time would more than double the cost of
// EXPIRE among a million keys.
type schedule struct {
	keys    *dict.Dict
	entries paged.Array[entry]
	order   *btree.BTreeG[appointment]
}

// An entry is a key's instant, and the one that it is ordered by, which is no later.
type entry struct{ at, filed int64 }

// An appointment names its key by its hash, so that there is no second copy of it.
// An ID would have to be followed each time that a removal changes it.
type appointment struct {
	at   int64
	hash uint64
}

func (a appointment) before(b appointment) bool {
	return a.at < b.at || a.at == b.at && a.hash < b.hash
}

func makeSchedule(keys *dict.Dict) schedule {
	return schedule{keys: keys, entries: dict.MakeColumn[entry]()}
}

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
	e, hash := s.entries.Extend(id), s.keys.Hash(id)
	if e.filed != Never {
		s.order.Delete(appointment{e.filed, hash})
	}
	if *e = (entry{at, at}); at == Never {
		return
	}
	if s.order == nil {
		const degree = 16
		s.order = btree.NewWithFreeListG(degree, appointment.before, btree.NewFreeListG[appointment](1))
	}
	s.order.ReplaceOrInsert(appointment{at, hash})
}

// follow is [dict.Follow] for a schedule that the removed key has left.
func (s *schedule) follow(removed, last dict.ID) {
	if e := s.entry(last); e.at != Never {
		*s.entries.Extend(removed) = e
	}
	s.entries.Cut(last)
}

// hashesThrough yields the hashes of the keys whose instants are no later than one,
// and also of those that have been put off since they were.
func (s *schedule) hashesThrough(at int64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if s.len() > 0 {
			s.order.Ascend(func(a appointment) bool { return a.at <= at && yield(a.hash) })
		}
	}
}

// through yields those keys.
func (s *schedule) through(at int64) iter.Seq[dict.ID] {
	return func(yield func(dict.ID) bool) {
		for hash := range s.hashesThrough(at) {
			if id, found := s.keys.FindHash(hash); found && !yield(id) {
				return
			}
		}
	}
}
