package protocol

import (
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

func TestAppendDoubleNotation(t *testing.T) {
	for _, want := range []string{
		"0", "-0", "1", "-42", "inf", "-inf", "nan", "0.5", "1234.5678912345",
		"0.000001", "1e-7", "1.5e-6", "0.001234567891", "1.234567e-4", "5e-324",
		"4611686018427387904", "4611686018427389000", "5e+18", "1e+19", "1e+100",
		"12345678901234560000000", "1.234567890123456e+23", "99999999999999990000000",
		"1.7976931348623157e+308",
	} {
		checkFormat(t, want, want)
	}
}

func TestAppendDoubleMatchesRecordedRedis(t *testing.T) {
	recorded, err := os.ReadFile("testdata/doubles.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(recorded)) {
		if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "#" {
			checkFormat(t, fields[0], fields[1])
		}
	}
}

func checkFormat(t *testing.T, value, want string) {
	t.Helper()
	f, err := strconv.ParseFloat(value, 64)
	if err != nil {
		t.Fatal(err)
	}
	if got := string(AppendDouble(nil, f)); got != want {
		t.Errorf("AppendDouble(%s) = %s, want %s", value, got, want)
	}
}

func TestDoublesRoundTrip(t *testing.T) {
	random := seed.Rand(t)
	for range 20_000 {
		f := math.Float64frombits(random.Uint64())
		text := AppendDouble(nil, f)
		if got, _ := ParseDouble(text); got != f && !math.IsNaN(f) || len(text) > maxDoubleLen {
			t.Fatalf("%v is formatted %s, which reads as %v", f, text, got)
		}
	}
}

func TestParseDoubleAndBound(t *testing.T) {
	const refused = "refused"
	format := func(f float64, ok bool) string {
		if !ok {
			return refused
		}
		return string(AppendDouble(nil, f))
	}
	check := func(in, score, bound string) {
		t.Helper()
		if got := format(ParseDouble([]byte(in))); got != score {
			t.Errorf("ParseDouble(%q) = %s, want %s", in, got, score)
		}
		if got := format(ParseBound([]byte(in))); got != bound {
			t.Errorf("ParseBound(%q) = %s, want %s", in, got, bound)
		}
	}

	for in, want := range map[string]string{
		"000000123456": "123456", "-000": "-0", "+1": "1", ".5": "0.5", "5.": "5",
		"1.0E7": "10000000", "9007199254740993": "9007199254740992",
		"inF": "inf", "+inf": "inf", "-Infinity": "-inf",
		"0x1e": "30", "0X1p4": "16", "-0x1.8": "-1.5", "0x0p-9999": "0",
		"0e-400": "0", "3e-324": "5e-324", "1e-342": "0", "2e308": "inf",
		strings.Repeat("0", 6000) + "1": "1",
	} {
		check(in, want, want)
	}
	check(" 1", refused, "1")
	for in, bound := range map[string]string{
		"": "0", "\t-inf": "-inf", "1\x00x": "1", "\x001": "0",
		"1e309": "inf", "-1e-400": "-0", "1e-343": "0", "1.0e-342": "0", "0x1p-1075": "0",
		"1e99999999999999999999": "inf", strings.Repeat("1", 400): "inf",
	} {
		check(in, refused, bound)
	}
	for _, in := range []string{
		" ", "1 ", "-", "+-1", ".", "1e", "e5", "infin", "nan", "1_0", "0x", "0x1p", "0x_1p1", "0b1", "1,5",
	} {
		check(in, refused, refused)
	}
}

func TestParseInt(t *testing.T) {
	for _, want := range []int64{0, 7, -7, 10, math.MaxInt64, math.MinInt64} {
		if got, ok := ParseInt(strconv.AppendInt(nil, want, 10)); !ok || got != want {
			t.Errorf("ParseInt(%d) = %d, %t", want, got, ok)
		}
	}
	for _, in := range []string{
		"", "-", "+1", "-0", "00", "01", "-01", " 1", "1 ", "1.0",
		"9223372036854775808", "-9223372036854775809", "18446744073709551617",
	} {
		if got, ok := ParseInt([]byte(in)); ok {
			t.Errorf("ParseInt(%q) = %d, want a refusal", in, got)
		}
	}
}

func BenchmarkParseDouble(b *testing.B) {
	for _, text := range []string{"000000123456", "1234.5678"} {
		b.Run(text, func(b *testing.B) {
			b.ReportAllocs()
			in := []byte(text)
			for b.Loop() {
				ParseDouble(in)
			}
		})
	}
}
