package rowfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// A MessageReader reads rows that come one to a message: a JSON object, or a row of a table that has
// no header. Unlike a [Reader] it learns nothing from earlier rows, so a message reads the same
// wherever a consumer starts.
type MessageReader struct {
	reader  *Reader
	message message
}

// NewMessageReader checks the options.
func NewMessageReader(o Options) (*MessageReader, error) {
	if o.Header {
		return nil, errors.New("--header is for files, and a message has none: give the columns of a row by number")
	}
	o.KeepTotals = true
	reader, err := NewReader("", nil, o)
	if err != nil {
		return nil, err
	}
	s := reader.survey
	m := &MessageReader{reader: reader, message: message{survey: s}}
	m.message.splitter.more = func() (line, error) { return line{}, io.EOF }
	m.message.objects, m.message.notJSON = newObjects(s.lines, s.settings)
	if m.message.notJSON == nil {
		m.message.objects.standsAlone = true
	} else if s.isJSON() {
		return nil, m.message.notJSON
	}
	reader.source = &m.message
	return m, nil
}

// Read returns the row of a message, which is valid until the next call and while text is unchanged.
// An error concerns that message alone.
func (m *MessageReader) Read(text []byte) (_ *Row, err error) {
	if len(text) > MaxRowSize {
		return nil, errTooLong
	}
	if decoder := m.message.lines.decoder; decoder != nil {
		if text, err = decoder.Bytes(text); err != nil {
			return nil, err
		}
	}
	r := m.reader
	m.message.text, r.times.order = text, m.message.dateOrder
	if err := m.message.next(&r.record); err != nil {
		return nil, err
	}
	if r.extras != nil {
		r.extras.tiebreaks = m.message.notation().forTiebreaks()
	}
	return &r.row, r.fillRow()
}

// CheckKeys returns an error if a flag names a key that no object so far has had.
func (m *MessageReader) CheckKeys() error { return m.message.checkEnd() }

func (s *settings) isJSON() bool { return s.format == formatJSON || s.format == formatJSONL }

// A message is the source of a single record.
type message struct {
	*survey
	text   []byte
	scores notation

	objects *objects
	notJSON error // why the flags rule out objects, if they do

	splitter splitter
	columns  columns
}

func (m *message) notation() *notation { return &m.scores }

func (m *message) checkEnd() error {
	if m.objects == nil {
		return nil
	}
	return m.objects.checkEnd()
}

func (m *message) next(rec *record) error {
	m.scores = notation{mark: m.decimal, guessPoint: true, checkLimit: m.checkLimit}
	switch content := (line{text: m.text}).content(); {
	case len(content) == 0:
		return errors.New("the message is empty")
	case !m.isJSON() && (m.format != "" || content[0] != '{' || !jsonLine.Match(content)):
		return m.parseRow(bytes.TrimRight(m.text, "\r\n"), rec)
	case m.notJSON != nil:
		return m.notJSON
	default:
		m.objects.scores = m.scores
		err := m.objects.parse(content, rec)
		m.scores = m.objects.scores
		return err
	}
}

func (m *message) parseRow(text []byte, rec *record) (err error) {
	if err := m.lines.check(text); err != nil {
		return err
	}
	if bytes.ContainsAny(text, "\r\n") {
		return fmt.Errorf("%s has several lines, and a message is one row", quote(text))
	}
	separator := m.separator
	if separator == 0 {
		if separator, err = m.findSeparator(text); err != nil {
			return err
		}
	}
	if rec.cells, err = m.place(text, separator); err != nil {
		return err
	}
	rec.kinds, rec.columns = nil, &m.columns
	m.scores.guessPoint = separator != ';' && separator != '\t' // as in newTable
	if m.choices.partner() == roleScore {
		rec.score, err = rec.number(roleScore, &m.scores)
	}
	return err
}

// findSeparator returns the first that gives a good row, or else the first that there is.
func (m *message) findSeparator(text []byte) (byte, error) {
	present := make([]byte, 0, 4)
	for _, separator := range separators {
		if bytes.IndexByte(text, separator) >= 0 {
			present = append(present, separator)
		}
	}
	if len(present) == 0 {
		return ',', nil
	}
	fits := func(separator byte) bool {
		cells, err := m.place(text, separator)
		return err == nil && m.columns.fit(cells)
	}
	for _, separator := range present {
		if len(present) == 1 || !fits(separator) {
			continue
		}
		if separator == '|' && fits(',') {
			return 0, pipeOrComma(text)
		}
		return separator, nil
	}
	return present[0], nil
}

// place splits a row, and finds its columns.
func (m *message) place(text []byte, separator byte) ([][]byte, error) {
	m.splitter.separator = separator
	cells, err := m.splitter.split(line{text: text})
	if err != nil {
		return nil, err
	}
	var ok bool
	if m.columns, ok = m.choices.place(cells); !ok {
		err := fmt.Errorf("%s is neither a JSON object nor a row of a member and a %v: for a longer row, give its columns by number", quote(text), m.choices.partner())
		if missing := m.choices.checkPresent(cells); missing != nil {
			err = fmt.Errorf("%w, and %w", missing, err)
		}
		return nil, err
	}
	return cells, nil
}
