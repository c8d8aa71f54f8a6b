package boardtest

import (
	"testing"
	"time"
)

func TestWindowTooRefusesToPassTwoToThe53(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day ROLLING 2d", "RANK.SET b@day-1 ann 9007199254740992")
	f.checkRefused("RANK.ADD b ann 1 ID x", "2^53")
	f.checkRefused("RANK.VOTE b ann fan", "2^53")
	f.checkRefused("RANK.SET b@day bob 1 ann 1", "2^53")
	f.Check("EXISTS b@day b@voters:ann", ":0")
	f.Check("RANK.ADD b ann -1 ID x AT 2027-03-09T12:00:00Z", ":1")
}

func TestWindowStaysExactWhenANegativePeriodLeaves(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day ROLLING 3d", "RANK.SET b@day-2 ann -5", "RANK.SET b@day-1 ann 9007199254740987")
	f.checkRefused("RANK.ADD b ann 6", "2^53")
	f.checkRefused("RANK.SET b@day ann 6", "2^53")
	f.Advance(24 * time.Hour)
	f.Check("RANK.ADD b ann 5", ":1")
	f.Check("ZSCORE b@3d ann", ",9007199254740992")
}

func TestWindowNeedsRoomForBothHalvesOfAMovedVote(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day ROLLING 2d",
		"RANK.VOTE b ann fan AT 2027-03-09T12:00:00Z", "RANK.SET b@day-1 ann -9007199254740991")
	f.checkRefused("RANK.VOTE b ann fan AT "+wednesday, "2^53")
	f.Check("RANK.VOTE b ann fan OFF", "[:0 :0]")
}

func TestMergesThatWouldRoundAreRefused(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day", "RANK.SET b@day-2 ann 9007199254740992", "RANK.SET b@day-1 ann 1")
	refuses := func(lines ...string) {
		t.Helper()
		for _, line := range lines {
			f.checkRefused(line, "2^53")
		}
	}
	merges := []string{
		"ZSCORE b@day-2..day ann", "RANK.TOP b@day-2..day 1", "ZUNIONSTORE copy 1 b@day-2..day",
		"RANK.ALTER b PERIOD all", "RANK.ALTER b PERIOD month", "RANK.ALTER b ROLLING 3d",
	}
	refuses(merges...)
	f.Prepare("RANK.SET b@day ann -1") // the total fits, but not the sum on the way to it
	refuses(merges...)
	f.Check("ZSCORE b@day-3..day-2 ann", ",9007199254740992")
	f.Check("RANK.ALTER b ROLLING 2d", "+OK")
	f.restart(0)
	f.Check("EXISTS copy", ":0")
}
