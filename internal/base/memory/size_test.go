package memory

import (
	"math"
	"strconv"
	"testing"
)

func FuzzParseSize(f *testing.F) {
	for _, text := range []string{"", "mb", "0", "100MB", "1 gb", "-1", "8589934591gb", "8589934592gb", "99999999999999999999"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		bytes, ok := ParseSize(text)
		if again, _ := ParseSize(strconv.FormatInt(bytes, 10)); bytes < 0 || again != bytes || ok && (text[0] < '0' || text[0] > '9') {
			t.Errorf("%q gives %d, %v", text, bytes, ok)
		}
	})
}

func TestAppendSize(t *testing.T) {
	for bytes, want := range map[uint64]string{0: "0B", 1023: "1023B", 1024: "1.00K", 3 << 19: "1.50M", math.MaxUint64: "16.00E"} {
		if got := string(AppendSize(nil, bytes)); got != want {
			t.Errorf("%d is %s, want %s", bytes, got, want)
		}
	}
}
