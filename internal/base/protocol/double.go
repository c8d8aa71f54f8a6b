package protocol

import (
	"math"
	"strconv"
)

// maxDoubleLen is enough room for the text of any double.
const maxDoubleLen = 32

// Where Redis changes from one notation to another.
const (
	maxExactInteger   = 1 << 62 // whole numbers up to here are printed in full
	maxTrailingZeros  = 7       // a larger one may be padded with this many zeros
	maxDecimalPlaces  = 6       // a fraction this short is always printed fixed,
	maxFixedMagnitude = 3       // and so is any whose first digit is worth 1e-3 to 1e3
)

// AppendDouble appends f to dst, byte for byte as Redis formats it:
// 3, 0.25, -0, inf, -inf, 1e+19, 1e-7.
func AppendDouble(dst []byte, f float64) []byte {
	if math.IsNaN(f) {
		return append(dst, "nan"...)
	}
	if math.Signbit(f) {
		dst, f = append(dst, '-'), -f
	}
	if f <= maxExactInteger && f == float64(int64(f)) {
		return strconv.AppendInt(dst, int64(f), 10)
	}
	if math.IsInf(f, 1) {
		return append(dst, "inf"...)
	}
	var scratch [maxDoubleLen]byte
	digits, exp := grisu2(scratch[:0], f)
	return appendDecimal(dst, digits, exp)
}

// appendDecimal appends digits × 10^exp in the notation that Redis picks.
func appendDecimal(dst, digits []byte, exp int) []byte {
	const zeros = "0000000"
	point := len(digits) + exp // digits before the decimal point
	magnitude := point - 1     // power of ten of the first digit
	fixed := exp < 0 && (-exp <= maxDecimalPlaces || max(magnitude, -magnitude) <= maxFixedMagnitude)

	switch {
	case exp >= 0 && exp <= maxTrailingZeros:
		return append(append(dst, digits...), zeros[:exp]...)
	case fixed && point > 0:
		dst = append(append(dst, digits[:point]...), '.')
		return append(dst, digits[point:]...)
	case fixed:
		dst = append(append(dst, "0."...), zeros[:-point]...)
		return append(dst, digits...)
	}

	dst = append(dst, digits[0])
	if len(digits) > 1 {
		dst = append(append(dst, '.'), digits[1:]...)
	}
	dst = append(dst, 'e')
	if magnitude >= 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(magnitude), 10)
}
