package glob

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// naiveMatch tries every split, and shares no code with Match.
func naiveMatch(pattern, name string) bool {
	reached := make([]bool, len(name)+1) // by the length of the name that is used up
	reached[0] = true
	for pattern != "" {
		next, width := make([]bool, len(reached)), 1
		for n := range next {
			if pattern[0] == '*' {
				next[n] = reached[n] || n > 0 && next[n-1]
			} else if n > 0 {
				width, next[n] = naiveElement(pattern, name[n-1])
				next[n] = next[n] && reached[n-1]
			}
		}
		reached, pattern = next, pattern[width:]
	}
	return reached[len(name)]
}

func naiveElement(pattern string, b byte) (width int, ok bool) {
	if pattern[0] == '\\' && len(pattern) > 1 {
		return 2, pattern[1] == b
	} else if pattern[0] != '[' {
		return 1, pattern[0] == '?' || pattern[0] == b
	}
	rest, negated := strings.CutPrefix(pattern[1:], "^")
	for rest != "" && rest[0] != ']' {
		from, to, length := rest[0], rest[0], 1
		if rest[0] == '\\' && len(rest) > 1 {
			from, to, length = rest[1], rest[1], 2
		} else if len(rest) > 2 && rest[1] == '-' {
			to, length = rest[2], 3
		}
		ok, rest = ok || from <= b && b <= to || to <= b && b <= from, rest[length:]
	}
	return len(pattern) - len(strings.TrimPrefix(rest, "]")), ok != negated
}

func checkAgainstNaive(t *testing.T, pattern, name string) bool {
	t.Helper()
	want := naiveMatch(pattern, name)
	if got := Match([]byte(pattern), []byte(name)); got != want {
		t.Fatalf("Match(%q, %q) = %v", pattern, name, got)
	}
	if got := matchByAutomaton([]byte(pattern), []byte(name)); got != want {
		t.Fatalf("matchByAutomaton(%q, %q) = %v", pattern, name, got)
	}
	return want
}

func FuzzMatchAgreesWithNaive(f *testing.F) {
	f.Add("*a?[^b-\xff]\\**[z-", "aaa*-")
	f.Add("*"+strings.Repeat("a", 70)+"b*", strings.Repeat("a", 200)+"b")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		if name != "" && len(pattern)*len(name) < 1<<18 {
			checkAgainstNaive(t, pattern, name)
		}
	})
}

// Long runs of near misses exhaust Match's patience, and fill several words.
func TestNearMissesAgreeWithNaive(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2)) // fixed, for the count at the end
	randomText := func(n int, usual []string, rare ...string) string {
		var text strings.Builder
		for range n {
			from := usual
			if rng.IntN(60) == 0 {
				from = rare
			}
			text.WriteString(from[rng.IntN(len(from))])
		}
		return text.String()
	}
	const trials = 400
	matched := 0
	for range trials {
		pattern := "*" + randomText(rng.IntN(200), []string{"a", "?", "[^b]", `\a`, "[\xc0-0]"}, "*", "b", "[\x80-\xff]") + "*"
		if checkAgainstNaive(t, pattern, randomText(1+rng.IntN(500), []string{"a"}, "b", "\xff")) {
			matched++
		}
	}
	if matched < trials/10 || matched > trials*9/10 {
		t.Errorf("%d of %d matched, which tests only one answer", matched, trials)
	}
}

// Trial and error alone takes eight billion steps over this.
func TestTheLongestPatternOnALongName(t *testing.T) {
	if testing.Short() {
		t.Skip("the largest input")
	}
	pattern := []byte("*" + strings.Repeat("a", MaxPattern-3) + "b*")
	if name := strings.Repeat("a", 2<<20) + "b"; !Match(pattern, []byte(name)) {
		t.Error("no match")
	}
	if Check(pattern) != nil || Check(append(pattern, '*')) == nil {
		t.Error("Check does not draw the line at MaxPattern")
	}
}
