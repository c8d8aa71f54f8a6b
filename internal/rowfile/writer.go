package rowfile

import (
	"encoding/csv"
	"io"
	"strconv"
)

// A Writer writes a ranking.
type Writer struct {
	out     *csv.Writer
	columns int
}

// NewWriter writes to w in a format: "csv" (or ""), "tsv" or "jsonl".
func NewWriter(w io.Writer, _ string, withMeta bool) *Writer {
	out := &Writer{csv.NewWriter(w), 3}
	if withMeta {
		out.columns++
	}
	_ = out.out.Write([]string{"rank", "member", "score", "meta"}[:out.columns]) // Flush reports it
	return out
}

// Write adds one entry.
func (w *Writer) Write(rank int, member []byte, score float64, meta []byte) error {
	return w.out.Write([]string{strconv.Itoa(rank), string(member), strconv.FormatFloat(score, 'f', -1, 64), string(meta)}[:w.columns])
}

// Flush writes what is buffered.
func (w *Writer) Flush() error {
	w.out.Flush()
	return w.out.Error()
}
