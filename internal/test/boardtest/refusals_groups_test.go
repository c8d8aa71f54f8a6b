package boardtest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/durability"
)

// As in refusals. LONG stands for a group, and HUGE for a detail, that is a byte too long.
const groupRefusals = `
RANK.CREATE n GROUP                          | GROUP
RANK.CREATE n GROUP 1st                      | 1st, letter
RANK.CREATE n GROUP a GROUP a                | twice
RANK.CREATE n GROUP league                   | league
RANK.CREATE n PERIOD day GROUP day           | day
RANK.CREATE n SPAN cup 1800000000000 1900000000000 GROUP cup | cup
RANK.CREATE n PERIOD day LEAGUE week         | LEAGUE
RANK.CREATE n PERIOD all LEAGUE all          | LEAGUE
RANK.CREATE n ROLLING 7d LEAGUE 7d           | LEAGUE
RANK.CREATE n LEAGUE day COHORT 0            | COHORT, 10000
RANK.CREATE n LEAGUE day COHORT 10001        | COHORT, 10000
RANK.CREATE n LEAGUE day DIVISIONS 0         | DIVISIONS, 1000
RANK.CREATE n LEAGUE day DIVISIONS 1001      | DIVISIONS, 1000
RANK.CREATE n LEAGUE day COHORT 5 PROMOTE 6  | PROMOTE
RANK.CREATE n LEAGUE day COHORT 5 DEMOTE 6   | DEMOTE
RANK.CREATE n LEAGUE day PROMOTE -1          | PROMOTE
RANK.CREATE n COHORT 5                       | COHORT, LEAGUE
RANK.CREATE n CYCLE c 36h FROM 2027-01-04    | days, weeks
RANK.CREATE n CYCLE c 0d FROM 2027-01-04     | days
RANK.CREATE n CYCLE c 3661d FROM 2027-01-04  | 3660
RANK.CREATE n CYCLE c 2w                     | FROM
RANK.CREATE n CYCLE c 2w FROM 2027-02-30     | 2027-02-30
RANK.CREATE n CYCLE a-b 2w FROM 2027-01-04   | a-b
RANK.CREATE n CYCLE week 2w FROM 2027-01-04  | week
RANK.CREATE n PERIOD quarter SPAN quarter 1800000000000 1900000000000 | quarter
RANK.CREATE b PERIOD day GROUP clan LATE 1h  | clan
RANK.CREATE laps PERIOD day MODE best ORDER asc LEAGUE day | league

RANK.ALTER b GROUP league                    | league
RANK.ALTER b GROUP cup                       | cup
RANK.ALTER b SPAN guild 1800000000000 1900000000000 | guild
RANK.ALTER b DROP league                     | league
RANK.ALTER b DROP week                       | league
RANK.ALTER b DROP guild DROP clan            | clan
RANK.ALTER laps LEAGUE day                   | LEAGUE
RANK.ALTER b CYCLE sprint 3w FROM 2027-01-04 | sprint
RANK.ALTER b SPAN cup 2027-03-02T00:00:00Z 2027-04-01T00:00:00Z  | cup, passed
RANK.ALTER b SPAN cup 2027-03-01T00:00:00Z 2027-03-11T00:00:00Z  | cup, passed
RANK.ALTER b SPAN past 2027-02-01T00:00:00Z 2027-04-01T00:00:00Z | past, passed

RANK.ADD b ann 1 IN clan x                   | clan
RANK.ADD b ann 1 IN guild                    | IN
RANK.ADD b ann 1 IN guild x IN guild y       | guild
RANK.ADD b ann 1 IN league 1-1               | league
RANK.ADD b ann 1 IN guild LONG               | 256
RANK.ADD b ann 1 DETAIL x                    | DETAIL, best
RANK.ADD b big 1 IN guild giants             | 2^53
RANK.ADD b new 1 RETURN day/clan:x           | clan
RANK.ADD laps ann 1 DETAIL HUGE              | DETAIL, 4096
RANK.ADD laps ann 1 CORRECT                  | CORRECT, sum
RANK.VOTE b ann new IN clan x                | clan
RANK.VOTE b ann new IN league 1-1            | league
RANK.VOTE b ann new IN guild LONG            | 256
RANK.SET b@day/guild owls 1                  | period
RANK.SET b@day/guild:LONG ann 1              | 256
RANK.SET b@2d/guild:owls ann 1               | period
RANK.SET b@week/league:1-1 ann 1 new 1       | new, cohort
RANK.REPLACE b@week/league:1-1 plain         | cohort
RANK.SET b@day-1 ann 1                       | sealed
RANK.SET b@day-1/guild:owls ann 1            | sealed
RANK.REM b@day-1 ann                         | sealed
RANK.REM b@day-1/guild:owls ann              | sealed
RANK.REPLACE b@day-1 plain                   | sealed
ZADD b@day/guild:owls 1 ann                  | view

RANK.MOVE n ann guild x                      | RANK.CREATE
RANK.MOVE b ann clan x                       | clan
RANK.MOVE b ann league 1-2                   | league
RANK.MOVE b ann guild LONG                   | 256
RANK.MOVE b big guild giants                 | 2^53
RANK.DIVISION n ann                          | RANK.CREATE
RANK.DIVISION laps ann                       | league
RANK.DIVISION b ann 0                        | division, 3
RANK.DIVISION b ann 4                        | division, 3
RANK.DIVISION b ann top                      | division
RANK.HIDE n ann                              | RANK.CREATE
RANK.HIDE b ann MAYBE                        | ON, OFF
RANK.HIDDEN n                                | RANK.CREATE
RANK.BAN b fan MAYBE VOTER                   | ON, OFF
RANK.BANNED b MEMBER                         | VOTER
RANK.MERGE n ann bob                         | RANK.CREATE
RANK.MERGE b ann ann                         | itself
RANK.MERGE b ann cheat                       | banned
RANK.MERGE b cheat ann                       | banned
RANK.MERGE b ann eve                         | hidden
RANK.MERGE b eve ann                         | hidden
RANK.MERGE b ann bob                         | voters
RANK.MERGE b big ann                         | 2^53
RANK.SEAL b                                  | period
RANK.SEAL b@day                              | closed
RANK.SEAL b@cup                              | closed
RANK.SEAL b@all                              | never closes
RANK.SEAL b@2d                               | period
RANK.SEAL b@day-3..day-2                     | period
RANK.SEAL b@day-2/guild:owls                 | group
RANK.SEAL b@day-31                           | KEEP
RANK.SEAL b@day-2 ID                         | ID
RANK.FORGET n ann                            | RANK.CREATE
RANK.FORGET b ann MEMBER                     | VOTER

ZCARD b@day/clan:x                           | clan
ZCARD b@day/league:1-1                       | league
ZCARD b@week/league                          | league
ZCARD b@week-1..week/league:1-1              | league
ZCARD b@trending/guild:owls                  | trending
ZCARD laps@day/guild                         | asc
ZCARD b@sprint:2027-02-30                    | 2027-02-30
RANK.GROUPS plain x                          | board
RANK.TOP b 5 HIDDEN                          | HIDDEN
`

