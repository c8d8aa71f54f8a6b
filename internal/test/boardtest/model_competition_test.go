package boardtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

func (m *model) isSealed(b bucket) bool {
	_, sealed := m.seals[b.whole()]
	return sealed
}

// shows reports whether a reader sees the member's entry. Hiding passes over a seal.
func (m *model) shows(b bucket, member string) bool { return !m.hidden[member] || m.isSealed(b) }

// rankingAlone ranks one bucket, in which a placeholder stands where its member did.
func (m *model) rankingAlone(shown string, b bucket) []event {
	standings := m.rankingWith(shown, b)
	if m.isSealed(b) {
		for i, e := range standings {
			standings[i].sortsAs = m.histories[b][e.member][0].sortsAs
		}
		slices.SortFunc(standings, m.compare)
	}
	return standings
}

// seal reports whether this call, or one with its ID, is the one that sealed the bucket.
func (m *model) seal(b bucket, id string) bool {
	if m.isSealed(b) {
		return id != "" && id == m.seals[b]
	}
	m.seals[b] = id
	for _, share := range append(m.shares(b), b) {
		maps.DeleteFunc(m.histories[share], func(member string, _ []event) bool { return m.hidden[member] })
		for member := range m.histories[share] {
			m.wasSealed[member] = true
		}
	}
	m.dropLapsed()
	return true
}

func sortedNames(set map[string]bool) []string { return slices.Sorted(maps.Keys(set)) }

// forget reports whether the board had the name.
func (m *model) forget(member string) bool {
	had := m.has(member) || m.banned[member] || m.hidden[member] || m.division(member) > 1
	delete(m.banned, member)
	delete(m.hidden, member)
	delete(m.wasSealed, member)
	m.remove(member)
	if m.has(member) {
		m.placeholders++
	}
	for b, histories := range m.histories {
		if histories[member] != nil {
			e := m.standing(b, member)
			e.member, e.sortsAs, e.detail = placeholder(m.placeholders), member, ""
			delete(histories, member)
			m.record(b, e)
		}
	}
	return had
}

// maySkipPlaceholder reports whether forgetting the member could use up a number on a
// sealed period that has lapsed, and that the server has yet to free.
func (m *model) maySkipPlaceholder(member string) bool {
	for b, histories := range m.histories {
		if m.isSealed(b) && histories[member] != nil {
			return false
		}
	}
	return m.wasSealed[member]
}

func placeholder(n int) string { return fmt.Sprintf("(forgotten %d)", n) }

// merge is RANK.MERGE.
func (m *model) merge(from, into string) outcome {
	isBarred := func(member string) bool { return m.banned[member] || m.hidden[member] }
	if from == into || isBarred(from) || isBarred(into) || len(m.voters(from)) > 0 && len(m.voters(into)) > 0 {
		return rejected
	}
	var sources []bucket
	for b, histories := range m.histories {
		if histories[from] != nil && !m.isSealed(b) {
			sources = append(sources, b)
		}
	}
	if len(sources) == 0 && (m.division(from) == 1 || m.division(into) > 1 || m.isInRunningCohort(into)) {
		return ignored
	}
	m.mergeDivisions(from, into)
	for _, b := range sources {
		m.mergeEntry(b, from, into)
	}
	if len(sources) > 0 {
		m.mergeVotes(from, into)
		m.setMeta(into, cmp.Or(m.meta[into], m.meta[from]))
	}
	m.clearDivision(from)
	m.erase(m.buckets(), from)
	return counted
}

// sharesVoter reports whether a merge would leave one voter with two marks, where the
// model has room for one.
func (m *model) sharesVoter(from, into string) bool {
	for p, mark := range m.marksOf(from) {
		heir := pair{into, p.other}
		if len(mark.in) > 0 || m.votes[p].on {
			if !m.votes[p].on && m.votes[heir].on || !m.votes[heir].on && len(m.marks[heir].in) > 0 {
				return true
			}
		}
	}
	return false
}

func (m *model) mergeDivisions(from, into string) {
	if !m.hasLeague() || m.isInRunningCohort(into) {
		return
	}
	if m.division(into) == 1 {
		m.promotions[into], m.pinned[into] = m.promotions[from], m.pinned[from]
		return
	}
	for _, cohort := range m.holders(m.running(), leagueDimension, from) {
		m.pinned[into] = m.pinned[into] || cohort.group.division() != m.division(into)
	}
}

func (m *model) mergeEntry(b bucket, from, into string) {
	target, history := b, []event{m.standing(b, from)}
	if b == trending {
		history = m.histories[b][from] // each event decays from its own time
	}
	if cohorts := m.holders(b.whole(), leagueDimension, into); b.isCohort() && len(cohorts) > 0 {
		target = cohorts[0]
		m.moveMarks(from, b, target)
	}
	for _, e := range history {
		e.member = into
		m.record(target, e)
	}
}

func (m *model) mergeVotes(from, into string) {
	for p, mark := range m.marksOf(from) {
		heir := pair{into, p.other}
		maps.DeleteFunc(mark.in, func(b bucket, _ bool) bool { return m.isSealed(b) })
		if m.votes[p].on {
			m.votes[heir], m.marks[heir] = m.votes[p], mark
		} else if !m.votes[heir].on && len(m.marks[heir].in) == 0 {
			m.marks[heir] = mark
		}
	}
	m.dropVotes(func(p pair) bool { return p.member == from })
}
