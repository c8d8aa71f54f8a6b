// Package precise has powers and logarithms that are rounded correctly in all but the rarest
// cases, as C libraries' are. Go's are often one bit off, so that Log10(1000) is under 3.
//
// It works in pairs of doubles, which carry about 100 bits.
package precise

import "math"

// A wide is the sum of its two parts, of which high is that sum rounded.
type wide struct{ high, low float64 }

var (
	ln2  = wide{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}
	ln10 = wide{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53}
)

// sum is exact.
func sum(a, b float64) wide {
	s := a + b
	partOfB := s - a
	return wide{s, (a - (s - partOfB)) + (b - partOfB)}
}

func (a wide) plus(b wide) wide {
	high, low := sum(a.high, b.high), sum(a.low, b.low)
	high = sum(high.high, high.low+low.high)
	return sum(high.high, high.low+low.low)
}

func (a wide) times(b wide) wide {
	p := float64(a.high * b.high) // which must not be fused into the sum
	return sum(p, math.FMA(a.high, b.high, -p)+(a.high*b.low+a.low*b.high))
}

func (a wide) over(b wide) wide {
	q := a.high / b.high
	return sum(q, a.plus(b.times(wide{high: -q})).high/b.high)
}

// inverseFactorials are enough terms for e^x - 1 where x is under ln 2 / 16.
var inverseFactorials = func() (terms [14]wide) {
	term := wide{high: 1}
	for n := range terms {
		term = term.over(wide{high: float64(n + 1)})
		terms[n] = term
	}
	return terms
}()

// expMinusOne takes an x within ±ln 2 / 2.
func expMinusOne(x wide) (y wide) {
	const halvings = 3
	x = wide{x.high / (1 << halvings), x.low / (1 << halvings)}
	for n := len(inverseFactorials) - 1; n >= 0; n-- {
		y = y.plus(inverseFactorials[n]).times(x)
	}
	for range halvings {
		y = y.times(y.plus(wide{high: 2}))
	}
	return y
}

func exp(x wide) float64 {
	const beyondAnyDouble = 750
	if math.Abs(x.high) >= beyondAnyDouble {
		return math.Exp(x.high)
	}
	doublings := math.Round(x.high / math.Ln2)
	y := expMinusOne(x.plus(ln2.times(wide{high: -doublings})))
	return math.Ldexp(y.plus(wide{high: 1}).high, int(doublings))
}

// log corrects Go's answer by a step of Newton's method.
func log(x float64) wide {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	guess := math.Log(fraction)
	correction := expMinusOne(wide{high: -guess}).times(wide{high: fraction}).plus(wide{high: fraction - 1})
	return ln2.times(wide{high: float64(exponent)}).plus(correction.plus(wide{high: guess}))
}

func isOrdinary(x float64) bool { return 0 < x && x <= math.MaxFloat64 }

// Exp is [math.Exp].
func Exp(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return exp(wide{high: x})
}

// Log is [math.Log].
func Log(x float64) float64 {
	if !isOrdinary(x) {
		return math.Log(x)
	}
	return log(x).high
}

// Log10 is [math.Log10].
func Log10(x float64) float64 {
	if !isOrdinary(x) {
		return math.Log(x)
	}
	return log(x).over(ln10).high
}

// Pow is [math.Pow].
func Pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	isExact := x == math.Trunc(x) && y == math.Trunc(y) && y >= 0 && math.Abs(rough) < 1<<53
	if isExact || y == 2 || !isOrdinary(math.Abs(rough)) || !isOrdinary(math.Abs(x)) || math.IsInf(y, 0) || math.IsNaN(y) {
		return rough
	}
	return math.Copysign(exp(log(math.Abs(x)).times(wide{high: y})), rough)
}
