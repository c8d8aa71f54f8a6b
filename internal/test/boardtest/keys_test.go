package boardtest

import (
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
)

// startLiked starts a server whose board has one of everything that a board remembers.
func startLiked(t *testing.T) *fixture {
	return startAt(t, wednesday, "RANK.CREATE b PERIOD day ROLLING 2d LATE 1h",
		"RANK.ADD b ann 5 ID first META Ann", "RANK.VOTE b ann fan", "RANK.BAN b cheat")
}

// checkLiked requires the board of startLiked to be under this name, and to roll over.
func (f *fixture) checkLiked(name string) {
	f.t.Helper()
	f.Check("RANK.ADD "+name+" ann 5 ID first", ":0")
	f.Check("RANK.ADD "+name+" cheat 5", ":0")
	f.Check("ZRANGE "+name+"@voters:ann 0 -1", `["fan"]`)
	f.checkField("RANK.TOP "+name+"@2d 9 WITHMETA", "entries", `[[:1 "ann" ,6 "Ann"]]`)
	f.Advance(48 * time.Hour)
	f.Check("ZCARD "+name+"@2d", ":0")
	f.Check("ZSCORE "+name+"@day-2 ann", ",6")
}

func TestKeyCommandsMeanTheWholeBoard(t *testing.T) {
	for _, c := range []struct {
		name, db, key string
		lines         []string
	}{
		{"RENAME", "0", "c", []string{"ZADD c 1 replaced", "RENAME b c"}},
		{"MOVE", "1", "b", []string{"MOVE b 1"}},
		{"COPY then change the source", "0", "c", []string{"COPY b c", "RANK.VOTE b ann fan OFF", "RANK.META b ann X", "RANK.BAN b cheat OFF", "DEL b"}},
		{"COPY then change the copy", "0", "b", []string{"COPY b c DB 1", "SELECT 1", "RANK.VOTE c ann other", "RANK.BAN c ann"}},
	} {
		for _, then := range []string{"PING", "restart", "SAVE and restart"} {
			t.Run(c.name+"/"+then, func(t *testing.T) {
				f := startLiked(t)
				f.Prepare(c.lines...)
				if then == "SAVE and restart" {
					f.Prepare("SAVE")
				}
				if then != "PING" {
					f.restart(time.Minute)
				}
				f.Prepare("SELECT " + c.db)
				f.Check("RANK.LIST", `["`+c.key+`"]`)
				f.Check("SCAN 0 COUNT 1000 TYPE zset", `["0" ["`+c.key+`"]]`)
				f.checkLiked(c.key)
			})
		}
	}
}

func TestBoardGoesWithAllItsViews(t *testing.T) {
	for _, line := range []string{"DEL b", "UNLINK b", "FLUSHDB", "EXPIRE b 60", "MOVE b 1", "RENAME b c"} {
		t.Run(line, func(t *testing.T) {
			f := startLiked(t)
			f.Prepare(line)
			f.Advance(61 * time.Second)
			f.Check("EXISTS b b@day b@2d b@voters:ann", ":0")
			f.checkRefused("RANK.ADD b ann 1", "RANK.CREATE")
			f.Prepare("RANK.CREATE b")
			f.restart(0)
			f.Check("RANK.ADD b ann 1 ID first", ":1")
			f.checkField("RANK.TOP b@day 9 WITHMETA", "entries", `[[:1 "ann" ,1 _]]`)
		})
	}
}

func TestBoardOutlivesItsLastMember(t *testing.T) {
	f := startLiked(t)
	f.Check("ZREM b ann", ":1")
	f.restart(365 * 24 * time.Hour)
	f.Check("KEYS *", `["b"]`)
	f.Check("ZINCRBY b 1 ann", ",1")
}

func TestWatchSeesChangesToAnyView(t *testing.T) {
	for _, c := range []struct {
		name    string
		after   time.Duration // from half past eleven at night
		line    string
		changes bool
	}{
		{"a read", time.Minute, "RANK.TOP b@day-1..day 5", false},
		{"a duplicate", 0, "RANK.ADD b ann 5 ID first", false},
		{"the same definition", 0, "RANK.CREATE b PERIOD day", false},
		{"an event", 0, "ZINCRBY b 1 bob", true},
		{"a vote", 0, "RANK.VOTE b ann other", true},
		{"a correction", 0, "RANK.SET b@day-1 ann 1", true},
		{"a ban", 0, "RANK.BAN b ann", true},
		{"metadata", 0, "RANK.META b ann Annie", true},
		{"an alteration", 0, "RANK.ALTER b DROP 2d", true},
		{"deletion", 0, "DEL b", true},
		{"a roll-over", 30 * time.Minute, "PING", true},
		{"becoming final", 20 * time.Minute, "PING", true},
	} {
		for kind, start := range serverKinds {
			t.Run(c.name+"/"+kind, func(t *testing.T) {
				s := start(t)
				s.SetTime(instant("2027-03-10T23:30:00Z"))
				writer := resptest.Open(t, s.Addr(), resptest.RESP3)
				writer.Prepare("RANK.CREATE b PERIOD day ROLLING 2d LATE 1425m", "RANK.ADD b ann 5 ID first")
				var watchers []*resptest.Client
				for _, key := range []string{"b", "b@day", "b@day-1", "b@2d", "b@voters:ann"} {
					watcher := resptest.Open(t, s.Addr(), resptest.RESP3)
					watcher.Prepare("WATCH "+key, "MULTI")
					watchers = append(watchers, watcher)
				}
				s.SetTime(s.Now().Add(c.after))
				writer.Prepare(c.line)
				for _, watcher := range watchers {
					watcher.Check("EXEC", map[bool]string{true: "_", false: "[]"}[c.changes])
				}
			})
		}
	}
}

func TestOrdinaryKeysMayContainAt(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b", "ZADD ann@example.org 1 x", "ZADD bb@day 2 x", "SADD @b x", "ZADD z 1 x", "ZADD z@day 3 x")
	f.Check("ZINCRBY ann@example.org 1 x", ",2")
	f.Check("ZSCORE z@day x", ",3")
	f.Check("DEL bb@day @b z z@day", ":4")

	// No board may hide one, however it comes by its name.
	f.checkRefused("RANK.CREATE ann", "ann@")
	f.checkRefused("RENAME b ann", "ann@")
	f.checkRefused("COPY b ann", "ann@")
	f.checkRefused("RENAME b c@d", "@")
	f.Prepare("SELECT 1", "ZADD b@day 1 x")
	f.checkRefused("MOVE b@day 0")
	f.Prepare("SELECT 0")
	f.checkRefused("MOVE b 1", "b@")

	f.restart(0)
	f.checkRefused("RANK.CREATE ann", "ann@")
	f.Prepare("EXPIRE ann@example.org 1")
	f.Advance(2 * time.Second)
	f.Check("RANK.CREATE ann", "+OK")
}
