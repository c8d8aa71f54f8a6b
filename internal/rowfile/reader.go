package rowfile

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"time"
)

// A Reader reads the rows of one file.
type Reader struct {
	name   string
	events bool
	in     *csv.Reader
	header []string
}

// NewReader reads from r, and calls it name in errors.
func NewReader(name string, r io.Reader, o Options) (*Reader, error) {
	return &Reader{name: name, events: o.Events, in: csv.NewReader(r)}, nil
}

// Read returns the next row, a *RowError for a bad one, or io.EOF. Any other error ends the file.
func (r *Reader) Read() (*Row, error) {
	cells, err := r.in.Read()
	if err != nil {
		return nil, err
	}
	if r.header == nil {
		if slices.Contains(cells, "member") {
			r.header = cells
			return r.Read()
		}
		r.header = []string{"member", "score"}
	}
	cell := func(name string) []byte {
		if i := slices.Index(r.header, name); i >= 0 && i < len(cells) && cells[i] != "" {
			return []byte(cells[i])
		}
		return nil
	}
	row := &Row{Member: cell("member"), Meta: cell("meta")}
	row.Line, _ = r.in.FieldPos(0)
	row.Score, err = strconv.ParseFloat(string(cell("score")), 64)
	if r.events {
		row.ID = cell("id")
		if text := cell("time"); text != nil {
			at, timeErr := time.Parse(time.RFC3339, string(text))
			row.Time, err = at.UnixMilli(), errors.Join(err, timeErr)
		}
	}
	if err != nil {
		return nil, &RowError{r.name, row.Line, err}
	}
	return row, nil
}
