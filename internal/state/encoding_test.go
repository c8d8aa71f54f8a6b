package state

import (
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/value/board"
)

func FuzzDecodeValue(f *testing.F) {
	const one, infinity = "\x00\x00\x00\x00\x00\x00\xf0\x3f", "\x00\x00\x00\x00\x00\x00\xf0\x7f"
	for _, seed := range []string{
		"\x01\x02\x01a" + one + "\x00" + infinity,
		"\x01\x02\x01a" + one + "\x01a" + infinity,
		"\x01\xfe\xff\xff\xff\x07\x01a" + one + strings.Repeat("\x00", 200),
		"\x02\x02\x01a\x01b",
		"\x02\xfe\xff\xff\xff\x07\x01a",
		"\x02\x00",
		"\x04\x00",
		"\x04\x03\x01a\x02bc",
		"\x04\x01\x02ab",
		"\x04\x05\x01a\x00\x03\x01b",
		"\x04\x02\x00\x03",
		"\x05\x02\x01a\x01b\x01c\x00",
		"\x05\x02\x01a\x01b\x01c",
		"\x7f\x01\x01a",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := BoardDecoder(board.Decode).decodeValue(codec.NewDecoder(data))
		if value == nil {
			if err == nil {
				t.Error("neither a value nor an error")
			}
			return
		}
		// Even part of a value must be fit for a repair to save.
		var e codec.Encoder
		value.Encode(&e)
		again, err := BoardDecoder(board.Decode).decodeValue(codec.NewDecoder(e.Buffer))
		if err != nil || again.Type() != value.Type() || again.Len() != value.Len() {
			t.Errorf("a %s of %d members does not load again: %v", value.Type(), value.Len(), err)
		}
	})
}
