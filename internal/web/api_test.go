package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rankd/rankd"
)

var hotBoard = []string{
	"RANK.CREATE hot PERIOD day KEEP 2 PERIOD all ROLLING 2d TRENDING 1h TZ Asia/Shanghai",
	"RANK.ADD hot a 1 AT 2027-01-01T12:00:00Z",
	"RANK.ADD hot b 2 AT 2027-01-01T12:00:00Z",
	"RANK.ADD hot gone 3 AT 2027-01-01T12:00:00Z META Bye",
	"RANK.ADD hot a 30 META Hello",
	"RANK.ADD hot b 20",
	"RANK.ADD hot c 10",
}

func TestRankingComparesWithThePeriodBefore(t *testing.T) {
	s := newSite(t, rankd.Options{}, hotBoard...)
	const today = `{"total": 3, "best": 30, "compared": true, "start": 1798819200000, "end": 1798905600000, "final": false, "entries": [
		{"rank": 1, "member": "a", "score": 30, "meta": "Hello", "previous": 3},
		{"rank": 2, "member": "b", "score": 20, "meta": null, "previous": 2},
		{"rank": 3, "member": "c", "score": 10, "meta": null, "previous": null}]}`
	for _, view := range []string{"", "day", "day-0", "day:2027-01-02"} {
		s.expect("/api/ranking?key=hot&view="+view, today)
	}
	s.expect("/api/ranking?key=hot&offset=1&count=1", `{"now": 1798891200000, "best": 30, "offset": 1, "entries": [{"rank": 2}]}`)
	s.expect("/api/ranking?key=hot&offset=9", `{"best": 30, "compared": true, "entries": []}`)
	s.expect("/api/ranking?key=hot&view=day-1&count=1", `{"compared": false, "entries": [{"member": "gone"}],
		"view": {"name": "day", "kind": "period", "zone": "Asia/Shanghai"}}`)
	s.expect("/api/ranking?key=hot&view=day-2", `{"compared": false, "best": null, "entries": []}`)
	s.expect("/api/ranking?key=hot&view=all", `{"compared": false, "start": null, "best": 31}`)

	s.now.Add((24 * time.Hour).Milliseconds())
	s.expect("/api/ranking?key=hot&view=day:2027-01-02", today)
}

func TestARepeatedHourFollowsItsTwin(t *testing.T) {
	s := newSite(t, rankd.Options{}, "RANK.CREATE h PERIOD hour TZ America/New_York")
	s.now.Store(time.Date(2027, 11, 7, 5, 30, 0, 0, time.UTC).UnixMilli())
	for hour, member := range []string{"a", "b", "c"} {
		s.Prepare("RANK.ADD h "+member+" 1", "RANK.ADD h x "+[]string{"2", "0", "2"}[hour])
		if hour > 0 {
			s.expect("/api/member?key=h&member=x&count=1", fmt.Sprintf(`{"neighbours": [{"previous": %d}]}`, hour))
		}
		s.now.Add(time.Hour.Milliseconds())
	}
}

func TestKeyDescribesEveryView(t *testing.T) {
	s := newSite(t, rankd.Options{}, append(hotBoard, "ZADD z 1 a", "RANK.CREATE laps SPAN s1 2027-01-01T00:00:00Z 2027-02-01T00:00:00Z ORDER asc MODE best")...)
	s.expect("/api/key?key=hot", `{"kind": "board", "size": 3, "board": {"zone": "Asia/Shanghai", "order": "desc", "members": 4, "views": [
		{"name": "day", "kind": "period", "periods": [
			{"name": "day:2027-01-02", "size": 3, "start": 1798819200000}, {"name": "day:2027-01-01", "size": 3}, {"name": "day:2026-12-31", "size": 0}]},
		{"kind": "all", "periods": [{"name": "all", "size": 4, "end": null}]},
		{"kind": "rolling", "periods": [{"name": "2d", "size": 4}]},
		{"kind": "trending"}]}}`)
	s.expect("/api/key?key=laps", `{"size": 0, "board": {"zone": "UTC", "order": "asc", "mode": "best", "views": [{"name": "s1", "kind": "span"}]}}`)
	s.expect("/api/key?key=z", `{"key": "z", "kind": "zset", "size": 1, "board": null}`)
}