func TestRefusalsAboutGroupsSayWhyAndChangeNothing(t *testing.T) {
	f := startAt(t, wednesday, "ZADD plain 1 x", "RANK.CREATE laps PERIOD day MODE best ORDER asc GROUP guild",
		"RANK.CREATE b PERIOD day PERIOD week PERIOD all ROLLING 2d TRENDING 1d CYCLE sprint 2w FROM 2027-01-04 GROUP guild LEAGUE week DIVISIONS 3 LATE 1h"+
			" SPAN cup 2027-03-01T00:00:00Z 2027-04-01T00:00:00Z SPAN past 2027-02-01T00:00:00Z 2027-03-01T00:00:00Z",
		"RANK.VOTE b ann fan IN guild owls", "RANK.VOTE b bob fan", "RANK.ADD b eve 1", "RANK.HIDE b eve", "RANK.BAN b cheat",
		"RANK.SET b@all/guild:giants big 9007199254740992", "RANK.SET b@all/guild:owls big 9007199254740992")
	f.Advance(24 * time.Hour)
	f.Prepare("RANK.SEAL b@day-1")
	before := durability.Dump(t, f.Addr())
	expand := strings.NewReplacer("LONG", strings.Repeat("x", 257), "HUGE", strings.Repeat("x", 4097))
	for row := range strings.Lines(groupRefusals) {
		if line, words, ok := strings.Cut(row, "|"); ok {
			f.checkRefused(expand.Replace(strings.TrimSpace(line)), strings.Split(strings.TrimSpace(words), ", ")...)
		}
	}
	before.Expect(t, f.Addr())
	f.restart(0)
	before.Expect(t, f.Addr())
}

func TestLimitsOfGroupsCanBeReached(t *testing.T) {
	longest, detail := strings.Repeat("g", 256), strings.Repeat("d", 4096)
	var dimensions, groups string
	for n := range 8 {
		dimensions += fmt.Sprint(" GROUP d", n)
		groups += fmt.Sprint(" IN d", n, " ", longest)
	}
	f := startAt(t, wednesday,
		"RANK.CREATE b CYCLE age 3660d FROM 2020-01-01 MODE best LEAGUE age COHORT 10000 DIVISIONS 1000 PROMOTE 10000 DEMOTE 10000"+dimensions,
		"RANK.DIVISION b ann 1000", "RANK.ADD b ann 1 DETAIL "+detail+groups)
	f.restart(0)
	f.checkField("RANK.GET b@age/d7:"+longest+" ann WITHDETAIL", "detail", `"`+detail+`"`)
	f.Check("ZSCORE b@age/league:1000-1 ann", ",1")
	f.checkRefused("RANK.CREATE over GROUP d8"+dimensions, "dimensions", "8")
	f.checkRefused("RANK.ALTER b GROUP d8", "dimensions", "8")
	f.Check("RANK.ALTER b DROP d0 GROUP d8", "+OK")
	f.Check("EXISTS b@age/d8 b@age/d8:"+longest, ":0")
}
