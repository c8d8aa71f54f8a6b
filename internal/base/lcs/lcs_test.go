package lcs

import (
	"runtime"
	"slices"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

// textbook returns the positions that match, from the end, by the full table.
func textbook(a, b []byte) (matches [][2]int) {
	table := make([][]int, len(a)+1)
	for i := range table {
		table[i] = make([]int, len(b)+1)
		for j := 1; i > 0 && j <= len(b); j++ {
			table[i][j] = max(table[i-1][j], table[i][j-1])
			if a[i-1] == b[j-1] {
				table[i][j] = table[i-1][j-1] + 1
			}
		}
	}
	for i, j := len(a), len(b); i > 0 && j > 0; {
		switch {
		case a[i-1] == b[j-1]:
			i, j = i-1, j-1
			matches = append(matches, [2]int{i, j})
		case table[i-1][j] > table[i][j-1]:
			i--
		default:
			j--
		}
	}
	return matches
}

func TestRunsAgreeWithTheFullTable(t *testing.T) {
	r := seed.Rand(t)
	text := func() []byte {
		text, letters := make([]byte, r.IntN(200)), 1+r.IntN(20)
		for i := range text {
			text[i] = 'a' + byte(r.IntN(letters))
		}
		return text
	}
	for range 500 {
		a, b := text(), text()
		var got [][2]int
		for _, run := range AppendRuns(nil, a, b) {
			for n := run.Len - 1; n >= 0; n-- {
				got = append(got, [2]int{run.A + n, run.B + n})
			}
		}
		if want := textbook(a, b); !slices.Equal(got, want) {
			t.Fatalf("%q and %q match at %v, want %v", a, b, got, want)
		}
	}
}

func TestLongAgainstShortTakesLittleMemory(t *testing.T) {
	long, short := make([]byte, 1<<20), []byte{0}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	runs := AppendRuns(AppendRuns(nil, long, short), short, long)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; len(runs) != 2 || taken > uint64(len(long)) {
		t.Errorf("%v took %d bytes", runs, taken)
	}
}
