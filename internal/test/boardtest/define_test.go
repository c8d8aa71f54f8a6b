package boardtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
)

func TestCreateAgainChangesNothing(t *testing.T) {
	const create = "RANK.CREATE b PERIOD day KEEP 3 ROLLING 7d TZ Asia/Shanghai"
	f := startAt(t, wednesday, create, "ZINCRBY b 1 ann", "RANK.ALTER b PERIOD week PERIOD day KEEP 9 LATE 1h")
	before := f.ask("RANK.INFO b").String()
	f.Check(create, "+OK")
	f.Check("RANK.CREATE b tz Asia/Shanghai period DAY keep 9 dedup 1w late NEVER mode SUM", "+OK")
	for difference, word := range map[string]string{
		"PERIOD month": "month", "ROLLING 24h": "24h", "TRENDING 1h": "trending",
		"SPAN cup 2027-01-01T00:00:00Z 2027-02-01T00:00:00Z": "cup",
		"WEEKSTART sun": "WEEKSTART", "DAYSTART 04:00": "DAYSTART", "MODE best": "MODE",
		"ORDER asc": "ORDER", "TIES member": "TIES", "VOTEWEIGHT 2": "VOTEWEIGHT",
	} {
		f.checkRefused(create+" "+difference, word)
	}
	f.checkRefused("RANK.CREATE b PERIOD day", "TZ", "Asia/Shanghai")
	f.checkRefused("RANK.CREATE b ROLLING 7d PERIOD day TZ Asia/Shanghai", "first")
	f.Check("RANK.INFO b", before)
}

func TestDefinitionMakesTheSameBoard(t *testing.T) {
	for _, options := range []string{
		"MODE sum",
		"ROLLING 60m ROLLING 24h PERIOD hour KEEP 0 TZ Australia/Lord_Howe WEEKSTART sun DAYSTART 04:30",
		"TRENDING 90m PERIOD year VOTEWEIGHT 0.25 LATE 1500ms DEDUP 2w",
		"SPAN cup 2027-03-01T00:00:00.001+08:00 1806537600000 PERIOD all MODE best ORDER asc TIES tiebreak",
		"PERIOD month KEEP 1000 MODE latest TIES member LATE never",
	} {
		f := startAt(t, wednesday, "RANK.CREATE b "+options)
		info := f.ask("RANK.INFO b")
		definition := strings.Join(field(info, "definition").Strings(), " ")
		f.Prepare("RANK.CREATE twin "+definition, "RANK.CREATE twin "+options, "RANK.CREATE b "+definition)
		f.Check("RANK.INFO twin", info.String())
		f.restart(0)
		f.Check("RANK.INFO b", info.String())
	}
}

// checkView requires RANK.INFO to describe a view of b with these fields.
func (f *fixture) checkView(name string, want fields) {
	f.t.Helper()
	views := field(f.ask("RANK.INFO b"), "views").Elems
	i := slices.IndexFunc(views, func(v resptest.Reply) bool { return field(v, "name").Text == name })
	if i < 0 {
		f.t.Fatalf("no view %s in %v", name, views)
	}
	for key, value := range want {
		if !matches(field(views[i], key), value, resptest.RESP3) {
			f.t.Errorf("got %v, want %v as %s", views[i], value, key)
		}
	}
}

func TestInfoDescribesEachView(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day KEEP 2 LATE 1h", "RANK.ADD b ann 1 ID x", "RANK.ADD b bob 1 ID x", "RANK.BAN b cheat")
	midnight := func(date int) int64 { return instant(fmt.Sprintf("2027-03-%dT00:00:00Z", date)).UnixMilli() }
	f.Advance(24 * time.Hour)
	f.Prepare("ZINCRBY b 1 cat")
	for name, want := range map[string]string{"members": ":3", "banned": ":1", "ids": ":2"} {
		f.checkField("RANK.INFO b", name, want)
	}
	f.checkView("day:2027-03-10", fields{"start": midnight(10), "end": midnight(11), "size": 2, "expires": midnight(13), "final": 1, "incomplete": 0})
	f.checkView("day:2027-03-11", fields{"size": 1, "final": 0})

	// Once the first day has gone, only a view that starts after it can be whole.
	f.Advance(48 * time.Hour)
	f.Prepare("RANK.ALTER b PERIOD all ROLLING 3d TRENDING 1d")
	f.checkView("all", fields{"start": nil, "end": nil, "size": 1, "expires": nil, "incomplete": 1})
	f.checkView("3d", fields{"start": midnight(11), "end": midnight(14), "size": 1, "incomplete": 0})
	f.checkView("trending", fields{"size": 0, "incomplete": 1})
}

func TestCreateTakesOnlySettingsThatTheBoardHasHad(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day KEEP 3 LATE 1h", "RANK.ALTER b PERIOD day KEEP 9 DEDUP 1d")
	for _, before := range []string{"PING", "SAVE", "PING"} { // live, replayed, and from a snapshot
		for _, settings := range []string{"", "KEEP 3", "KEEP 9 LATE 60m", "KEEP 3 DEDUP 7d", "DEDUP 24h"} {
			f.Check("RANK.CREATE b PERIOD day "+settings, "+OK")
		}
		f.checkRefused("RANK.CREATE b PERIOD day KEEP 30", "day KEEP 9, not 30", "RANK.ALTER")
		f.checkRefused("RANK.CREATE b PERIOD day LATE never", "LATE 1h, not never", "RANK.ALTER")
		f.checkRefused("RANK.CREATE b PERIOD day DEDUP 1h", "DEDUP 1d, not 1h", "RANK.ALTER")
		f.Prepare(before)
		f.restart(0)
	}
	for seconds := range 17 {
		f.Prepare(fmt.Sprintf("RANK.ALTER b DEDUP %ds", seconds+1))
	}
	f.Check("RANK.CREATE b PERIOD day KEEP 3 DEDUP 1s", "+OK")
	f.checkRefused("RANK.CREATE b PERIOD day DEDUP 1d", "DEDUP")
}
