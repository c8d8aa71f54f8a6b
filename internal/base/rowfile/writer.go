package rowfile

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rankd/rankd/internal/base/protocol"
)

// exportLayouts are the columns of a Writer's rows. JSON Lines has escapedColumn only where needed, and
// beside details, where it tells an export from other files with those keys.
var exportLayouts = [][]string{
	{"rank", "member", "score"},
	{"rank", "member", "score", "meta"},
	{"rank", "member", "score", escapedColumn},
	{"rank", "member", "score", "meta", escapedColumn},
	{"rank", "member", "score", "meta", "detail", escapedColumn},
}

// Notes say which columns of text follow the score.
type Notes int

// The choices.
const (
	NoNotes Notes = iota
	WithMeta
	WithMetaAndDetail
)

var noteRoles = [WithMetaAndDetail]role{roleMeta, roleDetail}

// A Writer writes a ranking that a Reader reads back exactly, one line for each entry.
type Writer struct {
	out       *bufio.Writer
	separator byte // 0 for JSON Lines
	notes     Notes
	err       error // of a format that is unknown

	// Reused, the last two for escaped forms:
	line, member []byte
	noteBuffers  [len(noteRoles)][]byte
}

// An entry is a row as it is to be written.
type entry struct {
	rank    int
	member  []byte
	notes   [len(noteRoles)][]byte
	score   float64
	escaped string // the names of the cells that are
}

// NewWriter writes to w in the named format: "csv" (or ""), "tsv" or "jsonl". With any other, Write and Flush fail.
func NewWriter(w io.Writer, name string, notes Notes) *Writer {
	out := &Writer{out: bufio.NewWriterSize(w, bufferSize), notes: notes}
	format, known := formats[strings.ToLower(name)]
	if !known {
		out.err = fmt.Errorf("--format %q: give csv, tsv or jsonl", name)
	}
	if format == formatJSONL {
		return out
	}
	out.separator = ','
	if format == formatTSV {
		out.separator = '\t'
	}
	header := []string{"rank", roleMember.String(), roleScore.String()}
	for _, r := range noteRoles[:notes] {
		header = append(header, r.String())
	}
	header = append(header, escapedColumn)
	_, _ = out.out.WriteString(strings.Join(header, string(out.separator)) + "\n") // it fits the buffer
	return out
}

// Write adds an entry, and keeps none of its bytes. Empty metadata or detail is none.
func (w *Writer) Write(rank int, member []byte, score float64, meta, detail []byte) error {
	if w.err != nil {
		return w.err
	}
	if math.IsNaN(score) {
		return fmt.Errorf("the score of %s is not a number", quote(member))
	}
	e := entry{rank: rank, member: member, score: score, notes: [...][]byte{meta, detail}}
	if w.mustEscape(member, isScientific(member) || string(member) == dumpedNull) {
		w.member = appendEscaped(w.member[:0], member)
		e.member, e.escaped = w.member, roleMember.String()
	}
	for i, note := range e.notes[:w.notes] {
		if len(note) > 0 && w.mustEscape(note, isNull(note)) {
			w.noteBuffers[i] = appendEscaped(w.noteBuffers[i][:0], note)
			e.notes[i], e.escaped = w.noteBuffers[i], strings.TrimSpace(e.escaped+" "+noteRoles[i].String())
		}
	}
	if w.separator == 0 {
		w.line = w.appendObject(w.line[:0], &e)
	} else {
		w.line = w.appendRow(w.line[:0], &e)
	}
	_, err := w.out.Write(w.line)
	return err
}

// Flush writes what is buffered. A table with no entries still has its header.
func (w *Writer) Flush() error {
	if w.err != nil {
		return w.err
	}
	return w.out.Flush()
}

// BreakOff ends a file that is incomplete with a quote that is never closed, so that no
// reader takes it for the whole. If no entry has been written, it writes nothing.
func (w *Writer) BreakOff() {
	if len(w.line) > 0 {
		_, _ = w.out.WriteString(`"the export failed here`) // the caller has its error already
		_ = w.out.Flush()
	}
}

// mustEscape is told whether a Reader would take the text for a placeholder.
func (w *Writer) mustEscape(text []byte, isPlaceholder bool) bool {
	if w.separator == 0 {
		return !utf8.Valid(text)
	}
	return isPlaceholder || needsEscape(text)
}

func (w *Writer) appendRow(dst []byte, e *entry) []byte {
	dst = append(strconv.AppendInt(dst, int64(e.rank), 10), w.separator)
	dst = append(appendCell(dst, e.member), w.separator)
	dst = append(protocol.AppendDouble(dst, e.score), w.separator)
	for _, note := range e.notes[:w.notes] {
		dst = append(appendCell(dst, note), w.separator)
	}
	return append(append(dst, e.escaped...), '\n')
}

// appendCell appends text that has no control character, in quotes if any reader may need them.
func appendCell(dst, text []byte) []byte {
	if !bytes.ContainsAny(text, `",;`) && !bytes.HasSuffix(text, []byte(" ")) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		dst = append(dst, c)
		if c == '"' {
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

func (w *Writer) appendObject(dst []byte, e *entry) []byte {
	dst = strconv.AppendInt(append(dst, `{"rank":`...), int64(e.rank), 10)
	dst = appendString(append(dst, `,"member":`...), e.member)
	dst = append(dst, `,"score":`...)
	if math.IsInf(e.score, 0) { // JSON has no number for it
		dst = append(protocol.AppendDouble(append(dst, '"'), e.score), '"')
	} else {
		dst = protocol.AppendDouble(dst, e.score)
	}
	for i, note := range e.notes[:w.notes] {
		dst = append(append(append(dst, `,"`...), noteRoles[i].String()...), `":`...)
		if len(note) > 0 {
			dst = appendString(dst, note)
		} else {
			dst = append(dst, "null"...)
		}
	}
	if e.escaped != "" || w.notes == WithMetaAndDetail {
		dst = appendString(append(dst, `,"`+escapedColumn+`":`...), []byte(e.escaped))
	}
	return append(dst, "}\n"...)
}

func appendString(dst, text []byte) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // what is not UTF-8 has been escaped
	return dst
}
