package protocol

import (
	"fmt"
	"slices"
	"testing"
)

func TestWriterEncodings(t *testing.T) {
	for _, test := range []struct {
		write        func(*Writer)
		resp2, resp3 string
	}{
		{(*Writer).OK, "+OK\r\n", "+OK\r\n"},
		{(*Writer).Null, "$-1\r\n", "_\r\n"},
		{(*Writer).NullArray, "*-1\r\n", "_\r\n"},
		{func(w *Writer) { w.Simple("PONG") }, "+PONG\r\n", "+PONG\r\n"},
		{func(w *Writer) { w.Error("ERR a\r\nb") }, "-ERR a  b\r\n", "-ERR a  b\r\n"},
		{func(w *Writer) { w.Int(-12) }, ":-12\r\n", ":-12\r\n"},
		{func(w *Writer) { w.Bulk(nil) }, "$0\r\n\r\n", "$0\r\n\r\n"},
		{func(w *Writer) { w.BulkString("a\n") }, "$2\r\na\n\r\n", "$2\r\na\n\r\n"},
		{func(w *Writer) { w.Double(1.5) }, "$3\r\n1.5\r\n", ",1.5\r\n"},
		{func(w *Writer) { w.BulkDouble(-3) }, "$2\r\n-3\r\n", "$2\r\n-3\r\n"},
		{func(w *Writer) { w.Array(12) }, "*12\r\n", "*12\r\n"},
		{func(w *Writer) { w.Map(6) }, "*12\r\n", "%6\r\n"},
		{func(w *Writer) { w.Set(2) }, "*2\r\n", "~2\r\n"},
		{func(w *Writer) { w.Verbatim("hi") }, "$2\r\nhi\r\n", "=6\r\ntxt:hi\r\n"},
		{func(w *Writer) { w.Raw([]byte(":1\r\n")) }, ":1\r\n", ":1\r\n"},
	} {
		for resp3, want := range map[bool]string{false: test.resp2, true: test.resp3} {
			w := Writer{RESP3: resp3}
			test.write(&w)
			if got := string(w.Bytes()); got != want {
				t.Errorf("RESP3=%t: got %q, want %q", resp3, got, want)
			}
		}
	}
}

func TestStreamKeepsItsPlaceAndVersion(t *testing.T) {
	var w Writer
	w.Int(1)
	w.Stream(func(w *Writer, flush func() bool) {
		w.Int(2)
		flush()
		w.Null()
	})
	w.RESP3 = true
	w.Null()
	if !w.Full() {
		t.Error("a Writer with a stream is not Full")
	}
	for range 2 {
		if got, want := string(w.Bytes()), ":1\r\n:2\r\n$-1\r\n_\r\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestResetRunsStreamsOnce(t *testing.T) {
	var w Writer
	var flushes []bool
	w.OK()
	w.Stream(func(_ *Writer, flush func() bool) { flushes = append(flushes, flush()) })
	w.Reset()
	if len(w.Bytes()) != 0 || !slices.Equal(flushes, []bool{false}) {
		t.Errorf("output %q, flushes %v", w.Bytes(), flushes)
	}
}

func TestWriterGivesBackALargeBuffer(t *testing.T) {
	var w Writer
	w.Bulk(make([]byte, maxKeptOutput))
	w.Reset()
	if cap(w.buf) != 0 {
		t.Errorf("kept %d bytes", cap(w.buf))
	}
}

func BenchmarkWriterTop100(b *testing.B) {
	for _, page := range []struct {
		shortest, longest int // of the names
		step              float64
	}{{4, 4, 1237}, {10, 10, 1237}, {17, 17, 1237}, {36, 36, 1237}, {90, 90, 1237}, {3, 24, 1237}, {17, 17, 0.1237}} {
		members, scores := make([][]byte, 100), make([]float64, 100)
		for i := range members {
			members[i], scores[i] = make([]byte, page.shortest+i*i%(1+page.longest-page.shortest)), float64(i)*page.step
		}
		b.Run(fmt.Sprintf("names=%d-%d/step=%v", page.shortest, page.longest, page.step), func(b *testing.B) {
			b.ReportAllocs()
			var w Writer
			for b.Loop() {
				w.Reset()
				w.Array(2 * len(members))
				w.Pairs(members, scores, false)
			}
		})
	}
}
