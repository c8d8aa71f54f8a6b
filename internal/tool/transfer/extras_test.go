package transfer

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/base/rowfile"
)

func TestEventsInGroups(t *testing.T) {
	for _, follow := range []bool{false, true} {
		s := rankdSite(t, "RANK.CREATE b PERIOD day GROUP country GROUP guild LEAGUE day COHORT 2")
		s.mustLoad("b", ImportOptions{Follow: follow, File: rowfile.Options{In: []string{"guild=clan", "country=land"}}},
			"member,score,land,clan\nann,1,NZ,owls\nbob,2,NZ,\n", `{"member":"cy","score":4,"land":null,"clan":"owls"}`+"\n")
		s.holds("b@day/country", "NZ 3")
		s.holds("b@day/guild", "owls 5")
		s.holds("b@day/league:1-2", "cy 4")
	}
}

func TestTiebreaksAndDetails(t *testing.T) {
	for _, follow := range []bool{false, true} {
		s := rankdSite(t, "RANK.CREATE b PERIOD day MODE best TIES tiebreak")
		s.mustLoad("b", ImportOptions{Follow: follow, File: rowfile.Options{Tiebreak: "moves", Detail: "replay"}},
			"member,score,moves,replay\nann,5,,\nbob,5,9,r1\ncy,5,0,r2\nbob,4,1,r3\n")
		const want = "rank,member,score,meta,detail,escaped\n1,cy,5,,r2,\n2,bob,5,,r1,\n3,ann,5,,,\n"
		if got := s.export("b", ExportOptions{Detail: true}); got != want {
			t.Errorf("got:\n%s", got)
		}
		_, err := s.load("b", ImportOptions{}, want)
		expectFailure(t, err, "is an export")
	}
}

func TestVotesCountOnce(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b PERIOD day GROUP country", "RANK.BAN b bot VOTER")
	for _, follow := range []bool{false, true} {
		got := s.mustLoad("b", ImportOptions{Follow: follow, File: rowfile.Options{Member: "post", Voter: "user", In: []string{"country=land"}}},
			"post,user,land,time,meta\np1,ann,NZ,,Hello\np1,bob,,2027-03-09,\np1,bot,NZ,,\np2,ann,NZ,,\n")
		if want := (Imported{Key: "b", Applied: 3, Ignored: 1}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		s.holds("b@day-1..day", "p1 2 p2 1")
		s.holds("b@day/country", "NZ 2")
		s.Check("RANK.META b p1", `"Hello"`)
	}
}

func TestFlagsThatTheTargetCannotHonour(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE sum PERIOD day GROUP guild LEAGUE day", "RANK.CREATE best MODE best")
	for _, c := range []struct {
		key, want string
		file      rowfile.Options
	}{
		{"sum", "clan", rowfile.Options{In: []string{"clan=x"}}},
		{"sum", "league", rowfile.Options{In: []string{"league=x"}}},
		{"sum", "TIES tiebreak", rowfile.Options{Tiebreak: "x"}},
		{"sum", "MODE", rowfile.Options{Detail: "x"}},
		{"best", "MODE sum", rowfile.Options{Voter: "x"}},
		{"best", "cannot go with", rowfile.Options{Voter: "x", Detail: "x"}},
		{"sum@day", "one group's period", rowfile.Options{In: []string{"guild=x"}}},
		{"best@day", "whole board", rowfile.Options{Detail: "x"}},
		{"typo", "no board", rowfile.Options{Voter: "x"}},
	} {
		for _, follow := range []bool{false, true} {
			_, err := s.load(c.key, ImportOptions{Follow: follow, File: c.file}, "member,score,x\nann,1,2\n")
			expectFailure(t, err, c.want, "--")
		}
		s.counts(0, "ZCARD", c.key)
	}
}

func TestExtrasPastTheirLimitsAreBadRows(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b MODE best TIES tiebreak GROUP guild")
	o := ImportOptions{File: rowfile.Options{In: []string{"guild=g"}, Detail: "d", Tiebreak: "t"}}
	group, detail := strings.Repeat("g", 256), strings.Repeat("d", 4096)
	file := "member,score,g,d,t\nann,1," + group + "," + detail + ",1\nbob,1,x" + group + "\ncy,1,,x" + detail + "\ndee,1,,,inf\n"
	phrases := []string{"1.csv:3: the guild has 257", "1.csv:4: the detail has 4097", "1.csv:5: the tiebreak"}
	_, err := s.load("b", o, file)
	expectFailure(t, err, phrases...)
	s.holds("b", "")

	var log strings.Builder
	o.Follow, o.Log = true, &log
	s.mustLoad("b", o, file)
	expectFailure(t, errors.New(log.String()), phrases...)
	s.holds("b", "ann 1")
}

func TestAFlagIsNoReasonToRefuseAClosedSeason(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b SPAN winter 2027-01-01T00:00:00Z 2027-02-01T00:00:00Z GROUP guild")
	s.mustLoad("b", ImportOptions{File: rowfile.Options{In: []string{"guild=g"}}}, "member,score,time,g\nann,1,2027-01-05,owls\n")
	s.holds("b@winter/guild", "owls 1")
}

func TestResultsForGroupsQuartersAndCycles(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b PERIOD day PERIOD quarter CYCLE sprint 2w FROM 2027-01-04 GROUP guild")
	for view, want := range map[string]string{
		"day-1/guild:a-2:/..": "day:2027-03-09/guild:a-2:/..",
		"day/guild:":          "day:2027-03-10/guild:",
		"quarter-1":           "quarter:2026-10-01",
		"sprint-1/guild:owls": "sprint:2027-02-15/guild:owls",
		"sprint:2027-03-02":   "sprint:2027-03-02",
	} {
		s.mustLoad("b@"+view, ImportOptions{}, "member,score\nold,9\n")
		if got := s.mustLoad("b@"+view, ImportOptions{Replace: true}, numbered(2)); got.Key != "b@"+want {
			t.Errorf("%s became %s", view, got.Key)
		}
		s.holds("b@"+view, "m2 2 m1 1")
	}
	s.holds("b@day-1", "")
	_, err := s.load("b@day/guild", ImportOptions{}, numbered(1))
	expectFailure(t, err, `"b@day/guild": `)
}

func TestSealedPeriodsAreRefusedBeforehand(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b PERIOD day GROUP guild", "RANK.SEAL b@day-1")
	for _, key := range []string{"b@day-1", "b@day:2027-03-09/guild:owls"} {
		_, err := s.load(key, ImportOptions{}, numbered(1))
		expectFailure(t, err, `"`+key+`": `, "sealed")
	}
	const events = "member,score,time\nann,1,2027-03-08\nbob,1,2027-03-09\n"
	_, err := s.load("b", ImportOptions{}, events)
	expectFailure(t, err, "1.csv:3", "nothing was applied")
	for _, o := range []ImportOptions{{SkipBad: true, Log: io.Discard}, {Follow: true, Log: io.Discard}} {
		if got := s.mustLoad("b", o, events); got.Skipped != 1 {
			t.Errorf("got %+v", got)
		}
	}
	s.holds("b@day-2..day", "ann 2")
}

func TestAHiddenMemberKeepsItsBetterScore(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b PERIOD day", "RANK.SET b@day m1 9 m2 0", "RANK.HIDE b m1", "RANK.HIDE b m2", "RANK.HIDE b m3")
	s.mustLoad("b@day", ImportOptions{GT: true}, numbered(3))
	s.Prepare("RANK.HIDE b m1 OFF", "RANK.HIDE b m2 OFF", "RANK.HIDE b m3 OFF")
	s.holds("b@day", "m1 9 m3 3 m2 2")
}

// afterCommand is a hook that sees each command once it has been answered.
type afterCommand func(redis.Cmder)

func (afterCommand) DialHook(next redis.DialHook) redis.DialHook { return next }

func (afterCommand) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (after afterCommand) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		defer after(cmd)
		return next(ctx, cmd)
	}
}

