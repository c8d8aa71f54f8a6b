package boardtest

import (
	"fmt"
	"strings"
	"testing"
)

// Each line is a command, then what its error must mention: the fault, and what is accepted.
const refusals = `
RANK.CREATE a@b                              | @
RANK.CREATE plain                            | RENAME, RANK.SET
RANK.CREATE n COLOUR red                     | COLOUR, PERIOD
RANK.CREATE n PERIOD                         | PERIOD
RANK.CREATE n PERIOD fortnight               | fortnight, hour, year
RANK.CREATE n PERIOD day PERIOD day          | day, twice
RANK.CREATE n PERIOD day KEEP -1             | KEEP, 1000
RANK.CREATE n PERIOD day KEEP 1001           | KEEP, 1000
RANK.CREATE n PERIOD all KEEP 3              | KEEP
RANK.CREATE n ROLLING 2w                     | 2w, 7d
RANK.CREATE n ROLLING 0d                     | 400
RANK.CREATE n ROLLING 401m                   | 400
RANK.CREATE n SPAN 1st 1800000000000 1900000000000   | 1st, letter
RANK.CREATE n SPAN day-1 1800000000000 1900000000000 | day-1, view
RANK.CREATE n SPAN cup 1900000000000 1800000000000   | cup, end
RANK.CREATE n SPAN cup 1800000000 1900000000         | seconds, milliseconds
RANK.CREATE n TRENDING 999ms                 | half-life, 1s
RANK.CREATE n TRENDING 1h TRENDING 2h        | trending
RANK.CREATE n TRENDING 1h MODE best          | TRENDING, sum
RANK.CREATE n TZ Mars/Olympus                | Mars/Olympus, IANA
RANK.CREATE n TZ Local                       | Local, IANA
RANK.CREATE n WEEKSTART someday              | someday, mon
RANK.CREATE n DAYSTART 24:00                 | 24:00, 23:59
RANK.CREATE n MODE max                       | max, sum, best, latest
RANK.CREATE n ORDER up                       | up, asc, desc
RANK.CREATE n TIES last                      | last, first, member
RANK.CREATE n TIES tiebreak                  | tiebreak, best
RANK.CREATE n LATE 5                         | duration, ms
RANK.CREATE n DEDUP 5300w                    | 100 years
RANK.CREATE n VOTEWEIGHT nan                 | nan

RANK.ALTER n PERIOD day                      | RANK.CREATE
RANK.ALTER b TZ UTC                          | TZ
RANK.ALTER b DROP week                       | first
RANK.ALTER b DROP month                      | month
RANK.ALTER b PERIOD month DROP year          | year
RANK.ALTER b SPAN season 1800000000000 1900000000000 | season, DROP
RANK.ALTER b TRENDING 2d                     | trending, DROP
RANK.ALTER laps TRENDING 1h                  | TRENDING, sum

RANK.ADD n ann 1                             | RANK.CREATE
RANK.ADD plain ann 1                         | board
RANK.ADD b@day ann 1                         | board
RANK.ALTER b REWIND LATE 1h                  | REWIND, own
RANK.ADD b ann many                          | many
RANK.ADD b ann nan                           | nan
RANK.ADD b ann inf                           | 2^53
RANK.ADD b ann -1e16                         | 2^53
RANK.ADD b m0 9007199254740992               | 2^53
RANK.ADD b ann 1 SOON                        | SOON, AT
RANK.ADD b ann 1 AT 1804939200               | seconds, milliseconds
RANK.ADD b ann 1 AT yesterday                | yesterday, RFC 3339
RANK.ADD b ann 1 AT 1972-01-01T00:00:00Z     | 1973
RANK.ADD b ann 1 AT 2256-01-01T00:00:00Z     | 2255
RANK.ADD b ann 1 AT 2027-03-13T12:05:00.001Z | ahead, minutes
RANK.ADD b ann 1 TIEBREAK 3                  | TIEBREAK, TIES
RANK.ADD b ann 1 RETURN month                | month, week
RANK.ADD laps ann 1 AT 2027-03-12T12:00:00Z  | final
RANK.VOTE laps ann fan                       | sum
RANK.VOTE b ann fan MAYBE                    | MAYBE, TOGGLE
RANK.SET b@3d ann 1                          | period
RANK.SET b@trending ann 1                    | period
RANK.SET b@day-2..day ann 1                  | period
RANK.SET b@day-31 ann 1                      | KEEP
RANK.SET b@day:2027-03-14 ann 1              | begun
RANK.SET b@day ann 1 bob                     | score
RANK.SET b@day ann 1 bob 1e16                | 2^53
RANK.REPLACE b plain                         | period
RANK.REPLACE b@3d plain                      | period
RANK.REPLACE b@day-31 plain                  | KEEP
RANK.REPLACE b@day missing                   | plain sorted set
RANK.REPLACE b@day b@all                     | plain sorted set
RANK.REM b@3d m1                             | period
RANK.REM n m1                                | RANK.CREATE
RANK.BAN b m1 FOREVER                        | ON, OFF
RANK.BAN n m1                                | RANK.CREATE
RANK.META n m1 title                         | RANK.CREATE
RANK.INFO n                                  | RANK.CREATE

ZADD b 1 ann                                 | ZINCRBY
ZINCRBY laps 1 ann                           | ZADD
ZADD laps GT 1 ann                           | LT
ZADD laps NX 1 ann                           | RANK.ADD
ZADD laps 1 ann inf bob                      | 2^53
ZINCRBY b@day 1 ann                          | view, RANK.
ZPOPMAX b                                    | RANK.

ZCARD b@month                                | month, week
ZCARD b@7d                                   | 7d, 3d
ZCARD b@day:2027-02-30                       | 2027-02-30
ZCARD b@day-1..day-2                         | older
ZCARD b@week-1..day                          | one kind
ZCARD b@day-31..day                          | KEEP
ZCARD laps@hour-400..hour                    | 400
RANK.TOP b@day-31 5                          | KEEP
RANK.TOP b 10001                             | count, 10000
RANK.TOP b -1                                | count
RANK.TOP b 5 OFFSET -1                       | OFFSET
RANK.TOP b 5 AFTER !                         | cursor
RANK.TOP b 5 WITHSCORES                      | WITHSCORES, WITHMETA
RANK.AROUND b m1 10001                       | count, 10000
RANK.AMONG b 3 m1 m2                         | members
RANK.GET b m1 OFFSET 1                       | OFFSET, SHARED
`

