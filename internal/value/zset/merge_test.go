package zset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/test/seed"
)

// modelOf sorts a naive merge's result.
func modelOf(scores map[string]float64) *model {
	m := newModel()
	for name, score := range scores {
		m.sorted = append(m.sorted, &key{score: score, name: []byte(name)})
	}
	slices.SortFunc(m.sorted, func(a, b *key) int { return compareKeys(*a, *b) })
	return m
}

func TestMergesMatchMaps(t *testing.T) {
	folds := map[Aggregate]func(total, score, weight float64) float64{
		Sum:   func(total, score, weight float64) float64 { return total + score*weight },
		Min:   func(total, score, weight float64) float64 { return min(total, score*weight) },
		Max:   func(total, score, weight float64) float64 { return max(total, score*weight) },
		Count: func(total, _, weight float64) float64 { return total + weight },
	}
	starts := map[Aggregate]float64{Min: math.Inf(1), Max: math.Inf(-1)}
	r := seed.Rand(t)
	rounds := 60
	if testing.Short() {
		rounds = 12
	}
	for round := range rounds {
		w := workload{members: []int{20, 300, 6000}[round%3]}
		aggregate, spread := Aggregate(round%4), 1<<r.IntN(20)
		var inputs []Input
		var sources []Source
		union, seen := map[string]float64{}, map[string]int{}
		for range 1 + r.IntN(6) {
			s, weight := new(Set), float64(r.IntN(5)-2)
			for range r.IntN(2*w.members) >> r.IntN(4) {
				s.Add(w.member(r), float64(r.IntN(spread)-spread/4))
			}
			for member, score := range s.All() {
				seen[string(member)]++
				if seen[string(member)] == 1 {
					union[string(member)] = starts[aggregate]
				}
				union[string(member)] = folds[aggregate](union[string(member)], score, weight)
			}
			inputs, sources = append(inputs, Input{s, weight}), append(sources, s)
		}
		common, only := map[string]float64{}, map[string]float64{}
		for member, score := range sources[0].(*Set).All() {
			if seen[string(member)] == len(inputs) {
				common[string(member)] = union[string(member)]
			}
			if seen[string(member)] == 1 {
				only[string(member)] = score
			}
		}
		checkAll(t, Union(aggregate, inputs...), modelOf(union))
		checkAll(t, Intersection(aggregate, inputs...), modelOf(common))
		checkAll(t, Difference(sources[0], sources[1:]...), modelOf(only))
		if got := IntersectionLen(100, inputs...); got != min(len(common), 100) {
			t.Fatalf("IntersectionLen is %d of %d", got, len(common))
		}
	}
}

func TestBuiltSetTakesWrites(t *testing.T) {
	for n, w := range workloads {
		r := rand.New(rand.NewPCG(seed.For(t), uint64(n)))
		scores := map[string]float64{}
		for step := range w.members {
			scores[string(w.member(r))] = w.score(r, step)
		}
		b := NewBuilder()
		m := modelOf(scores).clone()
		input := slices.Clone(m.sorted)
		if n%2 == 1 { // in order up to a point, and one member twice
			late := input[r.IntN(len(input)):]
			r.Shuffle(len(late), func(i, j int) { late[i], late[j] = late[j], late[i] })
			input = append(input, input[0])
		}
		for _, k := range input {
			b.Add(k.name, k.score)
		}
		s := new(b.Build())
		checkAll(t, s, m)
		for name, want := range scores {
			if got, _ := s.Score([]byte(name)); math.Signbit(got) != math.Signbit(want) {
				t.Fatalf("%s: %q has score %v, want %v", w.name, name, got, want)
			}
		}
		for step := range 2000 {
			k := key{score: w.score(r, step), name: w.member(r)}
			s.Add(k.name, k.score)
			m.put(k)
			removeSome(t, r, s, m, w.member(r), true)
		}
		checkAll(t, s, m)
	}
}

func TestBuilderKeepsTheLastScoreOfAMemberThatComesAgainInOrder(t *testing.T) {
	r := seed.Rand(t)
	for _, n := range []int{2, 31, 33, 128, 129, 5000, 30_000} {
		for _, among := range []int{1, n / 2, 20 * n} {
			b, scores := NewBuilder(), map[string]float64{}
			for i := range n {
				member := fmt.Sprint("m", r.IntN(among))
				b.Add([]byte(member), float64(i))
				scores[member] = float64(i)
			}
			checkAll(t, new(b.Build()), modelOf(scores))
		}
	}
}

// Large inputs are swept, and their result is dealt into buckets by score.
func TestLargeUnionIsInOrderWhateverItsScores(t *testing.T) {
	if testing.Short() {
		t.Skip("large sets")
	}
	r := seed.Rand(t)
	for _, w := range workloads[3:] {
		w.members = 2 * dict.PrefetchFrom
		sums, inputs := map[string]float64{}, make([]Input, 2)
		for i := range inputs {
			s := new(Set)
			for step := range w.members {
				s.Add(w.member(r), w.score(r, step))
			}
			for member, score := range s.All() {
				sums[string(member)] = zeroIfNaN(sums[string(member)] + score)
			}
			inputs[i] = Input{s, 1}
		}
		union := Union(Sum, inputs...)
		checkInvariants(t, union)
		for member, want := range sums {
			if got, found := union.Score([]byte(member)); !found || got != want || union.Len() != len(sums) {
				t.Fatalf("%s: %q has %v among %d, want %v among %d", w.name, member, got, union.Len(), want, len(sums))
			}
		}
	}
}