func TestABetterScoreThatArrivesDuringAnImportStays(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b PERIOD day MODE best")
	s.client.AddHook(afterCommand(func(cmd redis.Cmder) {
		if cmd.Name() == "zmscore" {
			s.Prepare("RANK.ADD b m1 9")
		}
	}))
	s.mustLoad("b@day", ImportOptions{GT: true}, numbered(2))
	s.holds("b@day", "m1 9 m2 2")
}

func TestReplaceKeepsTheHiddenMembersThatItDoesNotName(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b PERIOD day GROUP guild", "RANK.ADD b ann 7 IN guild owls", "RANK.SET b@day m1 9 gone 5",
		"RANK.HIDE b ann", "RANK.HIDE b m1", "RANK.HIDE b absent")
	s.mustLoad("b@day", ImportOptions{Replace: true}, numbered(2))
	s.mustLoad("b@day/guild:owls", ImportOptions{Replace: true}, numbered(1))
	s.Prepare("RANK.HIDE b ann OFF", "RANK.HIDE b m1 OFF", "RANK.HIDE b absent OFF")
	s.holds("b@day", "ann 7 m2 2 m1 1")
	s.holds("b@day/guild:owls", "ann 7 m1 1")
}

func TestExportOfGroups(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b PERIOD day GROUP guild LEAGUE day", "RANK.ADD b ann 1 IN guild ann META Ann", "RANK.ADD b bob 2", "ZADD z 1 ann")
	s.clock.Advance(24 * time.Hour)
	for view, want := range map[string]string{
		"guild":      "rank,member,score,escaped\n1,ann,1,\n",
		"guild:ann":  "rank,member,score,meta,escaped\n1,ann,1,Ann,\n",
		"league:1-1": "rank,member,score,meta,escaped\n1,bob,2,,\n2,ann,1,Ann,\n",
	} {
		if got := s.export("b@day-1/"+view, ExportOptions{}); got != want {
			t.Errorf("%s: got %q", view, got)
		}
	}
	for _, key := range []string{"b", "b@day/guild", "z"} {
		_, err := Export(t.Context(), s.client, key, io.Discard, ExportOptions{Detail: true})
		expectFailure(t, err, "--detail", "MODE best")
	}
}
