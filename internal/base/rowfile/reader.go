package rowfile

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"
)

var errNoMember = errors.New("the member is missing")

// A source gives the records of a file in one format.
type source interface {
	// next fills in a record. An error is io.EOF, or fatal, or else about the record's line.
	next(*record) error
	notation() *notation
	// checkEnd looks for a fault of the format that shows only after the last record.
	checkEnd() error
}

// A record is a row's cells. The score is parsed already, because its notation depends on the format.
type record struct {
	line    int
	element int64 // of a JSON array, from 1, since many may share a line
	cells   [][]byte
	kinds   []jsontext.Kind // of the cells; nil in a table
	columns *columns
	score   float64
}

// number parses the cell that plays a role. JSON's own numbers have no notation.
func (rec *record) number(r role, n *notation) (float64, error) {
	text := rec.columns.cell(rec.cells, r)
	if rec.kinds != nil && rec.kinds[rec.columns.of[r]] == jsontext.KindNumber {
		return n.parsePlain(text, text)
	}
	return n.parse(text)
}

// text returns the cell that plays a role, or nil if it is empty or a database's null.
func (rec *record) text(r role) []byte {
	text, cols := rec.columns.cell(rec.cells, r), rec.columns
	if isNull(text) && !cols.isJSON && !cols.isEscaped(rec.cells, cols.of[r]) {
		return nil
	}
	return text
}

// A Reader reads the rows of one file.
type Reader struct {
	name   string
	survey *survey // until the first Read
	source source  // from then on
	times  calendar
	extras *extras // nil if no flag names one
	record record
	row    Row
	err    error // that ended the file

	totals                 *totals // nil if no row is taken for one
	guessLine              int     // of the first score whose decimal mark was guessed
	stream, keepScientific bool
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
	reader := &Reader{
		stream: o.Stream, keepScientific: o.KeepScientific,
		name:   name,
		survey: &survey{settings: s, lines: in},
		times:  calendar{zone: cmp.Or(o.Zone, time.UTC), dayStart: o.DayStart, order: s.dateOrder, given: s.dateOrder != ""},
	}
	if !o.KeepTotals && !o.Stream {
		reader.totals = new(totals)
	}
	if o.Voter != "" || o.Tiebreak != "" || o.Detail != "" || len(o.In) > 0 {
		reader.extras = &extras{groups: make([][]byte, len(o.In))}
	}
	return reader, nil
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
func (r *Reader) IsExport() bool { return r.record.columns.hasExportLayout() }

func (r *Reader) next() error {
	if r.source == nil {
		source, err := r.survey.open()
		if err != nil {
			return err
		}
		r.source, r.survey = source, nil
		if r.extras != nil {
			r.extras.tiebreaks = source.notation().forTiebreaks()
		}
	}
	err := r.source.next(&r.record)
	if r.guessLine == 0 && r.source.notation().isGuessing() {
		r.guessLine = r.record.line
	}
	switch {
	case errors.Is(err, io.EOF):
		return cmp.Or(r.source.checkEnd(), r.checkFile(), err)
	case err != nil:
		return err
	case r.stream: // which may have no end
		if err := r.checkFile(); err != nil {
			return err
		}
	}
	return r.fillRow()
}

// checkFile looks for the faults that only the rows together show.
func (r *Reader) checkFile() error {
	if err := r.source.notation().checkGuess(); err != nil && !r.record.columns.isVerbatim {
		return &fatalError{r.guessLine, err}
	}
	if err := r.checkTiebreaks(); err != nil {
		return err
	}
	if r.totals != nil {
		return r.totals.checkFirst()
	}
	return nil
}

// fillRow makes the record a row.
func (r *Reader) fillRow() error {
	cells, cols := r.record.cells, r.record.columns
	if err := cols.unescape(cells); err != nil {
		return err
	}
	r.row = Row{
		Member: cols.cell(cells, roleMember),
		Score:  r.record.score,
		ID:     cols.cell(cells, roleID),
		Meta:   r.record.text(roleMeta),
		Line:   r.record.line,
	}
	if err := r.checkMember(); err != nil {
		return err
	}
	if r.row.Member == nil {
		r.row.Member = []byte{}
	}
	if r.row.ID != nil && isMissing(r.row.ID) {
		r.row.ID = nil
	}
	if err := r.checkName(roleID, r.row.ID); err != nil {
		return err
	}
	if r.extras != nil {
		if err := r.fillExtras(); err != nil {
			return err
		}
	}
	var err error
	if text := cols.cell(cells, roleTime); text != nil && !isMissing(text) {
		r.row.Time, err = r.times.parse(text)
	}
	return err
}

// checkMember refuses a member that is missing, damaged or a total. An export's is always meant.
func (r *Reader) checkMember() error {
	member, cols := r.row.Member, r.record.columns
	if cols.isJSON && cols.isVerbatim || cols.isEscaped(r.record.cells, cols.of[roleMember]) {
		return nil
	}
	isTotal := r.totals != nil && !cols.isVerbatim && r.totals.isTotal(&r.row)
	switch {
	case member == nil || string(member) == dumpedNull:
		return errNoMember
	case isTotal:
		return totalError(member, "above")
	}
	return r.checkName(roleMember, member)
}

// checkName refuses a name that a spreadsheet has rounded.
func (r *Reader) checkName(of role, name []byte) error {
	if isScientific(name) && !r.keepScientific {
		return scientificError(of, name)
	}
	return nil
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
	case r.record.element > 0:
		return &RowError{r.name, r.record.line, fmt.Errorf("element %d: %w", r.record.element, err)}
	default:
		return &RowError{r.name, r.record.line, err}
	}
	return r.err
}
