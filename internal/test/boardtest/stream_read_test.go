package boardtest

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/test/resptest"
)

// read draws a read of the view.
func (s *stream) read(v view) step {
	if s.chance(10) && v.isWhole() {
		return s.groupsRead(v)
	}
	if s.chance(50) {
		return s.rankRead(v)
	}
	st := s.redisRead(v)
	if v.invalid {
		st.want = refusal{}
	}
	return st
}

func (s *stream) redisRead(v view) step {
	ranking := v.ranking()
	ascending := slices.Clone(ranking)
	if v.order == "desc" {
		slices.Reverse(ascending)
	}
	member := s.entryOf(v)
	switch s.random.IntN(7) {
	case 0:
		return step{command("ZCARD", v.key), len(ranking)}
	case 1:
		_, score := place(ranking, member)
		return step{command("ZSCORE", v.key, member), score}
	case 2:
		if i := find(ascending, member); i >= 0 {
			return pick(s, step{command("ZRANK", v.key, member), i}, step{command("ZREVRANK", v.key, member), len(ranking) - 1 - i})
		}
		return step{command("ZRANK", v.key, member), nil}
	case 3:
		low, high := s.value(), s.value()
		within := slices.DeleteFunc(ascending, func(e event) bool { return e.value < low || e.value > high })
		return step{command("ZRANGEBYSCORE", v.key, low, high, "WITHSCORES"), scored(within)}
	case 4:
		if v.key != "b" && !v.invalid && v.expires != 0 && s.clock() == s.now {
			return step{command("PTTL", v.key), s.timeToLive(v)}
		}
	}
	from := s.random.IntN(len(ranking) + 1)
	return step{command("ZRANGE", v.key, from, from+9, "WITHSCORES"), scored(ascending[from:min(from+10, len(ranking))])}
}

func (s *stream) timeToLive(v view) int64 {
	switch {
	case len(v.ranking()) == 0:
		return -2
	case v.expires == never:
		return -1
	}
	return v.expires - s.now
}

// A screen is one RANK read of a view: its options, and the ranking it draws on.
type screen struct {
	view
	standings        []event
	options          resptest.Command
	shared, withMeta bool
	withDetail       bool
	metaOf           func(member string) expectation
}

func (s *stream) screenOf(v view) screen {
	sc := screen{view: v, standings: v.ranking(), shared: s.chance(40), withMeta: s.chance(40), metaOf: s.metaOf}
	if sc.shared {
		sc.options = command("SHARED")
	}
	if sc.withMeta {
		sc.options = command(sc.options, "WITHMETA")
	}
	if v.ofGroups || v.ofVoters {
		sc.metaOf = func(string) expectation { return nil }
	}
	if sc.withDetail = s.chance(50); sc.withDetail {
		sc.options = command(sc.options, "WITHDETAIL")
	}
	return sc
}

func detailOf(e event) expectation {
	if e.detail == "" {
		return nil
	}
	return e.detail
}

func (sc screen) rank(i int) int {
	for sc.shared && i > 0 && sc.standings[i-1].value == sc.standings[i].value {
		i--
	}
	return i + 1
}

// listing is the reply that shows the standings that pass the filter.
func (sc screen) listing(shows func(i int) bool) fields {
	var entries list
	for i, e := range sc.standings {
		if shows(i) {
			entry := list{sc.rank(i), e.member, e.value}
			if sc.withMeta {
				entry = append(entry, sc.metaOf(e.member))
			}
			if sc.withDetail {
				entry = append(entry, detailOf(e))
			}
			entries = append(entries, entry)
		}
	}
	return fields{"total": len(sc.standings), "start": sc.start, "end": sc.end, "final": bit(sc.final), "entries": entries, "sealed": bit(sc.sealed)}
}

// top is the reply of RANK.TOP. It hands a cursor to keep, with the entry before it.
func (sc screen) top(from, count int, keep func(cursor string, last event)) fields {
	want := sc.listing(func(i int) bool { return from <= i && i < from+count })
	want["next"] = nil
	if from+count < len(sc.standings) {
		want["next"] = suchAs(func(got resptest.Reply) bool {
			keep(got.Text, sc.standings[from+count-1])
			return got.Type == resptest.Bulk && !got.Nil
		})
	}
	return want
}

func (sc screen) around(member string, count int) fields {
	at := find(sc.standings, member)
	from := max(0, min(at-(count-1)/2, len(sc.standings)-count))
	return sc.listing(func(i int) bool { return at >= 0 && from <= i && i < from+count })
}

func (sc screen) get(member string) expectation {
	i, total := find(sc.standings, member), len(sc.standings)
	if i < 0 {
		return nil
	}
	percentile := 100 * float64(total-sc.rank(i)+1) / float64(total)
	want := fields{"rank": sc.rank(i), "score": sc.standings[i].value, "total": total, "percentile": percentile}
	if sc.withMeta {
		want["meta"] = sc.metaOf(member)
	}
	if sc.withDetail {
		want["detail"] = detailOf(sc.standings[i])
	}
	return want
}

