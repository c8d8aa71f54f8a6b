package dict

import (
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/test/seed"
)

type model map[string]bool

func expect(t *testing.T, d *Dict, want model) {
	t.Helper()
	got := model{}
	for id := range d.From(0) {
		got[string(d.Name(id))] = true
		if found, ok := d.Find(d.Name(id)); !ok || found != id {
			t.Fatalf("%q has the ID %d, but is found as %d, %v", d.Name(id), id, found, ok)
		}
	}
	if !maps.Equal(got, want) || d.Len() != len(want) {
		t.Fatalf("has %d names and a length of %d, want %d", len(got), d.Len(), len(want))
	}
}

// A batch keeps pointers to buckets, which a rebuild or a copy on write moves.
func TestBatchesMatchAMapWhileClonesComeAndGo(t *testing.T) {
	if testing.Short() {
		t.Skip("large dictionaries")
	}
	r := seed.Rand(t)
	d, m := Make(), model{}
	clone, cloned := d.Clone(), model{}
	for round := range 1500 {
		names := make([][]byte, 1+r.IntN(cpucache.Batch))
		for i := range names {
			n := r.IntN(20 + 20*round)
			names[i] = []byte(strings.Repeat("x", n%4*n%300) + strconv.Itoa(n))
		}
		var b Batch
		for i, id := range d.FindAll(&b, names) {
			if (id != None) != m[string(names[i])] || id != None && string(d.Name(id)) != string(names[i]) {
				t.Fatalf("round %d: %q is found as %d", round, names[i], id)
			}
		}

		d.Guess(&b, names)
		for i, name := range names {
			if r.IntN(400) == 0 {
				expect(t, &clone, cloned)
				clone.Release()
				cloned = model{}
			}
			if _, added := d.AddGuessed(&b, i, name); added == m[string(name)] {
				t.Fatalf("round %d: wrong about whether %q is new", round, name)
			}
			m[string(name)] = true
		}

		gone := d.At(r.IntN(d.Len()))
		delete(m, string(d.Name(gone)))
		d.Remove(gone)
		if round%25 == 0 {
			expect(t, &d, m)
			clone.Release()
			clone, cloned = d.Clone(), maps.Clone(m)
		}
	}
	expect(t, &d, m)
}
