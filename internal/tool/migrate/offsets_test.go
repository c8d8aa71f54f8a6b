package migrate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/tool/backup"
	"github.com/rankd/rankd/internal/tool/transfer"
)

const topicID = "q1Sh-9_ISia_zwGINzRvyQ"

func (e *end) setOffsets(set, offsets string) {
	e.Do("HSET", set+":offsets", "points", topicID+" "+offsets)
}

func (e *end) expectOffsets(set, offsets string) {
	e.t.Helper()
	if got := e.Do("HGET", set+":offsets", "points").Text; got != topicID+" "+offsets {
		e.t.Fatalf("the offsets of %s are %q, want %q", set, got, offsets)
	}
}

func TestOffsetsFollowTheirSet(t *testing.T) {
	from, to := startRankd(t, 0), startRankd(t, 0)
	from.Prepare("ZADD a 1 ann", "ZADD b 1 ann", "ZADD c 1 ann", "ZADD d 1 ann", "HSET c:offsets x 1")
	from.setOffsets("a", "5/0 7")
	to.Prepare("ZADD a 2 ann", "ZADD b 2 ann", "HSET d:offsets x 1")
	to.setOffsets("b", "9/0")
	expectRun(t, from, to, Options{Match: "[ab]*"}, reported{"a": Exists, "b": Exists, "a:offsets": OffsetsLeft})
	expectCount(t, expectRun(t, from, to, Options{Match: "?", Replace: true, DryRun: true}, reported{}), WouldCopy, 5)
	to.expectKeys("a", "b", "b:offsets", "d:offsets")

	expectCount(t, expectRun(t, from, to, Options{Match: "?", Replace: true}, reported{}), Copied, 5)
	to.expectKeys("a", "a:offsets", "b", "c", "d", "d:offsets")
	to.expectOffsets("a", "5/0 7")
	expectCount(t, expectRun(t, from, to, Options{Match: "a*"}, reported{}), Identical, 2)

	from.setOffsets("d", "1/0")
	expectRun(t, from, to, Options{Match: "d", Replace: true}, reported{"d:offsets": OffsetsLeft})
	to.Check("HGET d:offsets x", `"1"`)
}

func TestRestoreBringsOffsetsAndRefusesViews(t *testing.T) {
	e, dir := startRankd(t, 0), t.TempDir()
	e.Prepare("ZADD a 1 ann", "ZADD b 1 ann", "ZADD c 1 ann", "HSET c:offsets x 1", "RANK.CREATE g PERIOD day", "RANK.ADD g ann 1")
	e.setOffsets("a", "5/0")
	nodes, err := transfer.Endpoint{URL: "redis://" + e.addr}.Nodes()
	must(t, err)
	_, err = backup.Run(t.Context(), nodes, dir)
	must(t, err)
	e.setOffsets("a", "9/0")
	e.setOffsets("b", "9/0")
	e.setOffsets("gone", "9/0")
	e.Prepare("HSET c:offsets x 2")
	for _, c := range []struct {
		key     string
		options RestoreOptions
		want    string
	}{
		{"a", RestoreOptions{Replace: true}, "<nil>"},
		{"b", RestoreOptions{Replace: true}, "<nil>"},
		{"c", RestoreOptions{Replace: true}, "<nil>"},
		{"a", RestoreOptions{As: "twin"}, "<nil>"},
		{"a", RestoreOptions{As: "gone"}, "add --replace"},
		{"a", RestoreOptions{As: "c", Replace: true}, "other data"},
		{"a", RestoreOptions{As: "g", Replace: true}, "is a board"},
		{"g@day", RestoreOptions{}, "takes the whole board"},
		{"g@day", RestoreOptions{As: "old"}, "takes the whole board"},
	} {
		_, err := Restore(t.Context(), dir, c.key, e.client, c.options)
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Fatalf("%+v: got %v", c, err)
		}
	}
	e.expectKeys("a", "a:offsets", "b", "c", "c:offsets", "g", "gone:offsets", "twin", "twin:offsets")
	e.expectOffsets("a", "5/0")
	e.expectOffsets("twin", "5/0")
	e.Check("HGET c:offsets x", `"2"`)
}

func TestTheSummaryOfABoardThatDiffers(t *testing.T) {
	var s Summary
	s.Counts[BoardDiffers] = 1
	if got := s.String(); !strings.HasPrefix(got, "1 key changed since the copy: a board") {
		t.Fatal(got)
	}
}
