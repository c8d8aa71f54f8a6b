package codec

import (
	"bytes"
	"errors"
	"math"
	"testing"
)

func FuzzRoundTrip(f *testing.F) {
	f.Add(uint64(0), 0.0, []byte{}, 0)
	f.Add(uint64(math.MaxUint64), math.Copysign(0, -1), []byte("\x00\xff"), 12)
	f.Add(uint64(128), math.Inf(1), make([]byte, 200), 1000)
	f.Fuzz(func(t *testing.T, n uint64, score float64, member []byte, limit int) {
		if math.IsNaN(score) {
			t.Skip()
		}
		const repeats = 5
		var chunks [][]byte
		e := Encoder{Limit: limit, Spill: func(chunk []byte) error {
			chunks = append(chunks, bytes.Clone(chunk))
			return nil
		}}
		for i := 0; i < repeats && e.Break(); i++ {
			e.Uint(n)
			e.Float(score)
			e.Bytes(member)
		}
		d := NewDecoder(append(chunks, e.Buffer)...)
		for i := range repeats {
			if d.Uint() != n || math.Float64bits(d.Float()) != math.Float64bits(score) || !bytes.Equal(d.Bytes(), member) {
				t.Fatalf("repeat %d differs: %v", i, d.Err)
			}
		}
		if d.More() || d.Err != nil {
			t.Errorf("at the end, More is %v and Err is %v", d.More(), d.Err)
		}
	})
}

func TestMalformedInputStopsTheDecoder(t *testing.T) {
	for name, c := range map[string]struct {
		input string
		read  func(*Decoder)
	}{
		"endless number":   {"\x80", func(d *Decoder) { d.Uint() }},
		"oversized number": {"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x7f", func(d *Decoder) { d.Uint() }},
		"number at limit":  {"\x10", func(d *Decoder) { d.Below(16) }},
		"short float":      {"1234567", func(d *Decoder) { d.Float() }},
		"NaN":              {"\xff\xff\xff\xff\xff\xff\xff\xff", func(d *Decoder) { d.Float() }},
		"short string":     {"\x03ab", func(d *Decoder) { d.Bytes() }},
	} {
		d := NewDecoder([]byte(c.input), []byte("\x01next chunk"))
		c.read(d)
		if !errors.Is(d.Err, ErrMalformed) || d.More() || d.Uint() != 0 {
			t.Errorf("%s: the decoder goes on, with error %v", name, d.Err)
		}
	}
}

func TestPlausibleCountsEveryChunk(t *testing.T) {
	d := NewDecoder([]byte("abc"), nil, []byte("de"))
	if few, many := d.Plausible(4), d.Plausible(math.MaxInt); few != 4 || many != 5 {
		t.Errorf("got %d and %d, want 4 and 5", few, many)
	}
}

func TestFailedSpillIsNotRepeated(t *testing.T) {
	failure, spills := errors.New("full"), 0
	e := Encoder{Spill: func([]byte) error {
		spills++
		return failure
	}}
	first, second := e.Break(), e.Break()
	if first || second || spills != 1 || !errors.Is(e.Err, failure) {
		t.Errorf("Break gave %v and %v after %d spills, with error %v", first, second, spills, e.Err)
	}
}

func FuzzPairsAgreeWithFields(f *testing.F) {
	const one = "\x00\x00\x00\x00\x00\x00\xf0\x3f"
	f.Add([]byte("\x01a"+one+"\x00"+one), []byte("\x02bc"+one))
	f.Add([]byte("\x81\x00a"+one+"\x01b"), []byte(one))
	f.Add([]byte("\x01a\xff\xff\xff\xff\xff\xff\xff\xff"), []byte("\x7fa"))
	f.Fuzz(func(t *testing.T, chunk, next []byte) {
		var texts [3][]byte
		var floats [3]float64
		d, fields := NewDecoder(chunk, next), NewDecoder(chunk, next)
		n := d.Pairs(texts[:], floats[:])
		for i := range texts {
			text, float := fields.Bytes(), fields.Float()
			if isWhole := fields.Err == nil; isWhole != (i < n) || isWhole && (!bytes.Equal(text, texts[i]) || float != floats[i]) {
				t.Fatalf("pair %d of %d is %q %v, want %q %v", i, n, texts[i], floats[i], text, float)
			}
		}
		if !errors.Is(d.Err, fields.Err) || d.More() != fields.More() {
			t.Error("the decoders end differently")
		}
	})
}
