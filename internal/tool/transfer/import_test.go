package transfer

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/base/rowfile"
)

func TestImportAddsToASortedSetAndTheLastRowWins(t *testing.T) {
	onBothSites(t, func(t *testing.T, s *site) {
		s.Prepare("ZADD z 100 ann 1 old")
		got := s.mustLoad("z", ImportOptions{}, "member,score\nann,9\n007,2.5\n", `{"member":"ann","score":3}`)
		if want := (Imported{Key: "z", Applied: 3, Overwrote: 1}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		s.holds("z", "ann 3 007 2.5 old 1")
	})
}

func TestBadRowsAreListedAndNothingIsApplied(t *testing.T) {
	s, spoolDir := rankdSite(t), t.TempDir()
	t.Setenv("TMPDIR", spoolDir)
	stdin := strings.NewReader(numbered(2*batchRows) + strings.Repeat("bob,many\n", shownRows+2))
	_, err := Import(t.Context(), s.client, "z", []string{"-"}, ImportOptions{Stdin: stdin})
	expectFailure(t, err, "standard input:65538", "many", "and 2 more bad rows", "nothing was applied")
	s.counts(0, "DBSIZE")
	if left, _ := os.ReadDir(spoolDir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestImportRefuses(t *testing.T) {
	const scores, timed = "member,score\nann,1\n", "member,score,time\nann,1,2027-03-10T11:00:00Z\n"
	s := rankdSite(t, "RANK.CREATE b PERIOD day KEEP 3 ROLLING 2d LATE 1d", "SET text x")
	for _, c := range []struct {
		key, text string
		options   ImportOptions
		want      string
	}{
		{"text", scores, ImportOptions{Replace: true}, "holds a string"},
		{"typo@day", scores, ImportOptions{}, `no board "typo"`},
		{"typo", timed, ImportOptions{}, `no board "typo"`},
		{"typo", "member,score,id\nann,1,e1\n", ImportOptions{}, `no board "typo"`},
		{"z", "member,score\n", ImportOptions{Replace: true}, "replaces nothing"},
		{"z", scores, ImportOptions{Top: new(0)}, "from 1 up"},
		{"z", scores, ImportOptions{Follow: true, Replace: true}, "--follow"},
		{"b", scores, ImportOptions{Replace: true}, "whole board"},
		{"b", scores, ImportOptions{Top: new(1)}, "events"},
		{"z", scores, ImportOptions{GT: true, LT: true}, "not both"},
		{"b", scores, ImportOptions{GT: true}, "name one period"},
		{"b@day", scores, ImportOptions{LT: true, Follow: true}, "plain sorted set"},
		{"b@day", scores, ImportOptions{Add: true}, "--add"},
		{"z", scores, ImportOptions{Add: true}, "--add"},
		{"b", scores, ImportOptions{Plain: true}, "is a board"},
		{"b@2d", scores, ImportOptions{}, "single period"},
		{"b@week", scores, ImportOptions{}, "no view"},
		{"b@day-4", scores, ImportOptions{}, "KEEP"},
		{"b@day:2027-03-11", scores, ImportOptions{}, "not begun"},
		{"b@day", scores + "bob,1e16\n", ImportOptions{}, "1.csv:3"},
		{"b", scores + "bob,-inf\n", ImportOptions{}, "1.csv:3"},
		{"b", timed + "bob,1,2027-03-10T12:06:00Z\n", ImportOptions{}, "ahead"},
		{"b", timed + "bob,1,2027-03-08T12:00:00Z\n", ImportOptions{}, "final"},
		{"b", timed + "bob,1,2027-01-01T12:00:00Z\n", ImportOptions{}, "KEEP"},
	} {
		_, err := s.load(c.key, c.options, c.text)
		expectFailure(t, err, c.want)
		s.counts(2, "DBSIZE")
		s.holds("b", "")
	}

	s.Prepare("RANK.ALTER b LATE never")
	_, err := s.load("b", ImportOptions{}, timed+"bob,1,2027-03-08T12:00:00Z\n")
	expectFailure(t, err, "final", "nothing was applied")

	s.mustLoad("ann@example", ImportOptions{Plain: true}, timed)
	s.holds("ann@example", "ann 1")
}

func TestEventsAreInTheBoardsZoneAndCountOnce(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b TZ Asia/Shanghai", "RANK.BAN b eve")
	const text = "member,score,time,id,meta\nann,2,2027-03-09 23:30,e1,Ann\nann,3,2027-03-10 00:30,e2,\neve,9,2027-03-10 01:00,e3,\n"
	for _, want := range []Imported{{Key: "b", Applied: 2, Ignored: 1}, {Key: "b", Ignored: 3}} {
		if got := s.mustLoad("b", ImportOptions{}, text); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		s.holds("b@day-1", "ann 2")
		s.holds("b@day", "ann 3")
	}
	s.Check("RANK.META b ann", `"Ann"`)
}

func TestADateAloneFallsInTheBoardsDayOfThatName(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b TZ America/New_York DAYSTART 05:00")
	s.mustLoad("b", ImportOptions{}, "member,score,date\nann,1,2027-03-09\nbob,2,2027-03-09 00:00\n")
	s.holds("b@day:2027-03-09", "ann 1")
	s.holds("b@day:2027-03-08", "bob 2")
}

// beforeBatch runs a function ahead of each pipeline that starts with a command.
type beforeBatch struct {
	command string
	run     func()
}

func (beforeBatch) DialHook(next redis.DialHook) redis.DialHook          { return next }
func (beforeBatch) ProcessHook(next redis.ProcessHook) redis.ProcessHook { return next }
func (h beforeBatch) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		if commands[0].Name() == h.command {
			h.run()
		}
		return next(ctx, commands)
	}
}

func TestARelativePeriodKeepsItsDateAcrossMidnight(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b")
	s.client.AddHook(beforeBatch{"rank.set", func() { s.clock.Advance(24 * time.Hour) }})
	got := s.mustLoad("b@day-1", ImportOptions{}, "member,score\nann,1\n", "member,score\nbob,2\n")
	if got.Key != "b@day:2027-03-09" {
		t.Errorf("imported into %s", got.Key)
	}
	s.holds("b@day:2027-03-09", "bob 2 ann 1")
}

func TestAFailureMidwaySaysWhatWasApplied(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b")
	_, err := s.load("b", ImportOptions{}, "member,score\nann,9e15\nann,9e15\nann,9e15\nbob,1\n", "member,score\ncat,1\n")
	expectFailure(t, err, "past 2^53", "took 2 rows", "1.csv:5 and none after it", "1.csv:3-4: refused")
	s.holds("b", "ann 9000000000000000 bob 1")
}

func TestALostConnectionLeavesItsRowsInDoubt(t *testing.T) {
	s, sent := rankdSite(t), 0
	s.client.AddHook(beforeBatch{"zadd", func() {
		sent++
		if sent == 2 {
			s.client.Close()
		}
	}})
	_, err := s.load("z", ImportOptions{}, numbered(1), numbered(3))
	expectFailure(t, err, "took 1 row", "2.csv:2-4: unanswered")
}

func TestReplaceShowsOldOrNewAndLeavesNoKey(t *testing.T) {
	onBothSites(t, func(t *testing.T, s *site) {
		s.Prepare("ZADD z 1 old", "EXPIRE z 1000")
		var lives []time.Duration
		var sizes []int64
		s.client.AddHook(beforeBatch{"zadd", func() {
			for _, stage := range s.client.Keys(t.Context(), "rankd-import:*").Val() {
				lives = append(lives, s.client.TTL(t.Context(), stage).Val())
			}
			sizes = append(sizes, s.client.ZCard(t.Context(), "z").Val())
		}})
		s.mustLoad("z", ImportOptions{Replace: true}, numbered(batchRows+1))
		if len(lives) != 2 || slices.Min(lives) <= 0 || !slices.Equal(sizes, []int64{1, 1}) {
			t.Errorf("on the way the stage had lives of %v, and the key sizes of %v", lives, sizes)
		}
		s.counts(batchRows+1, "ZCARD", "z")
		s.counts(-1, "TTL", "z")
		s.counts(1, "DBSIZE")
	})
}

func TestReplaceNoticesThatItsStageExpired(t *testing.T) {
	s := rankdSite(t, "ZADD z 1 old")
	s.client.AddHook(beforeBatch{"zadd", func() { s.clock.Advance(stageLife * 2 / 3) }})
	_, err := s.load("z", ImportOptions{Replace: true}, numbered(1), numbered(2))
	expectFailure(t, err, "nothing was applied")
	s.holds("z", "old 1")
	s.counts(1, "DBSIZE")
}

func TestALargeFileIsStagedWhileItIsChecked(t *testing.T) {
	if testing.Short() {
		t.Skip("imports megabytes")
	}
	const rows = overlapFrom / 10
	onBothSites(t, func(t *testing.T, s *site) {
		_, err := s.load("z", ImportOptions{}, numbered(rows), "member,score\nbob,many\n")
		expectFailure(t, err, "2.csv:2", "nothing was applied")
		s.counts(0, "DBSIZE")

		if got := s.mustLoad("z", ImportOptions{}, numbered(rows), numbered(2)); got.Overwrote != 2 {
			t.Errorf("got %+v", got)
		}
		s.counts(rows, "ZCARD", "z")
		s.counts(-1, "TTL", "z")

		s.client.AddHook(beforeBatch{"zadd", func() { s.client.ZAdd(t.Context(), "raced", redis.Z{Member: "rival"}) }})
		if got := s.mustLoad("raced", ImportOptions{}, numbered(rows)); got.Applied != rows {
			t.Errorf("got %+v", got)
		}
		s.counts(rows+1, "ZCARD", "raced")
		s.counts(2, "DBSIZE")
	})
}

func TestReplaceOfAPeriod(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b PERIOD day ROLLING 2d ORDER asc",
		"RANK.ADD b ann 1", "RANK.SET b@day-1 old 5 bob 6", "RANK.META b bob Bob")
	s.mustLoad("b@day-1", ImportOptions{Replace: true, Top: new(2)}, "member,score,meta\nann,2,Ann\nbob,4,\nslow,9,Slow\n")
	s.holds("b@day-1", "bob 4 ann 2")
	s.holds("b@2d", "bob 4 ann 3")
	s.Check("RANK.META b ann", `"Ann"`)
	s.Check("RANK.META b bob", `"Bob"`)
	s.counts(1, "DBSIZE")

	s.Prepare("RANK.SET b@day cat 9e15", "ZADD endless inf ann")
	_, err := s.load("b@day-1", ImportOptions{Replace: true}, "member,score\ncat,9e15\n")
	expectFailure(t, err, "2^53", "nothing was applied")
	expectFailure(t, s.client.Do(t.Context(), "RANK.REPLACE", "b@day-1", "endless").Err(), "2^53")
	s.holds("b@day-1", "bob 4 ann 2")
	s.counts(2, "DBSIZE")
}

