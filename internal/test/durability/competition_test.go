package durability

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/resptest"
)

// afterKill starts a server from the files that a running one has handed to the system,
// which are what kill -9 leaves.
func (s *server) afterKill(t *testing.T, dir string) *server {
	heir := start(t, rankd.Options{Dir: ReadFiles(t, dir).Write(t, t.TempDir()), ExactClock: true})
	heir.elapsed.Store(s.elapsed.Load())
	return heir
}

func TestEachWriteOfACompetitionSurvivesAKill(t *testing.T) {
	if testing.Short() {
		t.Skip("a restart for each write")
	}
	dir := t.TempDir()
	s := start(t, rankd.Options{Dir: dir, ExactClock: true, SyncEverySecond: true})
	s.Prepare("ZADD source 3 ann 4 gus")
	for _, line := range []string{
		"RANK.CREATE b PERIOD day PERIOD all ROLLING 2d GROUP guild LEAGUE day COHORT 3 DIVISIONS 3 PROMOTE 1 DEMOTE 1 LATE 1h",
		"RANK.CREATE laps PERIOD quarter CYCLE sprint 2w FROM 2027-01-04 MODE best",
		"RANK.ADD laps ann 3 DETAIL replay", "RANK.ADD b ann 5 IN guild owls", "RANK.ADD b bob 7 IN guild bats",
		"RANK.VOTE b cat fan IN guild owls", "RANK.VOTE b cat bot IN guild owls", "RANK.DIVISION b cat 3",
		"RANK.ALTER b GROUP country", "RANK.ADD b dan 1 IN country NZ", "RANK.MOVE b ann guild bats",
		"RANK.SET b@day/guild:owls bob 2", "RANK.REPLACE b@all/guild:owls source", "RANK.REM b@day/guild:bats bob",
		"RANK.BAN b bot ON VOTER", "RANK.BAN b bot OFF VOTER", "RANK.HIDE b dan", "",
		"RANK.ADD b ann -5 AT 2030-01-01T00:00:00Z IN guild bats CORRECT", "RANK.SEAL b@day-1 ID paid", "RANK.HIDE b dan OFF",
		"RANK.MERGE b bob ann", "RANK.FORGET b fan VOTER", "RANK.FORGET b ann", "RANK.ALTER b DROP country",
		"RANK.ALTER b SPAN cup 2030-01-01T00:00:00Z 2030-02-01T00:00:00Z", "RANK.ALTER b SPAN cup 2030-01-01T00:00:00Z 2030-03-01T00:00:00Z",
	} {
		before := s.dump()
		if line == "" {
			s.advance(day + 2*time.Hour)
		} else {
			s.Prepare(line)
		}
		after := s.dump()
		if after.String() == before.String() {
			t.Errorf("%s changed nothing", line)
		}
		t.Run(line, func(t *testing.T) { after.Expect(t, s.afterKill(t, dir).Addr()) })
	}
	heir := s.afterKill(t, dir)
	heir.Check("RANK.SEAL b@day-1 ID paid", ":1")
	heir.Prepare("RANK.FORGET b cat")
	heir.Check("ZSCORE b@day-1 cat", "$-1")
	if got := heir.Do("ZSCORE", "b@day-1", "(forgotten 2)"); got.Text != "1" {
		t.Errorf("the second placeholder has %v", got)
	}
}

func TestRandomCompetitionsSurviveKills(t *testing.T) {
	kills := 20
	if testing.Short() {
		kills = 4
	}
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		dir, g := t.TempDir(), resptest.NewGenerator(r.Uint64(), resptest.Tiny)
		s := start(t, rankd.Options{Dir: dir, ExactClock: true, SyncEverySecond: true})
		s.Pipeline(g.Fill()...)
		for range kills {
			for range 3 {
				s.advance(time.Duration(r.IntN(20)) * time.Hour)
				s.Pipeline(g.Batch(20, resptest.Boards)...)
				s.Pipeline(resptest.Script(g.Batch(5, resptest.Boards)...))
			}
			if r.IntN(3) == 0 {
				s.Prepare("SAVE")
			}
			heir := s.afterKill(t, dir)
			s.dump().Expect(t, heir.Addr())
			heir.stop()
		}
	})
}
