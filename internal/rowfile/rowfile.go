// Package rowfile reads and writes rankings as files: CSV, TSV and JSON Lines. It knows no server.
package rowfile

import (
	"fmt"
	"time"
)

// A Row is one entry of a ranking, or one event. It and its bytes are valid until the next Read.
type Row struct {
	Member   []byte
	Score    float64
	Time     int64  // Unix milliseconds, or 0 for none
	ID, Meta []byte // nil for none
	Line     int    // where the row begins, counting from 1
}

// Options say what a file does not say for itself. The zero value reads most files.
// The tags make the fields into kong flags.
type Options struct {
	Format    string `placeholder:"csv|tsv|jsonl" help:"The files' format. By default their content tells."`
	Encoding  string `placeholder:"NAME" help:"The text's encoding, such as windows-1252, if it is not UTF-8 and has no byte-order mark."`
	Separator string `placeholder:"CHAR" help:"What parts the cells. By default a comma, semicolon, tab or pipe is found."`
	Decimal   string `placeholder:"point|comma" help:"The decimal mark, which settles a score such as 1,234."`
	DateOrder string `placeholder:"dmy|mdy|ymd" help:"The order of day, month and year, which settles a date such as 01/02/2027."`

	Member string `placeholder:"COLUMN" help:"The column of members, by name or by number from 1."`
	Score  string `placeholder:"COLUMN" help:"The column of scores."`
	Time   string `placeholder:"COLUMN" help:"The column of the events' times."`
	ID     string `placeholder:"COLUMN" help:"The column of the events' IDs."`
	Meta   string `placeholder:"COLUMN" help:"The column of metadata."`

	Zone   *time.Location `kong:"-"` // of a time that has no offset; nil is UTC
	Events bool           `kong:"-"` // whether times and IDs are read
	Stream bool           `kong:"-"` // never wait for more input than the next row
}

// A RowError is a row that cannot be read. Reading can go on after it.
type RowError struct {
	File  string
	Line  int
	Cause error
}

func (e *RowError) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Cause) }

func (e *RowError) Unwrap() error { return e.Cause }
