package board

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// live gives some boards the same writes, over some time that is trusted, and returns its end.
func live(w workload, now int64, boards ...*Board) int64 {
	for range 120 {
		if w.IntN(6) == 0 {
			now += w.pause()
		}
		write := w.write(now)
		for _, b := range boards {
			b.CatchUp(trustedTime(now))
			write(b)
		}
	}
	return now
}

func (w workload) jump() int64 { return pick[int64](w, 8*hourLength, 30*hourLength, yearLength) }

func TestAJumpThatIsUndoneLeavesNoTrace(t *testing.T) {
	eachRun(t, func(t *testing.T, definition string, w workload) {
		b, twin := newBoard(t, definition), newBoard(t, definition)
		now := live(w, noon, b, twin)
		for range 3 {
			jumped := &Time{Now: now + pick(w, 2*hourLength, w.jump()) + hourLength, Trusted: now}
			b.CatchUp(jumped)
			answers(b)
			maintainFully(b, jumped.Now)
			b = pick(w, b, reloaded(t, b))
			b.CatchUp(jumped)
			now += 1 + w.Int64N(hourLength)
			b.UndoJump(now)
			b.CatchUp(trustedTime(now))
			twin.CatchUp(trustedTime(now))
			requireSame(t, "the answers", answers(b), answers(twin))
			now = live(w, now, b, twin)
			requireSame(t, "the later answers", answers(b), answers(twin))
		}
	})
}

func TestWhatIsHiddenIsAsIfGone(t *testing.T) {
	if testing.Short() {
		t.Skip("long streams of events")
	}
	eachRun(t, func(t *testing.T, definition string, w workload) {
		b, twin := newBoard(t, definition), newBoard(t, definition)
		trusted := live(w, noon, b, twin)
		now := trusted + w.jump()
		for range 200 {
			now += pick(w, 0, 0, 0, w.pause())
			write := w.write(now)
			if w.IntN(20) == 0 {
				write = w.alteration(now)
			}
			b.CatchUp(&Time{Now: now, Trusted: trusted})
			twin.CatchUp(trustedTime(now))
			write(b)
			write(twin)
			requireSame(t, "the answers", answers(b), answers(twin))
		}
		b.CatchUp(trustedTime(now))
		maintainFully(b, now)
		maintainFully(twin, now)
		if b.HiddenSize() != 0 || b.Len() != twin.Len() {
			t.Errorf("once the jump is trusted, %d bytes are hidden and %d names stored, want 0 and %d", b.HiddenSize(), b.Len(), twin.Len())
		}
	})
}

func TestWritesDuringAJumpCountAtTheTrueTime(t *testing.T) {
	eachRun(t, func(t *testing.T, definition string, w workload) {
		b, twin := newBoard(t, definition), newBoard(t, definition)
		trusted := live(w, noon, b, twin)
		now, jumped := trusted+1, &Time{Now: trusted + w.jump(), Trusted: trusted}
		b.CatchUp(jumped)
		twin.CatchUp(trustedTime(now))
		tookBack := map[string]bool{}
		for i := range 25 {
			member, voter, choice := w.member(), w.voter(), pick(w, On, Off)
			writes := []write{add(Event{Member: member, Value: 1, ID: fmt.Append(nil, "new", i), Meta: w.meta()})}
			// In a period that only seems final, voting again restores a vote that the twin moves.
			if key := string(member) + string(voter); !tookBack[key] || b.def.Late == NeverFinal {
				tookBack[key] = choice == Off
				writes = append(writes, vote(Vote{Member: member, Voter: voter, Choice: choice}))
			}
			if w.IntN(10) == 0 {
				writes = append(writes, w.erasure())
			}
			for _, write := range writes {
				write(b)
				write(twin)
			}
			b.Maintain(jumped.Now)
		}
		b = pick(w, b, reloaded(t, b))
		b.CatchUp(jumped)
		b.UndoJump(now)
		b.CatchUp(trustedTime(now))
		requireSame(t, "the answers", scores(b), scores(twin))
		live(w, now+1, b, twin)
		requireSame(t, "the later answers", scores(b), scores(twin))
	})
}

// scores is answers without the order of ties, or the digits of trending scores that
// the order of addition decides, or the cohorts that the order of arrival does.
func scores(b *Board) []string {
	lines := slices.DeleteFunc(answers(b), func(line string) bool { return strings.Contains(line, "/league") || strings.Contains(line, "division") })
	for i, line := range lines {
		var member string
		var score float64
		if n, _ := fmt.Sscanf(line, "trending m%s %g\n", &member, &score); n == 2 {
			lines[i] = fmt.Sprintln("trending", member, math.Round(score*997)+0)
		}
	}
	slices.Sort(lines)
	return lines
}

// jumpedBoard returns a board that is a year ahead, with a member for each of the three
// days before the jump.
func jumpedBoard(t *testing.T, definition string) *Board {
	b := newBoard(t, definition)
	for days, member := range []string{"today", "yesterday", "before"} {
		mustAdd(t, b, Event{Member: []byte(member), Value: 1, At: noon - int64(days)*dayLength, ID: []byte("id"), Meta: []byte("meta")})
	}
	b.CatchUp(&Time{Now: noon + yearLength, Trusted: noon})
	return b
}

