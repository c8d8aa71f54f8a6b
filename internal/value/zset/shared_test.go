package zset

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

// A sharing is a set of each kind over the same names, and their models.
type sharing struct {
	*testing.T
	r      *rand.Rand
	names  Names
	sets   [CarriedTies + 1]Shared
	models [CarriedTies + 1]*model
	forms  map[string]int // how often each has been checked
}

func (h *sharing) order(ties Ties) Order { return Order{&h.names, ties} }

func TestSharedSetsInEveryForm(t *testing.T) {
	if testing.Short() {
		t.Skip("large sets")
	}
	forms := map[string]int{}
	for _, members := range []int{5, maxCells + 5, Few + 100, 6000} {
		h := &sharing{T: t, r: seed.Rand(t), forms: forms}
		for i := range h.models {
			h.models[i] = newModel()
		}
		h.run(workload{members: members}, 3000+5*members)
	}
	if len(forms) < 3 {
		t.Errorf("not every form was reached: %v", forms)
	}
}

func (h *sharing) run(w workload, steps int) {
	var clone *Set
	var cloned *model
	for step := range steps {
		member, ties := w.member(h.r), Ties(h.r.IntN(len(h.sets)))
		o, s, m := h.order(ties), &h.sets[ties], h.models[ties]
		id, _ := h.names.Add(member)
		switch choice := h.r.IntN(20); {
		case choice < 1+max(0, 40*step/steps-24): // which empties the sets towards the end
			for ties := range h.sets {
				if h.order(Ties(ties)).Delete(&h.sets[ties], id) != h.models[ties].remove(member) {
					h.Fatalf("Delete(%q) is wrong about whether it was there", member)
				}
			}
			h.names.Forget(id)
		default:
			h.put(ties, id, member)
		}
		view := o.View(s, nil)
		if step%16 == 0 {
			checkReads(h.T, h.r, view, m, w.member(h.r), float64(h.r.IntN(6)))
		}
		if step%(steps/100) == 0 {
			h.forms[formOf(s)]++
			checkAll(h.T, view, m)
			if clone != nil {
				checkAll(h.T, clone, cloned)
				clone.Release()
			}
			clone, cloned = view.Clone(), m.clone()
			h.reform(o, s)
		}
	}
}

func formOf(s *Shared) string {
	if s.IsFrozen() {
		return "frozen"
	}
	return fmt.Sprint("tree: ", s.tree() != nil)
}

func (h *sharing) put(ties Ties, id ID, member []byte) {
	o, s := h.order(ties), &h.sets[ties]
	k := key{float64(h.r.IntN(5)), uint64(h.r.IntN(20)), member}
	if h.r.IntN(200) == 0 { // which widens a column
		k.score, k.tie = []float64{-300, 0.5, 1 << 53, -1 << 60, 70_000}[h.r.IntN(5)], h.r.Uint64()>>h.r.IntN(64)
	}
	want := Entry{id, k.score, k.tie}
	o.Put(s, want)
	if ties == NoTies {
		want.Tie = 0
	}
	if got, _ := s.Get(id); got != want {
		h.Fatalf("Get(%q) is %v, want %v", member, got, want)
	}
	if ties != OrderedTies {
		k.tie = 0
	}
	h.models[ties].put(k)
	view := o.View(s, nil)
	if rank, _, _ := view.Rank(member); view.CountBelowEntry(k.score, view.TieAt(rank), member) != rank || s.At(rank) != want {
		h.Fatalf("%q is not found again by its entry", member)
	}
}

// reform may make a set anew, in any of the ways that there are.
func (h *sharing) reform(o Order, s *Shared) {
	entries, freeze := slices.Collect(s.All), h.r.IntN(2) == 0
	switch h.r.IntN(8) {
	case 0:
		h.r.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		*s = o.Build(entries, freeze)
	case 1:
		stale := o.Build([]Entry{}, false)
		for _, e := range entries[:len(entries)/2] {
			o.Put(&stale, Entry{ID: e.ID, Score: 99})
		}
		*s = o.Fold([]*Shared{&stale, s}, func(_, e Entry) Entry { return e }, freeze)
	case 2:
		if s.WorthFreezing() {
			for f, hasEnded := NewFreezer(s), false; !hasEnded; {
				hasEnded = f.Step(s, 100)
			}
		}
	}
}

func TestFreezerGivesUpOnASetThatChanges(t *testing.T) {
	var s Shared
	o := Order{new(Names), OrderedTies}
	for i := range 2 * Few {
		id, _ := o.Names.Add(fmt.Append(nil, i))
		o.Put(&s, Entry{ID: id, Score: float64(i)})
	}
	f := NewFreezer(&s)
	f.Step(&s, 2*Few)
	want := Entry{ID: s.At(0).ID, Score: -1}
	o.Put(&s, want)
	if hasEnded := f.Step(&s, 2*Few); !hasEnded || s.IsFrozen() || s.At(0) != want {
		t.Errorf("ended: %t, frozen: %t, lowest: %v", hasEnded, s.IsFrozen(), s.At(0))
	}
}

func TestPlacesChangeFormWithTheShareOfNames(t *testing.T) {
	h := &sharing{T: t, r: seed.Rand(t)}
	h.models[OrderedTies] = newModel()
	o, s, m := h.order(OrderedTies), &h.sets[OrderedTies], h.models[OrderedTies]
	expect := func(isIndexed bool) {
		t.Helper()
		checkAll(t, o.View(s, nil), m)
		if s.tree().isIndexed != isIndexed {
			t.Fatalf("with %d of %d names, isIndexed is not %v", s.Len(), h.names.Len(), isIndexed)
		}
	}
	const names = 3 * columnFrom
	ids := make([]ID, names)
	for n := range ids {
		ids[n], _ = h.names.Add(fmt.Append(nil, "member ", n))
	}
	put := func(n int) { h.put(OrderedTies, ids[n], fmt.Append(nil, "member ", n)) }
	order := h.r.Perm(names)
	for i, n := range order[:names*3/4] {
		put(n)
		put(order[h.r.IntN(i+1)])
		if i == names/2 {
			expect(true)
		}
	}
	expect(false)
	clone, cloned := o.View(s, nil).Clone(), m.clone()
	for _, n := range order[names/10:] {
		if o.Delete(s, ids[n]) != m.remove(fmt.Append(nil, "member ", n)) {
			t.Fatalf("Delete is wrong about whether member %d was there", n)
		}
	}
	expect(true)
	checkAll(t, clone, cloned)
}
