package command

import (
	"math"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
)

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// Is reports whether arg is a lower-case word, in any case. Unlike
// bytes.EqualFold it folds ASCII only: "K" (the kelvin sign) is not "k".
func Is(arg []byte, word string) bool {
	if len(arg) != len(word) {
		return false
	}
	for i, b := range arg {
		if lower(b) != word[i] {
			return false
		}
	}
	return true
}

// ParseInt takes integers as Redis does.
func ParseInt(arg []byte) (int64, error) {
	n, ok := protocol.ParseInt(arg)
	if !ok {
		return 0, errNotInteger
	}
	return n, nil
}

// ParseAtLeast answers anything but an integer from least up with one complaint.
func ParseAtLeast(arg []byte, least int64, complaint Error) (int, error) {
	n, ok := protocol.ParseInt(arg)
	if !ok || n < least {
		return 0, complaint
	}
	return int(min(n, math.MaxInt)), nil
}

// ParseBetween takes an integer within bounds.
func ParseBetween(arg []byte, least, most int64) (int64, error) {
	n, err := ParseInt(arg)
	if err == nil && (n < least || n > most) {
		err = Errorf("ERR value is out of range, value must between %d and %d", least, most)
	}
	return n, err
}

// ParseDatabase takes the number of a database.
func ParseDatabase(arg []byte) (int, error) {
	db, err := ParseBetween(arg, math.MinInt32, math.MaxInt32)
	if err == nil && (db < 0 || db >= keyspace.Databases) {
		err = Error("ERR DB index is out of range")
	}
	return int(db), err
}

// parseLimit parses the options of SINTERCARD and ZINTERCARD.
func parseLimit(options [][]byte) (limit int, err error) {
	for ; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !Is(options[0], "limit") {
			return 0, ErrSyntax
		}
		if limit, err = ParseAtLeast(options[1], 0, errLimit); err != nil {
			return 0, err
		}
	}
	if limit == 0 {
		limit = math.MaxInt
	}
	return limit, nil
}

// CheckPatterns refuses any that could cost too much to match.
func CheckPatterns(patterns ...[]byte) error {
	for _, pattern := range patterns {
		if err := glob.Check(pattern); err != nil {
			return Errorf("ERR %v", err)
		}
	}
	return nil
}