func (s *stream) rankRead(v view) step {
	sc, member, count := s.screenOf(v), s.entryOf(v), 1+s.random.IntN(8)
	var st step
	switch s.random.IntN(5) {
	case 0:
		from := s.random.IntN(len(sc.standings) + 2)
		st = step{command("RANK.TOP", v.key, count, "OFFSET", from), sc.top(from, count, func(string, event) {})}
	case 1:
		st = step{command("RANK.AROUND", v.key, member, count), sc.around(member, count)}
	case 2:
		friends := append(s.someMembers(6), member, member)
		isFriend := func(i int) bool { return slices.Contains(friends, sc.standings[i].member) }
		st = step{command("RANK.AMONG", v.key, len(friends), friends), sc.listing(isFriend)}
	case 3:
		if hidden := sortedNames(s.hidden); len(hidden) > 0 && !v.ofGroups && s.chance(70) {
			member = pick(s, hidden...)
		}
		sc.standings = v.rankingWith(member)
		st = step{command("RANK.GET", v.key, member, "HIDDEN"), sc.get(member)}
	default:
		st = step{command("RANK.GET", v.key, member), sc.get(member)}
	}
	st.command = command(st.command, sc.options)
	if v.invalid || v.expired {
		st.want = refusal{}
	}
	return st
}

// A bookmark is how far a reader has paged through a view.
type bookmark struct {
	key, cursor string
	last        event
}

// turnPage reads the page after the bookmark, whatever has happened since it was set.
func (s *stream) turnPage() {
	views, mark := append(s.keptViews(), s.firstView()), s.bookmark
	s.bookmark = bookmark{}
	for _, v := range views[max(0, len(views)-4) : len(views)-1] {
		views = append(views, s.groupViews(v)...)
	}
	resumed := slices.IndexFunc(views, func(v view) bool { return v.key == mark.key })
	sc, from := s.screenOf(pick(s, views...)), 0
	if resumed >= 0 {
		sc = s.screenOf(views[resumed])
		sc.options = command("AFTER", mark.cursor, sc.options)
		for from < len(sc.standings) && s.compare(sc.standings[from], mark.last) <= 0 {
			from++
		}
	}
	count := 1 + s.random.IntN(1+s.members/8)
	keep := func(cursor string, last event) { s.bookmark = bookmark{sc.key, cursor, last} }
	s.run(step{command("RANK.TOP", sc.key, count, sc.options), sc.top(from, count, keep)})
}

// audit reads the whole of every view that the board keeps.
func (s *stream) audit() {
	var steps []step
	for _, v := range s.keptViews() {
		steps = append(steps, step{command(s.inOrder(), v.key, 0, -1, "WITHSCORES"), scored(v.ranking())})
		if s.chance(30) {
			steps = append(steps, s.groupAudit(v)...)
		}
	}
	s.run(append(steps, s.listsAudit()...)...)
	if s.halfLife > 0 {
		s.auditTrending()
	}
}

// inOrder names the Redis command that gives the board's order.
func (s *stream) inOrder() string {
	return map[string]string{"desc": "ZREVRANGE", "asc": "ZRANGE"}[s.order]
}

// auditTrending allows for rounding, which may also order near ties either way.
func (s *stream) auditTrending() {
	steps := []step{{command("ZCARD", "b@trending"), len(s.ranking(trending))}}
	near := func(member string) suchAs {
		score, tolerance := s.decayed(member)
		return func(got resptest.Reply) bool { return math.Abs(number(got)-score) <= tolerance }
	}
	for _, e := range s.ranking(trending) {
		steps = append(steps, step{command("ZSCORE", "b@trending", e.member), near(e.member)})
	}
	ranked := func(got resptest.Reply) bool {
		var scores []float64
		for _, entry := range field(got, "entries").Elems {
			if !near(entry.Elems[1].Text)(entry.Elems[2]) {
				return false
			}
			scores = append(scores, number(entry.Elems[2]))
		}
		if !s.breaksTrendingTies(field(got, "entries").Elems) {
			return false
		}
		if s.order == "desc" {
			slices.Reverse(scores)
		}
		return len(scores) == len(s.ranking(trending)) && slices.IsSortedFunc(scores, cmp.Compare)
	}
	s.run(append(steps, step{command("RANK.TOP", "b@trending", s.members+1), suchAs(ranked)})...)
}

// breaksTrendingTies reports whether members that are exactly tied are in the order of
// the board's rule. Those are the ones with the same values at the same milliseconds,
// and those with no value but 0.
func (s *stream) breaksTrendingTies(entries []resptest.Reply) bool {
	ahead := map[string]event{} // by what makes up its score
	for _, entry := range entries {
		history, terms := s.histories[trending][entry.Elems[1].Text], ""
		for _, e := range history {
			if e.value != 0 {
				terms += fmt.Sprintln(e.value, e.at.ms)
			}
		}
		standing := s.replay(history)
		if other, tied := ahead[terms]; tied && s.compare(other, standing) > 0 {
			return false
		}
		ahead[terms] = standing
	}
	return true
}
