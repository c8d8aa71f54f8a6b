//go:build !race

package clienttest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualQuotesTheTestedPrograms(t *testing.T) {
	squeeze := func(code string) string {
		return strings.Join(strings.Fields(strings.ReplaceAll(code, ":=", "=")), " ")
	}
	tested := squeeze(string(must(os.ReadFile("failover_test.go"))(t)))
	for _, library := range libraries {
		tested += squeeze(string(must(os.ReadFile(filepath.Join(programDir, library.failover)))(t)))
	}
	quoted := snippets(t)
	for language, count := range map[string]int{"go": 2, "js": 2, "python": 1, "ruby": 1, "php": 1} {
		if len(quoted[language]) != count {
			t.Errorf("the manual has %d snippets of %s, want %d", len(quoted[language]), language, count)
		}
		for _, snippet := range quoted[language] {
			if !strings.Contains(tested, squeeze(snippet)) {
				t.Errorf("no tested program has:\n%s", snippet)
			}
		}
	}
}

var codeBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")

// snippets returns the code of the manual's page, by language.
func snippets(t *testing.T) map[string][]string {
	page := must(os.ReadFile("../../../docs/failover-clients.md"))(t)
	found := map[string][]string{}
	for _, match := range codeBlock.FindAllStringSubmatch(string(page), -1) {
		found[match[1]] = append(found[match[1]], match[2])
	}
	return found
}
