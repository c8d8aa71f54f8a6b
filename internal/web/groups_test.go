package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/rankd/rankd"
)

// gameSite has had two days of play. Today's events came in the other order.
func gameSite(t *testing.T) *site {
	s := newSite(t, rankd.Options{},
		"RANK.CREATE game PERIOD day KEEP 1 PERIOD quarter KEEP 1 CYCLE sprint 2w FROM 2026-12-21 KEEP 1 TRENDING 1h GROUP guild LEAGUE day COHORT 2 DIVISIONS 3",
		"RANK.ADD game ann 5 IN guild a/b..c", "RANK.ADD game bob 3 IN guild a/b..c", "RANK.ADD game cy 9 IN guild ann")
	s.now.Add((24 * time.Hour).Milliseconds())
	s.Prepare("RANK.ADD game cy 4 IN guild ann", "RANK.ADD game bob 7 IN guild a/b..c", "RANK.ADD game ann 1 IN guild a/b..c META Ann",
		"RANK.SEAL game@day-1")
	return s
}

func TestRankingsOfGroups(t *testing.T) {
	s := gameSite(t)
	const path = "/api/ranking?key=game&view="
	s.expect(path+"day/guild:a/b..c", `{"compared": true, "sealed": false, "entries": [
		{"member": "bob", "previous": 2}, {"member": "ann", "meta": "Ann", "previous": 1}]}`)
	s.expect(path+"day/guild", `{"compared": true, "entries": [
		{"member": "a%2Fb..c", "score": 8, "previous": 2}, {"member": "ann", "meta": null, "previous": 1}]}`)
	s.expect(path+"day/league:1-1", `{"compared": false, "entries": [{"member": "bob"}, {"member": "cy"}]}`)
	s.expect(path+"day-1/guild:ann", `{"sealed": true, "final": true, "total": 1}`)
	s.expectError(http.StatusBadRequest, path+"day/clan:x", "clan")
	s.expectError(http.StatusBadRequest, path+"day-1..day/guild", "range")
}

func TestAMembersGroups(t *testing.T) {
	s := gameSite(t)
	const path = "/api/member?key=game&member=ann&view="
	const groups = `"groups": {"guild": ["a%2Fb..c"], "league": ["1-2"]}`
	s.expect(path+"day", `{`+groups+`, "history": [{"rank": 2}, {"rank": 3}]}`)
	s.expect(path+"day/guild:a/b..c", `{`+groups+`, "history": [{"name": "day:2027-01-02", "rank": 1}, {"rank": 2}]}`)
	s.expect(path+"day/league:1-2", `{`+groups+`, "rank": 1, "unit": null, "history": []}`)
	s.expect(path+"day/guild", `{"meta": null, "score": 4, "history": [{"score": 9}, {"score": 4}]}`)
	s.expect(path+"trending", `{"found": true}`)
	s.expect(path+"sprint", `{"unit": "sprint", "history": [{"name": "sprint:2026-12-07"}, {"name": "sprint:2026-12-21", "score": 6}]}`)
	s.expect(path+"day&unit=quarter", `{"unit": "quarter", "history": [{"total": 0}, {"total": 3}]}`)
}

func TestABoardsDimensionsAndLeague(t *testing.T) {
	s := gameSite(t)
	s.expect("/api/key?key=game", `{"board": {
		"dimensions": [{"name": "guild", "incomplete": false}, {"name": "league"}],
		"league": {"period": "day", "cohort": 2, "divisions": 3, "promote": 0, "demote": 0},
		"views": [{"periods": [{"sealed": false}, {"sealed": true}]}, {"name": "quarter", "kind": "period"}, {"name": "sprint", "kind": "period"}, {}]}}`)
	s.Prepare("RANK.CREATE plain")
	s.expect("/api/key?key=plain", `{"board": {"dimensions": [], "league": null}}`)
}

func TestDownloadsOfGroups(t *testing.T) {
	s := gameSite(t)
	for view, want := range map[string]string{
		"day/guild:a/b..c": "rank,member,score,meta,escaped\n1,bob,7,,\n2,ann,1,Ann,\n",
		"day-1..day/guild": "rank,member,score,escaped\n1,a/b..c,16,\n2,ann,13,\n",
		"day/league:1-2":   "rank,member,score,meta,escaped\n1,ann,1,Ann,\n",
	} {
		if got := s.fetch(http.StatusOK, "/api/export?key=game&view="+view); got != want {
			t.Errorf("%s: got %q, want %q", view, got, want)
		}
	}
	s.expectError(http.StatusBadRequest, "/api/export?key=game&detail=1", "MODE best")
}

func TestDetails(t *testing.T) {
	s := newSite(t, rankd.Options{}, "RANK.CREATE laps PERIOD day MODE best ORDER asc", "RANK.ADD laps ann 61.5 DETAIL =run1", "RANK.ADD laps bob 62")
	s.expect("/api/ranking?key=laps", `{"entries": [{"detail": "%3Drun1"}, {"detail": null}]}`)
	s.expect("/api/member?key=laps&member=ann", `{"detail": "%3Drun1", "neighbours": [{"detail": "%3Drun1"}, {}]}`)
	const want = "rank,member,score,meta,detail,escaped\n1,ann,61.5,,'=run1,detail\n2,bob,62,,,\n"
	for _, view := range []string{"", "day-1..day"} {
		if got := s.fetch(http.StatusOK, "/api/export?key=laps&detail=1&view="+view); got != want {
			t.Errorf("%q: got %q", view, got)
		}
	}
}
