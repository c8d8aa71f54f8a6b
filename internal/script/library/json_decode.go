package library

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rankd/rankd/internal/script/lua"
)

// A token's kind is what error messages call it. A bad token has the cause in its place.
type token struct {
	kind  string
	value lua.Value // if it is one in itself
	at    int
}

const (
	objectBegin, objectEnd = "T_OBJ_BEGIN", "T_OBJ_END"
	arrayBegin, arrayEnd   = "T_ARR_BEGIN", "T_ARR_END"
	comma, colon           = "T_COMMA", "T_COLON"
	stringToken, endToken  = "T_STRING", "T_END"
)

var (
	punctuation = [256]string{'{': objectBegin, '}': objectEnd, '[': arrayBegin, ']': arrayEnd, ',': comma, ':': colon}
	words       = []struct {
		text, kind string
		value      lua.Value
	}{{"true", "T_BOOLEAN", lua.Bool(true)}, {"false", "T_BOOLEAN", lua.Bool(false)}, {"null", "T_NULL", lua.Null}}
	// laxNumber matches the start of one that C reads, and JSON lacks.
	laxNumber = regexp.MustCompile(`^(?i:\+|-?(0[x0-9]|inf|nan))`)
)

type jsonDecoder struct {
	*jsonSettings
	m    *lua.Machine
	text string
	at   int
}

func (s *jsonSettings) decode(m *lua.Machine) int {
	checkOneArg(m)
	text := m.StringArg(1)
	d := jsonDecoder{s, m, lua.UntilNUL(text), 0}
	if len(text) >= 2 && len(d.text) < 2 {
		m.Fail("JSON parser does not support UTF-16 or UTF-32")
	}
	value := d.value(d.next(), 0)
	d.expect(d.next(), endToken, "the end")
	return m.Return(value)
}

func (d *jsonDecoder) expect(t token, kind, description string) {
	if t.kind != kind {
		d.m.Fail("Expected %s but found %s at character %d", description, t.kind, t.at+1)
	}
}

func (d *jsonDecoder) value(t token, depth int) lua.Value {
	if t.value != nil {
		return t.value
	}
	if t.kind != objectBegin {
		d.expect(t, arrayBegin, "value")
	}
	if depth >= min(d.decodeDepth, maxJSONDepth) {
		d.m.Fail("Found too many nested data structures (%d) at character %d", depth+1, d.at)
	}
	table := new(lua.Table)
	if t.kind == objectBegin {
		d.each(objectEnd, "comma or object end", func(key token) {
			d.expect(key, stringToken, "object key string")
			d.expect(d.next(), colon, "colon")
			table.Set(key.value, d.value(d.next(), depth+1))
		})
		return table
	}
	length := 0
	d.each(arrayEnd, "comma or array end", func(first token) {
		length++
		table.SetAt(length, d.value(first, depth+1))
	})
	if d.marksArrays == on {
		table.Meta = lua.NewRecord(arrayMark, lua.Bool(true))
	}
	return table
}

// each gives read the first token of each element.
func (d *jsonDecoder) each(end, description string, read func(first token)) {
	t := d.next()
	for more := t.kind != end; more; {
		read(t)
		t = d.next()
		more = t.kind != end
		if more {
			d.expect(t, comma, description)
			t = d.next()
		}
	}
}

func (d *jsonDecoder) next() token {
	d.m.Step(4)
	rest := strings.TrimLeft(d.text[d.at:], " \t\n\r")
	d.at = len(d.text) - len(rest)
	take := func(kind string, value lua.Value, length int) token {
		d.at += length
		return token{kind, value, d.at - length}
	}
	switch {
	case rest == "":
		return take(endToken, nil, 0)
	case punctuation[rest[0]] != "":
		return take(punctuation[rest[0]], nil, 1)
	case rest[0] == '"':
		return d.nextString()
	}
	for _, word := range words {
		if strings.HasPrefix(rest, word.text) {
			return take(word.kind, word.value, len(word.text))
		}
	}
	isPlain := rest[0] == '-' || '0' <= rest[0] && rest[0] <= '9'
	if !isPlain && (d.decodesInvalid == off || !laxNumber.MatchString(rest)) {
		return take("invalid token", nil, 0)
	}
	f, length := lua.ScanNumber(rest)
	if length == 0 || d.decodesInvalid == off && laxNumber.MatchString(rest) {
		return take("invalid number", nil, 0)
	}
	return take("T_NUMBER", lua.Number(f), length)
}

func (d *jsonDecoder) nextString() token {
	start := d.at
	var unescaped []byte
	for d.at++; ; {
		rest := d.text[d.at:]
		plain := strings.IndexAny(rest, `"\`)
		if plain < 0 {
			return token{kind: "unexpected end of string", at: len(d.text)}
		}
		d.at += plain
		if rest[plain] == '"' {
			d.at++
			return token{stringToken, lua.String(string(unescaped) + rest[:plain]), start}
		}
		c, length := unescape(rest[plain:])
		if length == 0 && strings.HasPrefix(rest[plain:], `\u`) {
			return token{kind: "invalid unicode escape code", at: d.at}
		} else if length == 0 {
			return token{kind: "invalid escape code", at: d.at}
		}
		unescaped = utf8.AppendRune(append(unescaped, rest[:plain]...), c)
		d.at += length
		d.m.Step(1)
	}
}

// unescape returns a length of 0 for a bad escape.
func unescape(text string) (c rune, length int) {
	if len(text) > 1 && strings.Contains(escapeLetters, text[1:2]) {
		return rune(escaped[strings.IndexByte(escapeLetters, text[1])]), 2
	}
	const unitLength = len(`\u0000`)
	unit := func(text string) rune {
		if len(text) >= unitLength && strings.HasPrefix(text, `\u`) {
			if n, err := strconv.ParseUint(text[2:unitLength], 16, 16); err == nil {
				return rune(n)
			}
		}
		return -1
	}
	switch c = unit(text); {
	case c < 0:
		return 0, 0
	case !utf16.IsSurrogate(c):
		return c, unitLength
	}
	if c := utf16.DecodeRune(c, unit(text[unitLength:])); c != utf8.RuneError {
		return c, 2 * unitLength
	}
	return 0, 0
}
