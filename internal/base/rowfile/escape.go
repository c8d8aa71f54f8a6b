package rowfile

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An escaped cell is an apostrophe, which keeps a spreadsheet from running it, and then the text
// with some bytes as %XX. Nothing in a cell says that it is escaped: the row's escapedColumn lists
// those that are, so the apostrophes and percent signs of other files stay as they are.
const escapedColumn = "escaped"

// formulaStarts are what a spreadsheet takes for the start of a formula.
const formulaStarts = "=+-@＝＋－＠"

// needsEscape reports whether a table cannot hold text as it is, or a spreadsheet would act on it.
func needsEscape(text []byte) bool {
	first, _ := utf8.DecodeRune(text)
	if len(text) == 0 || first == '\'' || unicode.IsSpace(first) || strings.ContainsRune(formulaStarts, first) {
		return true
	}
	for len(text) > 0 {
		size, safe := nextCharacter(text)
		if !safe {
			return true
		}
		text = text[size:]
	}
	return false
}

// nextCharacter measures the first character of a text, and tells whether a cell may hold it.
func nextCharacter(text []byte) (size int, safe bool) {
	r, size := utf8.DecodeRune(text)
	if r == ';' { // where it is the usual separator, a spreadsheet begins a cell here, quotes or none
		next, _ := utf8.DecodeRune(bytes.TrimLeft(text[size:], ` "`))
		return size, !strings.ContainsRune(formulaStarts, next)
	}
	return size, !unicode.IsControl(r) && (r != utf8.RuneError || size > 1)
}

func appendEscaped(dst, text []byte) []byte {
	const hex = "0123456789ABCDEF"
	dst = append(dst, '\'')
	for at := 0; at < len(text); {
		size, safe := nextCharacter(text[at:])
		// A spreadsheet may drop our apostrophe, so one of the text's own must not look like it.
		if safe && text[at] != '%' && (at > 0 || text[at] != '\'') {
			dst = append(dst, text[at:at+size]...)
		} else {
			for _, c := range text[at : at+size] {
				dst = append(dst, '%', hex[c>>4], hex[c&0xF])
			}
		}
		at += size
	}
	return dst
}

// isEscaped reports whether a record lists its cell i as escaped.
func (c *columns) isEscaped(cells [][]byte, i int) bool {
	for name := range bytes.FieldsSeq(cellAt(cells, c.escaped)) {
		if string(name) == c.names[i] {
			return true
		}
	}
	return false
}

// unescape restores a record's escaped cells.
func (c *columns) unescape(cells [][]byte) error {
	if cellAt(cells, c.escaped) == nil {
		return nil
	}
	for i, name := range c.names[:min(len(c.names), len(cells))] {
		if (name == roleMember.String() || name == roleMeta.String() || name == roleDetail.String()) && c.isEscaped(cells, i) {
			text, err := url.PathUnescape(strings.TrimPrefix(string(cells[i]), "'"))
			if err != nil {
				return fmt.Errorf("the %s %s is listed as escaped: %w", name, quote(cells[i]), err)
			}
			cells[i] = []byte(text)
		}
	}
	return nil
}
