package web_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/rankd/rankd"
)

func TestExportFollowsTheBoardsOrder(t *testing.T) {
	s := newSite(t, rankd.Options{}, append(hotBoard, "ZADD z inf =1+1",
		"RANK.CREATE laps ORDER asc", "RANK.ADD laps slow 9", "RANK.ADD laps fast 1", "RANK.VOTE laps fast fan")...)
	const header = "rank,member,score,meta,escaped\n"
	for query, want := range map[string]string{
		"key=hot":                   header + "1,a,30,Hello,\n2,b,20,,\n3,c,10,,\n",
		"key=hot&view=day-1..day":   header + "1,a,31,Hello,\n2,b,22,,\n3,c,10,,\n4,gone,3,Bye,\n",
		"key=hot&view=day-2":        header,
		"key=laps":                  header + "1,fast,2,,\n2,slow,9,,\n",
		"key=laps&view=voters:fast": "rank,member,score,escaped\n1,fan,1798891200000,\n",
		"key=z":                     "rank,member,score,escaped\n1,'=1+1,inf,member\n",
	} {
		if got := s.fetch(http.StatusOK, "/api/export?"+query); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestAKeyCannotShapeTheFileName(t *testing.T) {
	s := newSite(t, rankd.Options{})
	s.Do("ZADD", "../a\"\r\nb.exe", "1", "a")
	response := s.open("/api/export?key=..%2Fa%22%0D%0Ab.exe", func(r *http.Request) { r.Method = http.MethodHead })
	if got := response.Header.Get("Content-Disposition"); got != "attachment; filename=_a_b_exe.csv" {
		t.Errorf("got %q", got)
	}
}

func TestDownloadsAreFrozenAndFew(t *testing.T) {
	if testing.Short() {
		t.Skip("large downloads")
	}
	const members, downloads = 400, 4
	s := newSite(t, rankd.Options{})
	padding := strings.Repeat("x", 40<<10) // so that no socket's buffers hold the whole
	for i := range members {
		s.Do("ZADD", "z", fmt.Sprint(i), fmt.Sprint(padding, i))
	}
	var stalled [downloads]*http.Response
	for i := range stalled {
		stalled[i] = s.open("/api/export?key=z")
	}
	s.expectError(http.StatusTooManyRequests, "/api/export?key=z", "under way")

	s.Prepare("ZREMRANGEBYRANK z 0 9")
	body, err := io.ReadAll(stalled[0].Body)
	if want := fmt.Sprintf("\n%d,%s0,0,\n", members, padding); err != nil || !strings.HasSuffix(string(body), want) {
		t.Errorf("the download does not end with the last member as of its start: %v", err)
	}
	s.fetch(http.StatusOK, "/api/export?key=z", func(r *http.Request) { r.Method = http.MethodHead })

	if err := s.server.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := io.Copy(io.Discard, stalled[1].Body); err == nil {
		t.Error("a download that was cut short passes for a whole one")
	}
}

func TestALongExportHasEveryRow(t *testing.T) {
	const members = 20_000 // several pages of the reply
	s := newSite(t, rankd.Options{}, "RANK.CREATE hot PERIOD all")
	s.fill("hot@all", members)
	s.Prepare("RANK.META hot m0 last")
	var want strings.Builder
	for rank := 1; rank < members; rank++ {
		fmt.Fprintf(&want, "%d,m%d,%[2]d,,\n", rank, members-rank)
	}
	if _, got, _ := strings.Cut(s.fetch(http.StatusOK, "/api/export?key=hot"), "\n"); got != want.String()+"20000,m0,0,last,\n" {
		t.Errorf("got %d bytes, which end in %q", len(got), got[max(len(got)-60, 0):])
	}
}
