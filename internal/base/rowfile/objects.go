package rowfile

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
)

// lenient leaves bad text and repeated keys to checks that know which values matter.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// objects is the source for JSON Lines. An object is a record whose keys are its own header.
type objects struct {
	lines   *lines
	choices choices
	scores  notation // of those that are strings

	header  [][]byte // the keys that columns was found for
	columns columns
	started bool // whether any have been found
	stream  bool
	// standsAlone says that no object bears on how the next is read.
	standsAlone bool
	seen        [roles]bool // the roles that some object has had a key for

	input       bytes.Buffer
	splitter    jsontext.Decoder
	keys, cells [][]byte
	kinds       []jsontext.Kind
}

func newObjects(in *lines, s settings) (*objects, error) {
	for r := range roles {
		if number := s.choices[r].number; number > 0 {
			return nil, fatalf(0, "%s %d: JSON has no numbered columns, so give a key", r.flag(), number)
		}
	}
	return &objects{lines: in, choices: s.choices, stream: s.stream, scores: notation{mark: s.decimal, guessPoint: true, checkLimit: s.checkLimit}}, nil
}

func (o *objects) notation() *notation { return &o.scores }

func (o *objects) next(rec *record) error {
	for {
		next, err := o.lines.next()
		if err != nil {
			return err
		}
		text := next.content()
		if len(text) == 0 {
			continue
		}
		rec.line = next.number
		err = o.parse(text, rec)
		if err != nil && !endsLine(next.text) && !jsontext.Value(text).IsValid(lenient...) {
			return widerFault{err}
		}
		return err
	}
}

// parse fills in a record from the text of one object.
func (o *objects) parse(text []byte, rec *record) error {
	if err := o.lines.check(text); err != nil {
		return err
	}
	if err := o.split(text); err != nil {
		return err
	}
	if err := o.findColumns(); err != nil {
		return err
	}
	if err := o.decode(); err != nil {
		return err
	}
	rec.cells, rec.kinds, rec.columns = o.cells, o.kinds, &o.columns

	var err error
	if o.choices.partner() == roleScore {
		rec.score, err = rec.number(roleScore, &o.scores)
	}
	return err
}

// split parts an object into keys and values. Strings lose their quotes, but values keep their escapes.
func (o *objects) split(text []byte) error {
	if text[0] != '{' {
		return fmt.Errorf("%s is not a JSON object", quote(text))
	}
	err := o.readMembers(text)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%s is not JSON: %w", quote(text), syntax.Err)
	}
	return err
}

func (o *objects) readMembers(text []byte) error {
	o.input = *bytes.NewBuffer(text) // which a Decoder reads in place
	o.splitter.Reset(&o.input, lenient...)
	o.keys, o.cells, o.kinds = o.keys[:0], o.cells[:0], o.kinds[:0]
	if _, err := o.splitter.ReadToken(); err != nil {
		return err
	}
	for o.splitter.PeekKind() != '}' {
		if len(o.keys) == maxCells {
			return errTooWide
		}
		key, _, err := o.readValue(text)
		if err != nil {
			return err
		}
		key, _ = unescapeJSON(key) // one that is not text matches no role
		cell, kind, err := o.readValue(text)
		if err != nil {
			return err
		}
		o.keys, o.cells, o.kinds = append(o.keys, key), append(o.cells, cell), append(o.kinds, kind)
	}
	if _, err := o.splitter.ReadToken(); err != nil {
		return err
	}
	if o.splitter.InputOffset() < int64(len(text)) {
		return fmt.Errorf("%s has more after its object: put each object on a line of its own", quote(text))
	}
	return nil
}

// readValue returns the next value as a part of text, which outlasts the decoder's own bytes.
func (o *objects) readValue(text []byte) ([]byte, jsontext.Kind, error) {
	value, err := o.splitter.ReadValue()
	kind, end := value.Kind(), int(o.splitter.InputOffset())
	switch {
	case err != nil, kind == jsontext.KindNull:
		return nil, kind, err
	case kind == jsontext.KindString:
		return text[end-len(value)+1 : end-1], kind, nil
	}
	return text[end-len(value) : end], kind, nil
}

// findColumns finds the roles among the keys, unless they are those of the object before.
func (o *objects) findColumns() error {
	if o.started && slices.EqualFunc(o.keys, o.header, bytes.Equal) {
		return nil
	}
	wanted, names := o.choices, foldAll(o.keys)
	for r := range roles {
		if o.mayLack(r) && wanted[r].name != "" && len(wanted.candidates(r, names)) == 0 {
			wanted[r] = choice{none: true}
		}
	}
	cols, err := wanted.find(o.keys)
	if err != nil {
		return err
	}
	cols.isJSON, cols.isVerbatim = true, cols.hasExportLayout()
	o.columns, o.header, o.started = cols, o.header[:0], true
	for _, key := range o.keys {
		o.header = append(o.header, bytes.Clone(key))
	}
	for r := range roles {
		o.seen[r] = o.seen[r] || cols.of[r] != absent
	}
	if o.standsAlone {
		return nil
	}
	// From now on, an object that lacks these keys must not fall back on a synonym.
	for _, r := range []role{roleMember, o.choices.partner()} {
		o.choices[r].name = string(o.keys[cols.of[r]])
	}
	return nil
}

// mayLack reports whether an object may leave out a key that a flag names. One that has been seen is
// not misspelt. Many events have no group or detail, so those keys have until the end, if there is one.
func (o *objects) mayLack(r role) bool {
	return !r.required() && (o.started || o.standsAlone || r.needsFlag() && !o.stream)
}

func (o *objects) checkEnd() error {
	for r := range roles {
		if name := o.choices[r].name; o.started && name != "" && !o.seen[r] {
			return fatalf(0, "no object has the key %q for %s", name, r.flag())
		}
	}
	return nil
}

// decode checks the kinds of the values that have a role, and resolves their escapes.
func (o *objects) decode() error {
	for r := range roles {
		i := o.columns.of[r]
		if i == absent {
			continue
		}
		switch o.kinds[i] {
		case jsontext.KindNumber:
		case jsontext.KindNull:
			if r == roleMember {
				return errNoMember
			}
		case jsontext.KindString:
			if slices.Contains(o.columns.of[:r], i) {
				continue // decoded for another role
			}
			plain, err := unescapeJSON(o.cells[i])
			if err != nil {
				return fmt.Errorf("the %v %s is not text: %w", r, quote(o.cells[i]), err)
			}
			o.cells[i] = plain
		default:
			if r != roleMeta && r != roleDetail {
				return fmt.Errorf("the %v %s is neither a string nor a number", r, quote(o.cells[i]))
			}
		}
	}
	return nil
}

func unescapeJSON(text []byte) ([]byte, error) {
	if bytes.IndexByte(text, '\\') < 0 {
		return text, nil
	}
	plain, err := jsontext.AppendUnquote(nil, `"`+string(text)+`"`)
	if err != nil { // the syntax and the UTF-8 have been checked
		return plain, errors.New("it has half of a surrogate pair")
	}
	return plain, nil
}
