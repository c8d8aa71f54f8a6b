package state

import (
	"testing"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/payload"
	"github.com/rankd/rankd/internal/keyspace"
)

// The input is both a payload, and the contents of one whose checksum is right. Package board goes on to use what it accepts.
func FuzzRestore(f *testing.F) {
	s, _ := applyAll(f, sampleRecords(f))
	s.EachValue(func(_ int, value keyspace.Value) {
		var e codec.Encoder
		value.Encode(&e)
		f.Add(e.Buffer)
		f.Add(new(payload.Writer).Append(nil, e.Buffer, payload.Last))
	})
	f.Fuzz(func(t *testing.T, data []byte) {
		chunks, err := payload.Open(data)
		if err != nil {
			chunks = [][]byte{data}
		}
		value, err := DecodeUntrusted(chunks)
		if err != nil {
			return
		}
		dumped, err := Dump(value, MaxString)
		if err == nil {
			chunks, err = payload.Open(dumped)
		}
		if err != nil {
			t.Fatal(err)
		}
		again, err := decodeWhole(chunks...)
		if err != nil {
			t.Fatalf("what was accepted cannot be loaded again: %v", err)
		}
		if at := s.TimeAt(0); DigestAt(again, at) != DigestAt(value, at) {
			t.Error("what was accepted changes when it is loaded again")
		}
	})
}
