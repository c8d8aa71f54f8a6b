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
	groups   []group
	detail   string
	correct  bool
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

// takers lists the whole buckets that take an event of time t.
func (m *model) takers(t int64, evenIfFinal bool) []bucket {
	return slices.DeleteFunc(m.buckets(), func(b bucket) bool {
		bounds := m.bounds(b)
		return t < bounds.start || t >= bounds.end || m.isSealed(b) || m.isFinal(b) && !evenIfFinal || b == trending && !m.isTrending(t)
	})
}

// destinations lists the takers with their groups. It may put the member in a cohort.
func (m *model) destinations(w write, t int64) []bucket {
	var list []bucket
	for _, b := range m.takers(t, w.correct) {
		list = append(list, b)
		for _, g := range w.groups {
			if b != trending {
				list = append(list, b.in(g))
			}
		}
		if m.isRunning(b) {
			list = append(list, m.join(w.member))
		}
	}
	return list
}

func (m *model) add(w write) outcome {
	at, result := m.admit(w)
	if result != counted {
		return result
	}
	destinations := m.destinations(w, at.ms)
	if len(destinations) == 0 {
		return rejected
	}
	for _, b := range destinations {
		m.record(b, event{member: w.member, value: w.value, at: at, tiebreak: w.tiebreak, detail: w.detail, keepsTime: w.correct})
	}
	m.remember(w)
	if w.meta != nil {
		m.setMeta(w.member, *w.meta)
	}
	return counted
}

// canCorrect reports whether RANK.SET or RANK.REPLACE may set these scores.
func (m *model) canCorrect(b bucket, scores []event) bool {
	isStranger := func(e event) bool { return b.isCohort() && !m.banned[e.member] && m.histories[b][e.member] == nil }
	return !m.isSealed(b) && !slices.ContainsFunc(scores, isStranger)
}

// correct is RANK.SET. It returns how many scores it set.
func (m *model) correct(b bucket, scores []event) int {
	at := m.assignTime()
	if bounds := m.bounds(b); m.now < bounds.start || m.now >= bounds.end {
		at = stamp{ms: min(max(m.now, bounds.start), bounds.end-1)}
	}
	set := 0
	for _, e := range scores {
		if m.banned[e.member] {
			continue
		}
		set++
		targets := []bucket{b}
		switch {
		case m.isRunning(b):
			targets = append(targets, m.join(e.member))
		case b == b.whole():
			targets = append(targets, m.holders(b, leagueDimension, e.member)...)
		}
		for _, target := range targets {
			m.record(target, event{member: e.member, value: e.value, at: at, tiebreak: noTiebreak, correction: true})
			for _, mark := range m.marksOf(e.member) {
				delete(mark.in, target)
			}
		}
	}
	return set
}

// replace is RANK.REPLACE. It returns how many scores it set.
func (m *model) replace(b bucket, scores []event) int {
	slices.SortFunc(scores, rules{order: "asc"}.compare)
	set := m.correct(b, scores)
	var others []string
	for _, share := range append(m.shares(b), b) {
		others = slices.AppendSeq(others, maps.Keys(m.histories[share]))
	}
	others = slices.DeleteFunc(others, func(member string) bool { return find(scores, member) >= 0 && !m.banned[member] })
	m.erase([]bucket{b}, others...)
	return set
}

// erase removes members from the buckets and their groups, unless they are sealed.
// It returns how many were in any.
func (m *model) erase(buckets []bucket, members ...string) int {
	named, erased := setOf(buckets), map[string]bool{}
	for b, histories := range m.histories {
		if m.isSealed(b) || !named[b] && !named[b.whole()] {
			continue
		}
		for _, member := range members {
			if histories[member] != nil {
				erased[member] = true
				delete(histories, member)
			}
		}
	}
	m.dropLapsed()
	return len(erased)
}

// remove is RANK.REM on the whole board.
func (m *model) remove(members ...string) int {
	for _, member := range members {
		delete(m.meta, member)
		m.clearDivision(member)
		m.dropVotes(func(p pair) bool { return p.member == member })
	}
	return m.erase(m.buckets(), members...)
}

// ban reports whether it changed anything.
func (m *model) ban(member string, on bool) bool {
	if on && !m.banned[member] {
		m.remove(member)
	}
	return toggle(m.banned, member, on)
}

// toggle puts a name in a set or takes it out, and reports whether that changed it.
func toggle(set map[string]bool, name string, on bool) bool {
	was := set[name]
	delete(set, name)
	if on {
		set[name] = true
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
	m.dimensions = slices.Clone(m.dimensions)
	change(&m.definition)
	for _, b := range m.buckets() {
		if b == trending || before.retains(b) {
			continue
		}
		for _, source := range before.sources(m.bounds(b)) {
			for _, share := range append(m.shares(source), source) {
				if !share.isCohort() {
					m.fill(b.in(share.group), share)
				}
			}
		}
	}
	m.dropLapsed()
}

func (m *model) fill(b, source bucket) {
	for member := range m.histories[source] {
		if !m.banned[member] {
			m.record(b, m.standing(source, member))
		}
	}
	for _, mark := range m.marks {
		if mark.in[source] {
			mark.in[b] = true
		}
	}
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
