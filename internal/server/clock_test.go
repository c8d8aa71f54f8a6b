package server

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/durability"
	"github.com/rankd/rankd/internal/test/resptest"
)

// A site is a server with a week of history, which can be restarted.
type site struct {
	*testClocks
	*resptest.Client
	t       *testing.T
	server  *Server
	options Options
}

func newSite(t *testing.T) *site {
	s := &site{t: t, testClocks: newClocks()}
	s.options = s.testClocks.options(t.TempDir())
	s.server, s.Client = connect(t, s.options)
	s.Prepare("RANK.CREATE hot PERIOD day KEEP 10 PERIOD week KEEP 2 ROLLING 7d TRENDING 1d LATE 1d DEDUP 30d TIES member TZ Asia/Shanghai")
	for n := range 7 {
		s.run(day)
		s.Prepare(fmt.Sprint("RANK.ADD hot post", n%3, " ", n+1, " ID event", n, " META day", n), fmt.Sprint("RANK.VOTE hot post0 fan", n))
	}
	return s
}

// run lets true time pass while the server runs.
func (s *site) run(d time.Duration) {
	s.pass(d)
	s.server.Tick()
}

func (s *site) restart(jump time.Duration) {
	if err := s.server.Close(); err != nil {
		s.t.Fatal(err)
	}
	s.jump(jump)
	s.server, s.Client = connect(s.t, s.options)
}

// expectSame compares with a site whose clock has never been wrong.
func (s *site) expectSame(twin *site) {
	s.t.Helper()
	durability.Dump(s.t, twin.server.Addr()).Expect(s.t, s.server.Addr())
}

func TestAWrongClockDestroysNothing(t *testing.T) {
	for _, size := range []time.Duration{365 * day, 3 * day, -3 * day, -365 * day} {
		for _, story := range []string{"step step", "boot boot", "step save boot", "boot save restart step", "step restart save run step"} {
			t.Run(fmt.Sprint(size, " ", story), func(t *testing.T) {
				s, twin := newSite(t), newSite(t)
				jump := size
				for event := range strings.FieldsSeq(story) {
					switch event {
					case "step":
						s.jump(jump)
						jump = -jump
					case "boot":
						s.restart(jump)
						jump = -jump
					case "restart":
						s.restart(0)
					case "save":
						s.Prepare("SAVE")
					case "run":
						s.run(2 * day)
						twin.run(2 * day)
					}
					s.server.Tick()
					s.Prepare("RANK.INFO hot", "ZRANGE hot@7d 0 -1")
				}
				s.expectSame(twin)
				s.Check("RANK.ADD hot post0 1 ID event6", ":0")
			})
		}
	}
}

func TestWhatAJumpHidesIsFreedAfterAWeek(t *testing.T) {
	s := newSite(t)
	s.jump(365 * day)
	s.Check("ZCARD hot@7d", ":0")
	s.Check("RANK.META hot post0", "$-1")
	if jumps, hidden := s.Info()["clock_jumps"], s.Info()["clock_jump_hidden_memory"]; jumps != "1" || hidden == "0" {
		t.Errorf("INFO tells of %s jumps that hide %s bytes", jumps, hidden)
	}
	s.run(4 * day)
	s.restart(0)
	s.run(3*day - time.Hour)
	if s.Info()["clock_jump_hidden_memory"] == "0" {
		t.Error("the hidden part is freed too soon")
	}
	s.run(2 * time.Hour)
	if members := s.Do("RANK.INFO", "hot").Elems[3].Text; members != "0" || s.Info()["clock_jump_hidden_memory"] != "0" {
		t.Errorf("after a week, %s members are still stored", members)
	}
}

func TestWritesDuringAJumpCountAtTheTrueTime(t *testing.T) {
	s, twin := newSite(t), newSite(t)
	s.jump(365 * day)
	for _, each := range []*site{s, twin} {
		each.Prepare("RANK.ADD hot newcomer 5 ID late", "RANK.REM hot post1", "RANK.BAN hot post2")
	}
	s.restart(-365 * day)
	for _, view := range []string{"day", "day-1", "day-2", "7d", "week"} {
		read := resptest.Command{"ZRANGE", "hot@" + view, "0", "-1", "WITHSCORES"}
		if got, want := s.Do(read...), twin.Do(read...); got.String() != want.String() {
			t.Errorf("%s has %v, want %v", view, got, want)
		}
	}
	s.Check("RANK.ADD hot newcomer 5 ID late", ":0")
}

func TestAClockThatIsSetBackMergesNoPeriods(t *testing.T) {
	s, twin := newSite(t), newSite(t)
	for range 2 { // its return is no jump for a second step back to undo
		s.jump(-3 * day)
		s.expectSame(twin)
		s.jump(3 * day)
		s.expectSame(twin)
	}
}

func TestAClockThatIsSetBackAfterDowntimeMergesNoPeriods(t *testing.T) {
	s, twin := newSite(t), newSite(t)
	for _, each := range []*site{s, twin} {
		each.restart(4 * day)
		for range 5 {
			each.run(day)
			each.Prepare("RANK.ADD hot daily 1")
		}
	}
	s.jump(-3 * day)
	s.Prepare("RANK.INFO hot")
	s.jump(3 * day)
	s.expectSame(twin)
}

func TestAClockMayComeBackRoughly(t *testing.T) {
	for name, story := range map[string]func(s *site){
		"too far": func(s *site) {
			s.restart(365 * day)
			s.jump(-365*day - 20*time.Minute)
			s.server.Tick()
			s.jump(20 * time.Minute)
		},
		"after a set-back": func(s *site) {
			s.restart(-365 * day)
			s.restart(365 * day)
			s.restart(365 * day)
			s.restart(-365 * day)
		},
		"twice, to two jumps": func(s *site) { s.restart(3 * day); s.restart(365 * day); s.restart(-365 * day); s.restart(-3 * day) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			story(s)
			s.expectSame(newSite(t))
		})
	}
}

func TestAJumpOnlyHidesABoardThatHasADeadline(t *testing.T) {
	s, twin := newSite(t), newSite(t)
	s.Prepare("EXPIRE hot 7776000", "SET plain 1 EX 7776000")
	twin.Prepare("EXPIRE hot 7776000")
	s.jump(365 * day)
	s.server.Tick()
	s.Check("EXISTS hot hot@7d", ":0")
	s.jump(-365 * day)
	s.expectSame(twin)

	s.jump(365 * day)
	s.server.Tick()
	s.run(8 * day)
	s.Check("DBSIZE", ":0")
}

func TestWhatLapsesOnAnIdleServerLeavesTheDisk(t *testing.T) {
	s := newSite(t)
	s.server.Tick()
	s.Prepare("SAVE")
	before := s.Figure("rdb_saves")
	s.run(100 * day)
	s.Prepare("SAVE") // which waits for any that is under way
	if saves := s.Figure("rdb_saves"); saves != before+2 {
		t.Errorf("the count of snapshots went from %v to %v", before, saves)
	}
}
