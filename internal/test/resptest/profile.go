package resptest

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// A Profile is the kind of data that a Generator makes.
type Profile struct {
	Name    string
	Members int                      // distinct members; a filled key has about two thirds of them
	Score   func(*rand.Rand) float64 // draws a score
}

// The profiles, each aimed at another part of a sorted set.
var (
	// Tiny sets are forever emptied and created again.
	Tiny = Profile{"tiny", 8, wholeScores(10)}
	// Medium sets straddle the size at which a compact form gives way.
	Medium = Profile{"medium", 180, wholeScores(1000)}
	// Tied sets have several hundred members, ordered mostly by name.
	Tied = Profile{"tied", 900, wholeScores(3)}
	// Fractional scores round when added, and take every form.
	Fractional = Profile{"fractional", 400, fractionalScore}
	// Large sets have about 20,000 members.
	Large = Profile{"large", 30_000, wholeScores(50_000)}
)

// wholeScores draws from n consecutive integers, some of them negative.
func wholeScores(n int) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return float64(r.IntN(n) - n/3) }
}

func fractionalScore(r *rand.Rand) float64 {
	if r.IntN(4) == 0 {
		return r.NormFloat64() * math.Pow10(r.IntN(60)-30)
	}
	return float64(r.IntN(2000)-1000) / 100
}

// member returns the nth member. Most are short, and the rest are awkward:
// empty, binary, numeric, or long with a long common prefix.
func member(n int) string {
	digits := strconv.Itoa(n)
	switch {
	case n == 0:
		return ""
	case n%7 == 1:
		return digits
	case n%31 == 2:
		return "\x00\xff\r\n" + digits
	case n%53 == 20:
		return strings.Repeat("long", 17) + digits
	case n%211 == 200:
		return strings.Repeat("long", 70) + digits
	}
	return "m" + digits
}
