package rowfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
)

// The head of a file is the part in which a header is looked for. It ends with whichever limit comes first.
const (
	headLines = 50 // that are not blank
	headBytes = 1 << 20
)

// separators are tried in this order. The comma is last, because the others' numbers may hold one.
var separators = []byte{'\t', ';', '|', ','}

var (
	separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^\r\n])"?[,;\s]*$`)
	jsonLine      = regexp.MustCompile(`^\{\s*"[^"]`)
)

// A survey looks at the head of a file to find its layout: the format, the separator, the header
// and the columns.
type survey struct {
	settings
	lines *lines
	seen  []probe // of the lines so far, none of which is a header
}

// A probe is one reading of a record in the head.
type probe struct {
	line      line
	separator byte
	cells     [][]byte
	end       int // how many lines of the file there are up to its last
}

// open finds the layout and returns the file's records, or io.EOF if it has none.
func (s *survey) open() (source, error) {
	if s.isDocument() {
		return newDocument(s.lines, s.settings)
	}
	if s.format == formatJSONL {
		return newObjects(s.lines, s.settings)
	}
	if err := s.skipBlanks(); err != nil {
		return nil, err
	}
	for i, count, size := 0, 0, 0; count < headLines && size < headBytes; i++ {
		next, err := s.lines.peek(i)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		size += len(next.text)
		content := next.content()
		if len(content) == 0 {
			continue
		}
		count++
		if s.format == "" && jsonLine.Match(content) {
			return newObjects(s.lines, s.settings)
		}
		probes := s.probe(i)
		if at := slices.IndexFunc(probes, s.isHeader); at >= 0 {
			return s.below(probes[at])
		}
		if s.header && len(probes) > 0 {
			return s.below(widest(probes))
		}
		s.seen = append(s.seen, probes...)
		if s.stream && slices.ContainsFunc(probes, s.isRow) {
			break
		}
	}
	return s.headless()
}

// isDocument tells one JSON text from a table or JSON Lines. It must not ask for a whole line,
// which may be all of the file.
func (s *survey) isDocument() bool {
	if s.format != "" && s.format != formatJSONL {
		return s.format == formatJSON
	}
	head := s.lines.head()
	return documentStart.Match(bytes.TrimSpace(head)) || s.format == "" && !s.stream && s.choices.wrapsRows(head)
}

// skipBlanks takes the blank lines that a file begins with, and Excel's line that names the separator.
func (s *survey) skipBlanks() error {
	for ; ; s.lines.drop(1) {
		next, err := s.lines.peek(0)
		if err != nil {
			return err
		}
		if match := separatorLine.FindSubmatch(bytes.TrimPrefix(next.text, []byte(byteOrderMark))); match != nil {
			named, ok := parseSeparator(string(match[1]))
			if s.separator == 0 && ok {
				s.separator = named
			}
		} else if len(bytes.Trim(next.content(), ",;|\t ")) > 0 {
			return nil
		}
	}
}

// probe splits the record that begins i lines ahead with each separator that can split it.
func (s *survey) probe(i int) (probes []probe) {
	candidates := separators
	if s.separator != 0 {
		candidates = []byte{s.separator}
	}
	first := s.lines.ahead[i]
	for _, separator := range candidates {
		end, quotes := i+1, bytes.Count(first.text, []byte{'"'})
		more := func() (line, error) {
			if s.stream || quotes%2 == 0 { // with an even count, only the wrong separator sees an open quote
				return line{}, io.EOF
			}
			next, err := s.lines.peek(end)
			end, quotes = end+1, quotes+bytes.Count(next.text, []byte{'"'})
			return next, err
		}
		// Errors come up again when the lines are read in earnest.
		if cells, err := (&splitter{separator: separator, more: more}).split(first); err == nil && width(cells) > 0 {
			probes = append(probes, probe{first, separator, cells, end})
		}
	}
	return probes
}

func (s *survey) isHeader(p probe) bool { return s.choices.isHeader(p.cells) }

func (s *survey) isRow(p probe) bool {
	cols, ok := s.choices.place(p.cells)
	return ok && cols.fit(p.cells)
}