func TestRefusalsSayWhyAndChangeNothing(t *testing.T) {
	f := startFilled(t, "desc", 6)
	f.Prepare("ZADD plain 1 x", "RANK.CREATE laps PERIOD hour KEEP 500 MODE best ORDER asc LATE 1h")
	before := f.contents()
	for row := range strings.Lines(refusals) {
		if line, words, ok := strings.Cut(row, "|"); ok {
			f.checkRefused(strings.TrimSpace(line), strings.Split(strings.TrimSpace(words), ", ")...)
		}
	}
	f.Check("ZCARD laps", ":0")
	if after := f.contents(); after != before {
		t.Errorf("the data was\n%s\nand is\n%s", before, after)
	}
}

func TestLimitsCanBeReached(t *testing.T) {
	f := startAt(t, wednesday,
		"RANK.CREATE b PERIOD day KEEP 1000 ROLLING 400d TRENDING 1s DEDUP 36500d SPAN ever 1974-01-01T00:00:00Z 2255-01-01T00:00:00Z",
		"RANK.ADD b ann -9007199254740992 AT 2027-03-10T12:05:00Z", "RANK.SET b@day-1000 ann 1",
		"ZCARD b@day-399..day", "RANK.TOP b 10000", "RANK.AROUND b ann 10000")
	f.Check("ZSCORE b@day-1000 ann", ",1")

	windows := ""
	for n := range 32 {
		windows += fmt.Sprintf(" ROLLING %dh", n+1)
	}
	f.Check("RANK.CREATE full"+windows, "+OK")
	f.checkRefused("RANK.CREATE over PERIOD all"+windows, "views", "32")
	f.checkRefused("RANK.ALTER full PERIOD all", "views", "32")
	f.Check("RANK.ALTER full DROP 32h PERIOD all", "+OK")

	f.Prepare("RANK.AMONG b 10000" + strings.Repeat(" ann", 10000))
	f.checkRefused("RANK.AMONG b 10001"+strings.Repeat(" ann", 10001), "10000")
}
