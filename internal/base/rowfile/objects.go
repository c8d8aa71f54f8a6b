package rowfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/buger/jsonparser"
)

// objects is the source for JSON Lines. An object is a record whose keys are its own header.
type objects struct {
	lines   *lines
	choices choices
	scores  notation // of those that are strings

	header  [][]byte // the keys that columns was found for
	columns columns
	started bool // whether any have been found

	keys, cells [][]byte
	kinds       []jsonparser.ValueType
}

func newObjects(in *lines, s settings) (source, error) {
	for r := range roles {
		if number := s.choices[r].number; number > 0 {
			return nil, fatalf(0, "--%v %d: JSON has no numbered columns, so give a key", r, number)
		}
	}
	return &objects{lines: in, choices: s.choices, scores: notation{mark: s.decimal, pointIsDecimal: true, checkLimit: s.checkLimit}}, nil
}

func (o *objects) next(rec *record) error {
	var text []byte
	for len(text) == 0 {
		next, err := o.lines.next()
		if err != nil {
			return err
		}
		text, rec.line = next.content(), next.number
	}
	if err := o.lines.check(text); err != nil {
		return err
	}
	if err := o.split(text); err != nil {
		if !o.started && jsonDocument.Match(text) {
			return fatalf(rec.line, "this is a JSON document, not an object on each line: convert it with jq -c '.[]', or jq -c .")
		}
		return err
	}
	if err := o.findColumns(); err != nil {
		return err
	}
	if err := o.decode(); err != nil {
		return err
	}
	rec.cells, rec.columns = o.cells, &o.columns

	var err error
	if i := o.columns.of[roleScore]; o.kinds[i] == jsonparser.Number {
		rec.score, err = o.scores.parsePlain(o.cells[i], o.cells[i])
	} else {
		rec.score, err = o.scores.parse(o.cells[i])
	}
	return err
}

// split parts an object into keys and values. Strings lose their quotes, but keep their escapes.
func (o *objects) split(text []byte) error {
	if !json.Valid(text) { // jsonparser does not check
		return fmt.Errorf("%s is not JSON: %w", quote(text), json.Unmarshal(text, new(json.RawMessage)))
	}
	if text[0] != '{' {
		return fmt.Errorf("%s is not a JSON object", quote(text))
	}
	o.keys, o.cells, o.kinds = o.keys[:0], o.cells[:0], o.kinds[:0]
	return jsonparser.ObjectEach(text, func(key, value []byte, kind jsonparser.ValueType, _ int) error {
		if len(o.keys) == maxCells {
			return errTooWide
		}
		if kind == jsonparser.Null {
			value = nil
		}
		o.keys, o.cells, o.kinds = append(o.keys, key), append(o.cells, value), append(o.kinds, kind)
		return nil
	})
}

// findColumns finds the roles among the keys, unless they are those of the object before.
func (o *objects) findColumns() error {
	if o.started && slices.EqualFunc(o.keys, o.header, bytes.Equal) {
		return nil
	}
	wanted := o.choices
	if o.started { // a key that has been seen is not misspelt, so other objects may leave it out
		names := foldAll(o.keys)
		for r := range roles {
			if !r.required() && wanted[r].name != "" && len(wanted.candidates(r, names)) == 0 {
				wanted[r] = choice{none: true}
			}
		}
	}
	cols, err := wanted.find(o.keys)
	if err != nil {
		return err
	}
	o.columns, o.header, o.started = cols, o.header[:0], true
	for _, key := range o.keys {
		o.header = append(o.header, bytes.Clone(key))
	}
	// From now on, an object that lacks these keys must not fall back on a synonym.
	for _, r := range []role{roleMember, roleScore} {
		o.choices[r].name = string(o.keys[cols.of[r]])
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
		case jsonparser.Number:
		case jsonparser.Null:
			if r == roleMember {
				return errNoMember
			}
		case jsonparser.String:
			if slices.Contains(o.columns.of[:r], i) {
				continue // decoded for another role
			}
			plain, err := unescapeJSON(o.cells[i])
			if err != nil {
				return fmt.Errorf("the %v %s is not text: %w", r, quote(o.cells[i]), err)
			}
			o.cells[i] = plain
		default:
			if r != roleMeta {
				return fmt.Errorf("the %v %s is neither a string nor a number", r, quote(o.cells[i]))
			}
		}
	}
	return nil
}

func unescapeJSON(text []byte) ([]byte, error) {
	plain, err := jsonparser.Unescape(text, nil)
	if err != nil {
		return nil, err
	}
	// Unescape turns half of a surrogate pair into U+FFFD, which would merge members that differ.
	replacement := []byte("\uFFFD")
	if n := bytes.Count(plain, replacement); n > 0 && n > bytes.Count(text, replacement)+bytes.Count(bytes.ToLower(text), []byte(`\ufffd`)) {
		return nil, errors.New("it has half of a surrogate pair")
	}
	return plain, nil
}
