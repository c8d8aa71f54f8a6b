package board

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/value/zset"
)

// A League is how members are put in cohorts, and moved between divisions.
type League struct {
	Period                             string // the name of a view
	Cohort, Divisions, Promote, Demote int
}

// Limits on a league.
const (
	MaxCohort    = 10_000
	MaxDivisions = 1000
)

const leagueDimension = "league"

// A league is the divisions of a board's members.
//
// Closing a period only clones its cohorts, as a result. A member's division is then what the latest
// result that has it says, or else its standing. Maintain writes a result into the standings once
// the trusted time has passed it, so undoing a jump has only to drop the results since.
type league struct {
	intakes   []intake // by division, for the running period
	standings paged.Array[standing]
	results   []result // oldest first
}

// An intake is the newest cohort of a division, and how many members that has had.
type intake struct{ cohort, members int }

// A standing is a division, and the time before which no period's result changes it. A division of
// 0 reads as 1, and says that nothing is known of the member.
type standing uint64

const divisionBits = 10

func newStanding(division int, since int64) standing {
	return standing(since)<<divisionBits | standing(division)
}

func (s standing) division() int { return int(s % (1 << divisionBits)) }
func (s standing) since() int64  { return int64(s >> divisionBits) }

// A result is the outcome of a closed period: its cohorts or, from a snapshot, a main ranking that is
// scored by the divisions which they led to.
type result struct {
	interval
	sheet
	intakes []intake // as they were at its close; never modified
	written int      // how many of its members are in the standings
}

func newLeague() *league { return &league{standings: dict.MakeColumn[standing]()} }

func (d *Definition) leagueSeries() series { return d.view(d.League.Period).series() }

func (b *Board) isLeagueSlot(s slot) bool {
	return b.def.League != nil && s.series == b.def.leagueSeries()
}

// isRunning reports whether a slot is the league's current period, whose cohorts take events.
func (b *Board) isRunning(s slot) bool { return b.isLeagueSlot(s) && s.bounds.holds(b.clock) }

// hasLeague reports whether a view is one period of the league.
func (b *Board) hasLeague(s *Selection) bool {
	return b.def.League != nil && !s.IsVoters() && !s.isRange && s.view.name == b.def.League.Period
}

// runningSlot returns the league's current period.
func (b *Board) runningSlot() slot {
	n := b.line.index(b.def.leagueSeries())
	return b.periodSlot(n, b.line.grids[n].current())
}

func (l *league) standingOf(id zset.ID) standing {
	if !l.standings.Has(id) {
		return 0
	}
	return *l.standings.At(id)
}

func (l *league) setStanding(id zset.ID, s standing) {
	if s != l.standingOf(id) {
		*l.standings.Extend(id) = s
	}
}

// parseCohort reads a name such as "1-17".
func parseCohort(name []byte) (division, number int) {
	first, second, _ := bytes.Cut(name, []byte("-"))
	division, _ = strconv.Atoi(string(first))
	number, _ = strconv.Atoi(string(second))
	return min(max(division, 1), MaxDivisions), number
}

// outcome returns the division that a result gives a member, or 0 if it gives none.
func (b *Board) outcome(r *result, id zset.ID) int {
	if b.rare.league.standingOf(id).since() > r.start {
		return 0
	}
	if e, found := r.set.Get(id); found {
		return int(e.Score)
	}
	cohort, found := r.cohortOf(id)
	if !found {
		return 0
	}
	set, rules := r.setAt(cohort), b.def.League
	ahead, _ := set.Rank(id)
	if !b.def.Ascending {
		ahead = set.Len() - 1 - ahead
	}
	division, _ := parseCohort(cohort.Group)
	switch {
	case ahead < rules.Promote:
		return min(division+1, rules.Divisions)
	case ahead >= rules.Cohort-rules.Demote:
		return max(division-1, 1)
	}
	return division
}

// divisionAfter returns a member's division after some of the results.
func (b *Board) divisionAfter(results []result, id zset.ID) int {
	for i := range slices.Backward(results) {
		if division := b.outcome(&results[i], id); division > 0 {
			return division
		}
	}
	return max(b.rare.league.standingOf(id).division(), 1)
}

