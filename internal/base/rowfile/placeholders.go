package rowfile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

// This file knows what other programs write in place of a value that they lack, or have lost.

// dumpedNull is how MySQL, PostgreSQL and ClickHouse write a null.
const dumpedNull = `\N`

// isNull reports whether a cell is a database's null.
func isNull(cell []byte) bool {
	return string(cell) == dumpedNull || string(cell) == "NULL" || string(cell) == "null"
}

// missingWords are what spreadsheets and languages write for no value. They could be metadata,
// as NA is a region, but are no ID or time.
var missingWords = []string{"null", "(null)", "[null]", "<null>", "nil", "<nil>", "none", "undefined", "nan", "nat", "na", "<na>", "n/a", "#n/a", "-"}

func isMissing(cell []byte) bool {
	return isNull(cell) || slices.ContainsFunc(missingWords, func(word string) bool {
		return len(word) == len(cell) && bytes.EqualFold([]byte(word), cell)
	})
}

// scientific needs a decimal mark or a plus, since 5e12 may be hexadecimal.
var scientific = regexp.MustCompile(`^[1-9]([.,]\d+[Ee]\+?|[Ee]\+)\d\d$`)

// isScientific reports whether text is what a spreadsheet makes of a long ID, such as 7.65612E+16.
func isScientific(text []byte) bool {
	return len(text) >= len("1E+11") && isDigit(text[0]) && !isDigit(text[1]) && scientific.Match(text)
}

func scientificError(r role, text []byte) error {
	return fmt.Errorf("the %v %s looks like a long number that a spreadsheet has rounded, so different ones would merge: "+
		"export the column again as text, or give --keep-scientific if it is meant", r, quote(text))
}
