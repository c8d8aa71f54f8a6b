package board

import "math"

// The terms of the series for 2^x, which are ln(2)^n / n!.
const (
	term1  = math.Ln2
	term2  = term1 * math.Ln2 / 2
	term3  = term2 * math.Ln2 / 3
	term4  = term3 * math.Ln2 / 4
	term5  = term4 * math.Ln2 / 5
	term6  = term5 * math.Ln2 / 6
	term7  = term6 * math.Ln2 / 7
	term8  = term7 * math.Ln2 / 8
	term9  = term8 * math.Ln2 / 9
	term10 = term9 * math.Ln2 / 10
	term11 = term10 * math.Ln2 / 11
	term12 = term11 * math.Ln2 / 12
	term13 = term12 * math.Ln2 / 13
)

// exp2 returns 2^x for x from 0 to 1, to within an ulp or two. Unlike [math.Exp2] it
// gives the same bits on every processor, so that replicas store the same scores.
func exp2(x float64) float64 {
	scale := 1.0
	if x > 0.5 { // within a half of 0, the terms left out come to less than 2^-57
		x, scale = x-1, 2
	}
	// The odd and the even terms are summed apart, which a processor does side by side.
	square, odd, even := float64(x*x), float64(term13), float64(term12)
	for _, terms := range [...][2]float64{{term11, term10}, {term9, term8}, {term7, term6}, {term5, term4}, {term3, term2}} {
		odd, even = multiplyAdd(odd, square, terms[0]), multiplyAdd(even, square, terms[1])
	}
	return scale * multiplyAdd(multiplyAdd(multiplyAdd(odd, x, even), x, term1), x, 1)
}

// multiplyAdd rounds twice. Without the conversion, some processors would round once.
func multiplyAdd(x, y, z float64) float64 { return float64(x*y) + z }
