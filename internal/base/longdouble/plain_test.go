package longdouble

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

func TestShortcutsAgreeWithTheLongWay(t *testing.T) {
	random := seed.Rand(t)
	digits := func() uint64 { return random.Uint64() >> (24 + random.IntN(40)) }
	for range 20_000 {
		text := fmt.Sprintf("%s%d.%d", "-"[:random.IntN(2)], digits(), digits())
		x, _ := Parse([]byte(text))
		if want, _ := Parse([]byte(text + "e0")); x.Cmp(want) != 0 {
			t.Fatalf("%s parses as %v, want %v", text, x.f, want.f)
		}
		binary := Float{newFloat().SetMantExp(newFloat().SetUint64(digits()), -random.IntN(40))} // which has ties
		for _, x := range []Float{x, binary} {
			if got, want := x.fixed(), x.f.Append(nil, 'f', 17); !bytes.Equal(got, want) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}