func TestAScoreIsNotRoundedIntoABoardsRange(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b")
	for _, file := range []string{
		"member,score\nann,9007199254740993\n",
		"member;score\nann;-9.007.199.254.740.993\n",
		`{"member":"ann","score":9007199254740993}`,
	} {
		_, err := s.load("b", ImportOptions{}, file)
		expectFailure(t, err, "9007199254740993", "2^53")
	}
	s.mustLoad("b", ImportOptions{}, "member,score\nann,9007199254740992\n")
	s.holds("b", "ann 9007199254740992")
}

func TestReplaceRefusesAPipeThatEndsInMidRow(t *testing.T) {
	s := rankdSite(t, "ZADD z 1 old")
	pipe := func(text string) error {
		_, err := Import(t.Context(), s.client, "z", []string{"-"}, ImportOptions{Replace: true, Stdin: strings.NewReader(text)})
		return err
	}
	for _, truncated := range []string{"member,score\nann,9\nbob,12", "ann,9\nbob,12", "score,member\n9,ann\n12,\"b\n", `{"member":"ann","score":12`} {
		expectFailure(t, pipe(truncated), "nothing was applied")
		s.holds("z", "old 1")
	}
	if err := pipe(`{"member":"ann","score":12}`); err != nil {
		t.Errorf("an object shows its own end: %v", err)
	}
	s.mustLoad("z", ImportOptions{Replace: true}, "member,score\nbob,12") // as editors save files
	s.holds("z", "bob 12")
}

