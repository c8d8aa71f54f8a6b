package boardtest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/resptest"
)

var (
	// A page sets the clock with <!-- clock 2027-01-04T09:00:00Z -->.
	clockOrConsole = regexp.MustCompile("(?ms)<!-- clock (\\S+) -->|^```console\n(.*?)^```")
	prompt         = regexp.MustCompile(`(?m)^(?:> |\$ redis-cli )(.*)\n`)
	bareExample    = regexp.MustCompile(`(?m)^RANK\..*`)
	argument       = regexp.MustCompile(`"[^"]*"|\S+`)
)

// Each page runs on a server of its own, from top to bottom.
func TestExamplesInTheManual(t *testing.T) {
	for _, page := range []string{"README.md", "docs/boards.md", "docs/recipes.md", "docs/scripts.md"} {
		t.Run(page, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("..", "..", "..", page))
			if err != nil {
				t.Fatal(err)
			}
			f := startAt(t, wednesday)
			f.Prepare("HELLO 2") // as redis-cli speaks
			examples := 0
			for _, match := range clockOrConsole.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1) {
				if clock, console := match[1], match[2]; clock != "" {
					f.SetTime(instant(clock))
				} else {
					examples += f.checkConsole(console)
				}
			}
			if examples == 0 {
				t.Error("the page has no examples")
			}
		})
	}
}

// These pages show commands without their replies, which must not be errors.
func TestBareExamplesInTheManual(t *testing.T) {
	for page, setup := range map[string][]string{
		"groups.md":       nil,
		"competitions.md": {"RANK.CREATE laps MODE best ORDER asc", "RANK.CREATE game PERIOD week GROUP guild LATE 1h"},
	} {
		t.Run(page, func(t *testing.T) {
			text := must(os.ReadFile(filepath.Join("..", "..", "..", "docs", page)))
			examples := bareExample.FindAllString(string(text), -1)
			if len(examples) == 0 {
				t.Error("the page has no examples")
			}
			startAt(t, wednesday, setup...).Prepare(examples...)
		})
	}
}

// checkConsole runs the commands of a console block, and returns how many it has.
func (f *fixture) checkConsole(console string) int {
	lines, replies := prompt.FindAllStringSubmatch(console, -1), prompt.Split(console, -1)[1:]
	for i, line := range lines {
		args := argument.FindAllString(line[1], -1)
		for j := range args {
			args[j] = strings.Trim(args[j], `"`)
		}
		if got, want := printed(f.Do(args...)), strings.TrimRight(replies[i], "\n"); got != want {
			f.t.Errorf("> %s\ngot\n%s\nwant\n%s", line[1], got, want)
		}
	}
	return len(lines)
}

// printed shows a RESP2 reply as redis-cli does on a terminal.
func printed(reply resptest.Reply) string {
	switch {
	case reply.Nil:
		return "(nil)"
	case reply.Type == resptest.Status:
		return reply.Text
	case reply.Type == resptest.Error:
		return "(error) " + reply.Text
	case reply.Type == resptest.Integer:
		return "(integer) " + reply.Text
	case reply.Type == resptest.Bulk:
		return strconv.Quote(reply.Text)
	case len(reply.Elems) == 0:
		return "(empty array)"
	}
	var lines []string
	width := len(strconv.Itoa(len(reply.Elems)))
	for i, elem := range reply.Elems {
		label := fmt.Sprintf("%*d) ", width, i+1)
		lines = append(lines, label+strings.ReplaceAll(printed(elem), "\n", "\n"+strings.Repeat(" ", len(label))))
	}
	return strings.Join(lines, "\n")
}
