package boardtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
)

var everyKindOfView = []string{
	"b", "b@all", "b@day", "b@day-1", "b@day:2027-03-11", "b@week", "b@3d", "b@day-2..day-1",
	"b@season", "b@trending", "b@voters:m0",
}

// startFilled starts a server on which each of everyKindOfView has about so many
// members, no two with the same score.
func startFilled(t *testing.T, order string, members int) *fixture {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD week PERIOD all PERIOD day ROLLING 3d TRENDING 1d "+
		"SPAN season 2027-03-11T00:00:00Z 2027-04-01T00:00:00Z VOTEWEIGHT 1000 ORDER "+order)
	for range 3 {
		f.Advance(24 * time.Hour)
		var writes []resptest.Command
		for i := range int64(members) {
			member := fmt.Sprint("m", i)
			writes = append(writes, command("RANK.ADD", "b", member, 2-i), command("RANK.VOTE", "b", "m0", member, "AT", f.Now().UnixMilli()-i))
		}
		f.Pipeline(writes...)
	}
	return f
}

// contents prints the keys, and all that everyKindOfView holds.
func (f *fixture) contents() string {
	contents := fmt.Sprint(f.ask("DBSIZE"), f.ask("RANK.INFO b"), f.ask("TTL b"))
	for _, key := range everyKindOfView {
		contents += f.ask("ZRANGE %s 0 -1 WITHSCORES", key).String()
	}
	return contents
}

func TestViewsReadLikeStoredCopies(t *testing.T) {
	if testing.Short() {
		t.Skip("every read of every view")
	}
	reads := []string{
		"ZCARD #", "ZSCORE # m3", "ZSCORE # nobody", "ZMSCORE # m1 nobody m4",
		"ZRANK # m3 WITHSCORE", "ZREVRANK # m3", "ZREVRANK # nobody WITHSCORE",
		"ZCOUNT # -inf +inf", "ZCOUNT # (-6 2", "ZLEXCOUNT # - +",
		"ZRANGE # 0 -1 WITHSCORES", "ZRANGE # -3 -2 REV", "ZREVRANGE # 1 3 WITHSCORES", "ZRANGE # 5 2",
		"ZRANGE # -40 (1 BYSCORE LIMIT 1 3 WITHSCORES", "ZRANGE # +inf -2 BYSCORE REV",
		"ZRANGEBYSCORE # (-3 +inf WITHSCORES", "ZREVRANGEBYSCORE # 1 -inf LIMIT 2 70",
		"ZRANGEBYLEX # - +", "ZREVRANGEBYLEX # + - LIMIT 1 2",
		"ZUNION 2 # other WEIGHTS 2 3 WITHSCORES", "ZUNION 3 # b@day # AGGREGATE MAX WITHSCORES",
		"ZINTER 2 other # WITHSCORES", "ZINTER 2 # friends WITHSCORES", "ZINTERCARD 2 # other",
		"ZDIFF 2 # other WITHSCORES", "ZDIFF 2 other #", "EXISTS # #", "TYPE #",
	}
	stores := []string{
		"ZUNIONSTORE out 1 #", "ZUNIONSTORE out 2 other # WEIGHTS 1 -1", "ZINTERSTORE out 2 # friends",
		"ZDIFFSTORE out 2 # other", "ZRANGESTORE out # 1 -2 REV", "ZRANGESTORE out # -9 +inf BYSCORE",
	}
	// The largest views are merged and listed from frozen copies, with no lock held.
	for members, order := range map[int]string{6: "desc", 7: "asc", 300: "asc", 4200: "desc"} {
		t.Run(fmt.Sprint(order, members), func(t *testing.T) {
			t.Parallel()
			f := startFilled(t, order, members)
			f.Prepare("ZADD other 5 m1 7 m2 9 stranger", "SADD friends m2 m3 stranger")
			for _, key := range everyKindOfView {
				f.Prepare("ZRANGESTORE copy " + key + " 0 -1")
				f.Check("ZCARD copy", fmt.Sprint(":", members))
				for _, line := range slices.Concat(reads, stores) {
					on := func(key string) string {
						return fmt.Sprint(f.Pipeline(resptest.Lines(strings.ReplaceAll(line, "#", key), "ZPOPMAX out 400", "DEL out")...))
					}
					if got, want := on(key), on("copy"); got != want || strings.HasPrefix(got, "[-") {
						t.Errorf("%s on %s: got %.300s, want %.300s", line, key, got, want)
					}
				}
				f.checkUnorderedReads(key, members)
			}
		})
	}
}

// By the restart, the keys that were copied mean other periods.
func TestStoredCopiesOfViewsSurviveARestart(t *testing.T) {
	f := startFilled(t, "desc", 6)
	f.Advance(time.Hour)
	stored := map[string]string{}
	for i, key := range everyKindOfView {
		f.Prepare(fmt.Sprintf("ZUNIONSTORE union%d 2 %s b@day", i, key), fmt.Sprintf("ZRANGESTORE range%d %s 1 3", i, key))
		read := fmt.Sprintf("ZUNION 2 union%d range%[1]d WITHSCORES", i)
		stored[read] = f.ask("%s", read).String()
	}
	f.restart(40 * 24 * time.Hour)
	for read, want := range stored {
		f.Check(read, want)
	}
}

