package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
)

// The marks of the format, which testdata/README.md describes.
const (
	headingMark  = "## "
	commentMark  = "#"
	scriptMark   = "@lua "
	advanceMark  = "@advance "
	viewMark     = " | "
	replyIndent  = "    "
	resp3Mark    = "resp3: "
	continuation = "      "
	lineWidth    = 110
)

// A transcript is a parsed file, which prints back as it was read.
type transcript struct {
	path     string
	sections []*section
}

// A section starts on a new connection to an empty server. Only the first,
// which holds the file's opening comment, has no title.
type section struct {
	title string
	steps []*step
}

// A step is one line: a command with its replies, a move of the clock, or prose.
type step struct {
	line    int
	source  string
	advance time.Duration
	command resptest.Command
	show    func(resptest.Reply) string
	replies map[resptest.Protocol]string
}

func readTranscript(path string) (*transcript, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	tr := &transcript{path: path, sections: []*section{{}}}
	var last *step
	var protocol resptest.Protocol // of the reply that a continuation extends
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		line = strings.TrimRight(line, "\r\n")
		switch {
		case !strings.HasPrefix(line, replyIndent):
			last = &step{line: number, source: line, replies: map[resptest.Protocol]string{}}
			err = tr.add(last)
		case last == nil || last.command == nil:
			err = errors.New("a reply without a command")
		case strings.HasPrefix(line, continuation):
			last.replies[protocol] += " " + line[len(continuation):]
		default:
			reply, differs := strings.CutPrefix(line[len(replyIndent):], resp3Mark)
			protocol = resptest.RESP2
			if differs {
				protocol = resptest.RESP3
			}
			last.replies[protocol] = reply
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	return tr, nil
}

func (tr *transcript) add(s *step) (err error) {
	if title, ok := strings.CutPrefix(s.source, headingMark); ok {
		tr.sections = append(tr.sections, &section{title: title})
	}
	current := tr.sections[len(tr.sections)-1]
	current.steps = append(current.steps, s)
	switch {
	case s.source == "" || strings.HasPrefix(s.source, commentMark):
	case current.title == "":
		err = errors.New("a command before the first heading")
	case strings.HasPrefix(s.source, advanceMark):
		s.advance, err = time.ParseDuration(s.source[len(advanceMark):])
	case strings.HasPrefix(s.source, scriptMark):
		s.command, s.show = resptest.Command{"EVAL", s.source[len(scriptMark):], "0"}, func(reply resptest.Reply) string { return exact(reply) }
	default:
		err = s.parseCommand()
	}
	return err
}

func (s *step) parseCommand() (err error) {
	command, comparison, _ := strings.Cut(s.source, viewMark)
	words := strings.Fields(cmp.Or(comparison, "exact"))
	view, ok := views[words[0]]
	if !ok {
		return fmt.Errorf("unknown view %q", words[0])
	}
	s.show = func(reply resptest.Reply) string { return view(reply, words[1:]...) }
	s.command, err = parseArguments(command)
	return err
}

// argument matches a series such as {1..9:# m#}, a quoted string or a bare word.
var argument = regexp.MustCompile(`\{(\d+)\.\.(\d+):([^}]+)\}|"(?:[^"\\]|\\.)*"|\S+`)

func parseArguments(line string) (resptest.Command, error) {
	var command resptest.Command
	for _, match := range argument.FindAllStringSubmatch(line, -1) {
		switch word := match[0]; {
		case match[3] != "":
			first, _ := strconv.Atoi(match[1])
			last, _ := strconv.Atoi(match[2])
			command = append(command, series(first, last, match[3])...)
		case word[0] == '"':
			unquoted, err := strconv.Unquote(word)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", word, err)
			}
			command = append(command, unquoted)
		default:
			command = append(command, word)
		}
	}
	return command, nil
}

var counter = regexp.MustCompile(`#(\d*)`)

// series repeats the template's words for each number from first to last. In
// them # stands for the number, and #3 for it padded to three digits.
func series(first, last int, template string) []string {
	format := counter.ReplaceAllString(template, "%0${1}[1]d")
	var words []string
	for n := first; n <= last; n++ {
		words = append(words, strings.Fields(fmt.Sprintf(format, n))...)
	}
	return words
}

func (s *step) want(protocol resptest.Protocol) string {
	return cmp.Or(s.replies[protocol], s.replies[resptest.RESP2])
}

func (tr *transcript) write() error {
	var lines []string
	for _, section := range tr.sections {
		for _, s := range section.steps {
			lines = append(lines, s.source)
			resp2, resp3 := s.want(resptest.RESP2), s.want(resptest.RESP3)
			if s.command != nil {
				lines = append(lines, wrap(replyIndent, resp2)...)
			}
			if resp3 != resp2 {
				lines = append(lines, wrap(replyIndent+resp3Mark, resp3)...)
			}
		}
	}
	return os.WriteFile(tr.path, []byte(strings.Join(lines, "\n")+"\n"), 0o644)
}

// wrap breaks a reply at its spaces.
func wrap(prefix, reply string) []string {
	words := strings.Split(reply, " ")
	lines := []string{prefix + words[0]}
	for _, word := range words[1:] {
		if last := &lines[len(lines)-1]; len(*last)+len(word) < lineWidth {
			*last += " " + word
		} else {
			lines = append(lines, continuation+word)
		}
	}
	return lines
}
