package server

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/manual"
)

const referenceIntroduction = `<!-- Generated from the command table: go test ./internal/server -run Reference -update -->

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
	manual.ExpectPage(t, "../../docs/commands.md", reference())
}

func TestSyntaxAgreesWithArity(t *testing.T) {
	for _, s := range table().Rows {
		if words := s.FewestArguments(); s.Run != nil && words != max(s.Arity, -s.Arity) {
			t.Errorf("%s needs %d words, but has arity %d", s.Usage(), words, s.Arity)
		}
	}
}
