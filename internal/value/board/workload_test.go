package board

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/codec"
)

var (
	seed = flag.Uint64("seed", 1, "the seed of the random tests")
	runs = flag.Int("runs", 6, "how many times each random test runs for each definition; once with -short")
)

var someDefinitions = []string{
	"PERIOD day KEEP 2 ROLLING 3d TRENDING 10m DEDUP 5h LATE 2h TZ Europe/Berlin",
	"PERIOD all PERIOD hour KEEP 5 PERIOD day KEEP 1 ROLLING 4h DEDUP 1d VOTEWEIGHT 4",
	"TRENDING 2m PERIOD hour KEEP 0 DEDUP 1h TIES member",
	"ROLLING 2d PERIOD all PERIOD week KEEP 0 LATE 1h DEDUP 2d",
	"PERIOD hour KEEP 3 ROLLING 90m MODE best ORDER asc LATE 30m DEDUP 3h",
	"PERIOD day KEEP 1 PERIOD week KEEP 1 MODE latest TIES member DEDUP 1d",
	"PERIOD day KEEP 2 PERIOD hour KEEP 4 ROLLING 3d TRENDING 2m GROUP a GROUP b LATE 2h LEAGUE hour COHORT 3 DIVISIONS 3 PROMOTE 1 DEMOTE 1",
	"PERIOD all PERIOD day KEEP 1 ROLLING 4h MODE best TIES member GROUP a LEAGUE day COHORT 4 DIVISIONS 4 PROMOTE 2 DEMOTE 2",
	"CYCLE pair 2d FROM 2027-01-01 KEEP 1 PERIOD hour KEEP 9 ROLLING 2d MODE latest ORDER asc GROUP a GROUP b LATE 5h",
}

func runCount() int {
	if testing.Short() {
		return 1
	}
	return *runs
}

// eachRun runs a test some times for each definition, with a workload of its own.
func eachRun(t *testing.T, test func(t *testing.T, definition string, w workload)) {
	for i, definition := range someDefinitions {
		for run := range runCount() {
			t.Run(fmt.Sprintf("seed=%d/%d/%d", *seed, i, run), func(t *testing.T) {
				test(t, definition, newWorkload(run*len(someDefinitions)+i))
			})
		}
	}
}

// A workload draws writes. Many are refused, which is part of what is tested.
type workload struct{ *rand.Rand }

func newWorkload(n int) workload { return workload{rand.New(rand.NewPCG(*seed, uint64(n)))} }

// A write can be made on several boards.
type write func(*Board)

const someMembers, someVoters, someIDs = 8, 3, 4

func pick[T any](w workload, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w workload) member() []byte { return fmt.Append(nil, "m", w.IntN(1+w.IntN(someMembers))) }
func (w workload) voter() []byte  { return fmt.Append(nil, "v", w.IntN(someVoters)) }
func (w workload) id() []byte     { return pick(w, nil, fmt.Append(nil, w.IntN(someIDs))) }
func (w workload) meta() []byte   { return pick(w, nil, nil, []byte{}, fmt.Append(nil, w.IntN(99))) }
func (w workload) pause() int64 {
	return w.Int64N(pick[int64](w, 3, minuteLength, hourLength, 9*hourLength))
}

func (w workload) eventTime(now int64) int64 { return pick(w, 0, 0, now-w.pause(), now-4*w.pause()) }

func (w workload) group() []byte { return fmt.Append(nil, w.IntN(3)) }

func (w workload) groups() []Place {
	return []Place{{"a", w.group()}, {"b", w.group()}}[pick(w, 0, 0, 1):pick(w, 1, 2, 2)]
}

// known leaves out the dimensions that a board does not have.
func known(b *Board, groups []Place) []Place {
	return slices.DeleteFunc(slices.Clone(groups), func(p Place) bool { return !slices.Contains(b.def.Dimensions, p.Dimension) })
}

func add(e Event) write {
	return func(b *Board) {
		e := e
		e.In = known(b, e.In)
		if b.def.Mode == Sum {
			e.Detail = nil
		}
		_, _ = b.Add(&e)
	}
}

func vote(v Vote) write {
	return func(b *Board) {
		v := v
		v.In = known(b, v.In)
		_ = b.Vote(&v)
	}
}

// inGroups draws a write that uses groups, or one of the commands for a competition.
func (w workload) inGroups(now int64) write {
	member, other, voter, on, group := w.member(), w.member(), w.voter(), w.IntN(3) == 0, w.group()
	view, n := pick(w, "day-1", "hour-1", "hour-2", "pair-1", "cup"), w.IntN(4)
	switch choice := w.IntN(100); {
	case choice < 40:
		return add(Event{Member: member, Value: float64(n) / 2, At: w.eventTime(now), In: w.groups(), Detail: w.meta(), IsCorrection: choice < 4})
	case choice < 65:
		return vote(Vote{Member: member, Voter: voter, Choice: pick(w, On, On, Toggle), At: w.eventTime(now), In: w.groups()})
	}
	return pick[write](w,
		func(b *Board) { b.Conceal(member, on) },
		func(b *Board) { b.Conceal(member, on) },
		func(b *Board) { _, _ = b.BanVoter(voter, on) },
		func(b *Board) { _, _ = b.Move(member, Place{"a", group}) },
		func(b *Board) { _, _ = b.Merge(member, other) },
		func(b *Board) { _ = b.SetDivision(member, int64(n)) },
		func(b *Board) { b.ForgetVoter(voter) },
		func(b *Board) { b.Forget(member) },
		func(b *Board) {
			if s, err := b.Select([]byte(view)); err == nil {
				_, _ = b.Seal(&s, group)
			}
		})
}

