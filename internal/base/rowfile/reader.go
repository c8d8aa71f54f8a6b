package rowfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var errNoMember = errors.New("the member is missing")

// A source gives the records of a file in one format.
type source interface {
	// next fills in a record. An error is io.EOF, or fatal, or else about the record's line.
	next(*record) error
}

// A record is a row's cells. The score is parsed already, because its notation depends on the format.
type record struct {
	line    int
	cells   [][]byte
	columns *columns
	score   float64
}

// A Reader reads the rows of one file.
type Reader struct {
	name   string
	survey *survey // until the first Read
	source source  // from then on
	times  calendar
	record record
	row    Row
	err    error // that ended the file
}

// NewReader checks the options, and reads nothing yet. Errors call the file name. If that ends
// in .jsonl or .ndjson, the file is JSON Lines; otherwise its content tells.
func NewReader(name string, r io.Reader, o Options) (*Reader, error) {
	s, err := o.parse()
	if err != nil {
		return nil, err
	}
	if s.format == "" && formats[strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))] == formatJSONL {
		s.format = formatJSONL
	}
	in, err := newLines(r, o.Encoding)
	if err != nil {
		return nil, err
	}
	return &Reader{
		name:   name,
		survey: &survey{settings: s, lines: in},
		times:  calendar{zone: cmp.Or(o.Zone, time.UTC), dayStart: o.DayStart, order: s.dateOrder, given: s.dateOrder != ""},
	}, nil
}

// Read returns the next row, a *RowError for a bad one, or io.EOF. Any other error is about
// the whole file, names it, and is returned from then on.
func (r *Reader) Read() (*Row, error) {
	if r.err != nil {
		return nil, r.err
	}
	if err := r.next(); err != nil {
		return nil, r.report(err)
	}
	return &r.row, nil
}

// IsExport reports whether the last row has just the columns that a [Writer] writes.
func (r *Reader) IsExport() bool {
	names := r.record.columns.names
	return slices.ContainsFunc(exportLayouts, func(layout []string) bool { return slices.Equal(names, layout) })
}

func (r *Reader) next() (err error) {
	if r.source == nil {
		if r.source, err = r.survey.open(); err != nil {
			return err
		}
		r.survey = nil
	}
	if err := r.source.next(&r.record); err != nil {
		return err
	}
	cells, cols := r.record.cells, r.record.columns
	if err := cols.unescape(cells); err != nil {
		return err
	}
	r.row = Row{
		Member: cols.cell(cells, roleMember),
		Score:  r.record.score,
		ID:     cols.cell(cells, roleID),
		Meta:   cols.cell(cells, roleMeta),
		Line:   r.record.line,
	}
	if r.row.Member == nil {
		r.row.Member = []byte{}
	}
	if text := cols.cell(cells, roleTime); text != nil {
		r.row.Time, err = r.times.parse(text)
	}
	return err
}

// report says where an error is, and remembers it if it ends the file.
func (r *Reader) report(err error) error {
	switch fatal, isFatal := errors.AsType[*fatalError](err); {
	case isFatal && fatal.line == 0:
		r.err = fmt.Errorf("%s: %w", r.name, fatal.cause)
	case isFatal:
		r.err = fmt.Errorf("%s:%d: %w", r.name, fatal.line, fatal.cause)
	case errors.Is(err, io.EOF):
		r.err = io.EOF
	default:
		return &RowError{r.name, r.record.line, err}
	}
	return r.err
}
