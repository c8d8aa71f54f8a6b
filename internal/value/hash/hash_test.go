package hash

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/test/seed"
)

// A pair is a hash and the map that it should equal.
type pair struct {
	hash  Hash
	model map[string]string
	order []string // of insertion, kept while the hash is small
}

func (p *pair) set(t *testing.T, field, value string) {
	_, had := p.model[field]
	if added := p.hash.Set([]byte(field), []byte(value)); added == had {
		t.Fatalf("setting %q: added is %v", field, added)
	}
	p.model[field] = value
	if !had && p.hash.IsSmall() {
		p.order = append(p.order, field)
	}
}

func (p *pair) remove(t *testing.T, field string) {
	if _, had := p.model[field]; p.hash.Remove([]byte(field)) != had {
		t.Fatalf("removing %q: want %v", field, had)
	}
	delete(p.model, field)
	p.order = slices.DeleteFunc(p.order, func(f string) bool { return f == field })
}

func (p *pair) check(t *testing.T) {
	t.Helper()
	var order []string
	listed, scanned := map[string]string{}, map[string]string{}
	for field, value := range p.hash.From(0) {
		p.hash.Prefetch([][]byte{field, []byte("absent")})
		atField, _ := p.hash.At(len(order))
		if got, found := p.hash.Get(field); !found || string(got) != string(value) || string(atField) != string(field) {
			t.Fatalf("Get, At and From disagree on %q", field)
		}
		order, listed[string(field)] = append(order, string(field)), string(value)
	}
	visit := func(field, value []byte) { scanned[string(field)] = string(value) }
	for cursor := p.hash.Scan(0, 50, visit); cursor != 0; {
		cursor = p.hash.Scan(cursor, 50, visit)
	}
	if p.hash.Len() != len(p.model) || !maps.Equal(listed, p.model) || !maps.Equal(scanned, p.model) {
		t.Fatalf("Len is %d, %d were listed and %d scanned, and they differ from the model's %d", p.hash.Len(), len(listed), len(scanned), len(p.model))
	}
	if p.hash.IsSmall() && !slices.Equal(order, p.order) {
		t.Fatalf("the order is %q, want %q", order, p.order)
	}
}

func TestHashAndItsClonesFollowAModel(t *testing.T) {
	for _, c := range []struct{ fields, longest int }{{6, 64}, {500, 64}, {700, 10}, {8, 300}, {4000, 20}, {4000, 400}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			if testing.Short() && c.fields > 1000 {
				t.Skip("a large hash")
			}
			r := rand.New(rand.NewPCG(seed.For(t), uint64(c.fields)))
			family := []*pair{{model: map[string]string{}}}
			for round := range 12 {
				p, removals := family[r.IntN(len(family))], []int{1, 1, 4, 9}[round%4]
				for range 3 * max(c.fields, 100) {
					n := r.IntN(c.fields)
					if field := strings.Repeat(fmt.Sprint(n), n%3+1); r.IntN(10) < removals {
						p.remove(t, field)
					} else {
						p.set(t, field, strings.Repeat(fmt.Sprint(r.Uint32()), c.longest)[:r.IntN(c.longest+1)])
					}
				}
				if len(family) < 3 {
					family = append(family, &pair{p.hash.Clone(), maps.Clone(p.model), slices.Clone(p.order)})
				}
				for _, p := range family {
					p.check(t)
				}
			}
		})
	}
}

func TestSetAllIsSetInALoop(t *testing.T) {
	r := seed.Rand(t)
	for _, c := range []struct{ fields, longest int }{{20, 64}, {500, 64}, {100_000, 10}, {5000, 65}, {100_000, 300}} {
		var all, each Hash
		for range 40 {
			var pairs [][]byte
			want := 0
			for range r.IntN(1 + c.fields/50 + 20) {
				field, value := fmt.Append(nil, r.IntN(c.fields)), make([]byte, r.IntN(c.longest+1))
				pairs = append(pairs, field, value)
				if each.Set(field, value) {
					want++
				}
			}
			if added := all.SetAll(pairs); added != want || !bytes.Equal(all.small, each.small) {
				t.Fatalf("%v: added %d fields, want %d; or the lists differ", c, added, want)
			}
		}
		for field, want := range each.From(0) {
			if got, found := all.Get(field); !found || !bytes.Equal(got, want) {
				t.Fatalf("%v: %q has %q, want %q", c, field, got, want)
			}
		}
	}
}

func TestMemoryFollowsTheContents(t *testing.T) {
	const fields = 50_000
	var h Hash
	field := func(i int) []byte { return fmt.Appendf(nil, "user:%06d", i) }
	for i := range fields {
		h.Set(field(i), []byte("12345678"))
	}
	full := h.Size()
	if full > 55*fields {
		t.Errorf("a field takes %d bytes", full/fields)
	}
	for i := range fields - 100 {
		h.Remove(field(i))
	}
	if h.Size() > full/20 {
		t.Errorf("100 fields keep %d of the %d bytes that all took", h.Size(), full)
	}
}

// BenchmarkGet looks up a batch of random fields, with and without prefetching it.
func BenchmarkGet(b *testing.B) {
	const fields = 2_000_000
	var h Hash
	batch := make([][]byte, cpucache.Batch)
	for i := range int64(fields) {
		batch[0] = strconv.AppendInt(batch[0][:0], i, 10)
		h.Set(batch[0], batch[0])
	}
	for _, prefetched := range []bool{false, true} {
		b.Run(fmt.Sprint("prefetched=", prefetched), func(b *testing.B) {
			for b.Loop() {
				for i := range batch {
					batch[i] = strconv.AppendInt(batch[i][:0], rand.Int64N(fields), 10)
				}
				if prefetched {
					h.Prefetch(batch)
				}
				for _, field := range batch {
					if value, _ := h.Get(field); string(value) != string(field) {
						b.Fatalf("%s holds %s", field, value)
					}
				}
			}
		})
	}
}
