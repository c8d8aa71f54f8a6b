package rowfile

import (
	"fmt"
	"io"
	"testing"
)

// samples are the header and the pattern of a row, for files that should be read with no allocation.
var samples = []struct{ name, header, row string }{
	{"csv", "member,score\n", "player:%07d,%d\n"},
	{"fractions", "member;score\n", "player:%07d;%d,25\n"},
	{"events", "member,score,time,id\n", "player:%07d,%d,2027-01-02 15:04:05+08,e%[1]d\n"},
	{"jsonl", "", `{"member":"player:%07d","score":%d}` + "\n"},
	{"array", "[", `{"member":"player:%07d","score":%d},`},
}

// A loop is an endless file.
type loop struct{ rest, body []byte }

func (l *loop) Read(p []byte) (int, error) {
	if len(l.rest) == 0 {
		l.rest = l.body
	}
	n := copy(p, l.rest)
	l.rest = l.rest[n:]
	return n, nil
}

// endless returns a function that reads one more row of a sample.
func endless(tb testing.TB, header, row string) func() {
	file := &loop{rest: []byte(header)}
	for i := range 10_000 {
		file.body = fmt.Appendf(file.body, row, i, i*7919%1_000_000)
	}
	r, err := NewReader("f", file, Options{Events: true})
	if err != nil {
		tb.Fatal(err)
	}
	return func() {
		if _, err := r.Read(); err != nil {
			tb.Fatal(err)
		}
	}
}

func TestCleanRowsAllocateNothing(t *testing.T) {
	for _, s := range samples {
		if n := testing.AllocsPerRun(5000, endless(t, s.header, s.row)); n > 0 {
			t.Errorf("%s: %v allocations for each row", s.name, n)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, s := range samples {
		b.Run(s.name, func(b *testing.B) {
			read := endless(b, s.header, s.row)
			b.ReportAllocs()
			for b.Loop() {
				read()
			}
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, format := range allFormats {
		b.Run(format, func(b *testing.B) {
			w, member := NewWriter(io.Discard, format, NoNotes), []byte("player:0012345")
			b.ReportAllocs()
			for rank := 1; b.Loop(); rank++ {
				if err := w.Write(rank, member, float64(rank%1_000_000), nil, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
