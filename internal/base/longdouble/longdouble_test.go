package longdouble

import "testing"

func TestSumsRoundTo64Bits(t *testing.T) {
	for _, c := range [][3]string{
		{"0.1", "0.2", "0.3"},
		{"18446744073709551615", "2", "18446744073709551616"},
		{"18446744073709551616", "3", "18446744073709551620"},
		{"0x1.8p1", "-3", "0"},
		{"-1e-30", "0", "0"},
		{"1e2", ".5", "100.5"},
	} {
		a, _ := Parse([]byte(c[0]))
		b, _ := Parse([]byte(c[1]))
		if got := string(a.Add(b).Text()); got != c[2] {
			t.Errorf("%s + %s = %s, want %s", c[0], c[1], got, c[2])
		}
	}
	if Max.IsInf() || !Max.Add(Max).IsInf() {
		t.Error("Max is not at the edge of the range")
	}
}

// A counter that has been written can be read again, and no longer drifts.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "1.5", "-inf", "0x.8P-3", "1e4932", "1e4933", "1e-4950", "0e99999999999999999999", "1_0"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		x, ok := Parse(text)
		if !ok || x.IsInf() {
			return
		}
		if again, ok := Parse(x.Text()); !ok || string(again.Text()) != string(x.Text()) {
			t.Errorf("%q prints as %s, which does not read back", text, x.Text())
		}
	})
}