func membersOf(b *Board, view string) string {
	s, err := b.Select([]byte(view))
	if err != nil {
		return err.Error()
	}
	var members []string
	for member := range b.Read(&s).All() {
		members = append(members, string(member))
	}
	return strings.Join(members, " ")
}

func TestWhatAUserRemovesDoesNotComeBack(t *testing.T) {
	for name, c := range map[string]struct {
		remove     write
		days, rest string
	}{
		"nothing": {func(*Board) {}, "today yesterday before", "before yesterday today"},
		"REM":     {func(b *Board) { b.Erase([]byte("yesterday")) }, "today before", "before today"},
		"BAN":     {func(b *Board) { b.Ban([]byte("today"), true) }, "yesterday before", "before yesterday"},
		"KEEP":    {alter("PERIOD day KEEP 1"), "today yesterday", "before yesterday today"},
		"DROP":    {func(b *Board) { alter("DROP trending")(b); alter("TRENDING 1d")(b) }, "today yesterday before", ""},
	} {
		b := jumpedBoard(t, "PERIOD day KEEP 2 TRENDING 1d")
		c.remove(b)
		b.UndoJump(noon)
		days := membersOf(b, fmt.Sprintf("day-%d..day", b.def.Views[0].keep))
		if rest := membersOf(b, "trending"); days != c.days || rest != c.rest {
			t.Errorf("after %s the days have %q and trending has %q, want %q and %q", name, days, rest, c.days, c.rest)
		}
	}
}

func TestAnErasedMemberLeavesTheHiddenPartOfASnapshot(t *testing.T) {
	b := jumpedBoard(t, "PERIOD day TRENDING 1d")
	if b.Erase([]byte("today")) {
		t.Error("a hidden member was found")
	}
	if data := encoded(b); bytes.Contains(data, []byte("today")) {
		t.Errorf("the snapshot is %q", data)
	}
}

func TestShrinkingFreesMemoryDuringAJump(t *testing.T) {
	b := jumpedBoard(t, "PERIOD day KEEP 2")
	mustAdd(t, b, Event{Member: []byte("meantime"), Value: 1, ID: []byte("id")})
	b.CatchUp(&Time{Now: b.clock + dayLength, Trusted: noon + hourLength})
	hidden := b.HiddenSize()
	alter("PERIOD day KEEP 0 DEDUP 1h")(b)
	maintainFully(b, b.clock)
	if b.Len() != 1 || b.recent.ids.len() != 0 || b.HiddenSize() == 0 || b.HiddenSize() >= hidden {
		t.Errorf("%d names and %d IDs are left, and %d of %d hidden bytes", b.Len(), b.recent.ids.len(), b.HiddenSize(), hidden)
	}
}

func TestAlteringDuringAJumpMakesNothingFinal(t *testing.T) {
	b := jumpedBoard(t, "PERIOD day LATE 3d")
	alter("LATE 4d DEDUP 8d")(b)
	b.UndoJump(noon)
	mustAdd(t, b, Event{Member: []byte("late"), Value: 1, At: noon - dayLength})
	if ids := b.Counts().IDs; ids != 3 {
		t.Errorf("%d IDs are remembered, want 3", ids)
	}
}

func TestAClockThatIsSetBackMakesABoardWait(t *testing.T) {
	b := newBoard(t, "PERIOD day")
	for day := range int64(7) {
		b.CatchUp(trustedTime(noon + day*dayLength))
		mustAdd(t, b, Event{Member: fmt.Append(nil, "m", day), Value: 1})
	}
	want, earlier := facts(b), noon+3*dayLength
	b.UndoJump(earlier)
	b.CatchUp(trustedTime(earlier))
	b.Advance(earlier)
	requireSame(t, "the facts", facts(b), want)
}

func TestABoardStaysAheadRatherThanPassTheLimit(t *testing.T) {
	b := newBoard(t, "PERIOD day")
	huge := Event{Member: []byte("ann"), Value: MaxScore}
	mustAdd(t, b, huge)
	b.CatchUp(&Time{Now: noon + yearLength, Trusted: noon})
	mustAdd(t, b, huge)
	want := facts(b)
	b.UndoJump(noon)
	if err := b.Rewind(noon); !errors.Is(err, errMergeOverflow) {
		t.Errorf("Rewind gave %v", err)
	}
	requireSame(t, "the facts", facts(b), want)
}

func TestASpanIsIncompleteOnlyIfItMissedEvents(t *testing.T) {
	for _, hasEvent := range []bool{false, true} {
		b := jumpedBoard(t, "SPAN cup 2027-01-01T00:00:00Z 2027-02-01T00:00:00Z PERIOD all")
		if hasEvent {
			mustAdd(t, b, Event{Member: []byte("ann"), Value: 1})
		}
		b.UndoJump(noon)
		if got := b.First().Incomplete; got != hasEvent {
			t.Errorf("with an event during the jump: %t, the span is incomplete: %t", hasEvent, got)
		}
	}
}
