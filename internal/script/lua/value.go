package lua

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	vm "github.com/yuin/gopher-lua"
)

type (
	// A Value is one of the types below, a [*Table], or opaque.
	Value = vm.LValue
	// A Bool is Lua's boolean.
	Bool = vm.LBool
	// A Number is a double.
	Number = vm.LNumber
	// A String holds any bytes.
	String = vm.LString
)

// Nil is Lua's nil. A Value is never Go's.
var Nil = vm.LNil

// Null is the one userdata, which stands for JSON's null.
var Null Value = null{}

type null struct{}

func (null) Type() vm.LValueType { return vm.LTUserData }
func (null) String() string      { return "userdata: (nil)" }

// IsTrue reports whether a value is neither nil nor false.
func IsTrue(v Value) bool { return vm.LVAsBool(v) }

// TypeOf gives what Lua's type does.
func TypeOf(v Value) string { return v.Type().String() }

// ToString takes a string or a number.
func ToString(v Value) (text string, ok bool) {
	switch v := v.(type) {
	case String:
		return string(v), true
	case Number:
		return FormatNumber(float64(v), 14), true
	}
	return "", false
}

// ToNumber takes a number, or a string that spells one.
func ToNumber(v Value) (f float64, ok bool) {
	switch v := v.(type) {
	case Number:
		return float64(v), true
	case String:
		text := UntilNUL(string(v))
		f, length := ScanNumber(text)
		return f, length > 0 && strings.TrimLeft(text[length:], spaces) == ""
	}
	return 0, false
}

// UntilNUL cuts a text short, as C does.
func UntilNUL(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

// ToInt64 converts as C does on amd64, where whatever is out of range gives the least integer.
func ToInt64(f float64) int64 {
	if -(1<<63) <= f && f < 1<<63 {
		return int64(f)
	}
	return math.MinInt64
}

// ToUint64 is ToInt64 for C's unsigned long.
func ToUint64(f float64) uint64 {
	if f >= 1<<63 {
		return uint64(ToInt64(f-(1<<63))) ^ 1<<63
	}
	return uint64(ToInt64(f))
}

// FormatNumber is C's %g with a precision.
func FormatNumber(f float64, digits int) string {
	switch n := ToInt64(f); {
	case float64(n) == f && n != 0 && digits >= 14 && -1e14 < n && n < 1e14:
		return strconv.FormatInt(n, 10)
	case math.IsNaN(f) || math.IsInf(f, 0):
		return formatSpecial(f)
	}
	return strconv.FormatFloat(f, 'g', digits, 64)
}

func formatSpecial(f float64) string {
	sign, word := "", "inf"
	if math.Signbit(f) {
		sign = "-"
	}
	if math.IsNaN(f) {
		word = "nan"
	}
	return sign + word
}

// invalid is the NaN that amd64 gives for 0/0, and C's functions for most arguments out of range.
var invalid = math.Copysign(math.NaN(), -1)

const spaces = " \t\n\v\f\r"

// ScanNumber is C's strtod. It returns a length of 0 if the text does not start with a number.
func ScanNumber(text string) (f float64, length int) {
	start := len(text) - len(strings.TrimLeft(text, spaces))
	end, sign := start, 1.0
	if end < len(text) && (text[end] == '-' || text[end] == '+') {
		sign = float64(',' - int(text[end])) // which lies between the two
		end++
	}
	rest := text[end:]
	if n, hasExponent := scanDigits(rest, "0x", isHexDigit, 'p'); n > 0 {
		hex := rest[:n]
		if !hasExponent {
			hex += "p0"
		}
		f, _ = strconv.ParseFloat(hex, 64) // which overflows as C does
		return sign * f, end + n
	}
	if n, _ := scanDigits(rest, "", isDigit, 'e'); n > 0 {
		f, _ = strconv.ParseFloat(rest[:n], 64)
		return sign * f, end + n
	}
	for _, word := range []string{"infinity", "inf", "nan"} {
		if hasPrefixFold(rest, word) {
			f, _ = strconv.ParseFloat(word, 64)
			return math.Copysign(f, sign), end + len(word)
		}
	}
	return 0, 0
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// scanDigits returns the length of a prefix, digits with a point, and an exponent, or 0.
func scanDigits(text, prefix string, isWanted func(byte) bool, exponent byte) (length int, hasExponent bool) {
	if !hasPrefixFold(text, prefix) {
		return 0, false
	}
	skip := func(at int, isWanted func(byte) bool) int {
		for at < len(text) && isWanted(text[at]) {
			at++
		}
		return at
	}
	end := skip(len(prefix), isWanted)
	digits := end - len(prefix)
	if end < len(text) && text[end] == '.' {
		point := end
		end = skip(point+1, isWanted)
		digits += end - point - 1
	}
	if digits == 0 {
		return 0, false
	}
	if at := end + 1; at < len(text) && toLower(text[end]) == exponent {
		if text[at] == '-' || text[at] == '+' {
			at++
		}
		if after := skip(at, isDigit); after > at {
			return after, true
		}
	}
	return end, false
}

// These are C's, in its default locale.
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLower(c byte) bool    { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool    { return 'A' <= c && c <= 'Z' }
func isHexDigit(c byte) bool { return isDigit(c) || 'a' <= toLower(c) && toLower(c) <= 'f' }

func toLower(c byte) byte {
	if isUpper(c) {
		return c - 'A' + 'a'
	}
	return c
}

func toUpper(c byte) byte {
	if isLower(c) {
		return c - 'a' + 'A'
	}
	return c
}

// Describe is tostring with no metamethod.
func Describe(v Value) string {
	if text, ok := ToString(v); ok {
		return text
	}
	return v.String()
}

func describePointer(v Value) string { return fmt.Sprintf("%s: %p", TypeOf(v), v) }