// isHeader reports whether cells have a column for the member and another, not a number, for the
// score or voter, and call at least one of them by a name that is known.
func (c *choices) isHeader(cells [][]byte) bool {
	names := foldAll(cells)
	members, partners := c.candidates(roleMember, names), c.candidates(c.partner(), names)
	if len(members) == 0 || len(partners) == 0 || isNumber(cells[partners[0]]) {
		return false
	}
	named := func(r role, i int) bool {
		return c[r].number == 0 || names[i] == r.String() || slices.Contains(synonyms[r], names[i])
	}
	return named(roleMember, members[0]) || named(c.partner(), partners[0])
}

// below opens the table under a header. What lies above it is a title, unless it reads as a row.
func (s *survey) below(header probe) (source, error) {
	if err := s.lines.check(header.line.text); err != nil {
		return nil, &fatalError{header.line.number, err}
	}
	cols, err := s.choices.find(header.cells)
	if err != nil {
		return nil, &fatalError{header.line.number, err}
	}
	for _, p := range s.seen {
		isComment := bytes.HasPrefix(p.line.content(), []byte("#"))
		if p.separator == header.separator && !isComment && (cols.fit(p.cells) || s.isRow(p)) {
			return nil, fatalf(p.line.number, "%s reads as a row, but lies above the header on line %d: move it below, or begin it with # if it is a title",
				quote(p.line.content()), header.line.number)
		}
	}
	s.lines.drop(header.end)
	return newTable(s.lines, s.settings, header, cols), nil
}

// headless opens a table that has no header, and so no title. Its separator is the one that gives the most rows.
func (s *survey) headless() (source, error) {
	rows := make(map[byte][]probe)
	for _, p := range s.seen {
		if s.isRow(p) {
			rows[p.separator] = append(rows[p.separator], p)
		}
	}
	best := s.separator
	for _, separator := range separators {
		if len(rows[separator]) > len(rows[best]) {
			best = separator
		}
	}
	if len(rows[best]) == 0 {
		return s.rowless()
	}
	first := rows[best][0]
	if best == '|' && len(rows[',']) == len(rows['|']) { // IDs such as auth0|42 are common
		return nil, &fatalError{first.line.number, pipeOrComma(first.line.content())}
	}
	cols, _ := s.choices.place(first.cells)
	return newTable(s.lines, s.settings, first, cols), nil
}

func pipeOrComma(text []byte) error {
	return fmt.Errorf("%s can be split at the pipe or at the comma: choose with --separator", quote(text))
}

// rowless deals with a head that has neither a header nor a good row. If it has the shape of
// a table, each row can tell what is wrong with it.
func (s *survey) rowless() (source, error) {
	for _, next := range s.lines.ahead {
		if err := s.lines.check(next.text); err != nil {
			return nil, &fatalError{next.number, err}
		}
		if documentStart.Match(next.content()) {
			return nil, fatalf(next.number, "JSON begins here, but is read as a table: remove any text around it, and check --format")
		}
	}
	if len(s.seen) == 0 {
		first := s.lines.ahead[0]
		return nil, fatalf(first.number, "%s cannot be split into cells: check its quotes", quote(first.content()))
	}
	p := widest(s.seen)
	if cols, ok := s.choices.place(p.cells); ok {
		return newTable(s.lines, s.settings, p, cols), nil
	}
	if len(p.cells) == 1 {
		return nil, fatalf(p.line.number, "%s is a single cell, but a row needs a member and a %v: check --separator and --format", quote(p.cells[0]), s.choices.partner())
	}
	_, err := s.choices.find(p.cells)
	if err == nil {
		return nil, fatalf(p.line.number, "%s may be a header or a row: give --header, or both --member and --%v by number", list(p.cells), s.choices.partner())
	}
	return nil, fatalf(p.line.number, "%w; with no header, give --member and --%v by number", err, s.choices.partner())
}

// widest returns the first probe with the most cells that are not empty.
func widest(probes []probe) probe {
	return slices.MaxFunc(probes, func(a, b probe) int {
		return cmp.Or(len(filled(a.cells))-len(filled(b.cells)), len(a.cells)-len(b.cells))
	})
}
