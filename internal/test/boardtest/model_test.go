package boardtest

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	never             = int64(math.MaxInt64 / 2)
	noTiebreak        = int64(math.MaxInt64)
	trendingHalfLives = 40 // how long trending remembers a member
)

// rules say how a board scores and orders its members.
type rules struct{ mode, order, ties string }

// A stamp is an event's time. Its turn orders the times that the server assigns,
// and is 0 for a time that the client gave.
type stamp struct{ ms, turn int64 }

func (s stamp) compare(o stamp) int {
	return cmp.Or(cmp.Compare(s.ms, o.ms), cmp.Compare(s.turn, o.turn))
}

// An event is one line of a history. A standing is an event too: the one that
// would have the effect of the whole history.
type event struct {
	member     string
	value      float64
	at         stamp
	tiebreak   int64
	detail     string
	correction bool   // it sets the score
	keepsTime  bool   // it was sent with CORRECT
	sortsAs    string // the name that a placeholder replaced
}

// A bucket is period index of a unit, or else the span, "all" or "trending" of that name.
// With a group, it is that group's share of one.
type bucket struct {
	name  string
	unit  unit
	index int
	group group
}

var all, trending = bucket{name: "all"}, bucket{name: "trending"}

type window struct {
	unit   unit
	length int
}

type interval struct{ start, end int64 }

// A pair is a member and one of its IDs or voters.
type pair struct{ member, other string }

type vote struct {
	on      bool
	at      stamp
	arrived int64
}

// A mark is the event that a voter's vote was counted as, and the buckets that have it.
type mark struct {
	at int64
	in map[bucket]bool
}

// A definition is what RANK.CREATE and RANK.ALTER declare.
type definition struct {
	rules
	*calendar
	keep        map[unit]int
	windows     []window
	spans       map[string]interval
	hasAll      bool
	halfLife    int64 // 0 without a trending view
	late, dedup int64
	voteWeight  float64
	dimensions  []string
	league      league
}

// A model is a board as the manual describes it.
type model struct {
	definition

	now       int64 // the latest time that the board has seen
	turns     int64 // how many times it has assigned
	finalUpTo int64 // what ends by then is final

	histories map[bucket]map[string][]event
	ids       map[pair]int64 // when each arrived
	votes     map[pair]vote
	marks     map[pair]mark
	meta      map[string]string
	banned    map[string]bool

	hidden, bannedVoters map[string]bool
	seals                map[bucket]string // the ID of each, if any
	wasSealed            map[string]bool   // who has been in a sealed bucket since it was last forgotten
	placeholders         int

	promotions map[string]int  // how many divisions each member is above the first
	placed     map[int]int     // how many members each division has had in the running period
	pinned     map[string]bool // who the running period will not move
}

func newModel(d definition, now int64) *model {
	m := &model{
		definition: d,
		histories:  map[bucket]map[string][]event{},
		ids:        map[pair]int64{},
		votes:      map[pair]vote{},
		marks:      map[pair]mark{},
		meta:       map[string]string{},
		banned:     map[string]bool{},

		hidden:       map[string]bool{},
		bannedVoters: map[string]bool{},
		wasSealed:    map[string]bool{},
		seals:        map[bucket]string{},

		promotions: map[string]int{},
		placed:     map[int]int{},
		pinned:     map[string]bool{},
	}
	m.now = now
	m.dropLapsed()
	return m
}

// see shows the board a reading of the clock.
func (m *model) see(clock int64) {
	if m.hasLeague() && clock >= m.bounds(m.running()).end {
		m.closeCohorts()
	}
	m.now = max(m.now, clock)
	m.dropLapsed()
}

// dropLapsed drops whatever the time and the definition no longer keep.
func (m *model) dropLapsed() {
	m.finalUpTo = max(m.finalUpTo, m.now-m.late)
	retained := setOf(m.buckets())
	maps.DeleteFunc(m.seals, func(b bucket, _ string) bool { return !retained[b] })
	maps.DeleteFunc(m.histories, func(b bucket, histories map[string][]event) bool {
		return len(histories) == 0 || !retained[b.whole()] || !m.knows(b.group)
	})
	maps.DeleteFunc(m.histories[trending], func(_ string, history []event) bool {
		return !slices.ContainsFunc(history, func(e event) bool { return m.isTrending(e.at.ms) })
	})
	maps.DeleteFunc(m.ids, func(_ pair, arrived int64) bool { return m.now >= arrived+m.dedup })
	maps.DeleteFunc(m.meta, func(member, _ string) bool { return !m.has(member) })
	maps.DeleteFunc(m.marks, func(p pair, _ mark) bool { return !m.has(p.member) })
	for p, mark := range m.marks {
		maps.DeleteFunc(mark.in, func(b bucket, _ bool) bool { return m.histories[b][p.member] == nil })
	}
	maps.DeleteFunc(m.votes, func(p pair, v vote) bool {
		if v.on {
			return !m.has(p.member)
		}
		return m.now >= v.arrived+m.dedup
	})
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, item := range list {
		set[item] = true
	}
	return set
}

func (m *model) isTrending(t int64) bool { return m.now-t < trendingHalfLives*m.halfLife }

