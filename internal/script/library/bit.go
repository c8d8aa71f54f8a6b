package library

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/rankd/rankd/internal/script/lua"
)

var bitFuncs = map[string]lua.Func{
	"tobit": change(func(x uint32) uint32 { return x }), "bnot": change(func(x uint32) uint32 { return ^x }), "bswap": change(bits.ReverseBytes32),
	"band":    fold(func(x, y uint32) uint32 { return x & y }),
	"bor":     fold(func(x, y uint32) uint32 { return x | y }),
	"bxor":    fold(func(x, y uint32) uint32 { return x ^ y }),
	"lshift":  shift(func(x uint32, n int) uint32 { return x << n }),
	"rshift":  shift(func(x uint32, n int) uint32 { return x >> n }),
	"arshift": shift(func(x uint32, n int) uint32 { return uint32(int32(x) >> n) }),
	"rol":     shift(bits.RotateLeft32),
	"ror":     shift(func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }),
	"tohex":   toHex,
}

// bitsArg rounds to the nearest integer by an addition that leaves no room for a fraction.
func bitsArg(m *lua.Machine, i int) uint32 {
	return uint32(math.Float64bits(m.NumberArg(i) + (1<<52 + 1<<51)))
}

func returnBits(m *lua.Machine, x uint32) int { return m.Return(lua.Number(int32(x))) }

func change(f func(uint32) uint32) lua.Func {
	return func(m *lua.Machine) int { return returnBits(m, f(bitsArg(m, 1))) }
}

func fold(f func(x, y uint32) uint32) lua.Func {
	return func(m *lua.Machine) int {
		x := bitsArg(m, 1)
		for i := m.ArgCount(); i > 1; i-- {
			x = f(x, bitsArg(m, i))
		}
		return returnBits(m, x)
	}
}

func shift(f func(x uint32, n int) uint32) lua.Func {
	return func(m *lua.Machine) int { return returnBits(m, f(bitsArg(m, 1), int(bitsArg(m, 2)%32))) }
}

func toHex(m *lua.Machine) int {
	x, digits, format := bitsArg(m, 1), 8, "%08x"
	if m.ArgCount() > 1 {
		digits = int(int32(bitsArg(m, 2)))
	}
	if digits < 0 {
		digits, format = -digits, "%08X"
	}
	return m.Return(lua.String(fmt.Sprintf(format, x)[8-min(digits, 8):]))
}
