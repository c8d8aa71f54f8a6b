package rowfile

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// documentStart matches a first line that only a JSON document has.
var documentStart = regexp.MustCompile(`^(\{$|\[\s*($|\]$|\{\s*("|$)|\[\s*"))`)

// wrapsRows reports whether a first line, which may be incomplete, begins an object around the
// rows, as {"players": [{...}]} does, and is not itself a row.
func (c *choices) wrapsRows(head []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewReader(head), lenient...)
	if decoder.PeekKind() != '{' {
		return false
	}
	var keys [][]byte
	wraps := false
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			wraps = wraps || errors.Is(err, io.ErrUnexpectedEOF) && endsLine(head)
			break
		}
		if _, length := decoder.StackIndex(decoder.StackDepth()); decoder.StackDepth() == 1 && length%2 == 1 {
			keys = append(keys, []byte(token.String()))
		}
		wraps = wraps || token.Kind() == '[' && decoder.PeekKind() == '{'
	}
	names := foldAll(keys)
	return wraps && (len(c.candidates(roleMember, names)) == 0 || len(c.candidates(c.partner(), names)) == 0)
}

// A document is the source for a JSON array of objects, which is bare or is the one such array
// inside an object. It holds one element at a time.
type document struct {
	*objects
	input   meteredReader
	decoder *jsontext.Decoder

	found   bool             // whether the array has been
	path    jsontext.Pointer // to it
	inArray bool
}

func newDocument(in *lines, s settings) (source, error) {
	o, err := newObjects(in, s)
	d := &document{objects: o, input: meteredReader{source: in.text}}
	d.decoder = jsontext.NewDecoder(&d.input, lenient...)
	return d, err
}

func (d *document) next(rec *record) error {
	text, err := d.nextElement()
	if err != nil {
		return d.explain(err)
	}
	rec.line = d.line() - bytes.Count(text, newline)
	_, rec.element = d.decoder.StackIndex(d.decoder.StackDepth())
	return d.parse(text, rec)
}

func (d *document) nextElement() (jsontext.Value, error) {
	for {
		d.input.taken = 0
		if d.inArray && d.decoder.PeekKind() != ']' {
			return d.decoder.ReadValue()
		}
		d.inArray = false
		token, err := d.decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		if token.Kind() == '[' {
			if err := d.enterArray(); err != nil {
				return nil, err
			}
		}
	}
}

// enterArray decides whether the array that has just begun holds the rows.
func (d *document) enterArray() error {
	isBare, path := d.decoder.StackDepth() == 1, d.decoder.StackPointer()
	if !isBare && d.decoder.PeekKind() != '{' {
		return nil
	}
	switch {
	case d.found && path != d.path:
		return fmt.Errorf("both %q and %q are arrays of objects: pick one out, as with jq .%s", d.path, path, path.LastToken())
	case d.found && !isBare:
		return fmt.Errorf("several objects have an array %q: if each line is a row, give --format jsonl", path)
	}
	d.found, d.path, d.inArray = true, path, true
	return nil
}

// explain makes an error fatal, since there is no telling where the next element begins.
func (d *document) explain(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, errTooLong):
		return &fatalError{d.line(), errTooLong}
	case errors.Is(err, io.EOF) && d.found:
		return io.EOF
	case errors.Is(err, io.EOF):
		return fatalf(0, "the JSON has no array of objects: if its objects are the rows, put each on one line, as jq -c . does, and give --format jsonl")
	case isSyntax && errors.Is(err, io.ErrUnexpectedEOF):
		return fatalf(d.input.newlines+1, "the JSON ends early, so the input may be truncated")
	case isSyntax:
		unread := d.decoder.UnreadBuffer()
		before := unread[:min(max(syntax.ByteOffset-d.decoder.InputOffset(), 0), int64(len(unread)))]
		return fatalf(d.line()+bytes.Count(before, newline), "this is not JSON: %w", syntax.Err)
	}
	return &fatalError{d.line(), err}
}

var newline = []byte{'\n'}

// line is the number of the line that the decoder has reached.
func (d *document) line() int {
	return 1 + d.input.newlines - bytes.Count(d.decoder.UnreadBuffer(), newline)
}

// A meteredReader counts lines, and limits the size of an element.
type meteredReader struct {
	source   io.Reader
	newlines int
	taken    int // bytes, since the element began
}

func (m *meteredReader) Read(p []byte) (int, error) {
	const most = 4 << 10 // what is unread is searched for every element
	if m.taken > MaxRowSize {
		return 0, errTooLong
	}
	n, err := m.source.Read(p[:min(len(p), most)])
	m.taken += n
	m.newlines += bytes.Count(p[:n], newline)
	return n, err
}
