package rowfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// maxCells is as wide as a spreadsheet gets.
const maxCells = 1 << 14

var (
	errOpenQuote  = widerFault{errors.New("a quote is opened and never closed")}
	errAfterQuote = errors.New(`text follows a closing quote: a quote inside quotes is written twice, as in "a ""b"" c"`)
	errTooWide    = fmt.Errorf("the row has more than %d cells", maxCells)
)

// A splitter parts a table's records into cells. It follows RFC 4180, except that spaces around
// a cell do not count, and that a quote in the middle of a bare cell is text.
type splitter struct {
	separator byte
	more      func() (line, error) // supplies the lines that a quoted cell runs on to

	raw   []byte // the whole record, in which quoted cells are unquoted in place
	spans []span
	cells [][]byte
}

type span struct{ from, to int }

// split returns the cells of the record that begins with a line. They are valid until the next call.
func (s *splitter) split(first line) ([][]byte, error) {
	s.raw = append(s.raw[:0], bytes.TrimPrefix(first.text, []byte(byteOrderMark))...)
	s.spans = s.spans[:0]
	for at := 0; at <= len(s.raw); at++ {
		if len(s.spans) == maxCells {
			return nil, errTooWide
		}
		var cell span
		at = s.skipPadding(at)
		if at < len(s.raw) && s.raw[at] == '"' {
			var err error
			cell, at, err = s.quoted(at+1, first.number)
			if errors.Is(err, errAfterQuote) && len(s.raw) > len(first.text) {
				return nil, widerFault{err} // a stray quote may have swallowed rows
			} else if err != nil {
				return nil, err
			}
		} else {
			cell, at = s.bare(at)
		}
		s.spans = append(s.spans, cell)
	}
	s.cells = s.cells[:0]
	for _, cell := range s.spans {
		s.cells = append(s.cells, s.raw[cell.from:cell.to:cell.to])
	}
	return s.cells, nil
}

// bare reads a cell with no quotes, and returns where its separator is, or the record's end.
func (s *splitter) bare(from int) (cell span, end int) {
	end = len(s.raw)
	if i := bytes.IndexByte(s.raw[from:], s.separator); i >= 0 {
		end = from + i
	}
	to := end
	for to > from && s.isPadding(s.raw[to-1]) {
		to--
	}
	return span{from, to}, end
}

// quoted is like bare, for a cell whose opening quote lies just before from.
func (s *splitter) quoted(from, lineNumber int) (cell span, end int, err error) {
	to := from
	for at := from; ; at++ {
		if at == len(s.raw) {
			if err := s.extend(lineNumber); err != nil {
				return span{}, 0, err
			}
		}
		if s.raw[at] == '"' {
			at++
			if at == len(s.raw) || s.raw[at] != '"' {
				end = s.skipPadding(at)
				if end < len(s.raw) && s.raw[end] != s.separator {
					return span{}, 0, errAfterQuote
				}
				for i := to; i < at; i++ {
					s.raw[i] = ' ' // unquoting may have left half a character behind
				}
				return span{from, to}, end, nil
			}
		}
		s.raw[to] = s.raw[at]
		to++
	}
}

// extend adds a line to the record that began on another.
func (s *splitter) extend(lineNumber int) error {
	next, err := s.more()
	switch {
	case errors.Is(err, io.EOF):
		return errOpenQuote
	case err != nil:
		return err
	case len(s.raw)+len(next.text) > MaxRowSize:
		return fatalf(lineNumber, "%w: is a closing quote missing?", errTooLong)
	}
	s.raw = append(s.raw, next.text...)
	return nil
}

func (s *splitter) skipPadding(at int) int {
	for at < len(s.raw) && s.isPadding(s.raw[at]) {
		at++
	}
	return at
}

func (s *splitter) isPadding(c byte) bool {
	return c <= ' ' && c != s.separator && (c == ' ' || c == '\t' || c == '\r' || c == '\n')
}

// filled lists the positions of the cells that are not empty.
func filled(cells [][]byte) (positions []int) {
	for i, cell := range cells {
		if len(cell) > 0 {
			positions = append(positions, i)
		}
	}
	return positions
}

// width is the number of cells up to the last that is not empty.
func width(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}
