package server

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/command"
)

func TestRankListPages(t *testing.T) {
	clocks := newClocks()
	_, c := connect(t, clocks.options(""))
	c.Prepare("RANK.CREATE b:2", "RANK.CREATE b:1", "RANK.CREATE b:10", "RANK.CREATE a", "RANK.CREATE c*",
		"RANK.CREATE b:gone", "EXPIRE b:gone 1", "SET b:3 text")
	clocks.pass(day)
	for options, want := range map[string]string{
		"":                            `["a" "b:1" "b:10" "b:2" "c*"]`,
		"LIMIT 2":                     `["a" "b:1"]`,
		"AFTER b:1":                   `["b:10" "b:2" "c*"]`,
		"MATCH b:* AFTER a":           `["b:1" "b:10" "b:2"]`,
		"LIMIT 1 AFTER b:1 MATCH b:?": `["b:2"]`,
		"MATCH b:* AFTER c":           `[]`,
		"MATCH *0":                    `["b:10"]`,
	} {
		c.Check("RANK.LIST "+options, want)
	}
	for _, options := range [][]string{{"LIMIT", "-1"}, {"AFTER"}, {"MATCH", "a", "MATCH", "b"}, {"COUNT", "1"}} {
		if got := c.Do(append([]string{"RANK.LIST"}, options...)...).String(); !strings.Contains(got, "ERR") {
			t.Errorf("%v got %s", options, got)
		}
	}
}

func TestLongRankListTakesSteps(t *testing.T) {
	const n = 2*command.LongWork + 1
	l := startLocal(t)
	want := fmt.Appendf(nil, "*%d\r\n", n)
	for i := range n {
		l.Do(commandf("RANK.CREATE %05d PERIOD all", i))
		want = fmt.Appendf(want, "$5\r\n%05d\r\n", i)
	}
	if got := l.Do(commandf("RANK.LIST")); string(got) != string(want) {
		t.Errorf("got %.100q", got)
	}
	l.Do(commandf("MULTI"))
	l.Do(commandf("RANK.LIST"))
	if got := l.Do(commandf("EXEC")); string(got) != "*1\r\n"+string(want) {
		t.Errorf("in a transaction, got %.100q", got)
	}
}