func alter(words string) write {
	return func(b *Board) {
		if def, err := b.Definition().Altered(strings.Fields(words)); err == nil {
			_ = b.Alter(def)
		}
	}
}

// write draws anything but a change of definition.
func (w workload) write(now int64) write {
	switch n := w.IntN(100); {
	case n < 40:
		return add(Event{Member: w.member(), Value: float64(w.IntN(9)) / 4, At: w.eventTime(now), ID: w.id(), Meta: w.meta()})
	case n < 85:
		return vote(Vote{Member: w.member(), Voter: w.voter(), Choice: pick(w, On, On, Off, Toggle), At: w.eventTime(now)})
	case n < 96:
		return w.correction()
	}
	return w.erasure()
}

func (w workload) erasure() write {
	member, bans := w.member(), w.IntN(2) == 0
	return func(b *Board) {
		if bans {
			b.Ban(member, true)
			b.Ban(member, false)
		} else {
			b.Erase(member)
		}
	}
}

func (w workload) correction() write {
	view, members, removes := pick(w, "day", "day-1", "hour", "hour-1", "all", "week", "day/a:1", "hour-1/b:0"), [][]byte{w.member()}, w.IntN(2) == 0
	return func(b *Board) {
		switch s, err := b.Select([]byte(view)); {
		case err != nil:
		case removes:
			_, _ = b.Remove(&s, members)
		default:
			_, _ = b.Set(&s, members, []float64{7}, SetOptions{})
		}
	}
}

func (w workload) alteration(now int64) write {
	return alter(pick(w,
		fmt.Sprint("PERIOD day KEEP ", w.IntN(5)), fmt.Sprint("PERIOD hour KEEP ", w.IntN(30)), "PERIOD week", "PERIOD all",
		fmt.Sprintf("DEDUP %dh", 1+w.IntN(30)), fmt.Sprintf("LATE %dh", w.IntN(9)), "LATE never", "TRENDING 5m", "ROLLING 2d", "GROUP b",
		fmt.Sprint("SPAN cup ", now/dayLength*dayLength, " ", now+w.pause()+1),
		"DROP "+pick(w, "day", "hour", "week", "all", "trending", "2d", "cup", "b")))
}

// answers lists all that a client can learn of a board without writing to it.
func answers(b *Board) (lines []string) {
	for name, s := range b.Views {
		lines = append(lines, fmt.Sprintln(name, s.Start, s.End, s.Final, s.Incomplete, b.Expiry(s)))
		for member, score := range b.Read(s).All() {
			lines = append(lines, fmt.Sprintln(name, string(member), score))
		}
		lines = append(lines, groupAnswers(b, name, s)...)
	}
	for i := range someMembers {
		member := fmt.Append(nil, "m", i)
		lines = append(lines, fmt.Sprintf("%s has meta %q\n", member, b.Meta(member)))
		if division, err := b.Division(member); err == nil {
			lines = append(lines, fmt.Sprintf("%s is in division %d\n", member, division))
		}
		for voter, at := range b.Read(&Selection{votersOf: member}).All() {
			lines = append(lines, fmt.Sprintf("%s has voter %s at %.0f\n", member, voter, at))
		}
		for id := range someIDs {
			if b.remembersID(member, fmt.Append(nil, id)) {
				lines = append(lines, fmt.Sprintf("%s has ID %d\n", member, id))
			}
		}
	}
	return append(lines, fmt.Sprintln(b.Counts().Banned, b.Counts().IDs))
}

func groupAnswers(b *Board, name string, s *Selection) (lines []string) {
	if s.CheckHasGroups() != nil || len(b.DimensionsOf(s)) == 0 || b.IsEmpty(s) && s.view.kind == periodView && s.oldest > 3 {
		return nil
	}
	for _, suffix := range []string{"", "/a", "/b", "/a:0", "/a:1", "/a:2", "/b:0", "/b:1", "/league:1-1", "/league:1-2", "/league:2-1"} {
		if group, err := b.Select([]byte(name + suffix)); err == nil {
			r := b.Read(&group)
			for member, score := range r.All() {
				lines = append(lines, fmt.Sprintln(name+suffix, string(member), score, string(r.Detail(member))))
			}
		}
	}
	return lines
}

func facts(b *Board) (list []string) {
	b.Digest(func(fact []byte) { list = append(list, fmt.Sprintf("%q\n", fact)) })
	slices.Sort(list)
	return list
}

func requireSame(t *testing.T, what string, got, want []string) {
	t.Helper()
	only := func(these, others []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(these), func(s string) bool { return slices.Contains(others, s) }), "")
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s differ, at least in order. Got:\n%swant:\n%s", what, only(got, want), only(want, got))
	}
}

func reloaded(t *testing.T, b *Board) *Board {
	t.Helper()
	decoded, err := Decode(codec.NewDecoder(bytes.Clone(encoded(b))))
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}
