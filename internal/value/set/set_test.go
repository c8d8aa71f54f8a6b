package set

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

type model map[string]bool

func expect(t *testing.T, s *Set, want model) {
	t.Helper()
	got, i := model{}, 0
	for member := range s.From(0) {
		if string(s.At(i)) != string(member) || !s.Has(member) {
			t.Fatalf("member %d, %q, is not found again", i, member)
		}
		got[string(member)] = true
		i++
	}
	if i != s.Len() || i != len(want) || !maps.Equal(got, want) {
		t.Fatalf("the set yields %d members and counts %d; want %d, or other ones", i, s.Len(), len(want))
	}
}

func randomMember(r *rand.Rand, among int) []byte {
	n := r.IntN(among)
	if among > 1000 {
		return fmt.Appendf(nil, "%0*d", n%7*50, n)
	}
	return fmt.Append(nil, n)
}

func TestSetMatchesMap(t *testing.T) {
	for _, among := range []int{20, 300, 20_000} {
		if testing.Short() {
			among = min(among, 3000)
		}
		r := rand.New(rand.NewPCG(seed.For(t), uint64(among)))
		s, m := new(Set), model{}
		for phase := range 6 {
			view, viewModel := s.Clone(), maps.Clone(m)
			for range 3 * among {
				member := randomMember(r, among)
				had := m[string(member)]
				if phase%2 == 0 {
					m[string(member)] = true
					if (s.Add(member, member) == 0) != had {
						t.Fatalf("Add(%q) is wrong about whether it is new", member)
					}
				} else {
					delete(m, string(member))
					if s.Remove(member) != had {
						t.Fatalf("Remove(%q) is wrong about whether it was there", member)
					}
				}
			}
			expect(t, s, m)
			expect(t, view, viewModel)
			view.Release()
		}
	}
}

func TestMergesMatchMaps(t *testing.T) {
	r := seed.Rand(t)
	rounds := 60
	if testing.Short() {
		rounds = 12
	}
	for round := range rounds {
		among := []int{20, 300, 3000}[round%3]
		sets, counts := make([]*Set, 1+r.IntN(6)), map[string]int{}
		for i := range sets {
			sets[i] = new(Set)
			for range r.IntN(2*among) >> r.IntN(4) {
				member := randomMember(r, among)
				counts[string(member)] += sets[i].Add(member)
			}
		}
		all, common, only := model{}, model{}, model{}
		for member, n := range counts {
			all[member] = true
			if n == len(sets) {
				common[member] = true
			}
			if n == 1 && sets[0].Has([]byte(member)) {
				only[member] = true
			}
		}
		expect(t, Union(slices.Clone(sets)).Set(), all)
		expect(t, Intersection(slices.Clone(sets)).Set(), common)
		expect(t, Difference(sets).Set(), only)
		if got := IntersectionLen(50, sets); got != min(len(common), 50) {
			t.Fatalf("IntersectionLen is %d of %d", got, len(common))
		}
	}
}
