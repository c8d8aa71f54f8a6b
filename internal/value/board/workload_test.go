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
	runs = flag.Int("runs", 6, "how many times each random test runs for each definition")
)

var someDefinitions = []string{
	"PERIOD day KEEP 2 ROLLING 3d TRENDING 10m DEDUP 5h LATE 2h TZ Europe/Berlin",
	"PERIOD all PERIOD hour KEEP 5 PERIOD day KEEP 1 ROLLING 4h DEDUP 1d VOTEWEIGHT 4",
	"TRENDING 2m PERIOD hour KEEP 0 DEDUP 1h TIES member",
	"ROLLING 2d PERIOD all PERIOD week KEEP 0 LATE 1h DEDUP 2d",
	"PERIOD hour KEEP 3 ROLLING 90m MODE best ORDER asc LATE 30m DEDUP 3h",
	"PERIOD day KEEP 1 PERIOD week KEEP 1 MODE latest TIES member DEDUP 1d",
}

// eachRun runs a test some times for each definition, with a workload of its own.
func eachRun(t *testing.T, test func(t *testing.T, definition string, w workload)) {
	for i, definition := range someDefinitions {
		for run := range *runs {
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

func add(e Event) write { return func(b *Board) { _, _ = b.Add(&e) } }
func vote(v Vote) write { return func(b *Board) { _ = b.Vote(&v) } }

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
	view, members, removes := pick(w, "day", "day-1", "hour", "hour-1", "all", "week"), [][]byte{w.member()}, w.IntN(2) == 0
	return func(b *Board) {
		switch s, err := b.Select([]byte(view)); {
		case err != nil:
		case removes:
			_, _ = b.Remove(&s, members)
		default:
			_, _ = b.Set(&s, members, []float64{7}, false)
		}
	}
}

func (w workload) alteration(now int64) write {
	return alter(pick(w,
		fmt.Sprint("PERIOD day KEEP ", w.IntN(5)), fmt.Sprint("PERIOD hour KEEP ", w.IntN(30)), "PERIOD week", "PERIOD all",
		fmt.Sprintf("DEDUP %dh", 1+w.IntN(30)), fmt.Sprintf("LATE %dh", w.IntN(9)), "LATE never", "TRENDING 5m", "ROLLING 2d",
		fmt.Sprint("SPAN cup ", now/dayLength*dayLength, " ", now+w.pause()+1),
		"DROP "+pick(w, "day", "hour", "week", "all", "trending", "2d", "cup")))
}

// answers lists all that a client can learn of a board without writing to it.
func answers(b *Board) (lines []string) {
	for name, s := range b.Views {
		lines = append(lines, fmt.Sprintln(name, s.Start, s.End, s.Final, s.Incomplete, b.Expiry(s)))
		for member, score := range b.Read(s).All() {
			lines = append(lines, fmt.Sprintln(name, string(member), score))
		}
	}
	for i := range someMembers {
		member := fmt.Append(nil, "m", i)
		lines = append(lines, fmt.Sprintf("%s has meta %q\n", member, b.Meta(member)))
		for voter, at := range b.Read(&Selection{votersOf: member}).All() {
			lines = append(lines, fmt.Sprintf("%s has voter %s at %.0f\n", member, voter, at))
		}
		for id := range someIDs {
			if b.remembersID(member, fmt.Append(nil, id)) {
				lines = append(lines, fmt.Sprintf("%s has ID %d\n", member, id))
			}
		}
	}
	return append(lines, fmt.Sprintln(b.Counts()))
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
