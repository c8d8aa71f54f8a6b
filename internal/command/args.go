package command

import (
	"math"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/protocol"
)

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// is reports whether arg is a lower-case word, in any case. Unlike
// bytes.EqualFold it folds ASCII only: "K" (the kelvin sign) is not "k".
func is(arg []byte, word string) bool {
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

func parseInt(arg []byte) (int64, error) {
	n, ok := protocol.ParseInt(arg)
	if !ok {
		return 0, errNotInteger
	}
	return n, nil
}

// parseAtLeast answers anything but an integer from least up with one complaint.
func parseAtLeast(arg []byte, least int64, complaint replyError) (int, error) {
	n, ok := protocol.ParseInt(arg)
	if !ok || n < least {
		return 0, complaint
	}
	return int(min(n, math.MaxInt)), nil
}

func parseBetween(arg []byte, least, most int64) (int64, error) {
	n, err := parseInt(arg)
	if err == nil && (n < least || n > most) {
		err = errorf("ERR value is out of range, value must between %d and %d", least, most)
	}
	return n, err
}

func parseDatabase(arg []byte) (int, error) {
	db, err := parseBetween(arg, math.MinInt32, math.MaxInt32)
	if err == nil && (db < 0 || db >= keyspace.Databases) {
		err = replyError("ERR DB index is out of range")
	}
	return int(db), err
}

// parseLimit parses the options of SINTERCARD and ZINTERCARD.
func parseLimit(options [][]byte) (limit int, err error) {
	for ; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !is(options[0], "limit") {
			return 0, errSyntax
		}
		if limit, err = parseAtLeast(options[1], 0, errLimit); err != nil {
			return 0, err
		}
	}
	if limit == 0 {
		limit = math.MaxInt
	}
	return limit, nil
}

// checkPatterns refuses any that could cost too much to match.
func checkPatterns(patterns ...[]byte) error {
	for _, pattern := range patterns {
		if err := glob.Check(pattern); err != nil {
			return errorf("ERR %v", err)
		}
	}
	return nil
}
