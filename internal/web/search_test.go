package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rankd/rankd"
)

type searchPage struct {
	Keys []struct {
		Key  struct{ URL string }
		Kind string
	}
	Offset, Total int
	Progress      float64
}

// search returns a page's keys as after and before take them.
func (s *site) search(query string) (keys []string, page searchPage) {
	s.t.Helper()
	page = decode[searchPage](s.t, s.fetch(http.StatusOK, "/api/search?"+query))
	for _, k := range page.Keys {
		keys = append(keys, k.Kind+":"+k.Key.URL)
	}
	return keys, page
}

func TestSearchPagesBothWays(t *testing.T) {
	s := newSite(t, rankd.Options{}, "ZADD elsewhere 1 a", "SELECT 3", "SET text 1")
	var want []string
	for i := range 100 {
		key := fmt.Sprintf("k%02d", i)
		if i%3 == 0 {
			s.Do("RANK.CREATE", key)
			want = append(want, "board:"+key)
		} else {
			s.Do("ZADD", key, "1", "a")
			want = append(want, "zset:"+key)
		}
	}
	slices.Sort(want)
	expect := func(bound string, from, to int) {
		t.Helper()
		got, page := s.search("db=3&count=7&" + bound)
		if !slices.Equal(got, want[from:to]) || page.Offset != from || page.Total != len(want) {
			t.Errorf("%s: got %v, from %d of %d", bound, got, page.Offset, page.Total)
		}
	}
	expect("", 0, 7)
	expect("before=", 93, 100)
	for i, key := range want {
		expect("after="+key, i+1, min(i+8, len(want)))
		expect("before="+key, max(i-7, 0), i)
	}
}

func TestSearchIgnoresCaseAndTakesTextLiterally(t *testing.T) {
	s := newSite(t, rankd.Options{}, "RANK.CREATE ÉcoleΟΔΟΣ", "ZADD a*[B 1 a")
	s.Do("ZADD", "x\xff", "1", "a")
	for match, want := range map[string]string{"éCOLE": "board:ÉcoleΟΔΟΣ", "οδος": "board:ÉcoleΟΔΟΣ", "*[b": "zset:a*[B", "\xff": "zset:x\xff", "\xfe": "", "?": ""} {
		keys, _ := s.search("match=" + url.QueryEscape(match))
		if got, _ := url.PathUnescape(fmt.Sprint(keys)); got != "["+want+"]" {
			t.Errorf("%q finds %s", match, got)
		}
	}
}

func TestALongSearchBeginsWithBoardsByPrefixAndFinishes(t *testing.T) {
	s := newSite(t, rankd.Options{}, "RANK.CREATE game:1", "RANK.CREATE game:2", "RANK.CREATE old-GAME", "ZADD game:set 1 a")
	for batch := range 100 {
		args := []string{"MSET"}
		for i := range 1000 {
			args = append(args, fmt.Sprint("game:", batch, ":", i), "")
		}
		s.Do(args...)
	}
	got, page := s.search("match=game")
	if page.Progress == 0 || page.Progress == 1 || len(got) < 2 || got[0] != "board:game%3A1" || got[1] != "board:game%3A2" {
		t.Errorf("the first call has %v, at %v", got, page.Progress)
	}
	got, page = s.search("match=game")
	if diff := cmp.Diff([]string{"board:game%3A1", "board:game%3A2", "board:old-GAME", "zset:game%3Aset"}, got); diff != "" || page.Progress != 1 {
		t.Errorf("at %v (-want +got):\n%s", page.Progress, diff)
	}

	s.Prepare("DEL game:1 game:set") // long before the scan is renewed
	s.expect("/api/search?match=game", `{"total": 2, "keys": [{"key": "game%3A2"}, {"key": "old-GAME"}]}`)
}