func (b *Board) divisionOf(id zset.ID) int { return b.divisionAfter(b.rare.league.results, id) }

// cohortOf returns a place that is valid until the sheet changes.
func (s *sheet) cohortOf(id zset.ID) (_ Place, found bool) {
	if p := s.partition(leagueDimension); p != nil {
		if cohort, found := p.members.first(id); found {
			return p.place(cohort), true
		}
	}
	return Place{}, false
}

func (b *Board) isInRunningCohort(id zset.ID) bool {
	_, found := b.sheetOf(b.bucketIn(b.runningSlot()), id).cohortOf(id)
	return found
}

// enrol returns a member's cohort in the running period, whose sheet this is. If it has none, it must
// be given an entry in the one that is returned.
func (b *Board) enrol(s *sheet, id zset.ID) Place {
	if cohort, found := s.cohortOf(id); found {
		return cohort
	}
	division := b.divisionOf(id)
	in := b.rare.league.intakeOf(division)
	if in.cohort == 0 || in.members >= b.def.League.Cohort {
		*in = intake{cohort: in.cohort + 1}
	}
	in.members++
	return Place{leagueDimension, fmt.Appendf(nil, "%d-%d", division, in.cohort)}
}

func (l *league) intakeOf(division int) *intake {
	for len(l.intakes) < division {
		l.intakes = append(l.intakes, intake{})
	}
	return &l.intakes[division-1]
}

// closeLeague ends the running period, if a timeline that is about to be set has another.
func (b *Board) closeLeague(line *timeline) {
	s, l := b.runningSlot(), b.rare.league
	if line.gridOf(s.series).current() == s.bounds {
		return
	}
	if l.intakes == nil {
		return
	}
	r := result{interval: s.bounds, intakes: l.intakes}
	if cohorts := b.bucketIn(s).partition(leagueDimension); cohorts != nil {
		r.sheet = cohorts.clone().asSheet()
	}
	l.results, l.intakes = append(l.results, r), nil
	b.freeAt = min(b.freeAt, r.end)
}

// dueAt returns the trusted time from which writeResult has work. It also takes nil.
func (l *league) dueAt() int64 {
	if l == nil || len(l.results) == 0 {
		return forever
	}
	return l.results[0].end
}

// writeResult does a step of writing the oldest result into the standings.
func (b *Board) writeResult() {
	l := b.rare.league
	r := &l.results[0]
	to := min(r.written+4*step, r.len())
	r.eachMember(r.written, to, func(id zset.ID) {
		if division := b.outcome(r, id); division > 0 && division != max(l.standingOf(id).division(), 1) {
			l.setStanding(id, newStanding(division, r.end))
		}
	})
	r.written = to
	if to == r.len() {
		b.depart(r.sheet)
		l.results = slices.Delete(l.results, 0, 1)
	}
}

// trustedResults splits the results, and returns the start of the first period that is not among the trusted.
func (b *Board) trustedResults() (trusted, doubtful []result, doubtfulFrom int64) {
	results := b.rare.league.results
	if i := slices.IndexFunc(results, func(r result) bool { return r.end > b.trusted }); i >= 0 {
		return results[:i], results[i:], results[i].start
	}
	return results, nil, b.runningSlot().start
}

// storedStanding returns what a member's standing comes to once the trusted results are written. It is 0
// where that is as for a member who has never played.
func (b *Board) storedStanding(id zset.ID) standing {
	trusted, _, doubtfulFrom := b.trustedResults()
	if s := b.rare.league.standingOf(id); s.since() > doubtfulFrom && s.division() > 0 {
		return s
	}
	if division := b.divisionAfter(trusted, id); division > 1 {
		return newStanding(division, 0)
	}
	return 0
}

// needsName reports whether the league has to keep a member that is in no view.
func (b *Board) needsName(id zset.ID) bool {
	l := b.rare.league
	return l != nil && (b.storedStanding(id) != 0 || slices.ContainsFunc(l.results, func(r result) bool { return r.has(id) }))
}

