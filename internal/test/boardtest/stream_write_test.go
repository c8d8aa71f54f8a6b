package boardtest

import (
	"slices"
	"strconv"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
)

// write draws a write, and applies it to the model.
func (s *stream) write() step {
	if s.chance(12) {
		return s.competitionStep()
	}
	switch n := s.random.IntN(100); {
	case n < 25 && s.mode == "sum":
		return s.voteStep()
	case n < 72:
		return s.addStep()
	case n < 80:
		return s.redisAddStep()
	case n < 87:
		return s.correctStep()
	case n < 91:
		return s.removeStep()
	case n < 93:
		return s.banStep(s.member(), s.chance(20))
	case n < 98:
		return s.metaStep()
	}
	return s.alterStep()
}

// value is mostly one of a few whole numbers, so that ties are common.
func (s *stream) value() float64 {
	if s.chance(15) {
		return pick(s, 0.1, 0.7, -0.3, 1e-9, 123456.789, 1e12)
	}
	return float64(s.random.IntN(6) - 1)
}

// eventTime draws a time for AT, or none.
func (s *stream) eventTime() int64 {
	switch n := s.random.IntN(100); {
	case n < 45:
		return noTime
	case n < 50:
		return s.now + pick(s, 0, 0, 1, maxAhead, maxAhead+1)
	case n < 65: // either side of a boundary, where times also collide
		u := pick(s, units...)
		return s.start(u, s.current(u)-s.random.IntN(2)) - s.random.Int64N(2)
	case n < 90:
		return s.now - s.random.Int64N(2*s.pace)
	}
	return s.now - s.random.Int64N(30*s.pace)
}

// draft draws what events and votes share, and formats the options.
func (s *stream) draft(member string, at int64) (write, resptest.Command) {
	w := write{member: member, at: at, tiebreak: noTiebreak}
	var options resptest.Command
	if at != noTime {
		options = command("AT", pick[any](s, at, time.UnixMilli(at).In(s.zone).Format(time.RFC3339Nano)))
	}
	if s.chance(30) {
		w.id = "id" + strconv.Itoa(s.random.IntN(6))
		options = command(options, "ID", w.id)
	}
	for _, dimension := range s.dimensions {
		if s.chance(75) {
			g := s.group(dimension)
			w.groups, options = append(w.groups, g), command(options, "IN", dimension, g.name)
		}
	}
	return w, options
}

func (s *stream) addStep() step {
	w, options := s.draft(s.member(), s.eventTime())
	w.value = s.value()
	if s.ties == "tiebreak" && s.chance(80) {
		w.tiebreak = s.random.Int64N(5) - 2
		options = command(options, "TIEBREAK", w.tiebreak)
	}
	if s.chance(15) {
		w.meta = new(s.title())
		options = command(options, "META", *w.meta)
	}
	switch {
	case s.mode == "sum" && s.chance(12):
		w.correct, options = true, command(options, "CORRECT")
	case s.mode != "sum" && s.chance(60):
		w.detail = "\x00replay/" + strconv.Itoa(s.random.IntN(1000))
		options = command(options, "DETAIL", w.detail)
	}
	c := command("RANK.ADD", "b", w.member, w.value, options)
	if !s.chance(20) {
		result := s.add(w)
		return step{c, unlessRejected(result, int(result))}
	}

	v := s.atTimesAGroupOf(pick(s, s.keptViews()...))
	rankBefore, _ := place(v.ranking(), w.member)
	result := s.add(w)
	rank, score := place(v.ranking(), w.member)
	return step{command(c, "RETURN", v.key[len("b@"):]), unlessRejected(result, list{int(result), rank, score, rankBefore})}
}

// place returns a member's rank and score, or nils.
func place(ranking []event, member string) (rank, score expectation) {
	if i := find(ranking, member); i >= 0 {
		return i + 1, ranking[i].value
	}
	return nil, nil
}

func find(ranking []event, member string) int {
	return slices.IndexFunc(ranking, func(e event) bool { return e.member == member })
}

func unlessRejected(result outcome, want expectation) expectation {
	if result == rejected {
		return refusal{}
	}
	return want
}

