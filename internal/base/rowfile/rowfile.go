// Package rowfile reads rankings from files as people save them, and writes files that read back
// exactly: CSV, TSV and JSON Lines. It also reads JSON arrays. It knows no server.
// docs/data-files.md and rules.go state the rules.
//
// Reading goes in layers. Bytes become lines of UTF-8. Lines become records, each a list of cells:
// a row of a table, or the values of a JSON object. Columns say which cell plays which role: member,
// score, time, ID, metadata and so on. Those cells become a [Row].
//
// Three things hold throughout:
//
//   - Only blank rows, headers and the title above a header are passed over in silence.
//   - A value with two readings is an error that names the flag to resolve it, unless an earlier
//     value of the file had only one. Values that contradict each other are errors too. Some
//     doubts arise only at the end of a file, so its rows are certain only after io.EOF.
//   - Memory follows the longest row, not the size of the file, and a clean row allocates nothing.
//
// The package splits tables itself, because encoding/csv allocates for each row, has no limit on
// its size, and changes CRLF inside quotes.
package rowfile

import (
	"errors"
	"fmt"
)

// MaxRowSize is the most bytes of UTF-8 text that a Reader takes for one row.
const MaxRowSize = 16 << 20

// A Row is one entry of a ranking, or one event. It and its bytes are valid until the next Read.
type Row struct {
	Member   []byte
	Score    float64
	Time     int64  // Unix milliseconds, or 0 for none
	ID, Meta []byte // nil for none
	Line     int    // where the row begins, counting from 1

	// These are read only if [Options] name their columns.
	Voter       []byte   // a row that has one has no score
	Detail      []byte   // nil for none
	Groups      [][]byte // one for each of Options.In, or nil for none
	Tiebreak    float64
	HasTiebreak bool
}

// A RowError is a row that cannot be read. Reading can go on after it.
type RowError struct {
	File  string
	Line  int
	Cause error
}

func (e *RowError) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Cause) }

func (e *RowError) Unwrap() error { return e.Cause }

// Skippable reports whether the fault is the row's alone. It is not if the input is truncated,
// or if a flag must say how the file is to be read.
func (e *RowError) Skippable() bool {
	_, isWider := errors.AsType[widerFault](e.Cause)
	return !isWider
}

// A widerFault shows in one row, but may reach others.
type widerFault struct{ error }

// A fatalError is a fault of the file as a whole, after which no row can be trusted.
type fatalError struct {
	line  int // 0 if it has none
	cause error
}

func (e *fatalError) Error() string { return e.cause.Error() }

func fatalf(line int, format string, args ...any) error {
	return &fatalError{line, fmt.Errorf(format, args...)}
}

// quote shows a user's text in a message: escaped, and shortened if it is long.
func quote(text []byte) string {
	const most = 60
	if len(text) > most {
		return fmt.Sprintf("%q...", text[:most])
	}
	return fmt.Sprintf("%q", text)
}