// current returns the number of the running period.
func (m *model) current(u unit) int { return m.index(u, m.now) }

// oldest returns the number of the first retained period, if the unit has any.
func (m *model) oldest(u unit) (int, bool) {
	closed, used := m.keep[u]
	for _, w := range m.windows {
		if w.unit == u {
			closed, used = max(closed, w.length-1), true
		}
	}
	return m.current(u) - closed, used
}

// buckets lists every bucket that is retained.
func (m *model) buckets() []bucket {
	var list []bucket
	for _, u := range units {
		if oldest, used := m.oldest(u); used {
			list = append(list, periods(u, oldest, m.current(u))...)
		}
	}
	for name := range m.spans {
		list = append(list, bucket{name: name})
	}
	if m.hasAll {
		list = append(list, all)
	}
	if m.halfLife > 0 {
		list = append(list, trending)
	}
	return list
}

func (m *model) retains(b bucket) bool { return slices.Contains(m.buckets(), b) }

func periods(u unit, first, last int) []bucket {
	var list []bucket
	for i := first; i <= last; i++ {
		list = append(list, bucket{unit: u, index: i})
	}
	return list
}

// isFinal reports whether the bucket is past taking ordinary events.
func (m *model) isFinal(b bucket) bool { return m.bounds(b).end <= m.finalUpTo || m.isSealed(b) }

func (m *model) bounds(b bucket) interval {
	switch {
	case b.whole() == all || b == trending:
		return interval{-never, never}
	case b.name != "":
		return m.spans[b.name]
	}
	return interval{m.start(b.unit, b.index), m.start(b.unit, b.index+1)}
}

// has reports whether the member is in any view, or would be if it were not hidden.
func (m *model) has(member string) bool {
	for _, histories := range m.histories {
		if histories[member] != nil {
			return true
		}
	}
	return false
}

func (m *model) record(b bucket, e event) {
	if m.histories[b] == nil {
		m.histories[b] = map[string][]event{}
	}
	e.keepsTime = e.keepsTime && m.histories[b][e.member] != nil
	m.histories[b][e.member] = append(m.histories[b][e.member], e)
}

// ranking merges the buckets as a window or a range does, and returns the standings
// in the board's order.
func (m *model) ranking(buckets ...bucket) []event { return m.rankingWith(nobody, buckets...) }

const nobody = "nobody"

// rankingWith is ranking as if one member were not hidden.
func (m *model) rankingWith(shown string, buckets ...bucket) []event {
	parts := map[string][]event{}
	for _, b := range buckets {
		for member := range m.histories[b] {
			if member == shown || m.shows(b, member) {
				parts[member] = append(parts[member], m.standing(b, member))
			}
		}
	}
	standings := make([]event, 0, len(parts))
	for _, history := range parts {
		standings = append(standings, m.replay(history))
	}
	slices.SortFunc(standings, m.compare)
	return standings
}

// standing is what a member's history brings to a merge.
func (m *model) standing(b bucket, member string) event {
	standing := m.replay(m.histories[b][member])
	standing.sortsAs = ""
	return standing
}

// replay returns the standing that a history comes to.
func (r rules) replay(history []event) event {
	standing := history[0]
	for _, e := range history[1:] {
		switch {
		case e.correction:
			if e.value != standing.value {
				standing.detail = ""
			}
			standing.value = e.value
		case r.mode == "sum":
			standing.value += e.value
			if !e.keepsTime && e.at.compare(standing.at) > 0 {
				standing.at = e.at
			}
		case r.mode == "best" && r.compare(e, standing) < 0,
			r.mode == "latest" && e.at.compare(standing.at) >= 0:
			standing = e
		}
	}
	standing.correction = false
	return standing
}

// compare is negative if a ranks ahead of b.
func (r rules) compare(a, b event) int {
	byScore, byMember := cmp.Compare(a.value, b.value), strings.Compare(cmp.Or(a.sortsAs, a.member), cmp.Or(b.sortsAs, b.member))
	if r.order == "desc" {
		byScore, byMember = -byScore, -byMember
	}
	var byRule int
	switch r.ties {
	case "first":
		byRule = a.at.compare(b.at)
	case "tiebreak":
		byRule = cmp.Compare(a.tiebreak, b.tiebreak)
	}
	return cmp.Or(byScore, byRule, byMember)
}

// voters returns a member's voters, the latest first.
func (m *model) voters(member string) []event {
	var list []event
	for p, v := range m.votes {
		if p.member == member && v.on {
			list = append(list, event{member: p.other, value: float64(v.at.ms), at: v.at})
		}
	}
	slices.SortFunc(list, func(a, b event) int { return cmp.Or(b.at.compare(a.at), strings.Compare(b.member, a.member)) })
	return list
}

// decayed returns a member's trending score, and how far rounding may take it.
func (m *model) decayed(member string) (score, tolerance float64) {
	for _, e := range m.histories[trending][member] {
		worth := e.value * math.Exp2(float64(e.at.ms-m.now)/float64(m.halfLife))
		score += worth
		// The times that the server assigns may be up to a millisecond later.
		tolerance += math.Abs(worth) * (1e-9 + 1/float64(m.halfLife))
	}
	return score, tolerance
}
