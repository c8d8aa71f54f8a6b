package command

import (
	"bytes"
	"testing"
)

func TestEveryRowIsFoundInAnyCase(t *testing.T) {
	for name, s := range table {
		if named([]byte(name)) != s || named(bytes.ToUpper([]byte(name))) != s || named([]byte(name+"\x00")) != nil {
			t.Errorf("%s is not found by its name alone", name)
		}
	}
}

func BenchmarkLookUp(b *testing.B) {
	name := []byte("ZINCRBY")
	b.Run("by shape", func(b *testing.B) {
		for b.Loop() {
			commandNamed(name)
		}
	})
	b.Run("by map", func(b *testing.B) {
		for b.Loop() {
			var folded [32]byte
			for i, c := range name {
				folded[i] = lower(c)
			}
			if table[string(folded[:len(name)])] == nil {
				b.Fatal("not found")
			}
		}
	})
}
