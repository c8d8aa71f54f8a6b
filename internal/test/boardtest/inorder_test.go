package boardtest

import (
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

func TestCorrectionsInOrder(t *testing.T) {
	c := resptest.Open(t, rankdtest.Start(t).Addr(), resptest.RESP2)
	expect := func(want string) {
		t.Helper()
		if got := strings.Join(c.Do("ZREVRANGE", "b@day-1", "0", "-1").Strings(), " "); got != want {
			t.Fatalf("the order is %q, want %q", got, want)
		}
	}
	c.Prepare("RANK.CREATE b", "RANK.ADD b ann 1 META Ann", "RANK.BAN b eve", "RANK.SET b@day-1 old 1",
		"RANK.SET b@day-1 INORDER bob 5 eve 5 ann 5 cat 5 bob 5 old 5")
	expect("old bob ann cat")
	c.Check("RANK.META b ann", `"Ann"`)

	c.Prepare("ZADD scores 5 cat 5 dan 5 fay 5 gus", "ZADD order 1 fay 2 dan 3 stranger 4 gus 5 cat", "RANK.REPLACE b@day-1 scores order")
	expect("fay dan gus cat")
	c.Do("ZADD", "scores", "9", "late")
	c.Do("RANK.REPLACE", "b@day-1", "scores", "missing")
	expect("fay dan gus cat")
}

func TestCorrectionsThatOnlyRaiseOrLower(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day GROUP guild", "RANK.ADD b ann 5 IN guild owls", "RANK.SET b@day bob 5 eve 5", "RANK.HIDE b eve")
	f.Check("RANK.SET b@day GT ann 5 bob 7 bob 6 eve 4 cat -1", ":2")
	f.Check("RANK.SET b@day INORDER LT ann 3 cat 0 dan 3", ":2")
	f.Check("RANK.SET b@day/guild:owls gt inorder ann 4 bob 1", ":1")
	f.Check("RANK.SET b@day-1 GT ann 1", ":1")
	f.Prepare("RANK.HIDE b eve OFF")
	f.Check("ZREVRANGE b@day 0 -1", `["bob" "eve" "ann" "dan" "cat"]`)
	f.Check("ZREVRANGE b@day/guild:owls 0 -1", `["ann" "bob"]`)

	for _, args := range [][]string{{"GT", "LT", "ann", "1"}, {"GT", "ann"}, {"GT", "ann", "1", "bob"}} {
		if reply := f.Do(append([]string{"RANK.SET", "b@day"}, args...)...); reply.Type != resptest.Error {
			t.Errorf("%q got %v", args, reply)
		}
	}
}

func TestAMemberMayBeNamedLikeAnOptionOfSet(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b", "RANK.SET b@day GT 1 LT 2", "RANK.SET b@day GT LT 3", "RANK.SET b@day INORDER GT INORDER 4",
		"RANK.SET b@day GT INORDER GT 0", "RANK.SET b@day INORDER 5 9")
	f.Check("ZREVRANGE b@day 0 -1", `["5" "INORDER" "LT" "GT"]`)
}

func TestInOrderPlacesNewMembersLastAfterRemovals(t *testing.T) {
	for options, read := range map[string]string{"": "ZREVRANGE", "ORDER asc": "ZRANGE", "MODE best TIES tiebreak": "ZREVRANGE"} {
		f := startAt(t, wednesday, "RANK.CREATE b "+options, "RANK.SET b@day-1 INORDER ann 5 bob 5 dan 5 cat 5",
			"RANK.REM b@day-1 ann bob", "RANK.SET b@day-1 INORDER fay 5 abe 5")
		f.Check(read+" b@day-1 0 -1", `["dan" "cat" "fay" "abe"]`)
	}
}

func TestReplaceInOrderKeepsTheTiebreaksThatFit(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day ROLLING 2d MODE best TIES tiebreak",
		"RANK.ADD b ann 5 TIEBREAK 10", "RANK.ADD b bob 5 TIEBREAK 20", "RANK.ADD b cat 5 TIEBREAK 30",
		"ZADD scores 5 ann 5 bob 5 cat", "ZADD order 1 bob 2 ann 3 cat", "RANK.REPLACE b@day scores order",
		"RANK.ADD b dan 5 TIEBREAK 15", "RANK.ADD b eve 5 TIEBREAK 25")
	for _, before := range []string{"PING", "SAVE", "PING"} { // live, replayed, and from a snapshot
		f.Check("ZREVRANGE b@day 0 -1", `["dan" "bob" "ann" "eve" "cat"]`)
		f.Check("ZREVRANGE b@2d 0 -1", `["dan" "bob" "ann" "eve" "cat"]`)
		f.Prepare(before)
		f.restart(0)
	}
}
