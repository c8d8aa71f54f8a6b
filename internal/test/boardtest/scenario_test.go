package boardtest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/seed"
)

var (
	roundsFlag  = flag.Int("rounds", 30, "rounds of commands around each landmark of a model test; a tenth of it with -short")
	traceLength = flag.Int("trace", 40, "how many steps a failing model test shows")
)

func rounds() int {
	if testing.Short() {
		return max(1, *roundsFlag/10)
	}
	return *roundsFlag
}

// A layout is a set of views, and a pace of the clock that keeps them turning.
type layout struct {
	name    string
	first   string
	keep    map[unit]int
	windows []window
	hasAll  bool
	pace    int64
	members int
	groups  int // in each dimension
	league  league
}

var layouts = []layout{
	{"minutes", "5m", map[unit]int{hour: 2}, []window{{minute, 5}, {minute, 60}, {hour, 2}}, false, 3 * aMinute, 12, 3, league{hour, 3, 3, 1, 1}},
	{"hours", "day", map[unit]int{hour: 5, day: 2}, []window{{hour, 3}, {hour, 24}, {day, 2}}, false, 90 * aMinute, 25, 4, league{hour, 4, 4, 1, 2}},
	{"days", "all", map[unit]int{day: 4, trio: 2, week: 2, month: 1, quarter: 1, year: 1}, []window{{day, 7}, {day, 3}}, true, aDay, 60, 6, league{trio, 5, 3, 2, 4}},
}

var calendars = sync.OnceValue(func() []*calendar {
	zone := func(name string) *time.Location { return must(time.LoadLocation(name)) }
	return []*calendar{
		newCalendar(zone("Asia/Shanghai"), time.Monday, 0),
		newCalendar(zone("America/Santiago"), time.Monday, 0),                      // a midnight that does not exist
		newCalendar(zone("America/Santiago"), time.Saturday, 1410*time.Minute),     // 23:30 comes twice
		newCalendar(zone("Australia/Lord_Howe"), time.Sunday, 135*time.Minute),     // 02:15 is skipped
		newCalendar(zone("Australia/Lord_Howe"), time.Wednesday, 4*60*time.Minute), // shifts of half an hour
	}
})

func everyRules() []rules {
	var every []rules
	for _, order := range []string{"desc", "asc"} {
		for _, mode := range []string{"sum", "best", "latest"} {
			every = append(every, rules{mode, order, "first"}, rules{mode, order, "member"})
		}
		every = append(every, rules{"best", order, "tiebreak"})
	}
	return every
}

// define returns a board of this layout that has a span around a time.
func (l layout) define(r rules, c *calendar, around int64, random *rand.Rand) definition {
	d := definition{
		rules: r, calendar: c, keep: maps.Clone(l.keep), windows: slices.Clone(l.windows), hasAll: l.hasAll,
		spans:      map[string]interval{"season1": {around - 2*l.pace, around + 3*l.pace}},
		late:       []int64{never, l.pace / 3, 2 * l.pace}[random.IntN(3)],
		dedup:      3 * l.pace,
		voteWeight: []float64{1, 432, 0.1}[random.IntN(3)],
	}
	if l.groups > 0 {
		d.dimensions, d.league = []string{"country", "guild"}, l.league
	}
	if r.mode == "sum" {
		d.halfLife = l.pace / 8
	}
	return d
}

// Every rule meets every layout. Calendars and kinds of server take turns, and one
// board in seven begins with no groups.
func TestModel(t *testing.T) {
	turn := seed.For(t)
	for _, r := range everyRules() {
		for _, l := range layouts {
			turn++
			if testing.Short() && turn%7 != 1 { // which still meets every layout and calendar
				continue
			}
			turn := turn
			c, kind := calendars()[turn%5], []string{"maintained", "overdue"}[turn%2]
			if turn%7 == 0 {
				l.groups = 0
			}
			t.Run(fmt.Sprintf("%s-%s-%s/%s", r.mode, r.order, r.ties, l.name), func(t *testing.T) {
				t.Parallel()
				marks, lead, random := c.landmarks(), 5*l.pace, rand.New(rand.NewPCG(seed.For(t), turn))
				s := newStream(t, serverKinds[kind](t), random, l.define(r, c, marks[0], random), l, marks[0]-lead)
				for _, mark := range marks {
					s.setClock(max(s.now, mark-lead))
					for range rounds() {
						s.round()
						s.drift()
					}
					s.audit()
				}
			})
		}
	}
}

func TestModelInsideScripts(t *testing.T) {
	for i, r := range threeRules {
		t.Run(r.mode, func(t *testing.T) {
			t.Parallel()
			c, l, random := calendars()[i], layouts[i], seed.Rand(t)
			now := c.landmarks()[1] - 5*l.pace
			s := newStream(t, startOverdue(t), random, l.define(r, c, now, random), l, now)
			s.inScripts = true
			s.connect()
			for range 3 * rounds() {
				s.round()
				s.drift()
			}
			s.audit()
		})
	}
}

// threeRules have every mode, order and tie rule between them.
var threeRules = []rules{{"sum", "desc", "first"}, {"best", "asc", "tiebreak"}, {"latest", "desc", "member"}}

// Thousands of members take a board out of its compact forms, and make it prepare
// windows and free periods in several steps.
func TestModelWithThousandsOfMembers(t *testing.T) {
	if testing.Short() {
		t.Skip("is large")
	}
	l := layout{"large", "3d", map[unit]int{day: 1, week: 0}, []window{{day, 3}}, false, aDay, 6000, 3, league{day, 200, 3, 40, 60}}
	for i, r := range threeRules {
		t.Run(r.mode, func(t *testing.T) {
			t.Parallel()
			c, random := calendars()[i], seed.Rand(t)
			now, l := c.landmarks()[1]-2*aDay, l
			if r.mode == "latest" {
				l.groups = 100
			}
			s := newStream(t, startMaintained(t), random, l.define(r, c, now, random), l, now)
			for range max(1, rounds()/6) {
				midnight := s.start(day, s.current(day)+1)
				for _, short := range []int64{anHour, 20 * aSecond, aSecond, 0} {
					s.setClock(max(s.now, midnight-short))
					s.crowd(900)
					s.round()
					for range 8 {
						s.run(s.competitionStep())
					}
				}
				s.audit()
				s.drift()
			}
		})
	}
}

// crowd writes n events, with none of the replies that cost the model a ranking.
func (s *stream) crowd(n int) {
	var steps []step
	for range n {
		w, options := s.draft(s.member(), s.eventTime())
		w.value = s.value()
		result := s.add(w)
		steps = append(steps, step{command("RANK.ADD", "b", w.member, w.value, options), unlessRejected(result, int(result))})
	}
	s.run(steps...)
}

// Weights that doubled with each half-life would overflow after 1,024 of them.
func TestModelOfTrendingOverManyHalfLives(t *testing.T) {
	if testing.Short() {
		t.Skip("is long")
	}
	l := layout{"trending", "hour", map[unit]int{hour: 0}, nil, false, 8 * aMinute, 30, 0, league{}}
	for kind, start := range serverKinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			c, random := calendars()[0], seed.Rand(t)
			now := c.landmarks()[0]
			s := newStream(t, start(t), random, l.define(rules{"sum", "desc", "first"}, c, now, random), l, now)
			for s.now < now+2500*s.halfLife {
				s.crowd(10)
				s.run(s.voteStep(), s.voteStep())
				s.auditTrending()
				s.drift()
			}
		})
	}
}
