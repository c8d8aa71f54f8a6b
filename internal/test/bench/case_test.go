package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

func TestEveryCommandHasACaseOrAReason(t *testing.T) {
	var commands []string
	for _, name := range resptest.Open(t, rankdtest.Start(t).Addr(), resptest.RESP2).Do("COMMAND", "LIST").Elems {
		commands = append(commands, name.Text)
	}
	covered := map[string]bool{}
	for _, f := range families {
		for _, bc := range f.cases {
			covered[bc.name] = true
			if !strings.Contains(strings.ToLower(bc.text), strings.ReplaceAll(bc.name, "|", " ")) {
				t.Errorf("the case of %s does not send it", bc.name)
			}
		}
	}
	for _, name := range commands {
		for pattern := range exemptions {
			covered[name] = covered[name] || glob.Match([]byte(pattern), []byte(name))
		}
		if isContainer := slices.Contains(commands, name+"|help"); !covered[name] && !isContainer {
			t.Errorf("%s has neither a case nor an exemption in cases.go", name)
		}
	}
}

func TestCasesArePickedByNameOrGroup(t *testing.T) {
	rows, err := options{Commands: []string{"ZREM", "client|id", "transactions"}, Sizes: []int{10, 20}}.rows()
	var titles []string
	for _, r := range rows {
		titles = append(titles, r.title)
	}
	want := []string{"ZREM, 10 members", "ZREM, 20 members", "MULTI", "EXEC", "DISCARD", "WATCH", "UNWATCH", "CLIENT ID"}
	if err != nil || !slices.Equal(titles, want) {
		t.Errorf("got %q, %v; want %q", titles, err, want)
	}
	if _, err := caseRows([]string{"hash", "xadd"}, []int{10}); err == nil || !strings.Contains(err.Error(), `"xadd"`) {
		t.Errorf("an unknown name gave %v", err)
	}
}

func TestCaseTablePutsTheWorstFirst(t *testing.T) {
	caseResult := func(title string, own float64) result {
		return result{
			row{id: caseRow, title: title, unit: inSeconds, target: atLeast(1, speedup)},
			map[string][]sample{rankd: {{value: own}}, "redis": {{value: 8}}},
		}
	}
	got := report([]result{caseResult("FAST", 0.25), caseResult("SLOW", 16)}, []string{rankd, "redis"})
	if !strings.Contains(got, "1 of 2 ratios") || !strings.Contains(got, "is 4× (target ≥ 2×: yes)") ||
		strings.Index(got, "SLOW") > strings.Index(got, "FAST") {
		t.Errorf("got:\n%s", got)
	}
}
