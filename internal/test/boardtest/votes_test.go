package boardtest

import (
	"testing"
	"time"
)

func TestAVoterCountsOnceInAWindowOfFinalDays(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b ROLLING 7d PERIOD all LATE 1h", "RANK.VOTE b post bob")
	for day := range 6 {
		f.Advance(24 * time.Hour)
		f.Check("RANK.VOTE b post bob OFF", "[:0 :0]")
		f.Check("ZSCORE b@all post", ",0")
		if day%2 == 0 {
			f.Prepare("SAVE")
		}
		f.restart(0)
		f.Check("RANK.VOTE b post bob", "[:1 :1]")
		f.Check("ZSCORE b@7d post", ",1")
		f.Check("ZSCORE b@all post", ",1")
	}

	// Once the day that held it has gone, voting again is a new vote.
	f.Advance(24 * time.Hour)
	f.Check("ZCARD b@7d", ":0")
	f.Prepare("RANK.VOTE b post bob OFF", "RANK.VOTE b post bob")
	f.Check("ZSCORE b@7d post", ",1")
	f.Check("ZSCORE b@all post", ",1")
}

func TestARestoredVoteOutdatesTheOffBeforeIt(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day LATE 1h", "RANK.VOTE b post bob")
	f.Advance(24 * time.Hour)
	const off = "RANK.VOTE b post bob OFF AT 2027-03-11T10:00:00Z"
	f.Prepare(off, "RANK.VOTE b post bob AT 2027-03-11T11:00:00Z")
	f.Check(off, "[:1 :1]")
	f.Check("ZSCORE b@day-1..day post", ",1")
}

func TestAVoteIsTakenBackOnlyWhereItCounts(t *testing.T) {
	for _, c := range []struct {
		view, want string
		lines      []string
	}{
		{"day", "_", []string{"RANK.REM b@day post"}},
		{"day", ",5", []string{"RANK.REM b@day post", "RANK.ADD b post 5"}},
		{"day", ",5", []string{"RANK.SET b@day post 5"}},
		{"day", ",5", []string{"ZADD z 5 post", "RANK.REPLACE b@day z"}},
		{"day", ",5", []string{"RANK.SET b@day post 5", "RANK.VOTE b post bob OFF", "RANK.VOTE b post bob"}},
		{"week", ",0", []string{"RANK.ALTER b PERIOD week"}},
		{"week", ",5", []string{"RANK.SET b@day post 5", "RANK.ALTER b PERIOD week"}},
		{"trending", "_", []string{"RANK.ALTER b TRENDING 1h"}},
		{"trending", ",5", []string{"RANK.ALTER b TRENDING 1h", "RANK.ADD b post 5"}},
		{"hour", ",5", []string{"RANK.ALTER b PERIOD hour", "RANK.ADD b post 5"}},
	} {
		for _, before := range []string{"PING", "SAVE"} {
			f := startAt(t, wednesday, "RANK.CREATE b PERIOD all PERIOD day", "RANK.VOTE b post bob")
			f.Prepare(append(c.lines, before)...)
			f.restart(0)
			f.Check("RANK.VOTE b post bob OFF", "[:0 :0]")
			f.Check("ZSCORE b@"+c.view+" post", c.want)
		}
	}
}
