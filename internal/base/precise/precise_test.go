package precise

import (
	"math"
	"math/big"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

func TestWholePowersAreRoundedCorrectly(t *testing.T) {
	r := seed.Rand(t)
	for range 2000 {
		x, y := r.Float64()*100, 3+r.IntN(40)
		exact := big.NewFloat(1).SetPrec(4000)
		for range y {
			exact.Mul(exact, big.NewFloat(x))
		}
		if want, _ := exact.Float64(); Pow(x, float64(y)) != want || Pow(x, 0.5) != math.Sqrt(x) {
			t.Fatalf("%v^%d is %v, want %v; its root is %v", x, y, Pow(x, float64(y)), want, Pow(x, 0.5))
		}
	}
}

func TestKnownValues(t *testing.T) {
	for n := range 23 {
		if got := Log10(math.Pow10(n)); got != float64(n) {
			t.Errorf("the logarithm of 1e%d is %v", n, got)
		}
	}
	if Exp(1) != math.E || Log(2) != math.Ln2 || Log(10) != math.Ln10 || Exp(0) != 1 || Log(1) != 0 || Pow(-0.5, 3) != -0.125 {
		t.Errorf("got %v", []float64{Exp(1), Log(2), Log(10), Exp(0), Log(1), Pow(-0.5, 3)})
	}
}
