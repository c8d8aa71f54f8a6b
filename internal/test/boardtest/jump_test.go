package boardtest

import (
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/durability"
	"github.com/rankd/rankd/internal/test/resptest"
)

// A site is a server that takes a long step of its clock for a jump.
type site struct {
	*overdue
	*resptest.Client
}

// startSite has a sealed day, and a running one in which ann leads and cat is last.
func startSite(t *testing.T) *site {
	s := &site{overdue: &overdue{t: t, dir: t.TempDir(), suspectsJumps: true}}
	s.SetTime(instant("2027-03-09T23:50:00Z"))
	s.start()
	t.Cleanup(s.stop)
	s.Client = resptest.Open(t, s.Addr(), resptest.RESP3)
	s.Prepare("RANK.CREATE b PERIOD day KEEP 3 PERIOD all ROLLING 2d GROUP guild LEAGUE day COHORT 3 DIVISIONS 3 PROMOTE 1 DEMOTE 1 TIES member LATE 1h",
		"RANK.ADD b old 4 IN guild owls", "RANK.ADD b dan 2 IN guild owls META Dan")
	s.step(20 * time.Minute)
	s.Prepare("RANK.SEAL b@day-1 ID paid", "RANK.DIVISION b ann 2", "RANK.DIVISION b bob 2", "RANK.DIVISION b cat 2",
		"RANK.ADD b ann 9 IN guild wolves", "RANK.ADD b bob 5 IN guild wolves", "RANK.ADD b cat 1 IN guild owls",
		"RANK.ADD b eve 7 IN guild owls", "RANK.HIDE b eve", "RANK.VOTE b bob fan IN guild wolves")
	return s
}

func (s *site) step(d time.Duration) {
	s.SetTime(s.Now().Add(d))
	s.Tick()
}

func (s *site) reboot(d time.Duration) {
	s.Restart(d)
	s.Client = resptest.Open(s.t, s.Addr(), resptest.RESP3)
}

// Each case is what is written during a jump. A twin gets the same, with no jump.
func TestAJumpThatIsUndoneLeavesOnlyItsWrites(t *testing.T) {
	for name, writes := range map[string][]string{
		"nothing":    nil,
		"events":     {"RANK.ADD b cat 20 IN guild wolves", "RANK.ADD b new 3 IN guild bats", "RANK.ADD b eve 1 IN guild owls"},
		"votes":      {"RANK.VOTE b bob fan OFF", "RANK.VOTE b cat fan IN guild owls", "RANK.VOTE b cat fan OFF"},
		"hiding":     {"RANK.HIDE b ann", "RANK.HIDE b eve OFF", "RANK.HIDE b dan"},
		"removal":    {"RANK.REM b ann", "RANK.BAN b dan"},
		"forgetting": {"RANK.FORGET b dan", "RANK.FORGET b ann", "RANK.FORGET b fan VOTER"},
		"merging":    {"RANK.MERGE b cat bob"},
		"a division": {"RANK.DIVISION b ann 1", "RANK.DIVISION b new 3"},
		"dropping":   {"RANK.ALTER b DROP guild"},
	} {
		for length, jump := range map[string]time.Duration{"a day": 24 * time.Hour, "a year": 365 * 24 * time.Hour} {
			for _, way := range []string{"step", "reboot", "SAVE and reboot"} {
				t.Run(name+"/"+length+"/"+way, func(t *testing.T) {
					if testing.Short() && way != "step" {
						t.Skip("restarts")
					}
					t.Parallel()
					s, twin := startSite(t), startSite(t)
					s.step(jump)
					s.Check("RANK.DIVISION b ann", ":3")
					s.Check("RANK.DIVISION b cat", ":1")
					s.Prepare(writes...)
					twin.Prepare(writes...)
					if strings.HasPrefix(way, "SAVE") {
						s.Prepare("SAVE")
					}
					if way == "step" {
						s.step(-jump)
					} else {
						s.reboot(-jump)
					}
					for range 2 { // and once the day has truly closed
						durability.Dump(t, twin.Addr()).Expect(t, s.Addr())
						s.step(24 * time.Hour)
						twin.step(24 * time.Hour)
					}
				})
			}
		}
	}
}

func TestAPeriodSealedDuringAJumpIsOpenAgain(t *testing.T) {
	s := startSite(t)
	s.step(24 * time.Hour)
	s.Check("RANK.SEAL b@day-1", ":1")
	s.step(-24 * time.Hour)
	for range 2 {
		if top := s.Do("RANK.TOP", "b@day", "1"); field(top, "sealed").Text != "0" || field(top, "final").Text != "0" {
			t.Errorf("today reads as %v", top)
		}
		s.Check("RANK.SEAL b@day-1 ID paid", ":1")
		s.Check("RANK.SEAL b@day-1", ":0")
		s.reboot(0)
	}
	s.Check("RANK.ADD b cat 1 IN guild owls RETURN day/league:2-1", "[:1 :3 ,2 :3]")
	s.Check("RANK.HIDE b ann", ":1")
	s.Check("ZREVRANGE b@day/guild 0 -1 WITHSCORES", `[["wolves" ,6] ["owls" ,2]]`)
}

func TestRewindMergesGroupsAndCohorts(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day ROLLING 2d GROUP guild LEAGUE day COHORT 2", "RANK.ADD b ann 1 IN guild owls")
	f.Advance(48 * time.Hour)
	f.Prepare("RANK.ADD b bob 2 IN guild owls", "RANK.ADD b eve 9 IN guild owls", "RANK.ADD b ann 4 IN guild bats", "RANK.HIDE b eve")
	f.Advance(-48 * time.Hour)
	f.Prepare("RANK.ALTER b REWIND")
	for _, before := range []string{"PING", "SAVE", "PING"} { // live, replayed, and from a snapshot
		f.Check("ZREVRANGE b@2d/guild 0 -1 WITHSCORES", `[["bats" ,4] ["owls" ,3]]`)
		f.Check("ZREVRANGE b@day/league:1-1 0 -1 WITHSCORES", `[["ann" ,5] ["bob" ,2]]`)
		f.Prepare(before)
		f.restart(0)
	}
}
