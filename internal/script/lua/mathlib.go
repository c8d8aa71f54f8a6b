package lua

import (
	"math"
	"math/rand/v2"

	"github.com/rankd/rankd/internal/base/precise"
)

func (m *Machine) openMath() {
	const radiansPerDegree = float64(math.Pi) / 180
	// For an argument out of range, C's logarithms and inverses give a NaN with no sign.
	unsigned := func(f func(float64) float64) Func {
		return func(m *Machine) int { return m.Return(Number(f(m.NumberArg(1)))) }
	}
	library := m.NewLibrary(map[string]Func{
		"abs": unsigned(math.Abs), "ceil": unary(math.Ceil), "floor": unary(math.Floor), "sqrt": unary(math.Sqrt),
		"exp": unary(precise.Exp), "log": unsigned(precise.Log), "log10": unsigned(precise.Log10), "pow": binary(power),
		"sin": unary(math.Sin), "cos": unary(math.Cos), "tan": unary(math.Tan),
		"sinh": unary(math.Sinh), "cosh": unary(math.Cosh), "tanh": unary(math.Tanh),
		"asin": unsigned(math.Asin), "acos": unsigned(math.Acos), "atan": unary(math.Atan), "atan2": binary(math.Atan2),
		"deg":  unary(func(x float64) float64 { return x / radiansPerDegree }),
		"rad":  unary(func(x float64) float64 { return x * radiansPerDegree }),
		"fmod": binary(math.Mod), "mod": binary(math.Mod), "modf": split, "frexp": splitExponent,
		"ldexp":  func(m *Machine) int { return m.Return(Number(math.Ldexp(m.NumberArg(1), m.shortArg(2)))) },
		"min":    extreme(func(x, best float64) bool { return x < best }),
		"max":    extreme(func(x, best float64) bool { return x > best }),
		"random": random, "randomseed": seedRandom,
	})
	library.Set(String("pi"), Number(math.Pi))
	library.Set(String("huge"), Number(math.Inf(1)))
	m.Define("math", library)
}

func unary(f func(float64) float64) Func {
	return func(m *Machine) int {
		x := m.NumberArg(1)
		return m.Return(Number(signInvalid(f(x), x)))
	}
}

func binary(f func(x, y float64) float64) Func {
	return func(m *Machine) int {
		y, x := m.NumberArg(2), m.NumberArg(1) // in the order that Redis's build checks them
		return m.Return(Number(signInvalid(f(x, y), x, y)))
	}
}

func split(m *Machine) int {
	x := m.NumberArg(1)
	whole, fraction := math.Modf(x)
	if math.IsInf(x, 0) {
		fraction = math.Copysign(0, x)
	}
	return m.Return(Number(whole), Number(fraction))
}

func splitExponent(m *Machine) int {
	fraction, exponent := math.Frexp(m.NumberArg(1))
	return m.Return(Number(fraction), Number(exponent))
}

func extreme(beats func(x, best float64) bool) Func {
	return func(m *Machine) int {
		best := m.NumberArg(1)
		for i := 2; i <= m.ArgCount(); i++ {
			if x := m.NumberArg(i); beats(x, best) {
				best = x
			}
		}
		return m.Return(Number(best))
	}
}

// randomness is POSIX's lrand48, so that a seed gives the numbers that it does in Redis.
type randomness struct {
	state    uint64
	isSeeded bool
}

func seedRandom(m *Machine) int {
	m.random = randomness{uint64(uint32(m.shortArg(1)))<<16 | 0x330e, true}
	return 0
}

func random(m *Machine) int {
	r := &m.random
	if !r.isSeeded {
		*r = randomness{rand.Uint64(), true}
	}
	r.state = (r.state*0x5deece66d + 0xb) % (1 << 48)
	fraction := float64(r.state>>17%math.MaxInt32) / math.MaxInt32
	least, count := 1, m.ArgCount()
	switch count {
	case 0:
		return m.Return(Number(fraction))
	case 1:
	case 2:
		least = m.shortArg(1)
	default:
		m.Fail("wrong number of arguments")
	}
	most := m.shortArg(count)
	if least > most {
		m.BadArg(count, "interval is empty")
	}
	return m.Return(Number(math.Floor(fraction*float64(int32(most-least+1))) + float64(least)))
}
