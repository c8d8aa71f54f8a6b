package main

import (
	"strings"
	"testing"
)

func TestPick(t *testing.T) {
	rows := []row{
		{id: "1", title: "a"},
		{id: "2", title: "b"},
		{id: "2", title: "c"},
		{id: "growth", title: "d", onRequest: true},
	}
	for ids, want := range map[string]string{"": "abc", "2": "bc", "growth 1 1": "ad"} {
		picked, err := pick(rows, strings.Fields(ids))
		got := ""
		for _, r := range picked {
			got += r.title
		}
		if got != want || err != nil {
			t.Errorf("pick(%q) = %q, %v; want %q", ids, got, err, want)
		}
	}

	const want = `no row "3": the rows are [1 2 growth]`
	if _, err := pick(rows, []string{"1", "3"}); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
