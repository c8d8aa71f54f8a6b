package boardtest

import (
	"testing"
	"time"
)

const aDecade = 3653 * 24 * time.Hour

func TestRewindPutsRightAClockThatWasTrusted(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day PERIOD year KEEP 20 PERIOD all ROLLING 2d TRENDING 1h LATE 1h"+
		" SPAN cup 2027-03-01T00:00:00Z 2027-04-01T00:00:00Z", "RANK.ADD b old 7 ID lapsed")
	f.Advance(aDecade)
	f.Prepare("RANK.ADD b ann 2 ID x META Ann", "RANK.VOTE b bob zoe", "RANK.VOTE b bob abe")
	f.Prepare("SAVE")
	f.restart(time.Hour - aDecade)
	f.Check("RANK.ALTER b REWIND", "+OK")
	f.Prepare("RANK.ADD b cy 2", "RANK.ADD b dee 1 AT "+wednesday)

	for _, before := range []string{"PING", "PING", "SAVE"} { // live, replayed, and from a snapshot
		f.Check("ZREVRANGE b@day:2027-03-10 0 -1", `["ann" "bob" "cy" "dee"]`)
		f.Check("ZREVRANGE b@2d 0 -1", `["ann" "bob" "cy" "dee"]`)
		f.Check("ZREVRANGE b@trending 0 -1", `["ann" "bob" "cy" "dee"]`)
		f.Check("ZREVRANGE b@year 0 -1", `["old" "ann" "bob" "cy" "dee"]`)
		f.Check("ZREVRANGE b@all 0 -1", `["old" "ann" "bob" "cy" "dee"]`)
		f.Check("ZREVRANGE b@cup 0 -1", `["old" "cy" "dee"]`)
		f.Check("ZSCORE b@trending ann", ",2")
		f.Check("ZRANGE b@voters:bob 0 -1", `["zoe" "abe"]`)
		f.Check("RANK.META b ann", `"Ann"`)
		f.Check("RANK.ADD b ann 2 ID x", ":0")
		f.checkField("RANK.INFO b", "ids", ":1")
		f.Prepare(before)
		f.restart(0)
	}
	f.Prepare("RANK.VOTE b bob zoe OFF")
	f.Check("ZSCORE b@day bob", ",1")
	f.Advance(8 * 24 * time.Hour)
	f.Check("ZCARD b@day-8", ":4")
	f.Check("EXISTS b@day b@2d b@trending", ":0")
	f.Check("RANK.ADD b ann 2 ID x", ":1")
}

func TestLatestTakesNewEventsAfterARewind(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD all MODE latest TIES member")
	f.Advance(aDecade)
	f.Prepare("ZADD b 1 ann")
	f.Advance(-aDecade)
	f.Prepare("RANK.ALTER b REWIND")
	f.Check("ZSCORE b ann", ",1")
	f.Advance(time.Hour)
	f.Prepare("RANK.ADD b ann 2 AT 2027-03-10T12:30:00Z")
	f.Check("ZSCORE b ann", ",2")
}

func TestRewindWithinAPeriodReachesItsWindows(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b ROLLING 2d MODE latest", "ZADD b 1 ann")
	f.Advance(-time.Hour)
	f.Prepare("RANK.ALTER b REWIND", "ZADD b 2 ann")
	f.Check("ZSCORE b ann", ",2")
}

func TestClockThatIsWronglyBehindCostsNothing(t *testing.T) {
	const day = 24 * time.Hour
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day")
	for range 6 {
		f.Prepare("ZINCRBY b 1 ann")
		f.Advance(day)
	}
	f.Check("ZCARD b@day", ":0")
	for _, back := range []time.Duration{2 * day, 8 * day, aDecade} {
		f.Advance(-back)
		f.Prepare("ZINCRBY b 1 ann")
		f.Advance(back)
	}
	f.Check("ZSCORE b@day ann", ",3")
	f.Check("ZSCORE b@day-6..day-1 ann", ",6")
}