// hasDivision reports whether the league knows anything of a member.
func (b *Board) hasDivision(id zset.ID) bool {
	if b.rare.league == nil {
		return false
	}
	_, doubtful, _ := b.trustedResults()
	return b.storedStanding(id) != 0 || slices.ContainsFunc(doubtful, func(r result) bool { return b.outcome(&r, id) > 0 })
}

// clearDivision makes a member one who has never played.
func (b *Board) clearDivision(id zset.ID) {
	if l := b.rare.league; l != nil {
		l.setStanding(id, newStanding(0, b.runningSlot().start))
	}
}

var errNoLeague = errors.New("the board has no league: declare one with LEAGUE in RANK.CREATE")

// Division returns that of a member's next cohort, as far as it is known.
func (b *Board) Division(member []byte) (int, error) {
	if b.def.League == nil {
		return 0, errNoLeague
	}
	if id, found := b.names.Find(member); found {
		return b.divisionOf(id), nil
	}
	return 1, nil
}

// SetDivision sets it, whatever becomes of a cohort that the member is in.
func (b *Board) SetDivision(member []byte, division int64) error {
	if b.def.League == nil {
		return errNoLeague
	}
	if division < 1 || division > int64(b.def.League.Divisions) {
		return fmt.Errorf("the league has the divisions 1 to %d, and no division %d", b.def.League.Divisions, division)
	}
	b.setDivision(member, int(division))
	return nil
}

// setDivision is the operation.
func (b *Board) setDivision(member []byte, division int) {
	b.note(opDivision, member).Uint(uint64(division))
	b.assignDivision(b.reserveName(member), division)
}

func (b *Board) assignDivision(id zset.ID, division int) {
	running := b.runningSlot().bounds
	since := running.start
	if b.isInRunningCohort(id) {
		since = running.end
	}
	b.rare.league.setStanding(id, newStanding(division, since))
}

// trimStandings drops the times that no longer matter, as a snapshot does, before a clock that goes
// back makes them matter again. The trusted results must have been written.
func (b *Board) trimStandings() {
	l := b.rare.league
	_, _, doubtfulFrom := b.trustedResults()
	for id := range b.names.All {
		if s := l.standingOf(id); s.since() <= doubtfulFrom {
			l.setStanding(id, newStanding(s.division(), 0))
		}
	}
}

// reopenLeague follows the clock back into an earlier period, before any later ones are merged into that.
func (b *Board) reopenLeague() {
	s, l := b.runningSlot(), b.rare.league
	l.countIntakes(b.bucketIn(s))
	l.results = slices.DeleteFunc(l.results, func(r result) bool {
		if r.start == s.start {
			l.intakes = slices.Clone(r.intakes)
		}
		if r.end > b.clock {
			b.depart(r.sheet)
		}
		return r.end > b.clock
	})
	for id := range b.names.All {
		switch old := l.standingOf(id); {
		case old.since() <= s.start:
		case old.division() == 0:
			b.clearDivision(id)
		default:
			b.assignDivision(id, old.division())
		}
	}
}

// countIntakes works them out from the cohorts, for a period whose result has long gone.
func (l *league) countIntakes(k *bucket) {
	l.intakes = nil
	for _, sheet := range k.sheets() {
		for p, set := range sheet.sets {
			if p.Dimension != leagueDimension {
				continue
			}
			division, number := parseCohort(p.Group)
			if in := l.intakeOf(division); number > in.cohort {
				*in = intake{number, set.Len()}
			} else if number == in.cohort {
				in.members += set.Len()
			}
		}
	}
}

func (l *league) clone() *league {
	if l == nil {
		return nil
	}
	c := &league{slices.Clone(l.intakes), l.standings.Clone(), slices.Clone(l.results)}
	for i := range c.results {
		c.results[i].sheet = l.results[i].clone()
	}
	return c
}

func (l *league) release() {
	if l != nil {
		l.standings.Release()
		for i := range l.results {
			l.results[i].release()
		}
	}
}

func (l *league) size() int {
	if l == nil {
		return 0
	}
	return paged.SizeOf(l) + paged.SliceSize(l.intakes) + l.standings.Size() + paged.SliceSize(l.results)
}