// redisAddStep writes an event with the Redis command that the mode accepts.
func (s *stream) redisAddStep() step {
	w := write{member: s.member(), value: s.value(), tiebreak: noTiebreak}
	first := s.firstView()
	_, before := place(first.ranking(), w.member)
	result := s.add(w)
	_, after := place(first.ranking(), w.member)
	if s.mode == "sum" {
		return step{command("ZINCRBY", "b", w.value, w.member), unlessRejected(result, after)}
	}
	c := command("ZADD", "b")
	if s.mode == "best" && s.chance(50) {
		c = command(c, map[string]string{"desc": "GT", "asc": "LT"}[s.order])
	}
	return step{command(c, w.value, w.member), unlessRejected(result, bit(before == nil && after != nil))}
}

func (s *stream) voteStep() step {
	member, voter := s.member(), s.voter()
	last, known := s.votes[pair{member, voter}]
	at := s.eventTime()
	if known && s.chance(20) {
		at = last.at.ms + pick[int64](s, -1, 0, 0, 1)
	}
	w, options := s.draft(member, at)
	choice := pick(s, "", "ON", "OFF", "TOGGLE")
	if choice != "" {
		options = command(choice, options)
	}
	result := s.vote(w, voter, choice != "OFF" && (choice != "TOGGLE" || !last.on))
	want := list{bit(s.votes[pair{member, voter}].on), len(s.voters(member))}
	return step{command("RANK.VOTE", "b", member, voter, options), unlessRejected(result, want)}
}

// voter draws a name, one of which a member has too.
func (s *stream) voter() string { return pick(s, "v0", "v1", "v2", "m:1") }

// correctable draws a view of one bucket, often the league's.
func (s *stream) correctable() view {
	if s.hasLeague() && s.chance(20) {
		return s.atTimesAGroupOf(s.periodView(s.league.unit, s.random.IntN(min(2, s.keep[s.league.unit]+1)), false))
	}
	return s.atTimesAGroupOf(pick(s, s.bucketViews()...))
}

// toCorrect draws some members. For a cohort, they are mostly its own.
func (s *stream) toCorrect(v view) []string {
	if own := v.ranking(); v.buckets[0].isCohort() && len(own) > 0 && s.chance(80) {
		return []string{pick(s, own...).member}
	}
	return s.someMembers(4)
}

func (s *stream) correctStep() step {
	v := s.correctable()
	c := command("RANK.SET", v.key)
	var scores []event
	for _, member := range s.toCorrect(v) {
		e := event{member: member, value: s.value()}
		c, scores = command(c, e.member, e.value), append(scores, e)
	}
	if !s.canCorrect(v.buckets[0], scores) {
		return step{c, refusal{}}
	}
	return step{c, s.correct(v.buckets[0], scores)}
}

// replaceSteps replace a period with a sorted set that lasts no longer than they do.
func (s *stream) replaceSteps() []step {
	v := s.correctable()
	members := s.toCorrect(v)
	fill := command("ZADD", "source")
	var scores []event
	for _, member := range members {
		e := event{member: member, value: s.value()}
		fill, scores = command(fill, e.value, e.member), append(scores, e)
	}
	var set expectation = refusal{}
	if s.canCorrect(v.buckets[0], scores) {
		set = s.replace(v.buckets[0], scores)
	}
	return []step{{fill, len(members)}, {command("RANK.REPLACE", v.key, "source"), set}, {command("DEL", "source"), 1}}
}

func (s *stream) removeStep() step {
	members := s.someMembers(2)
	switch s.random.IntN(4) {
	case 0:
		return step{command("RANK.REM", "b", members), s.remove(members...)}
	case 1:
		first := s.firstView()
		before := len(first.ranking())
		s.remove(members...)
		return step{command("ZREM", "b", members), before - len(first.ranking())}
	}
	v := s.correctable()
	if v.sealed {
		return step{command("RANK.REM", v.key, members), refusal{}}
	}
	return step{command("RANK.REM", v.key, members), s.erase(v.buckets, members...)}
}

func (s *stream) banStep(member string, on bool) step {
	return step{command("RANK.BAN", "b", member, onOrOff(on)), bit(s.ban(member, on))}
}

func onOrOff(on bool) string { return map[bool]string{true: "ON", false: "OFF"}[on] }

func (s *stream) metaStep() step {
	member := s.member()
	if s.chance(50) {
		return step{command("RANK.META", "b", member), s.metaOf(member)}
	}
	title := s.title()
	return step{command("RANK.META", "b", member, title), bit(s.setMeta(member, title))}
}

func (s *stream) title() string {
	return pick(s, "", "a title", "\x00\xff\r\n", strconv.Itoa(s.random.Int()))
}

func (m *model) metaOf(member string) expectation {
	if meta, ok := m.meta[member]; ok {
		return meta
	}
	return nil
}
