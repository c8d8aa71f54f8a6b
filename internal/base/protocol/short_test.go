package protocol

import (
	"bytes"
	"fmt"
	"strconv"
	"testing"
)

func TestShortPathsMatchPlainFormatting(t *testing.T) {
	w := Writer{buf: make([]byte, 0, 1024)}
	expect := func(want string) {
		t.Helper()
		if string(w.Bytes()) != want {
			t.Fatalf("got %q, want %q", w.Bytes(), want)
		}
		w.Reset()
	}
	for n := range 2 * maxShortBulk {
		text := bytes.Repeat([]byte("abcdefghijk"), n)[:n]
		w.Bulk(text)
		w.Pairs([][]byte{text}, []float64{shortNumbers - 1}, false)
		expect(fmt.Sprintf("$%d\r\n%s\r\n$%[1]d\r\n%[2]s\r\n$8\r\n99999999\r\n", n, text))
	}
	// Each half of a number is formatted by itself, and these take every value.
	for half := range 10_001 {
		for _, n := range []int{half, half * 10_000, half*10_000 + 9_999 - half, -half, half << 17} {
			text := strconv.Itoa(n)
			w.RESP3 = false
			w.Double(float64(n))
			w.RESP3 = true
			w.Double(float64(n))
			w.Int(int64(n))
			expect(fmt.Sprintf("$%d\r\n%s\r\n,%[2]s\r\n:%[2]s\r\n", len(text), text))
		}
	}
}
