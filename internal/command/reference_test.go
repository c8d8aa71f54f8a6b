package command

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the command reference from the table")

const referencePath = "../../docs/commands.md"

const referenceIntroduction = `<!-- Generated from the command table: go test ./internal/command -update -->

# Commands

Commands that Redis also has take its arguments and give its replies; see
[Differences from Redis](differences.md). [Boards](boards.md) explains the others.

In the syntax, ` + "`[x]` is optional, `a|b` is one of the two, and `x...` is one or more.\n"

func reference() string {
	var page strings.Builder
	page.WriteString(referenceIntroduction)
	for _, g := range groups {
		fmt.Fprintf(&page, "\n## %s\n\n| Command | What it does |\n| --- | --- |\n", g.title)
		for _, s := range sortedSpecs(func(s *spec) bool { return s.group == g && s.run != nil }) {
			fmt.Fprintf(&page, "| `%s` | %s |\n", strings.ReplaceAll(s.usage(), "|", `\|`), s.summary)
		}
	}
	return page.String()
}

func TestReferenceMatchesTable(t *testing.T) {
	if *update {
		if err := os.WriteFile(referencePath, []byte(reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	page, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(page), "\r\n", "\n") != reference() {
		t.Error("docs/commands.md is out of date: run go test ./internal/command -update")
	}
}

// fewest returns the least number of words that fit a syntax.
func fewest(arguments []argument) (n int) {
	for _, a := range arguments {
		switch {
		case a.optional:
		case a.kind == "block":
			n += fewest(a.parts)
		case a.kind == "oneof":
			n += fewest(a.parts[:1])
		default:
			n++
		}
	}
	return n
}

func TestSyntaxAgreesWithArity(t *testing.T) {
	for _, s := range sortedSpecs(func(s *spec) bool { return s.run != nil }) {
		words := len(strings.Fields(s.title())) + fewest(parseSyntax(s.syntax))
		if words != max(s.arity, -s.arity) {
			t.Errorf("%s needs %d words, but has arity %d", s.usage(), words, s.arity)
		}
	}
}
