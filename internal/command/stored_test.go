package command

import (
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/test/resptest"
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
		value, err := Interpreter{}.DecodeValue(codec.NewDecoder(data))
		if value == nil {
			if err == nil {
				t.Error("neither a value nor an error")
			}
			return
		}
		// Even part of a value must be fit for a repair to save.
		var e codec.Encoder
		value.Encode(&e)
		again, err := Interpreter{}.DecodeValue(codec.NewDecoder(e.Buffer))
		if err != nil || again.Type() != value.Type() || again.Len() != value.Len() {
			t.Errorf("a %s of %d members does not load again: %v", value.Type(), value.Len(), err)
		}
	})
}

func encodeRecord(db uint64, commands ...resptest.Command) []byte {
	var e codec.Encoder
	for _, command := range commands {
		e.Uint(db)
		e.Uint(uint64(len(command)))
		for _, arg := range command {
			e.Bytes([]byte(arg))
		}
	}
	return e.Buffer
}

func newReplayer() (replay func([]byte) error, tx *keyspace.Tx) {
	tx = keyspace.NewStore().NewTx(func() int64 { return 0 })
	return Interpreter{}.Replayer(tx), tx
}

func TestReplayRefusesWhatNoServerLogs(t *testing.T) {
	add := encodeRecord(0, resptest.Words("SADD likes ann"))
	for name, record := range map[string][]byte{
		"an unknown command":   encodeRecord(0, resptest.Words("FROB likes")),
		"a read":               encodeRecord(0, resptest.Words("SCARD likes")),
		"a server command":     encodeRecord(0, resptest.Words("SHUTDOWN")),
		"too few arguments":    encodeRecord(0, resptest.Words("SADD likes")),
		"no arguments":         encodeRecord(0, nil),
		"a write that fails":   encodeRecord(0, resptest.Words("RENAME missing other")),
		"an unknown database":  encodeRecord(keyspace.Databases, resptest.Words("SADD likes ann")),
		"a record cut in half": add[:len(add)/2],
	} {
		replay, tx := newReplayer()
		if replay(record) == nil {
			t.Errorf("%s was accepted", name)
		}
		if err := replay(add); err != nil || tx.Census().Total() != 1 {
			t.Errorf("after %s, a sound record gives %v and %d keys", name, err, tx.Census().Total())
		}
	}
}

// Whatever a record holds, replay ends, and leaves no lock held and no empty key.
func FuzzReplay(f *testing.F) {
	g := resptest.NewGenerator(1, resptest.Tiny)
	for n := range uint64(200) {
		f.Add(encodeRecord(n%2, g.Next(append(resptest.Deterministic, resptest.Blocking, resptest.Sampling)...)))
	}
	fill := encodeRecord(0, g.Fill()...)
	f.Fuzz(func(t *testing.T, record []byte) {
		replay, tx := newReplayer()
		if err := replay(fill); err != nil {
			t.Fatal(err)
		}
		_ = replay(record)
		tx.Census() // takes each lock
		tx.LockAll()
		defer tx.Unlock()
		for tx.DB = range keyspace.Databases {
			for key := range tx.Keys {
				if tx.Get(key).Len() == 0 {
					t.Errorf("key %q is empty", key)
				}
			}
		}
	})
}
