package boardtest

import (
	"maps"
	"slices"
)

const (
	noTime   = int64(0) // a write without AT
	maxAhead = 5 * aMinute
)

// A write holds the arguments of an event or a vote.
type write struct {
	member   string
	value    float64
	at       int64
	id       string
	tiebreak int64
	meta     *string
}

// An outcome is what becomes of an event.
type outcome int

const (
	ignored outcome = iota
	counted
	rejected
)

func (m *model) assignTime() stamp {
	m.turns++
	return stamp{m.now, m.turns}
}

// admit makes the checks that events and votes share, and resolves the time.
func (m *model) admit(w write) (stamp, outcome) {
	_, duplicate := m.ids[pair{w.member, w.id}]
	switch {
	case duplicate || m.banned[w.member]:
		return stamp{}, ignored
	case w.at > m.now+maxAhead:
		return stamp{}, rejected
	case w.at == noTime || w.at > m.now:
		return m.assignTime(), counted
	}
	return stamp{ms: w.at}, counted
}

func (m *model) remember(w write) {
	if w.id != "" {
		m.ids[pair{w.member, w.id}] = m.now
	}
}

// takers lists the buckets that take an event of time t.
func (m *model) takers(t int64) []bucket {
	return slices.DeleteFunc(m.buckets(), func(b bucket) bool {
		bounds := m.bounds(b)
		return t < bounds.start || t >= bounds.end || bounds.end <= m.finalUpTo || b == trending && !m.isTrending(t)
	})
}

func (m *model) count(e event) {
	for _, b := range m.takers(e.at.ms) {
		m.record(b, e)
	}
}

func (m *model) add(w write) outcome {
	at, result := m.admit(w)
	if result != counted {
		return result
	}
	if len(m.takers(at.ms)) == 0 {
		return rejected
	}
	m.count(event{member: w.member, value: w.value, at: at, tiebreak: w.tiebreak})
	m.remember(w)
	if w.meta != nil {
		m.setMeta(w.member, *w.meta)
	}
	return counted
}

func (m *model) vote(w write, voter string, on bool) outcome {
	at, result := m.admit(w)
	if result != counted {
		return result
	}
	last := m.votes[pair{w.member, voter}]
	given := at.turn == 0
	stale := given && (at.ms < last.at.ms || at.ms == last.at.ms && (on || !last.on))
	if stale || !given && on && last.on {
		m.remember(w)
		return ignored
	}
	p := pair{w.member, voter}
	old, open := m.marks[p], m.takers(m.marks[p].at)
	isHeld := false
	for b := range old.in {
		// Only a vote that stands is about to leave the open buckets.
		isOpen := slices.Contains(open, b)
		isHeld = isHeld || b != trending && (isOpen && !last.on || !isOpen && b.name == "")
	}
	if on && !isHeld && len(m.takers(at.ms)) == 0 {
		return rejected
	}
	for _, b := range open {
		if last.on && old.in[b] {
			m.record(b, event{member: w.member, value: -m.voteWeight, at: stamp{ms: old.at}})
			delete(old.in, b)
		}
	}
	switch {
	case on && isHeld:
		m.countVote(p, stamp{ms: old.at})
	case on:
		m.marks[p] = mark{at.ms, map[bucket]bool{}}
		m.countVote(p, at)
	}
	m.votes[pair{w.member, voter}] = vote{on: on, at: at, arrived: m.now}
	m.remember(w)
	return counted
}

// countVote counts a vote in the buckets that take it and do not have it.
func (m *model) countVote(p pair, at stamp) {
	for _, b := range m.takers(at.ms) {
		if !m.marks[p].in[b] {
			m.record(b, event{member: p.member, value: m.voteWeight, at: at})
			m.marks[p].in[b] = true
		}
	}
}

// correct is RANK.SET. It returns how many scores it set.
func (m *model) correct(b bucket, scores []event) int {
	at := m.assignTime()
	if bounds := m.bounds(b); m.now < bounds.start || m.now >= bounds.end {
		at = stamp{ms: min(max(m.now, bounds.start), bounds.end-1)}
	}
	set := 0
	for _, e := range scores {
		if !m.banned[e.member] {
			m.record(b, event{member: e.member, value: e.value, at: at, tiebreak: noTiebreak, correction: true})
			set++
			for p, mark := range m.marks {
				if p.member == e.member {
					delete(mark.in, b)
				}
			}
		}
	}
	return set
}

// erase removes members from the buckets, and returns how many were in any.
func (m *model) erase(buckets []bucket, members ...string) int {
	erased := map[string]bool{}
	for _, b := range buckets {
		for _, member := range members {
			if m.histories[b][member] != nil {
				erased[member] = true
				delete(m.histories[b], member)
			}
		}
	}
	m.dropLapsed()
	return len(erased)
}

// ban reports whether it changed anything.
func (m *model) ban(member string, on bool) bool {
	was := m.banned[member]
	m.banned[member] = on
	if on {
		m.erase(m.buckets(), member)
	}
	return was != on
}

// setMeta reports whether the member is in any view.
func (m *model) setMeta(member, meta string) bool {
	delete(m.meta, member)
	if m.has(member) && meta != "" {
		m.meta[member] = meta
	}
	return m.has(member)
}

// alter changes the definition, and fills the buckets that are new.
func (m *model) alter(change func(*definition)) {
	before := *m
	m.keep, m.spans, m.windows = maps.Clone(m.keep), maps.Clone(m.spans), slices.Clone(m.windows)
	change(&m.definition)
	for _, b := range m.buckets() {
		if b == trending || before.retains(b) {
			continue
		}
		for _, source := range before.sources(m.bounds(b)) {
			for _, standing := range m.ranking(source) {
				m.record(b, standing)
			}
			for _, mark := range m.marks {
				if mark.in[source] {
					mark.in[b] = true
				}
			}
		}
	}
	m.dropLapsed()
}

// sources returns the periods that a new bucket with these bounds is filled from.
func (m *model) sources(target interval) []bucket {
	var best []bucket
	bestReach := never
	for _, u := range units {
		oldest, used := m.oldest(u)
		if !used {
			continue
		}
		var inside []bucket
		nests := true
		for _, p := range periods(u, oldest, m.current(u)) {
			bounds := m.bounds(p)
			straddles := func(t int64) bool { return t <= m.now && bounds.start < t && t < bounds.end }
			nests = nests && !straddles(target.start) && !straddles(target.end)
			if target.start <= bounds.start && bounds.start < target.end {
				inside = append(inside, p)
			}
		}
		if reach := max(m.start(u, oldest), target.start); nests && reach <= bestReach {
			best, bestReach = inside, reach
		}
	}
	return best
}
