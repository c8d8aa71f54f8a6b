package boardtest

import (
	"slices"
	"testing"
	"time"
)

// Each test here is a fault that has been reported against other leaderboards.

func TestEqualScoresGoToWhoeverGotThereFirst(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b", "ZINCRBY b 10 mia", "ZINCRBY b 10 zoe", "ZINCRBY b 10 abe")
	f.Check("ZREVRANGE b 0 -1", `["mia" "zoe" "abe"]`)
	f.restart(time.Hour)
	f.Check("ZREVRANGE b@week 0 -1", `["mia" "zoe" "abe"]`)
}

func TestSecondPlaceSeesFirstPlaceAroundIt(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b", "RANK.SET b@all 50 50 40 40 30 30 20 20 10 10 5 5")
	f.checkField("RANK.AROUND b 40 5", "entries", `[[:1 "50" ,50] [:2 "40" ,40] [:3 "30" ,30] [:4 "20" ,20] [:5 "10" ,10]]`)
}

func TestPagingNeitherRepeatsNorSkipsWhileOthersMove(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b", "RANK.SET b@all ann 60 bob 50 cat 40 dan 30 eve 20 fay 10")
	var seen []string
	after := ""
	for _, meanwhile := range []string{"ZINCRBY b 99 newcomer", "ZREM b ann bob dan", "PING"} {
		page := f.ask("RANK.TOP b 2%s", after)
		for _, entry := range field(page, "entries").Elems {
			seen = append(seen, entry.Elems[1].Text)
		}
		after = " AFTER " + field(page, "next").Text
		f.Prepare(meanwhile)
	}
	if want := []string{"ann", "bob", "cat", "dan", "eve", "fay"}; !slices.Equal(seen, want) {
		t.Errorf("the pages held %v, want %v", seen, want)
	}
}

func TestNewYearsEveIsFiledUnderItsOwnWeek(t *testing.T) {
	// By ISO's numbers this Monday is in week 1, like the one 52 weeks before.
	f := startAt(t, "2029-12-31T12:00:00Z", "RANK.CREATE b PERIOD week KEEP 60", "ZINCRBY b 1 ann")
	f.SetTime(instant("2030-01-02T12:00:00Z"))
	f.Check("ZINCRBY b 1 ann", ",2")
	f.Check("ZSCORE b@week:2029-12-31 ann", ",2")
	f.Check("EXISTS b@week:2029-01-01 b@week:2029-12-30", ":0")
}

func TestMonthTurnsAtLocalMidnight(t *testing.T) {
	f := startAt(t, "2027-01-31T23:59:59+08:00", "RANK.CREATE b PERIOD month TZ Asia/Shanghai", "ZINCRBY b 5 ann")
	f.Advance(time.Second)
	f.Check("ZINCRBY b 1 ann", ",1")
	f.SetTime(instant("2027-02-01T00:00:00Z"))
	f.Check("ZINCRBY b 1 ann", ",2")
	f.Check("ZSCORE b@month-1 ann", ",5")
}

func TestIncrementPastTwoToThe53IsRefusedNotLost(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b", "ZINCRBY b 9007199254740991 ann")
	f.Check("ZINCRBY b 1 ann", ",9007199254740992")
	f.Advance(24 * time.Hour)
	f.checkRefused("ZINCRBY b 1 ann", "2^53")
	f.Check("EXISTS b@day", ":0") // the day had room, but an event counts everywhere or nowhere
}

func TestRetryIsCountedOnce(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b")
	f.Check("RANK.ADD b ann 10 ID match:7", ":1")
	f.restart(24 * time.Hour)
	f.Check("RANK.ADD b ann 10 ID match:7", ":0")
	f.Check("RANK.ADD b bob 10 ID match:7", ":1")
	f.Check("ZMSCORE b ann bob", "[,10 ,10]")
}

func TestBestScoreKeepsTheTimeOfItsOwnAttempt(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b MODE best TIES tiebreak",
		"RANK.ADD b ann 100 TIEBREAK 90",
		"RANK.ADD b ann 80 TIEBREAK 30", // quicker, but with a lower score
		"RANK.ADD b bob 100 TIEBREAK 60")
	f.Check("ZREVRANGE b 0 -1", `["bob" "ann"]`)
	f.Prepare("RANK.ADD b ann 100 TIEBREAK 59")
	f.Check("ZREVRANGE b 0 -1", `["ann" "bob"]`)
}