func TestMemberHasNeighboursAndAHistory(t *testing.T) {
	s := newSite(t, rankd.Options{}, append(hotBoard, "ZADD z inf top -inf bottom")...)
	s.expect("/api/member?key=hot&member=a&count=2", `{"found": true, "rank": 1, "score": 30, "percentile": 100, "meta": "Hello",
		"neighbours": [{"member": "a", "previous": 3}, {"member": "b"}], "unit": "day", "history": [
		{"name": "day:2026-12-31", "total": 0, "rank": null, "score": null},
		{"name": "day:2027-01-01", "total": 3, "rank": 3, "score": 1},
		{"name": "day:2027-01-02", "total": 3, "rank": 1, "score": 30}]}`)
	s.expect("/api/member?key=hot&member=gone", `{"found": false, "rank": null, "meta": "Bye", "neighbours": [], "history": [{}, {"rank": 1}, {}]}`)
	s.expect("/api/member?key=hot&member=a&view=all", `{"score": 31, "unit": "day"}`)
	s.expect("/api/member?key=z&member=bottom", `{"score": "-inf", "best": "inf", "unit": null, "history": []}`)

	s.Prepare("RANK.CREATE ages PERIOD year KEEP 1000")
	if got := decode[struct{ History []any }](t, s.fetch(http.StatusOK, "/api/member?key=ages&member=a")); len(got.History) != 58 {
		t.Errorf("got %d years, want those since 1970", len(got.History))
	}
}

func TestAnAbsentMemberIsFoundElsewhere(t *testing.T) {
	s := newSite(t, rankd.Options{}, append(hotBoard, "RANK.CREATE old PERIOD day KEEP 200 GROUP guild", "RANK.ADD old a 4 AT 2026-07-01T12:00:00Z")...)
	s.expect("/api/member?key=hot&member=gone", `{"elsewhere": [
		{"name": "day:2027-01-01", "rank": 1, "score": 3}, {"name": "all", "rank": 4}, {"name": "2d"}, {"name": "trending"}]}`)
	s.expect("/api/member?key=old&member=a&view=day/guild:x", `{"elsewhere": [{"name": "day:2026-07-01", "score": 4}]}`)
	s.expect("/api/member?key=hot&member=nobody", `{"elsewhere": []}`)
	s.expect("/api/member?key=hot&member=a", `{"elsewhere": []}`)
}

func TestAnyBytesSurviveTheRoundTrip(t *testing.T) {
	s := newSite(t, rankd.Options{})
	type name struct{ Text, URL string }
	for raw, text := range map[string]string{
		"": "", "排行 a+b&c=%41;#": "排行 a+b&c=%41;#", "<img src=x>": "<img src=x>", "\xff\x00\r\n\u0085\ufffd": `\xff\x00\x0d\x0a\xc2\x85` + "\ufffd",
	} {
		s.Do("FLUSHALL")
		s.Do("RANK.CREATE", raw)
		s.Do("RANK.ADD", raw, raw, "1", "META", raw+"!")
		key := decode[struct{ Keys []struct{ Key name } }](t, s.fetch(http.StatusOK, "/api/keys")).Keys[0].Key
		if exact, _ := url.PathUnescape(key.URL); exact != raw || key.Text != text {
			t.Errorf("%q is listed as %q", raw, key)
		}
		s.expect("/api/member?key="+key.URL+"&member="+key.URL, fmt.Sprintf(`{"found": true, "member": %q, "meta": %q}`, key.URL, key.URL+"%21"))
	}
}

func TestPagesListEachKeyOnce(t *testing.T) {
	for _, boards := range []int{230, 1100} {
		testPagesListEachKeyOnce(t, boards)
	}
}

func testPagesListEachKeyOnce(t *testing.T, boards int) {
	s := newSite(t, rankd.Options{}, "ZADD elsewhere 1 a", "SELECT 3", "SET text 1", "ZADD a*[b 1 a")
	want := map[string]int{"zset a*[b": 1}
	for i := range 1200 {
		key := "k" + strconv.Itoa(i)
		if i < boards {
			s.Do("RANK.CREATE", key, "PERIOD", "all")
			want["board "+key] = 1
		} else {
			s.Do("ZADD", key, "1", "a")
			want["zset "+key] = 1
		}
	}
	type page struct {
		Keys []struct {
			Key  struct{ Text string }
			Kind string
		}
		Next *string
	}
	list := func(match string) map[string]int {
		got := map[string]int{}
		for cursor := new(""); cursor != nil; {
			p := decode[page](t, s.fetch(http.StatusOK, "/api/keys?db=3&cursor="+*cursor+"&match="+url.QueryEscape(match)))
			cursor = p.Next
			if len(p.Keys) > 700 {
				t.Errorf("a page has %d keys", len(p.Keys))
			}
			for _, k := range p.Keys {
				got[k.Kind+" "+k.Key.Text]++
			}
		}
		return got
	}
	for match, want := range map[string]map[string]int{"": want, "*[": {"zset a*[b": 1}, "229": {"board k229": 1}} {
		if diff := cmp.Diff(want, list(match)); diff != "" {
			t.Errorf("matching %q (-want +got):\n%s", match, diff)
		}
	}
	s.expect("/api/keys", `{"keys": [{"key": "elsewhere", "size": 1}], "next": null, "databases": [{"db": 0, "keys": 1}, {"db": 3, "keys": 1202}]}`)
}

