package rowfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

var errTruncated = widerFault{errors.New("the last row has no line end, so the input may be truncated")}

// A table is the source for CSV and TSV.
type table struct {
	lines          *lines
	splitter       splitter
	choices        choices
	columns        columns
	width          int  // of the header, or else of the first good row
	started        bool // whether a record has been read
	mayBeTruncated bool
	scores         notation
	voterHeading   []byte // which spares most votes the full test for a repeated header
}

// newTable reads the lines that are left, which are laid out like a model: the header or a row.
func newTable(in *lines, s settings, model probe, cols columns) *table {
	t := &table{
		lines:          in,
		splitter:       splitter{separator: model.separator, more: in.next},
		choices:        s.choices,
		columns:        cols,
		mayBeTruncated: s.mayBeTruncated,
		width:          max(len(model.cells), slices.Max(cols.of[:])+1),
		scores:         notation{mark: s.decimal, checkLimit: s.checkLimit},
		voterHeading:   cols.cell(model.cells, roleVoter),
	}
	// Spreadsheets save with semicolons and tabs where a point may group thousands.
	t.scores.guessPoint = model.separator != ';' && (model.separator != '\t' || cols.isVerbatim)
	if s.stream { // a stray quote must not swallow the rows to come
		t.splitter.more = func() (line, error) { return line{}, io.EOF }
	}
	return t
}

func (t *table) notation() *notation { return &t.scores }

func (t *table) checkEnd() error { return nil }

func (t *table) next(rec *record) error {
	for {
		first, err := t.lines.next()
		if err != nil {
			return err
		}
		rec.line = first.number
		cells, err := t.splitter.split(first)
		if err != nil {
			return err
		}
		if width(cells) == 0 {
			continue
		}
		if t.mayBeTruncated && !endsLine(t.splitter.raw) {
			return errTruncated
		}
		if err := t.lines.check(t.splitter.raw); err != nil {
			return err
		}
		isFirst := !t.started
		t.started = true
		if width(cells) > t.width {
			return fmt.Errorf("the row has %d cells, not %d: a cell that holds %q needs quotes", width(cells), t.width, t.splitter.separator)
		}
		rec.cells, rec.columns = cells, &t.columns
		if t.choices.partner() == roleVoter {
			if bytes.EqualFold(t.columns.cell(cells, roleVoter), t.voterHeading) && t.repeatsHeader(cells) {
				continue
			}
			return nil
		}
		rec.score, err = t.scores.parse(t.columns.cell(cells, roleScore))
		switch {
		case err == nil:
			return nil
		case t.columns.names == nil:
			return t.explainHeadless(cells, isFirst, err)
		case !t.repeatsHeader(cells):
			return err
		}
	}
}

func (t *table) repeatsHeader(cells [][]byte) bool {
	n := width(cells)
	return n <= len(t.columns.names) && n > t.columns.of[t.choices.partner()] && slices.Equal(foldAll(cells[:n]), t.columns.names[:n])
}

// explainHeadless adds to a score's error what a header may have to do with it.
func (t *table) explainHeadless(cells [][]byte, isFirst bool, err error) error {
	switch {
	case t.choices.isHeader(cells):
		return errors.New("this header comes after rows that had none")
	case isFirst && !isNumber(t.columns.cell(cells, roleScore)):
		return fmt.Errorf("%w; no header was found: if there is one, give its names to --member and --score, or give --header", err)
	}
	return err
}
