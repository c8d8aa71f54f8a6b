package web

import (
	"testing"
	"time"
)

func TestScansAreSharedAndRestBySize(t *testing.T) {
	all := searches{open: map[searchQuery]*search{}}
	scans, start := 0, time.Now()
	ask := func(match string, at time.Duration) {
		all.advance(searchQuery{match: match, count: 1}, start.Add(at), func(uint64, func([]byte, bool)) (uint64, int) {
			scans++
			return 0, 100_000
		})
	}
	for _, c := range []struct {
		match string
		at    time.Duration
		scans int
	}{
		{"a", 0, 1}, {"a", time.Second - 1, 1}, {"a", time.Second, 2},
		{"b", time.Second, 3}, {"b", 2 * time.Second, 3}, {"b", 3 * time.Second, 4}, // two searches rest twice as long
	} {
		ask(c.match, c.at)
		if scans != c.scans {
			t.Fatalf("%+v: got %d scans", c, scans)
		}
	}

	for i := range 2 * maxSearches {
		ask(string(rune(i)), 4*time.Second)
	}
	open := len(all.open)
	ask("a", time.Minute)
	if open != maxSearches || len(all.open) != 1 {
		t.Errorf("%d searches were open, and then %d", open, len(all.open))
	}
}
