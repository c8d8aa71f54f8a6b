package resptest

import (
	"maps"
	"reflect"
	"slices"
	"testing"
)

func TestSeedFixesTheStream(t *testing.T) {
	stream := func(seed uint64) []Command {
		g := NewGenerator(seed, Fractional)
		return append(g.Fill(), g.Batch(1000, Deterministic...)...)
	}
	first := stream(1)
	if !reflect.DeepEqual(first, stream(1)) {
		t.Error("one seed gave two streams")
	}
	if reflect.DeepEqual(first, stream(2)) {
		t.Error("two seeds gave one stream")
	}
}

func TestSyntaxProducesAllItsSentencesAndNoOthers(t *testing.T) {
	for syntax, want := range map[string][]string{
		"A (B | C D)":   {"A B", "A C D"},
		"A [B [C] | D]": {"A", "A B", "A B C", "A D"},
		"(A B)...":      {"A B", "A B A B", "A B A B A B", "A B A B A B A B"},
		"A <db>":        {"A 0", "A 1"},
	} {
		g, produce, seen := NewGenerator(1, Tiny), compile(syntax), map[string]bool{}
		for range 200 {
			seen[produce(g, nil).String()] = true
		}
		if got := slices.Sorted(maps.Keys(seen)); !slices.Equal(got, want) {
			t.Errorf("%s produced %q, want %q", syntax, got, want)
		}
	}
}
