package server

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the command reference from the table")

const referencePath = "../../docs/commands.md"

const referenceIntroduction = `<!-- Generated from the command table: go test ./internal/server -update -->

# Commands

Commands that Redis also has take its arguments and give its replies; see
[Differences from Redis](differences.md). [Boards](boards.md) explains the others.

In the syntax, ` + "`[x]` is optional, `a|b` is one of the two, and `x...` is one or more.\n"

func reference() string {
	var page strings.Builder
	page.WriteString(referenceIntroduction)
	for i := range table().Groups {
		group := &table().Groups[i]
		fmt.Fprintf(&page, "\n## %s\n\n| Command | What it does |\n| --- | --- |\n", group.Title)
		for _, s := range table().Rows {
			if s.Group == group && s.Run != nil {
				fmt.Fprintf(&page, "| `%s` | %s |\n", strings.ReplaceAll(s.Usage(), "|", `\|`), s.Summary)
			}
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
		t.Error("docs/commands.md is out of date: run go test ./internal/server -update")
	}
}

func TestSyntaxAgreesWithArity(t *testing.T) {
	for _, s := range table().Rows {
		if words := s.FewestArguments(); s.Run != nil && words != max(s.Arity, -s.Arity) {
			t.Errorf("%s needs %d words, but has arity %d", s.Usage(), words, s.Arity)
		}
	}
}
