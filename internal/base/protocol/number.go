package protocol

import (
	"bytes"
	"errors"
	"math"
	"strconv"
)

// whitespace is what C's isspace accepts.
const whitespace = " \t\n\v\f\r"

// ParseInt parses an integer as strictly as Redis does: only the canonical
// form of an int64, so no '+', no leading zeros and no "-0".
func ParseInt(b []byte) (int64, bool) {
	digits, negative := cutMinus(b)
	n, ok := parseDigits(digits)
	switch {
	case !ok || digits[0] == '0' && len(b) > 1:
		return 0, false
	case negative && n <= -math.MinInt64:
		return -int64(n), true
	case n <= math.MaxInt64:
		return int64(n), true
	}
	return 0, false
}

// ParseDouble parses what Redis accepts as a score: a decimal or hexadecimal
// number that is in range, or an infinity. It rejects NaN and any white space.
func ParseDouble(b []byte) (float64, bool) {
	f, err := parseFloat(b)
	if err != nil {
		return 0, false
	}
	return f, true
}

// ParseBound parses what Redis accepts as an end of a score range, after any
// '('. Beyond what ParseDouble accepts, the text ends at a NUL, may begin with
// white space, means zero if empty, and saturates if out of range.
func ParseBound(b []byte) (float64, bool) {
	b, _, _ = bytes.Cut(b, []byte{0})
	if len(b) == 0 {
		return 0, true
	}
	f, err := parseFloat(bytes.TrimLeft(b, whitespace))
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// parseFloat parses the syntax of C's strtod, less NaN and leading white space.
// With strconv.ErrRange it returns the nearest infinity or zero.
func parseFloat(b []byte) (float64, error) {
	digits, negative := cutMinus(b)
	if n, ok := parseDigits(digits); ok {
		if negative {
			return -float64(n), nil
		}
		return float64(n), nil
	}

	// Go differs from C in allowing underscores, in requiring an exponent after
	// hexadecimal digits, and in not reporting underflow.
	hex := bytes.IndexByte(b, 'x') >= 0 || bytes.IndexByte(b, 'X') >= 0
	text := string(b)
	if hex && !bytes.ContainsAny(b, "pP") {
		text += "p0"
	}
	f, err := strconv.ParseFloat(text, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax) || math.IsNaN(f) || bytes.IndexByte(b, '_') >= 0:
		return 0, strconv.ErrSyntax
	case (f == 0 || err != nil) && outOfRange(b, hex):
		return f, strconv.ErrRange
	}
	return f, nil
}

// outOfRange reports whether Redis refuses a number that rounds to zero or to
// infinity. It takes a true zero, and also lets a near miss such as 2e308 round:
// a decimal that is up to maxDigits digits times a power of ten that it knows.
func outOfRange(b []byte, hex bool) bool {
	const minPower, maxPower = -342, 308

	marks := "eE"
	if hex {
		marks = "pP"
	}
	exp := 0
	if i := bytes.IndexAny(b, marks); i >= 0 {
		exp, _ = strconv.Atoi(string(b[i+1:])) // saturates
		b = b[:i]
	}
	significant := bytes.TrimLeft(b, "+-0xX.")
	if len(significant) == 0 {
		return false
	}
	digits := len(significant) - bytes.Count(significant, []byte("."))
	_, fraction, _ := bytes.Cut(b, []byte("."))
	return hex || digits > maxDigits || exp < minPower+len(fraction) || exp > maxPower+len(fraction)
}

func cutMinus(b []byte) (rest []byte, found bool) {
	if len(b) > 0 && b[0] == '-' {
		return b[1:], true
	}
	return b, false
}

// maxDigits is the most decimal digits that cannot overflow a uint64.
const maxDigits = 19

// parseDigits parses from one to maxDigits decimal digits.
func parseDigits(b []byte) (n uint64, ok bool) {
	for _, c := range b {
		if c-'0' > 9 {
			return 0, false
		}
		n = 10*n + uint64(c-'0')
	}
	return n, len(b) > 0 && len(b) <= maxDigits
}
