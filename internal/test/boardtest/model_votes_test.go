package boardtest

import (
	"maps"
	"slices"
)

func (m *model) vote(w write, voter string, on bool) outcome {
	if m.bannedVoters[voter] {
		return ignored
	}
	at, result := m.admit(w)
	if result != counted {
		return result
	}
	p := pair{w.member, voter}
	last, given := m.votes[p], at.turn == 0
	stale := given && (at.ms < last.at.ms || at.ms == last.at.ms && (on || !last.on))
	if stale || !given && on && last.on {
		m.remember(w)
		return ignored
	}
	isHeld := m.isHeld(p)
	if on && !isHeld && len(m.takers(at.ms, false)) == 0 {
		return rejected
	}
	m.takeBack(p)
	switch {
	case on && isHeld:
		m.countVote(w, p, stamp{ms: m.marks[p].at})
	case on:
		m.marks[p] = mark{at.ms, map[bucket]bool{}}
		m.countVote(w, p, at)
	}
	m.votes[p] = vote{on: on, at: at, arrived: m.now}
	m.remember(w)
	return counted
}

// isHeld reports whether a vote stays where a new one could be counted beside it.
func (m *model) isHeld(p pair) bool {
	open := m.takers(m.marks[p].at, false)
	for b := range m.marks[p].in {
		// Only a vote that stands is about to leave the open buckets.
		isOpen := slices.Contains(open, b.whole())
		if b != trending && !b.isCohort() && (isOpen && !m.votes[p].on || !isOpen && b.name == "") {
			return true
		}
	}
	return false
}

// takeBack takes a vote that stands out of the open buckets that have it.
func (m *model) takeBack(p pair) {
	old := m.marks[p]
	open := m.takers(old.at, false)
	for b := range old.in {
		if m.votes[p].on && slices.Contains(open, b.whole()) && (!b.isCohort() || m.isRunning(b.whole())) {
			m.record(b, event{member: p.member, value: -m.voteWeight, at: stamp{ms: old.at}})
			delete(old.in, b)
		}
	}
}

// countVote counts a vote in the buckets that take it and do not have it.
func (m *model) countVote(w write, p pair, at stamp) {
	for _, b := range m.destinations(w, at.ms) {
		if !m.marks[p].in[b] {
			m.record(b, event{member: p.member, value: m.voteWeight, at: at})
			m.marks[p].in[b] = true
		}
	}
}

func (m *model) marksOf(member string) map[pair]mark {
	marks := map[pair]mark{}
	for p, mark := range m.marks {
		if p.member == member {
			marks[p] = mark
		}
	}
	return marks
}

// dropVotes loses track of votes, and leaves the scores and the OFFs as they are.
func (m *model) dropVotes(drops func(pair) bool) {
	maps.DeleteFunc(m.marks, func(p pair, _ mark) bool { return drops(p) })
	maps.DeleteFunc(m.votes, func(p pair, v vote) bool { return v.on && drops(p) })
}

// banVoter reports whether it changed anything.
func (m *model) banVoter(voter string, on bool) bool {
	for p, v := range m.votes {
		if on && v.on && p.other == voter {
			m.takeBack(p)
			delete(m.votes, p)
		}
	}
	return toggle(m.bannedVoters, voter, on)
}

// forgetVoter reports whether the board had a use for the name.
func (m *model) forgetVoter(voter string) bool {
	had := toggle(m.bannedVoters, voter, false)
	for p, v := range m.votes {
		had = had || p.other == voter && v.on
	}
	for p := range m.marks {
		had = had || p.other == voter && m.isHeld(p)
	}
	m.dropVotes(func(p pair) bool { return p.other == voter })
	return had
}
