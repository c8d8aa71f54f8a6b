package glob

import (
	"path"
	"strings"
	"testing"
)

// Redis's odd corners are in the transcripts. On well-formed ASCII patterns with
// no slashes, path.Match means the same.
func FuzzMatchAgreesWithPath(f *testing.F) {
	for _, seed := range [][2]string{
		{"rank_day:*", "rank_day:7"}, {"*a*b", "aXbXb"}, {"h?llo", "hllo"}, {"[a-c]*[^x]", "bxx"}, {`a\*`, "a*"}, {"a**", "a"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, pattern, name string) {
		got := Match([]byte(pattern), []byte(name))
		want, err := path.Match(pattern, name)
		foreign := func(r rune) bool { return r > '~' || r == '/' }
		hasRange := strings.Contains(pattern, "-") && !strings.Contains(pattern, "[a-c]") // Redis's may run backwards
		if err != nil || name == "" || hasRange || strings.Count(pattern, "-") > 1 || strings.ContainsFunc(pattern+name, foreign) {
			return
		}
		if got != want {
			t.Errorf("Match(%q, %q) = %v", pattern, name, got)
		}
	})
}

// A recursive matcher would not finish this.
func TestManyStarsDoNotBacktrack(t *testing.T) {
	if Match([]byte(strings.Repeat("a*", 100)+"b"), []byte(strings.Repeat("a", 10_000))) {
		t.Error("matched a name with no b")
	}
}
