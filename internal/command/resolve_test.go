package command

import (
	"bytes"
	"testing"
)

func TestEveryRowIsFoundInAnyCase(t *testing.T) {
	table := NewTable()
	for _, s := range table.Rows {
		if name := s.Name; table.Named([]byte(name)) != s || table.Named(bytes.ToUpper([]byte(name))) != s || table.Named([]byte(name+"\x00")) != nil {
			t.Errorf("%s is not found by its name alone", s.Name)
		}
	}
}

func BenchmarkLookUp(b *testing.B) {
	name, table, byName := []byte("ZINCRBY"), NewTable(), map[string]*Spec{}
	for _, s := range table.Rows {
		byName[s.Name] = s
	}
	b.Run("by shape", func(b *testing.B) {
		for b.Loop() {
			table.commandNamed(name)
		}
	})
	b.Run("by map", func(b *testing.B) {
		for b.Loop() {
			var folded [32]byte
			for i, c := range name {
				folded[i] = lower(c)
			}
			if byName[string(folded[:len(name)])] == nil {
				b.Fatal("not found")
			}
		}
	})
}