func TestErrorsNameTheirCause(t *testing.T) {
	s := newSite(t, rankd.Options{}, append(hotBoard, "SET text 1", "ZADD z 1 a")...)
	for _, c := range []struct {
		status       int
		path, phrase string
	}{
		{400, "/api/ranking", "key is missing"},
		{400, "/api/member?key=hot", "member is missing"},
		{400, "/api/ranking?key=%zz", "query string"},
		{400, "/api/ranking?key=hot&count=201", "count must be"},
		{400, "/api/ranking?key=hot&offset=-1", "offset must be"},
		{400, "/api/keys?db=16", "db must be"},
		{400, "/api/keys?cursor=x", "cursor"},
		{400, "/api/search?after=hot", "a kind and a key"},
		{400, "/api/search?after=board:a&before=board:b", "only one"},
		{400, "/api/search?match=" + strings.Repeat("*", 2048), "at most 2047"},
		{400, "/api/server?since=x", "since must be"},
		{400, "/api/ranking?key=text", "holds a string"},
		{400, "/api/ranking?key=z&view=day", "no views"},
		{400, "/api/ranking?key=hot&view=week", "week"},
		{400, "/api/member?key=hot&member=a&unit=week", "no periods"},
		{400, "/api/ranking?key=hot&view=day-1..day", "only /api/export"},
		{400, "/api/member?key=hot&member=a&view=day-1..day", "only /api/export"},
		{400, "/api/ranking?key=hot@day-1..day", "as view"},
		{400, "/api/export?key=hot&view=day..day-1", "older period"},
		{404, "/api/key?key=hot&db=1", "no key"},
		{404, "/api/export?key=nothing", "no key"},
		{404, "/api/nothing", "nothing at"},
		{410, "/api/ranking?key=hot&view=day-3", "past KEEP"},
		{410, "/api/export?key=hot&view=day-3", "past KEEP"},
		{410, "/api/export?key=hot&view=day-3..day", "past KEEP"},
	} {
		s.expectError(c.status, c.path, c.phrase)
	}
}

func TestCallsLeaveNoStatistics(t *testing.T) {
	s := newSite(t, rankd.Options{}, append(hotBoard, "CONFIG SET slowlog-log-slower-than 0", "SLOWLOG RESET")...)
	before := s.Figure("total_commands_processed")
	s.fetch(http.StatusOK, "/api/member?key=hot&member=a")
	if n := s.Figure("total_commands_processed") - before; n != 1 {
		t.Errorf("%v commands were counted, want only the first INFO", n)
	}
	s.Check("SLOWLOG LEN", ":3") // RESET, and INFO twice
}

func TestServerTellsOfItsFiles(t *testing.T) {
	newSite(t, rankd.Options{}).expect("/api/server", `{"password": false, "persistence": {"enabled": false, "fsync": null, "lastSnapshot": null}}`)
	newSite(t, rankd.Options{Dir: t.TempDir()}, "SET a 1", "SAVE").expect("/api/server?since=1798891200000", `{"commands": 2, "samples": [],
		"persistence": {"enabled": true, "fsync": "always", "snapshots": 1, "lastSnapshot": 1798891200000, "trouble": null}}`)
}

func TestLongNameHasItsWholeHistory(t *testing.T) {
	name := strings.Repeat("x", 60_000) // which, once for each period, is more than a read-only client may queue
	s := newSite(t, rankd.Options{}, "RANK.CREATE hot PERIOD day KEEP 100", "ZINCRBY hot 1 "+name)
	s.expect("/api/member?key=hot&member="+name, `{"found": true, "rank": 1}`)
}
