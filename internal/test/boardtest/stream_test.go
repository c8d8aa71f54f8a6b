package boardtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
)

// A step is a command and the reply that the model expects.
type step struct {
	command resptest.Command
	want    expectation
}

// A stream drives a server and a model with the same random steps. Its board is "b".
type stream struct {
	*model
	t      *testing.T
	random *rand.Rand
	server server
	client *resptest.Client

	inScripts bool // every round is one script

	protocol resptest.Protocol
	pace     int64  // a typical step of the clock
	members  int    // how many there are to draw from
	groups   int    // likewise, in each dimension
	first    string // the board's first view
	bookmark bookmark
	trace    []string // what has happened, for a failure to show
}

// newStream creates the board at a time.
func newStream(t *testing.T, s server, random *rand.Rand, d definition, l layout, now int64) *stream {
	st := &stream{t: t, random: random, server: s, pace: l.pace, members: l.members, groups: l.groups, first: l.first}
	s.SetTime(time.UnixMilli(now))
	st.model = newModel(d, now)
	st.connect()
	st.run(step{st.create(), status("OK")})
	return st
}

func (s *stream) connect() {
	s.protocol = pick(s, resptest.Protocols...)
	if s.inScripts {
		s.protocol = resptest.RESP2 // as scripts see replies
	}
	s.client = resptest.Open(s.t, s.server.Addr(), s.protocol)
}

// round sends a mix, and reads on.
func (s *stream) round() {
	s.mix()
	s.turnPage()
	if s.chance(25) {
		s.audit()
	}
}

// mix sends a pipeline, a transaction or a script of writes and reads.
func (s *stream) mix() {
	var steps []step
	for range 1 + s.random.IntN(24) {
		if s.chance(60) {
			steps = append(steps, s.write())
		} else {
			steps = append(steps, s.read(s.anyView()))
		}
	}
	if s.chance(8) {
		steps = append(steps, s.replaceSteps()...)
	}
	switch {
	case s.inScripts:
		steps = script(steps)
	case s.chance(15):
		steps = transaction(steps)
	}
	s.run(steps...)
}

func transaction(steps []step) []step {
	wrapped := []step{{command("MULTI"), status("OK")}}
	var replies list
	for _, st := range steps {
		wrapped = append(wrapped, step{st.command, status("QUEUED")})
		replies = append(replies, st.want)
	}
	return append(wrapped, step{command("EXEC"), replies})
}

func script(steps []step) []step {
	var commands []resptest.Command
	var replies list
	for _, st := range steps {
		commands, replies = append(commands, st.command), append(replies, st.want)
	}
	return []step{{resptest.Script(commands...), replies}}
}

// run sends the steps in one pipeline, and ends the test at the first wrong reply.
func (s *stream) run(steps ...step) {
	s.t.Helper()
	var commands []resptest.Command
	for _, st := range steps {
		commands = append(commands, st.command)
	}
	for i, got := range s.client.Pipeline(commands...) {
		s.note("%v → %.300v", commands[i], got)
		if want := steps[i].want; !matches(got, want, s.protocol) {
			if replies, isList := want.(list); isList && commands[i][0][0] == 'E' && len(replies) == len(got.Elems) { // EXEC or EVAL
				for j, want := range replies {
					if !matches(got.Elems[j], want, s.protocol) {
						s.note("reply %d of %d: got %.1000v, want %.1000s", j+1, len(replies), got.Elems[j], fmt.Sprint(want))
					}
				}
			}
			recent := s.trace[max(0, len(s.trace)-*traceLength):]
			s.t.Fatalf("%s\n\nboard: %v\ntime:  %d\nsent:  %v\ngot:   %.3000v\nwant:  %.3000s",
				strings.Join(recent, "\n"), s.create(), s.now, commands[i], got, fmt.Sprint(want))
		}
	}
}

func (s *stream) note(format string, args ...any) {
	s.trace = append(s.trace, fmt.Sprintf(format, args...))
}

func (s *stream) clock() int64 { return s.server.Now().UnixMilli() }

func (s *stream) setClock(t int64) {
	s.note("clock: %d, %s", t, time.UnixMilli(t).In(s.zone).Format(time.RFC3339Nano))
	s.server.SetTime(time.UnixMilli(t))
	s.see(t)
}

// drift lets something happen between two rounds.
func (s *stream) drift() {
	switch n := s.random.IntN(100); {
	case n < 10:
		s.setClock(s.clock() + s.random.Int64N(3))
	case n < 45:
		s.setClock(s.clock() + s.random.Int64N(s.pace))
	case n < 80:
		s.approachBoundary()
	case n < 83:
		s.setClock(s.now + s.random.Int64N(12*s.pace))
	case n < 88:
		s.setClockBack()
	case n < 91:
		s.run(step{command("SAVE"), status("OK")})
	case n < 94:
		s.client.Do("BGSAVE") // refused if the last is still under way
	default:
		s.restart(pick(s, 0, 1, s.pace, 5*s.pace))
	}
}

// approachBoundary stops the clock at or shortly before the moment when a period
// ends or becomes final. That is when a server prepares its next windows.
func (s *stream) approachBoundary() {
	var boundaries []int64
	for _, b := range s.buckets() {
		end := s.bounds(b).end
		for _, t := range []int64{end, end + s.late} {
			if s.now < t && t < s.now+2*s.pace {
				boundaries = append(boundaries, t)
			}
		}
	}
	if len(boundaries) > 0 {
		slices.Sort(boundaries)
		short := pick(s, 0, 0, 1, 1, aSecond, 4*aSecond, 20*aSecond, 2*aMinute)
		s.setClock(max(s.now+1, pick(s, boundaries...)-short))
	}
}

func (s *stream) setClockBack() {
	// A board sees the clock when something touches it, and a write makes that last
	// through a restart.
	s.run(s.banStep("clock", !s.banned["clock"]))
	s.setClock(s.now - s.random.Int64N(s.pace))
}

func (s *stream) restart(downtime int64) {
	s.note("restart after %d ms", downtime)
	s.client.Conn.Close()
	s.server.Restart(time.Duration(downtime) * time.Millisecond)
	s.see(s.clock())
	s.connect()
}

// chance is true so many times in a hundred.
func (s *stream) chance(percent int) bool { return s.random.IntN(100) < percent }

func pick[T any](s *stream, choices ...T) T { return choices[s.random.IntN(len(choices))] }

// member favours low numbers, so that the others come and go.
func (s *stream) member() string {
	return "m:" + strconv.Itoa(s.random.IntN(1+s.random.IntN(s.members)))
}

// someMembers draws up to n members, all different.
func (s *stream) someMembers(n int) []string {
	var members []string
	for range 1 + s.random.IntN(n) {
		if member := s.member(); !slices.Contains(members, member) {
			members = append(members, member)
		}
	}
	return members
}

// command formats its arguments, taking slices of strings apart.
func command(args ...any) resptest.Command {
	var c resptest.Command
	for _, arg := range args {
		switch arg := arg.(type) {
		case resptest.Command:
			c = append(c, arg...)
		case []string:
			c = append(c, arg...)
		default:
			c = append(c, fmt.Sprint(arg))
		}
	}
	return c
}
