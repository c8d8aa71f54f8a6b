// Package longdouble is the x86 long double, as far as Redis's float counters use
// it. Its 64-bit significand is why adding 0.1 and 0.2 there prints 0.3.
//
// Numbers below 2^-16382 keep all 64 bits, where the hardware would drop some.
// They print as 0 either way.
package longdouble

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"regexp"
	"strconv"
)

const (
	precision = 64
	// The range of exponents, as [big.Float.MantExp] counts them.
	minExponent, maxExponent = -16445, 16384

	// MaxText is the length of the longest text that Parse accepts.
	MaxText = 5<<10 - 1
	// farExponent is more than MaxText digits can bring back into range.
	farExponent = 40_000
)

// A Float is an immutable number or infinity. The zero Float is not valid.
type Float struct{ f *big.Float }

// Max is the greatest finite Float.
var Max = Float{new(big.Float).SetMantExp(newFloat().SetUint64(math.MaxUint64), maxExponent-precision)}

func newFloat() *big.Float { return new(big.Float).SetPrec(precision) }

// FromInt returns n, exactly.
func FromInt(n int64) Float { return Float{newFloat().SetInt64(n)} }

// These are the syntax of C's strtold, less NaN and leading white space.
var (
	infinity    = regexp.MustCompile(`^[+-]?(?i:inf|infinity)$`)
	decimal     = regexp.MustCompile(`^([+-]?(?:\d+\.?\d*|\.\d+))(?:[eE]([+-]?\d+))?$`)
	hexadecimal = regexp.MustCompile(`^([+-]?0[xX](?:[[:xdigit:]]+\.?[[:xdigit:]]*|\.[[:xdigit:]]+))(?:[pP]([+-]?\d+))?$`)
)

// Parse returns the Float nearest to a number. It refuses one that would round to
// zero or to infinity.
func Parse(text []byte) (x Float, ok bool) {
	if len(text) > MaxText {
		return x, false
	}
	x, ok = parsePlain(text)
	if ok {
		return x, true
	}
	parts := decimal.FindSubmatch(text)
	if parts == nil {
		parts = hexadecimal.FindSubmatch(text)
	}
	if parts == nil {
		return Float{newFloat().SetInf(bytes.HasPrefix(text, []byte("-")))}, infinity.Match(text)
	}
	significand := parts[1]
	exponent, _ := strconv.Atoi(string(parts[2])) // saturates
	switch {
	case len(bytes.Trim(significand, "+-0xX.")) == 0:
		return FromInt(0), true
	case exponent < -farExponent || exponent > farExponent:
		return x, false
	}
	// A fraction is exact, so this rounds once. big.Float's own parser may twice.
	exact, ok := new(big.Rat).SetString(string(text))
	if !ok {
		return x, false
	}
	f := newFloat().SetRat(exact)
	exponent = f.MantExp(nil)
	return Float{f}, minExponent <= exponent && exponent <= maxExponent
}

// parsePlain takes what nearly all numbers are: a few digits, perhaps with a point.
// Those and their power of ten are exact, so the division rounds once.
func parsePlain(text []byte) (x Float, ok bool) {
	const maxDigits = 19
	unsigned, isNegative := bytes.CutPrefix(text, []byte("-"))
	whole, fraction, _ := bytes.Cut(unsigned, []byte("."))
	if len(whole)+len(fraction) > maxDigits {
		return x, false
	}
	n, err := strconv.ParseUint(string(whole)+string(fraction), 10, 64)
	if err != nil {
		return x, false
	}
	f := newFloat().SetUint64(n)
	if len(fraction) > 0 {
		f.Quo(f, powersOfTen[len(fraction)])
	}
	if isNegative && n > 0 {
		f.Neg(f)
	}
	return Float{f}, true
}

var powersOfTen = func() (powers [20]*big.Float) {
	for i := range powers {
		powers[i] = newFloat().SetFloat64(math.Pow10(i))
	}
	return powers
}()

// Add returns x + y. If either is infinite it returns that one, so there is no NaN.
func (x Float) Add(y Float) Float {
	if x.IsInf() {
		return x
	}
	sum := newFloat().Add(x.f, y.f)
	if sum.MantExp(nil) > maxExponent {
		sum.SetInf(sum.Signbit())
	}
	return Float{sum}
}

// Neg returns -x.
func (x Float) Neg() Float { return Float{newFloat().Neg(x.f)} }

// IsInf reports whether x is an infinity.
func (x Float) IsInf() bool { return x.f.IsInf() }

// Cmp returns -1, 0 or 1 as x is below, equal to or above y.
func (x Float) Cmp(y Float) int { return x.f.Cmp(y.f) }

// Text formats a finite x to 17 decimals, less trailing zeros.
func (x Float) Text() []byte {
	text := bytes.TrimSuffix(bytes.TrimRight(x.fixed(), "0"), []byte("."))
	if string(text) == "-0" {
		return text[1:]
	}
	return text
}

// fixed formats x to 17 decimals. From 1 to 2^63 that takes only words, not math/big.
func (x Float) fixed() []byte {
	const decimals, scale = 17, 1e17
	var significand big.Float
	exponent := x.f.MantExp(&significand)
	if exponent < 1 || exponent >= precision {
		return x.f.Append(nil, 'f', decimals)
	}
	m, _ := significand.SetMantExp(significand.Abs(&significand), precision).Uint64()
	whole := m >> (precision - exponent)
	fraction, rest := bits.Mul64(m<<exponent, scale)
	if half := uint64(1) << 63; rest > half || rest == half && fraction%2 == 1 {
		fraction++
	}
	text := make([]byte, 0, 40)
	if x.f.Signbit() {
		text = append(text, '-')
	}
	text = strconv.AppendUint(text, whole+fraction/scale, 10)
	point := len(text)
	text = strconv.AppendUint(text, scale+fraction%scale, 10) // whose 1 keeps the zeros
	text[point] = '.'
	return text
}
