package boardtest

import (
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/resptest"
	"github.com/rankd/rankd/rankdtest"
)

func TestACorrectionInOrderPlacesOnlyItsNewMembers(t *testing.T) {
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
	expect("cat fay dan gus")
	c.Do("ZADD", "scores", "9", "late")
	c.Do("RANK.REPLACE", "b@day-1", "scores", "missing")
	expect("cat fay dan gus")
}
