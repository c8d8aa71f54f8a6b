package payload

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"
)

func threePieces(text string) [][]byte {
	var w Writer
	return [][]byte{w.Append(nil, []byte(text), Continued), w.Append(nil, nil, 0), w.Append(nil, []byte("end"), Last)}
}

func TestPiecesMustBeAllThereAndInOrder(t *testing.T) {
	p, other := threePieces("one"), threePieces("two")
	if chunks, err := Open(p...); err != nil || string(bytes.Join(chunks, nil)) != "oneend" {
		t.Fatalf("got %q and %v", chunks, err)
	}
	for name, test := range map[string]struct {
		pieces [][]byte
		want   error
	}{
		"none":          {nil, ErrIncomplete},
		"cut short":     {p[:2], ErrIncomplete},
		"first lost":    {p[1:], ErrDamaged},
		"middle lost":   {[][]byte{p[0], p[2]}, ErrDamaged},
		"repeated":      {[][]byte{p[0], p[1], p[1], p[2]}, ErrDamaged},
		"mixed":         {[][]byte{p[0], other[1], p[2]}, ErrDamaged},
		"past the last": {append(p, p[2]), ErrDamaged},
		"empty":         {[][]byte{{}}, ErrForeign},
		"Redis's":       {[][]byte{[]byte("\x00\xc0\n\n\x00n\x9fWE\x0e\xaec\xbb")}, ErrRedis},
	} {
		if _, err := Open(test.pieces...); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}

func TestEveryFlippedBitAndEveryCutIsNoticed(t *testing.T) {
	piece := new(Writer).Append(nil, []byte("some data"), Last)
	for bit := range 8 * len(piece) {
		damaged := slices.Clone(piece)
		damaged[bit/8] ^= 1 << (bit % 8)
		for _, bad := range [][]byte{damaged, piece[:bit/8]} {
			if _, err := Open(bad); err == nil {
				t.Fatalf("%q was accepted", bad)
			}
		}
	}
}

func TestAnotherVersionIsNamed(t *testing.T) {
	piece := []byte(magic + "\x63\x01data")
	if _, err := Open(le.AppendUint64(piece, xxh3.Hash(piece))); err == nil || !strings.Contains(err.Error(), "format 99") {
		t.Fatal(err)
	}
}
