package boardtest

import (
	"fmt"
	"strconv"
	"strings"
)

const leagueDimension = "league"

// A league has cohorts of no members if the board has none.
type league struct {
	unit                               unit
	cohort, divisions, promote, demote int
}

func (d *definition) hasLeague() bool { return d.league.cohort > 0 }

func (b bucket) isCohort() bool { return b.group.dimension == leagueDimension }

// running returns the league's period that takes members.
func (m *model) running() bucket {
	return bucket{unit: m.league.unit, index: m.current(m.league.unit)}
}

func (m *model) isRunning(b bucket) bool { return m.hasLeague() && b == m.running() }

func (m *model) division(member string) int { return 1 + m.promotions[member] }

func (m *model) isInRunningCohort(member string) bool {
	return len(m.holders(m.running(), leagueDimension, member)) > 0
}

// join returns the member's running cohort, which it finds a place in if need be.
func (m *model) join(member string) bucket {
	if cohorts := m.holders(m.running(), leagueDimension, member); len(cohorts) > 0 {
		return cohorts[0]
	}
	division := m.division(member)
	number := 1 + m.placed[division]/m.league.cohort
	m.placed[division]++
	return m.running().in(group{leagueDimension, fmt.Sprint(division, "-", number)})
}

func (m *model) setDivision(member string, division int) {
	m.promotions[member], m.pinned[member] = division-1, m.pinned[member] || m.isInRunningCohort(member)
}

func (m *model) clearDivision(member string) {
	delete(m.promotions, member)
	delete(m.pinned, member)
}

// division returns that of a cohort.
func (g group) division() int {
	prefix, _, _ := strings.Cut(g.name, "-")
	return must(strconv.Atoi(prefix))
}

// closeCohorts moves members by the results of the running period.
func (m *model) closeCohorts() {
	for _, g := range m.groupsIn(leagueDimension, []bucket{m.running()}) {
		division := g.division()
		for i, e := range m.ranking(m.running().in(g)) {
			switch rank := i + 1; {
			case m.pinned[e.member]:
			case rank <= m.league.promote:
				m.promotions[e.member] = min(division+1, m.league.divisions) - 1
			case rank > m.league.cohort-m.league.demote:
				m.promotions[e.member] = max(division-1, 1) - 1
			}
		}
	}
	clear(m.placed)
	clear(m.pinned)
}
