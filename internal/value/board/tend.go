package board

import "github.com/rankd/rankd/zset"

const (
	// step is how many members one call to Tend handles, in some 100 µs.
	step = 64
	// grace is how long memory may wait to be freed, so that it goes in batches.
	grace = 1000
)

// Due returns when Tend next has something to do.
func (b *Board) Due() int64 { return min(b.due, b.rollAt) }

// Tend does a step of the work that no client has to wait for: preparing windows
// and freeing memory. It changes no answer.
func (b *Board) Tend() {
	b.due = 0
	for i := range b.windows {
		if b.tendWindow(&b.windows[i]) {
			return
		}
	}
	if b.trending != nil && b.removeFaded(step, b.freeUnused) || b.evict(b.ids, nil) || b.evict(b.offs, b.offTimes) ||
		b.drain(&b.departed, step, b.freeUnused) {
		return
	}

	b.due = forever
	for i := range b.windows {
		b.due = min(b.due, b.prepareAt(&b.windows[i]))
	}
	dueAfterOldest := func(s *zset.Set, lifetime int64) {
		if s.Len() > 0 {
			_, oldest := s.At(0)
			b.due = min(b.due, int64(oldest)+lifetime+grace)
		}
	}
	dueAfterOldest(b.ids, b.def.Dedup)
	dueAfterOldest(b.offs, b.def.Dedup)
	if b.trending != nil {
		dueAfterOldest(b.trending.recency, b.trending.lifetime())
	}
}

// evict frees some of what a memory has forgotten, there and in its twin if it has
// one, and reports whether there was any.
func (b *Board) evict(memory, twin *zset.Set) bool {
	n := min(memory.CountThrough(float64(b.memoryHorizon())), 4*step)
	if twin != nil {
		for pair := range memory.Ascend(0, n) {
			twin.Remove(pair)
		}
	}
	memory.RemoveRange(0, n)
	return n > 0
}

// drain takes up to limit members out of a queue of sets and visits them, and
// reports whether the queue had any sets. These stay attached to the names, so
// that their IDs stay true.
func (b *Board) drain(queue *[]*zset.Set, limit int, visit func(zset.ID)) bool {
	found := len(*queue) > 0
	for ; limit > 0 && len(*queue) > 0; limit-- {
		s := (*queue)[0]
		if s.Len() == 0 {
			b.drop(s)
			*queue = (*queue)[1:]
			continue
		}
		id := s.EntryAt(s.Len() - 1).ID
		s.Delete(id)
		visit(id)
	}
	return found
}

// drop frees sets, which may be nil, whose members are accounted for elsewhere.
func (b *Board) drop(sets ...*zset.Set) {
	for _, s := range sets {
		if s != nil {
			b.names.Drop(s)
		}
	}
}

// depart frees a set, which may be nil, and in time the names that only it had.
func (b *Board) depart(s *zset.Set) {
	if s != nil {
		b.departed = append(b.departed, s)
	}
}
