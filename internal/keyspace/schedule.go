package keyspace

import (
	"iter"

	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/paged"
)

// Never is the deadline of a key that does not expire.
const Never = 0

// A schedule gives some of a table's keys an instant, and finds those that are due.
//
// It keeps no order, which would cost more than all the rest of an EXPIRE. It keeps a
// floor under each block of IDs, each group of blocks and the whole. Setting an instant
// can only lower floors. A search passes over those that lie in the future, and raises
// the ones that it has looked beneath.
type schedule struct {
	instants paged.Array[int64] // by ID
	len      int
	floor    floor
	groups   []group
}

// A block's instants fill four cache lines, and so do a group's floors.
const (
	blockIDs    = 32
	groupBlocks = 32
)

type group struct {
	floor  floor
	blocks [groupBlocks]floor
}

// A floor is no later than the earliest of some instants. It is that instant negated, so
// that its zero value, which is Never's, lies under none.
type floor uint64

func floorOf(at int64) floor { return floor(-at) }

func (f floor) and(other floor) floor { return max(f, other) }
func (f floor) isAfter(at int64) bool { return f < floorOf(at) }

func makeSchedule() schedule { return schedule{instants: dict.MakeColumn[int64]()} }

func (s *schedule) get(id dict.ID) int64 {
	if !s.instants.Has(id) {
		return Never
	}
	return *s.instants.At(id)
}

func (s *schedule) set(id dict.ID, at int64) {
	old := s.get(id)
	if at == old {
		return
	}
	*s.instants.Extend(id) = at
	switch {
	case old == Never:
		s.len++
		s.lowerFloors(id, floorOf(at))
	case at == Never:
		s.len--
	case at < old:
		s.lowerFloors(id, floorOf(at))
	}
}

func (s *schedule) lowerFloors(id dict.ID, f floor) {
	block := int(id / blockIDs)
	for block/groupBlocks >= len(s.groups) {
		s.groups = append(s.groups, group{})
	}
	g := &s.groups[block/groupBlocks]
	g.blocks[block%groupBlocks] = g.blocks[block%groupBlocks].and(f)
	g.floor, s.floor = g.floor.and(f), s.floor.and(f)
}

// follow is [dict.Follow] for a schedule.
func (s *schedule) follow(removed, last dict.ID) {
	if s.len > 0 {
		s.set(removed, s.get(last))
		s.set(last, Never)
	}
	s.instants.Truncate(last)
}

// tidy frees the memory of a schedule that has no keys left.
func (s *schedule) tidy() {
	if s.len == 0 && s.groups != nil {
		s.instants.Release()
		*s = makeSchedule()
	}
}

// through yields the keys whose instants are no later than one, in the order of their
// IDs. The schedule must not change meanwhile.
func (s *schedule) through(at int64) iter.Seq[dict.ID] {
	return func(yield func(dict.ID) bool) {
		if at <= Never || s.floor.isAfter(at) {
			return
		}
		var all floor
		for i := range s.groups {
			if !s.groups[i].floor.isAfter(at) && !s.searchGroup(i, at, yield) {
				return
			}
			all = all.and(s.groups[i].floor)
		}
		s.floor = all
	}
}

func (s *schedule) searchGroup(n int, at int64, yield func(dict.ID) bool) bool {
	g := &s.groups[n]
	var all floor
	for i := range g.blocks {
		if !g.blocks[i].isAfter(at) {
			var block floor
			first := dict.ID((n*groupBlocks + i) * blockIDs)
			for j, instant := range s.instants.Run(first, blockIDs) {
				if !floorOf(instant).isAfter(at) && !yield(first+dict.ID(j)) {
					return false
				}
				block = block.and(floorOf(instant))
			}
			g.blocks[i] = block
		}
		all = all.and(g.blocks[i])
	}
	g.floor = all
	return true
}
