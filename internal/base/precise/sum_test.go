package precise

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestSumIsRoundedOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var s Sum
		var added []float64
		exact := new(big.Float).SetPrec(2200)
		for range 30 {
			// Few bits, far apart, make cancellations and exact halves common.
			x := math.Ldexp(float64(r.IntN(7)-3), []int{0, 1, 52, 53, 54, -53, -54, -107, -1074}[r.IntN(9)])
			if len(added) > 0 && r.IntN(3) == 0 {
				x = -added[r.IntN(len(added))]
			} else if r.IntN(4) == 0 {
				x = r.Float64()
			}
			added = append(added, x)
			s.Add(x)
			if want, _ := exact.Add(exact, big.NewFloat(x)).Float64(); s.Float() != want {
				t.Fatalf("%v add up to %v, not %v", added, want, s.Float())
			}
		}
	}
}