// checkUnorderedReads requires a scan and a large sample to list what the copy holds.
func (f *fixture) checkUnorderedReads(key string, members int) {
	f.t.Helper()
	var scanned []string
	for cursor := "0"; cursor != "0" || scanned == nil; {
		page := f.ask("ZSCAN %s %s COUNT 40", key, cursor)
		cursor, scanned = page.Elems[0].Text, append(scanned, page.Elems[1].Strings()...)
	}
	sorted := func(flat []string) string {
		return fmt.Sprint(slices.SortedFunc(slices.Chunk(flat, 2), slices.Compare))
	}
	want := sorted(f.ask("ZRANGE copy 0 -1 WITHSCORES").Strings())
	for name, got := range map[string][]string{"ZSCAN": scanned, "ZRANDMEMBER": f.ask("ZRANDMEMBER %s %d WITHSCORES", key, members).Strings()} {
		if sorted(got) != want {
			f.t.Errorf("%s on %s: got %.300s, want %.300s", name, key, sorted(got), want)
		}
	}
}

func TestStoredCopyHasRedisOrderOfTies(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b", "ZINCRBY b 1 mia", "ZINCRBY b 1 abe", "ZINCRBY b 1 zoe")
	for _, store := range []string{"ZRANGESTORE copy b@day 0 -1", "ZUNIONSTORE copy 1 b", "ZINTERSTORE copy 2 b b@day", "ZDIFFSTORE copy 1 b@week"} {
		f.Check(store, ":3")
		f.Check("ZRANGE copy 0 -1", `["abe" "mia" "zoe"]`)
	}
}

func TestRedisWritesAreRefusedAndChangeNothing(t *testing.T) {
	toEither := []string{
		"ZADD # 1 m1", "ZADD # INCR 1 m1", "ZPOPMIN #", "ZPOPMAX # 2", "ZMPOP 1 # MIN",
		"BZPOPMIN # 0", "BZPOPMAX # 0", "BZMPOP 0 1 # MAX",
		"ZREMRANGEBYRANK # 0 -1", "ZREMRANGEBYSCORE # -inf +inf", "ZREMRANGEBYLEX # - +",
		"ZUNIONSTORE # 1 other", "ZINTERSTORE # 1 other", "ZDIFFSTORE # 1 other", "ZRANGESTORE # other 0 -1",
		"SADD # x", "SREM # m1", "SPOP #", "SMOVE friends # m2", "SUNIONSTORE # friends",
	}
	toViews := []string{
		"ZINCRBY # 1 m1", "ZREM # m1", "DEL #", "UNLINK other #", "EXPIRE # 10", "PEXPIREAT # 1", "PERSIST #",
		"RENAME # new", "RENAME other #", "RENAMENX other #", "COPY other # REPLACE", "MOVE # 1",
	}
	f := startFilled(t, "desc", 6)
	f.Prepare("ZADD other 5 m1", "SADD friends m2")
	before := f.contents()
	for _, key := range append([]string{"b@day-9", "b@month"}, everyKindOfView...) {
		for _, line := range slices.Concat(toEither, toViews) {
			if key != "b" || slices.Contains(toEither, line) {
				f.checkRefused(strings.ReplaceAll(line, "#", key))
			}
		}
	}
	if after := f.contents(); after != before {
		t.Errorf("the data was\n%s\nand is\n%s", before, after)
	}
}

func TestExistsTypeAndTTLAnswerForViews(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day KEEP 1 PERIOD all ROLLING 7d")
	check := func(key, want string) {
		t.Helper()
		if got := fmt.Sprint(f.Pipeline(resptest.Lines("EXISTS "+key, "TYPE "+key, "TTL "+key)...)); got != want {
			t.Errorf("%s: got %s, want %s", key, got, want)
		}
	}
	const absent, lasting = "[:0 +none :-2]", "[:1 +zset :-1]"
	check("b", lasting)
	check("b@day", absent)

	f.Prepare("ZINCRBY b 1 ann")
	check("b@day", "[:1 +zset :129600]")
	check("b@all", lasting)
	check("b@7d", lasting)
	check("b@day:2027-03-11", absent)

	f.Advance(36*time.Hour - time.Second)
	check("b@day-1", "[:1 +zset :1]")
	f.Advance(time.Second)
	check("b@day-2", absent)
	check("b@7d", lasting)
}

func TestRankReadsTakePlainSortedSets(t *testing.T) {
	f := startAt(t, wednesday, "ZADD z 30 ann 20 bob 20 cat 10 dan", "SADD s x")
	f.Check("RANK.TOP z 9 SHARED", `%["total" :4 "start" _ "end" _ "final" :0 `+
		`"entries" [[:1 "ann" ,30] [:2 "cat" ,20] [:2 "bob" ,20] [:4 "dan" ,10]] "next" _ "sealed" :0]`)
	f.checkField("RANK.TOP z 1 AFTER "+field(f.ask("RANK.TOP z 2"), "next").Text, "entries", `[[:3 "bob" ,20]]`)
	f.checkField("RANK.AROUND z dan 2 WITHMETA", "entries", `[[:3 "bob" ,20 _] [:4 "dan" ,10 _]]`)
	f.checkField("RANK.AMONG z 3 dan nobody ann", "entries", `[[:1 "ann" ,30] [:4 "dan" ,10]]`)
	f.Check("RANK.GET z cat", `%["rank" :2 "score" ,20 "total" :4 "percentile" ,75]`)
	f.checkField("RANK.TOP missing 5", "total", ":0")
	f.checkRefused("RANK.TOP s 5", "WRONGTYPE")
}
