package upgrade

import (
	"slices"
	"testing"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/test/resptest"
)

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

func newReplayer() (replay func([]byte) error, _ *state.State) {
	s := state.New()
	return New(command.NewTable()).Wrap(s, s.NewLoader()).Replay, s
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
		"an unknown database":  append(slices.Clip(add), encodeRecord(keyspace.Databases, resptest.Words("SADD likes ann"))...),
		"a record cut in half": add[:len(add)/2],
	} {
		replay, s := newReplayer()
		if replay(record) == nil {
			t.Errorf("%s was accepted", name)
		}
		if err := replay(add); err != nil || s.Census().Total() != 1 {
			t.Errorf("after %s, a sound record gives %v and %d keys", name, err, s.Census().Total())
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
		replay, s := newReplayer()
		if err := replay(fill); err != nil {
			t.Fatal(err)
		}
		_ = replay(record)
		s.EachValue(func(_ int, value keyspace.Value) { // which takes every lock
			if _, isBoard := value.(*state.Board); value.Len() == 0 && !isBoard {
				t.Errorf("a %s is empty", value.Type())
			}
		})
	})
}
