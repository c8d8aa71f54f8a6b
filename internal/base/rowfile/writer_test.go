package rowfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

var allFormats = []string{formatCSV, formatTSV, formatJSONL}

func write(t testing.TB, format string, notes Notes, entries ...Row) []byte {
	t.Helper()
	var file bytes.Buffer
	w := NewWriter(&file, format, notes)
	for i, e := range entries {
		if err := w.Write(i+1, e.Member, e.Score, e.Meta, e.Detail); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestWriterOutput(t *testing.T) {
	entries := []Row{
		{Member: []byte("Zoë"), Score: math.Inf(1), Meta: []byte(`{"a":1}`)},
		{Member: []byte("=SUM(A1)"), Score: 1.234},
		{Member: []byte("\xff5%"), Score: -2, Meta: []byte("a\n")},
	}
	for format, want := range map[string]string{
		formatCSV: `rank,member,score,meta,escaped
1,Zoë,inf,"{""a"":1}",
2,'=SUM(A1),1.234,,member
3,'%FF5%25,-2,'a%0A,member meta
`,
		formatJSONL: `{"rank":1,"member":"Zoë","score":"inf","meta":"{\"a\":1}"}
{"rank":2,"member":"=SUM(A1)","score":1.234,"meta":null}
{"rank":3,"member":"'%FF5%25","score":-2,"meta":"a\n","escaped":"member"}
`,
	} {
		if got := write(t, format, WithMeta, entries...); string(got) != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
	if got := write(t, formatTSV, NoNotes); string(got) != "rank\tmember\tscore\tescaped\n" {
		t.Errorf("an empty ranking is %q", got)
	}
}

func TestWriterRefusals(t *testing.T) {
	if w := NewWriter(io.Discard, "xlsx", NoNotes); w.Write(1, nil, 1, nil, nil) == nil || w.Flush() == nil {
		t.Error("an unknown format was taken")
	}
	if NewWriter(io.Discard, formatCSV, NoNotes).Write(1, nil, math.NaN(), nil, nil) == nil {
		t.Error("NaN was taken")
	}
}

func checkRoundTrip(t *testing.T, entries ...Row) {
	t.Helper()
	for _, format := range allFormats {
		file := write(t, format, WithMetaAndDetail, entries...)
		r, err := NewReader("f", bytes.NewReader(file), Options{Events: true, Detail: "detail"})
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range entries {
			got, err := r.Read()
			if err != nil || !r.IsExport() || !bytes.Equal(got.Member, want.Member) || !bytes.Equal(got.Meta, want.Meta) ||
				!bytes.Equal(got.Detail, want.Detail) || math.Float64bits(got.Score) != math.Float64bits(want.Score) {
				t.Fatalf("%s: got %+v, %v, want %+v", format, got, err, want)
			}
		}
		if _, err := r.Read(); !errors.Is(err, io.EOF) {
			t.Fatalf("%s ends with %v", format, err)
		}
		if format == formatCSV {
			checkNoFormula(t, file)
		}
	}
}

// checkNoFormula reads an export with encoding/csv, and as a spreadsheet that splits at semicolons.
func checkNoFormula(t *testing.T, file []byte) {
	t.Helper()
	records, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		for cell := range strings.SplitSeq(record[1]+";"+record[3]+";"+record[4], ";") {
			cell = strings.TrimLeft(cell, " \t\r\n")
			if strings.IndexAny(cell, "=+-@") == 0 {
				t.Fatalf("a spreadsheet would run %q", record)
			}
		}
	}
}

func TestRoundTrip(t *testing.T) {
	random := seed.Rand(t)
	pieces := append(strings.Split("a7'\"=+-@%,;| \t\r\n\x00\\{é＝\u00a0\u0085\uFEFF\uFFFD", ""), "\xff", "\xc3", "%41", "member", "Total", `\ud800`)
	text := func() (b []byte) {
		for range random.IntN(5) {
			b = append(b, pieces[random.IntN(len(pieces))]...)
		}
		return b
	}
	scores := []float64{1.234, 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.MaxFloat64, 5e-324, 1 << 53, 1 << 63, 1e19}
	for len(scores) < 20_000 {
		if score := math.Float64frombits(random.Uint64()); !math.IsNaN(score) {
			scores = append(scores, score, float64(random.IntN(2e6)-1e6)/1000)
		}
	}
	var entries []Row
	for _, score := range scores {
		entries = append(entries, Row{Member: text(), Score: score, Meta: text(), Detail: text()})
	}
	checkRoundTrip(t, entries...)
}

func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte("=a\r\n"), 1.234, []byte("'\xff"))
	f.Fuzz(func(t *testing.T, member []byte, score float64, meta []byte) {
		if !math.IsNaN(score) {
			checkRoundTrip(t, Row{Member: member, Score: score, Meta: meta})
		}
	})
}

func TestExportsAreNotTakenForSpreadsheetDamage(t *testing.T) {
	checkRoundTrip(t,
		Row{Member: []byte("7.65612E+16"), Score: 12.125, Meta: []byte("NULL"), Detail: []byte("null")},
		Row{Member: []byte(dumpedNull), Score: 950, Meta: []byte(dumpedNull)},
		Row{Member: []byte("Total"), Score: 962.125},
	)
}
