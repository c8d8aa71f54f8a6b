package set

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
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

// A kind of member is a way to write a number below among.
type kind func(n, among int) []byte

func text(n, among int) []byte {
	if among > 1000 {
		return fmt.Appendf(nil, "%0*d", n%7*50, n)
	}
	return fmt.Appendf(nil, "m%d", n)
}

// integer gives numbers of every width and both signs, and the two extremes.
func integer(n, _ int) []byte {
	if n < 2 {
		return fmt.Append(nil, []int64{math.MinInt64, math.MaxInt64}[n])
	}
	return fmt.Append(nil, int64(n-10)<<(n%50))
}

func narrowInteger(n, _ int) []byte { return fmt.Append(nil, n-130) }

// nearlyInteger has a few members that are integers only at first sight.
func nearlyInteger(n, _ int) []byte {
	if others := []string{"-0", "+1", "007", "", "9223372036854775808"}; n < len(others) {
		return []byte(others[n])
	}
	return fmt.Append(nil, n-8)
}

var kinds = []kind{text, integer, narrowInteger, nearlyInteger}

func TestSetMatchesMap(t *testing.T) {
	for i, kind := range kinds {
		t.Run(fmt.Sprint(i), func(t *testing.T) { testSetMatchesMap(t, kind) })
	}
}

func testSetMatchesMap(t *testing.T, kind kind) {
	for _, among := range []int{3, 20, 120, 300, 600, 20_000} {
		if testing.Short() {
			among = min(among, 3000)
		}
		r := rand.New(rand.NewPCG(seed.For(t), uint64(among)))
		s, m := new(Set), model{}
		for phase := range 6 {
			view, viewModel := s.Clone(), maps.Clone(m)
			for range 3 * among {
				member := kind(r.IntN(among), among)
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
			kind := kinds[(round+r.IntN(8)/7)%len(kinds)]
			members, distinct := make([][]byte, r.IntN(2*among)>>r.IntN(4)), model{}
			for j := range members {
				members[j] = kind(r.IntN(among), among)
				distinct[string(members[j])] = true
			}
			for batch := range slices.Chunk(members, 1+r.IntN(2*among)) {
				sets[i].Add(batch...)
			}
			expect(t, sets[i], distinct)
			for member := range distinct {
				counts[member]++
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

func TestIntegersAreSortedAndNarrow(t *testing.T) {
	s := new(Set)
	for _, member := range strings.Fields("70000 -5 300 8388607 1") {
		s.Add([]byte(member))
	}
	if got := fmt.Sprintf("%s", slices.Collect(s.From(0))); got != "[-5 1 300 70000 8388607]" || s.Size() != 16 {
		t.Errorf("the set is %s, in %d bytes", got, s.Size())
	}
}

// BenchmarkHas looks in small sets of each form, and reports their size.
func BenchmarkHas(b *testing.B) {
	for _, format := range []string{"%d", "user:%d"} {
		for _, n := range []int{5, 100, 500} {
			b.Run(fmt.Sprintf("%d of "+format, n, 0), func(b *testing.B) {
				s, members := new(Set), make([][]byte, n)
				for i := range members {
					members[i] = fmt.Appendf(nil, format, rand.IntN(100_000_000))
					s.Add(members[i])
				}
				for b.Loop() {
					s.Has(members[rand.IntN(n)])
				}
				b.ReportMetric(float64(s.Size())/float64(n), "B/member")
			})
		}
	}
}
