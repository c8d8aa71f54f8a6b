package protocol

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"sync"
)

// This file is Grisu2, from Florian Loitsch, "Printing Floating-Point Numbers
// Quickly and Accurately with Integers" (PLDI 2010). Its digits always read
// back as the same double but are not always the shortest or the nearest, so
// strconv, whose digits are, would sometimes disagree with Redis.

// An extended is the number frac × 2^exp: a float with a 64-bit significand.
type extended struct {
	frac uint64
	exp  int
}

// normalized returns x with the top bit of its significand set.
func (x extended) normalized() extended {
	shift := bits.LeadingZeros64(x.frac)
	return extended{x.frac << shift, x.exp - shift}
}

// times returns x × y, rounded to 64 bits.
func (x extended) times(y extended) extended {
	hi, lo := bits.Mul64(x.frac, y.frac)
	return extended{hi + lo>>63, x.exp + y.exp + 64}
}

const (
	// The cached powers of ten are 1e-348, 1e-340, ... 1e340.
	firstPower = -348
	powerStep  = 8
	powerCount = 87

	// A number is scaled until its binary exponent is in this window, where its
	// whole part fits 32 bits and its fraction can be multiplied by ten.
	minScaledExp = -60
	maxScaledExp = -32
)

var cachedPowers = sync.OnceValue(func() *[powerCount]extended {
	var powers [powerCount]extended
	for i := range powers {
		exact, _ := new(big.Rat).SetString("1e" + strconv.Itoa(firstPower+i*powerStep))
		power := new(big.Float).SetPrec(64).SetRat(exact)
		exp := power.MantExp(nil) - 64
		frac, _ := power.SetMantExp(power, -exp).Uint64()
		powers[i] = extended{frac, exp}
	}
	return &powers
})

// scaleFor returns 10^k and k such that multiplying by it brings the binary
// exponent exp into the window. Two cached powers sometimes qualify, and they
// can give different digits: the first guess is the one that agrees with Redis.
func scaleFor(exp int) (scale extended, k int) {
	const log10of2 = math.Ln2 / math.Ln10
	powers := cachedPowers()
	i := (int(float64(-exp-87)*log10of2) - firstPower) / powerStep
	for {
		switch scaled := exp + powers[i].exp + 64; {
		case scaled < minScaledExp:
			i++
		case scaled > maxScaledExp:
			i--
		default:
			return powers[i], firstPower + i*powerStep
		}
	}
}

// interval returns f and the midpoints between f and the doubles on either
// side, all with one exponent. Any number in between reads back as f.
func interval(f float64) (low, value, high extended) {
	const (
		fracBits  = 52
		hiddenBit = 1 << fracBits
		bias      = 1023 + fracBits
	)
	raw := math.Float64bits(f)
	value = extended{raw % hiddenBit, 1 - bias}
	if biased := int(raw >> fracBits); biased != 0 {
		value = extended{value.frac + hiddenBit, biased - bias}
	}

	high = extended{2*value.frac + 1, value.exp - 1}.normalized()
	low = extended{2*value.frac - 1, value.exp - 1}
	if value.frac == hiddenBit { // below a power of two, doubles are twice as dense
		low = extended{4*value.frac - 1, value.exp - 2}
	}
	low = extended{low.frac << (low.exp - high.exp), high.exp}
	return low, value.normalized(), high
}

// grisu2 returns digits, built in buf, and exp such that digits × 10^exp reads
// back as f, which must be positive and finite.
func grisu2(buf []byte, f float64) (digits []byte, exp int) {
	low, value, high := interval(f)
	scale, k := scaleFor(high.exp)
	low, value, high = low.times(scale), value.times(scale), high.times(scale)

	// Narrow the interval by the error of those products.
	low.frac++
	high.frac--
	width, target := high.frac-low.frac, high.frac-value.frac

	// Emit digits of high until what is left out is less than the width.
	point := uint(-high.exp)
	one := uint64(1) << point
	whole, fraction := uint32(high.frac>>point), high.frac&(one-1)
	digits = buf[:0]
	for place, unit := 9, uint32(1e9); unit > 0; place, unit = place-1, unit/10 {
		if whole < unit && len(digits) == 0 {
			continue
		}
		digits = append(digits, byte('0'+whole/unit))
		whole %= unit
		if rest := uint64(whole)<<point + fraction; rest <= width {
			approach(digits, rest, uint64(unit)<<point, target, width)
			return digits, place - k
		}
	}
	for place := -1; ; place-- {
		fraction, width, target = 10*fraction, 10*width, 10*target
		digits = append(digits, byte('0'+fraction>>point))
		fraction &= one - 1
		if fraction < width {
			approach(digits, fraction, one, target, width)
			return digits, place - k
		}
	}
}

// approach lowers the last digit, which is worth unit, while that brings the
// number nearer to the true value and keeps it in the interval. Distances run
// down from the interval's top: rest to the number, target to the true value,
// width to the bottom.
func approach(digits []byte, rest, unit, target, width uint64) {
	for rest < target && width-rest >= unit && (rest+unit < target || target-rest > rest+unit-target) {
		digits[len(digits)-1]--
		rest += unit
	}
}
