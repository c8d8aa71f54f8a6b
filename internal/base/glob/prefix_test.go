package glob

import "testing"

func TestPrefix(t *testing.T) {
	for pattern, want := range map[string]string{"": "", "*a": "", "abc": "abc", "a?c": "a", "a[bc]": "a", `a\*b*`: "a*b", `a\`: `a\`} {
		if got := Prefix([]byte(pattern)); string(got) != want {
			t.Errorf("Prefix(%q) = %q, want %q", pattern, got, want)
		}
	}
}