func TestSkipBadListsBadRowsAndImportsTheRest(t *testing.T) {
	const file = "member,score\nann,1\n,2\nbob,3\n,4\n"
	s := rankdSite(t)
	_, err := s.load("z", ImportOptions{}, file)
	expectFailure(t, err, "1.csv:3: the member is missing", "--skip-bad", "nothing was applied")

	var log strings.Builder
	skipping := ImportOptions{SkipBad: true, Replace: true, Log: &log}
	if got, want := s.mustLoad("z", skipping, file), (Imported{Key: "z", Applied: 2, Skipped: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	expectFailure(t, errors.New(log.String()), "1.csv:3", "1.csv:5")

	for file, want := range map[string]string{
		"cat;12.500\ndan;950\n":                       "does not skip",
		"member,score\n,1\n":                          "every row is bad",
		"cat,1\n\"dan,2\neve,3\n":                     "does not skip",
		"cat,1\n\"dan,2\n\"eve\",3\nfay,4\n":          "does not skip",
		`{"member":"cat","score":1}` + "\n" + `{"mem`: "does not skip",
		`[{"member":"cat","score":1},`:                "ends early",
		"cat,12.500\ndan,950\n":                       "--decimal",
	} {
		_, err := s.load("z", skipping, file)
		expectFailure(t, err, want, "nothing was applied")
	}
	s.holds("z", "bob 3 ann 1")
}

func TestATimeColumnCanBeIgnored(t *testing.T) {
	const file = "Name,Score,Time\nann,1,01:23\n"
	s := rankdSite(t)
	_, err := s.load("z", ImportOptions{}, file)
	expectFailure(t, err, "--time none")
	s.mustLoad("z", ImportOptions{File: rowfile.Options{Time: "none"}}, file)
	s.holds("z", "ann 1")
}

func TestEventsWithNullIDsAllCount(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b")
	s.mustLoad("b", ImportOptions{}, "member,score,id\nann,1,\\N\nann,2,\\N\nann,4,NULL\nann,8,NULL\n")
	s.holds("b", "ann 15")
}

func TestReplaceLeavesABoardThatAppearsMeanwhile(t *testing.T) {
	s := rankdSite(t, "ZADD z 1 old")
	s.client.AddHook(beforeBatch{"zadd", func() {
		s.client.Del(t.Context(), "z")
		s.client.Do(t.Context(), "RANK.CREATE", "z")
		s.client.Do(t.Context(), "RANK.ADD", "z", "ann", 5)
	}})
	_, err := s.load("z", ImportOptions{Replace: true}, numbered(2))
	expectFailure(t, err, "board", "nothing was applied")
	s.holds("z@all", "ann 5")
	s.counts(1, "DBSIZE")
}
