package boardtest

import (
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
)

func TestSumsAreExactPastTwoToThe53(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day ROLLING 2d GROUP guild",
		"RANK.ADD b ann 9007199254740992 IN guild owls", "RANK.ADD b bob 1 IN guild owls", "RANK.ADD b cat 1 IN guild owls")
	check := func(want string) {
		t.Helper()
		for _, view := range []string{"day", "2d", "day-1..day"} {
			f.Check("ZSCORE b@"+view+"/guild owls", want)
		}
	}
	check(",9007199254740994")
	f.Prepare("RANK.ADD b bob 0.5 IN guild owls", "RANK.HIDE b ann")
	check(",2.5")
}

func TestWatchAndTrackingSeeChangesToGroups(t *testing.T) {
	keys := []string{"b@day/guild:owls", "b@day/guild:bats", "b@day/guild", "b@2d/guild:owls", "b@day-1..day/guild", "b@day/league:1-1", "b@day-1/guild"}
	for line, changes := range map[string]bool{
		"RANK.GROUPS b@day ann":           false,
		"RANK.DIVISION b ann":             false,
		"RANK.HIDDEN b":                   false,
		"RANK.HIDE b eve":                 false,
		"RANK.ADD b ann 1 IN guild owls":  true,
		"RANK.SET b@day/guild:bats ann 1": true,
		"RANK.REM b@day/guild:owls ann":   true,
		"RANK.MOVE b ann guild bats":      true,
		"RANK.HIDE b ann":                 true,
		"RANK.HIDE b eve OFF":             true,
		"RANK.BAN b fan ON VOTER":         true,
		"RANK.MERGE b ann bob":            true,
		"RANK.SEAL b@day-1":               true,
		"RANK.FORGET b ann":               true,
		"RANK.ALTER b DROP guild":         true,
		"midnight":                        true,
	} {
		t.Run(line, func(t *testing.T) {
			f := startAt(t, wednesday, "RANK.CREATE b PERIOD day ROLLING 2d GROUP guild LEAGUE day",
				"RANK.VOTE b ann fan IN guild owls", "RANK.ADD b eve 1 IN guild owls", "RANK.HIDE b eve")
			var watchers, caches []*resptest.Client
			for _, key := range keys {
				watcher, cache := resptest.Open(t, f.Addr(), resptest.RESP3), resptest.Open(t, f.Addr(), resptest.RESP3)
				watcher.Prepare("WATCH "+key, "MULTI")
				cache.Prepare("CLIENT TRACKING ON", "RANK.TOP "+key+" 3")
				watchers, caches = append(watchers, watcher), append(caches, cache)
			}
			if line == "midnight" {
				f.Advance(12 * time.Hour)
			} else {
				f.Prepare(line)
			}
			for i, key := range keys {
				watchers[i].Check("EXEC", map[bool]string{true: "_", false: "[]"}[changes])
				if !changes {
					caches[i].Check("PING", "+PONG")
				} else if push := must(caches[i].Conn.Receive()); strings.Join(push.Strings(), " ") != "invalidate "+key {
					t.Errorf("the reader of %s got %v", key, push)
				}
			}
		})
	}
}

func TestMergingANewAccountCostsNoDivision(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day LEAGUE day DIVISIONS 5 PROMOTE 1",
		"RANK.DIVISION b ann 4", "RANK.ADD b alias 1", "RANK.MERGE b alias ann")
	f.Check("ZRANGE b@day/league:1-1 0 -1", `["ann"]`)
	f.restart(24 * time.Hour)
	f.Check("RANK.DIVISION b ann", ":4")
}

func TestCorrectingACohortEndsVotesThere(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day LEAGUE day", "RANK.VOTE b ann fan", "RANK.VOTE b bob fan",
		"RANK.SET b@day/league:1-1 ann 5", "RANK.REM b@day/league:1-1 bob", "RANK.ADD b bob 3", "SAVE")
	f.restart(0)
	f.Prepare("RANK.BAN b fan ON VOTER")
	f.Check("ZMSCORE b@day/league:1-1 ann bob", "[,5 ,3]")
	f.Check("ZMSCORE b@day ann bob", "[,0 ,3]")
}

// The vote is in the sealed day under another name, or not at all, so a view that is
// filled from there has none of ann's to give back.
func TestAVoteThatASealPassedOverIsNotTakenBack(t *testing.T) {
	for _, lines := range [][]string{
		{"RANK.VOTE b ann fan AT " + wednesday, "RANK.HIDE b ann", "RANK.SEAL b@day-1", "RANK.HIDE b ann OFF"},
		{"RANK.VOTE b alias fan AT " + wednesday, "RANK.SEAL b@day-1", "RANK.ADD b alias 0", "RANK.MERGE b alias ann"},
	} {
		f := startAt(t, "2027-03-11T12:00:00Z", "RANK.CREATE b PERIOD day", "RANK.ADD b ann 5")
		f.Prepare(lines...)
		f.Prepare("RANK.ALTER b PERIOD all", "RANK.VOTE b ann fan OFF")
		f.Check("ZSCORE b@all ann", ",5")
	}
}

func TestReplaceKeepsACohortsOwnTieTimes(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day LEAGUE day", "RANK.ADD b ann 3", "RANK.ADD b bob 3", "ZADD source 3 ann 3 bob")
	f.Advance(24 * time.Hour)
	f.Prepare("RANK.ADD b ann 0 AT 2027-03-10T13:00:00Z", "RANK.REPLACE b@day-1 source")
	f.restart(0)
	f.Check("ZREVRANGE b@day-1 0 -1", `["bob" "ann"]`)
	f.Check("ZREVRANGE b@day-1/league:1-1 0 -1", `["ann" "bob"]`)
}
