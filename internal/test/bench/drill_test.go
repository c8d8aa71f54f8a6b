package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

func TestEveryCommandHasADrillOrAReason(t *testing.T) {
	var commands []string
	for _, name := range resptest.Open(t, rankdtest.Start(t).Addr(), resptest.RESP2).Do("COMMAND", "LIST").Elems {
		commands = append(commands, name.Text)
	}
	covered := map[string]bool{}
	for _, f := range families {
		for _, d := range f.drills {
			covered[d.name] = true
			if !strings.Contains(strings.ToLower(d.text), strings.ReplaceAll(d.name, "|", " ")) {
				t.Errorf("the drill of %s does not send it", d.name)
			}
		}
	}
	for _, name := range commands {
		for pattern := range exemptions {
			covered[name] = covered[name] || glob.Match([]byte(pattern), []byte(name))
		}
		if isContainer := slices.Contains(commands, name+"|help"); !covered[name] && !isContainer {
			t.Errorf("%s has neither a drill nor an exemption in drills.go", name)
		}
	}
}

func TestDrillsArePickedByNameOrGroup(t *testing.T) {
	rows, err := options{Commands: []string{"ZREM", "client|id", "transactions"}, Sizes: []int{10, 20}}.rows()
	var titles []string
	for _, r := range rows {
		titles = append(titles, r.title)
	}
	want := []string{"ZREM, 10 members", "ZREM, 20 members", "MULTI", "EXEC", "DISCARD", "WATCH", "UNWATCH", "CLIENT ID"}
	if err != nil || !slices.Equal(titles, want) {
		t.Errorf("got %q, %v; want %q", titles, err, want)
	}
	if _, err := drillRows([]string{"hash", "lpush"}, []int{10}); err == nil || !strings.Contains(err.Error(), `"lpush"`) {
		t.Errorf("an unknown name gave %v", err)
	}
}

func TestDrillTablePutsTheWorstFirst(t *testing.T) {
	drilled := func(title string, own float64) result {
		return result{
			row{id: drillRow, title: title, unit: inSeconds, target: atLeast(1, speedup)},
			map[string][]sample{rankd: {{value: own}}, "redis": {{value: 8}}},
		}
	}
	got := report([]result{drilled("FAST", 1), drilled("SLOW", 16)}, []string{rankd, "redis"})
	if !strings.Contains(got, "1 of 2 ratios") || !strings.Contains(got, "is 2× (target ≥ 1.5×: yes)") ||
		strings.Index(got, "SLOW") > strings.Index(got, "FAST") {
		t.Errorf("got:\n%s", got)
	}
}
