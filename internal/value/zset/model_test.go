package zset

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

// A model is a sorted slice, with a map to find a member's key.
type model struct {
	sorted []*key
	byName map[string]*key
}

func newModel() *model { return &model{byName: map[string]*key{}} }

func (m *model) rank(k *key) int {
	rank, _ := slices.BinarySearchFunc(m.sorted, k, func(a, b *key) int { return compareKeys(*a, *b) })
	return rank
}

func (m *model) put(k key) {
	m.remove(k.name)
	m.sorted = slices.Insert(m.sorted, m.rank(&k), &k)
	m.byName[string(k.name)] = &k
}

func (m *model) remove(name []byte) bool {
	k, found := m.byName[string(name)]
	if found {
		m.removeRange(m.rank(k), m.rank(k)+1)
	}
	return found
}

func (m *model) removeRange(from, to int) {
	for _, k := range m.sorted[from:to] {
		delete(m.byName, string(k.name))
	}
	m.sorted = slices.Delete(m.sorted, from, to)
}

func (m *model) clone() *model {
	c := &model{sorted: slices.Clone(m.sorted), byName: map[string]*key{}}
	for _, k := range m.sorted {
		c.byName[string(k.name)] = k
	}
	return c
}

// checkAll compares a whole set with its model.
func checkAll(t *testing.T, s *Set, m *model) {
	t.Helper()
	checkInvariants(t, s)
	if s.Len() != len(m.sorted) {
		t.Fatalf("Len is %d, want %d", s.Len(), len(m.sorted))
	}
	checkWalk(t, s, m, 0, s.Len(), false)
}

func checkWalk(t *testing.T, s *Set, m *model, from, to int, descending bool) {
	t.Helper()
	want := slices.Clone(m.sorted[from:to])
	walk := s.Ascend(from, to)
	if descending {
		slices.Reverse(want)
		walk = s.Descend(from, to)
	}
	i := 0
	for member, score := range walk {
		if !bytes.Equal(member, want[i].name) || score != want[i].score {
			t.Fatalf("entry %d of [%d, %d) is %q %v, want %v", i, from, to, member, score, *want[i])
		}
		i++
	}
	if i != len(want) {
		t.Fatalf("[%d, %d) has %d entries", from, to, i)
	}
}

// checkReads compares a random sample of each kind of read.
func checkReads(t *testing.T, r *rand.Rand, s *Set, m *model, member []byte, score float64) {
	t.Helper()
	if s.tree() != nil {
		s.large.prefetch([]Probe{{member, score, Intent(r.IntN(4))}})
	}
	want, wantFound := m.byName[string(member)]
	rank, got, found := s.Rank(member)
	var batched [1]float64
	s.Scores([][]byte{member}, batched[:])
	if found != wantFound || math.IsNaN(batched[0]) == found ||
		found && (rank != m.rank(want) || got != want.score || batched[0] != got) {
		t.Fatalf("%q has rank %d and scores %v and %v, found %v; want %v", member, rank, got, batched, found, want)
	}
	below := m.rank(&key{score: score})
	through := m.rank(&key{score: score, tie: math.MaxUint64})
	if s.CountBelow(score) != below || s.CountThrough(score) != through {
		t.Fatalf("score %v has ranks [%d, %d), want [%d, %d)", score, s.CountBelow(score), s.CountThrough(score), below, through)
	}
	if n := s.Len(); n > 0 {
		from := r.IntN(n)
		if member, _ := s.At(from); !bytes.Equal(member, m.sorted[from].name) {
			t.Fatalf("At(%d) is %q, want %q", from, member, m.sorted[from].name)
		}
		checkWalk(t, s, m, from, min(from+r.IntN(100), n), r.IntN(2) == 0)
	}
}

// A workload draws members and scores.
type workload struct {
	name    string
	members int
	score   func(r *rand.Rand, step int) float64
}

var workloads = []workload{
	{"small", 40, func(r *rand.Rand, _ int) float64 { return float64(r.IntN(10)) }},
	{"around the small limit", 250, func(r *rand.Rand, _ int) float64 { return float64(r.IntN(50) - 25) }},
	{"small, with scores of every width", 100, func(r *rand.Rand, step int) float64 {
		return []float64{1, 1.5, 1767225600000, -3, 0.1, 0}[r.IntN(1+step/100%6)] * float64(r.IntN(1<<(step/30%20)))
	}},
	{"distinct scores", 12000, func(r *rand.Rand, _ int) float64 { return r.NormFloat64() }},
	{"heavy ties", 12000, func(r *rand.Rand, _ int) float64 { return math.Floor(r.ExpFloat64()) }},
	{"all equal", 6000, func(*rand.Rand, int) float64 { return 7 }},
	{"rising", 12000, func(_ *rand.Rand, step int) float64 { return float64(step) }},
	{"falling", 12000, func(_ *rand.Rand, step int) float64 { return float64(-step / 3) }},
	{"extremes", 3000, func(r *rand.Rand, _ int) float64 {
		return []float64{math.Inf(-1), -math.MaxFloat64, math.Copysign(0, -1), 0, 5e-324, math.Inf(1)}[r.IntN(6)]
	}},
}

// member formats a number as names of many lengths, with shared prefixes and NULs.
func (w workload) member(r *rand.Rand) []byte {
	n := r.IntN(w.members)
	switch {
	case n < 4:
		return make([]byte, n)
	case n%10 == 0 && w.members > 1000:
		return fmt.Appendf(nil, "%s%d", strings.Repeat("p", n%300), n)
	}
	return fmt.Appendf(nil, "user:%d", n)
}

type clone struct {
	set   *Set
	model *model
}

func TestSetMatchesSortedSlice(t *testing.T) {
	for _, w := range workloads {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			r := seed.Rand(t)
			if testing.Short() {
				w.members = min(w.members, 2000)
			}
			s, m := new(Set), newModel()
			var views []clone
			phase := max(w.members, 500) * 3 / 2
			for step := range 4 * phase {
				member, score := w.member(r), w.score(r, step)
				// The set grows and shrinks in turn.
				if shrinking := step/phase%2 == 1; shrinking == (r.IntN(10) > 0) {
					removeSome(t, r, s, m, member, shrinking)
				} else {
					_, had := m.byName[string(member)]
					if s.large != nil && step%3 == 0 { // true hints, and stale or misleading ones
						s.large.prefetch([]Probe{{member, score, ToSet}, {w.member(r), score, ToSet}, {w.member(r), 0, ToIncrement}})
					}
					if s.Add(member, score) == had {
						t.Fatalf("Add(%q) is wrong about whether it is new", member)
					}
					m.put(key{score: score, name: member})
				}
				if step%8 == 0 {
					checkReads(t, r, s, m, w.member(r), w.score(r, r.IntN(step+1)))
				}
				if step%(phase/6) == 0 {
					checkAll(t, s, m)
					views = append(views, clone{s.Clone(), m.clone()})
					if r.IntN(3) == 0 {
						s, views[len(views)-1].set = views[len(views)-1].set, s
					}
					for len(views) > r.IntN(3) {
						checkAll(t, views[0].set, views[0].model)
						views[0].set.Release()
						views = views[1:]
					}
				}
			}
			checkAll(t, s, m)
		})
	}
}

func removeSome(t *testing.T, r *rand.Rand, s *Set, m *model, member []byte, ranges bool) {
	t.Helper()
	if !ranges || r.IntN(300) > 0 {
		if s.Remove(member) != m.remove(member) {
			t.Fatalf("Remove(%q) is wrong about whether it was there", member)
		}
		return
	}
	from := r.IntN(s.Len()+1) * r.IntN(2)
	to := from + r.IntN((s.Len()-from)>>r.IntN(6)+1)
	s.RemoveRange(from, to)
	m.removeRange(from, to)
}

// Only a tree of three levels splits and merges branches that have branches.
func TestTallTreeGrowsAndShrinks(t *testing.T) {
	if testing.Short() {
		t.Skip("large sets")
	}
	const n = 300_000
	r := rand.New(rand.NewPCG(1, 2)) // fixed, for the height
	s := new(Set)
	for _, i := range r.Perm(n) {
		s.Add(fmt.Appendf(nil, "%07d", i), float64(i/100))
	}
	if height := s.large.branches.At(root).height; height != 3 {
		t.Fatalf("the tree has height %d", height)
	}
	checkInvariants(t, s)
	want := make([]int, n)
	for i := range want {
		want[i] = i
	}
	for round := 0; len(want) > 0; round++ {
		from := r.IntN(len(want))
		to := min(from+1+r.IntN(5000), len(want))
		s.RemoveRange(from, to)
		want = slices.Delete(want, from, to)
		if from < len(want) {
			if rank, _, _ := s.Rank(fmt.Appendf(nil, "%07d", want[from])); rank != from {
				t.Fatalf("member %d has rank %d, want %d", want[from], rank, from)
			}
		}
		if round%30 == 0 {
			checkInvariants(t, s)
		}
	}
	if s.Len() != 0 || s.large != nil {
		t.Fatalf("%d members are left, in %v", s.Len(), s.large)
	}
}

func TestFrozenViewIsReadWhileItsOriginalChanges(t *testing.T) {
	r := seed.Rand(t)
	w := workloads[4]
	s, m := new(Set), newModel()
	for step := range 10_000 {
		k := key{score: w.score(r, step), name: w.member(r)}
		s.Add(k.name, k.score)
		m.put(k)
	}
	view := s.Clone()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for step := range 20_000 {
			s.Add(w.member(r), w.score(r, step))
			s.Remove(w.member(r))
		}
	}()
	checkAll(t, view, m)
	view.Release()
	<-done
	checkInvariants(t, s)
}

func TestCountBelowMember(t *testing.T) {
	for _, n := range []int{0, 50, 5000} {
		for _, slope := range []float64{0, 1} {
			s := new(Set)
			for i := range n {
				s.Add(fmt.Appendf(nil, "%05d", 2*i), slope*float64(i))
			}
			for i := range 2*n + 1 {
				member := fmt.Appendf(nil, "%05d", i)
				below, through := s.CountBelowMember(member), s.CountThroughMember(member)
				if below != (i+1)/2 || through != min(i/2+1, n) {
					t.Fatalf("%s has ranks [%d, %d) among %d even numbers", member, below, through, n)
				}
			}
		}
	}
}

func TestScanVisitsStayingMembersOnce(t *testing.T) {
	s := new(Set)
	const staying = 3000
	for i := range staying {
		s.Add(fmt.Appendf(nil, "stay:%d", i), float64(i))
	}
	visits := map[string]int{}
	for cursor, call := uint32(0), 0; cursor != 0 || call == 0; call++ {
		cursor = s.Scan(cursor, 20, func(member []byte, _ float64) { visits[string(member)]++ })
		for i := range 400 {
			if passing := fmt.Appendf(nil, "pass:%d:%d", call%40, i); call/40%2 == 0 {
				s.Add(passing, 0)
			} else {
				s.Remove(passing)
			}
		}
	}
	for i := range staying {
		if n := visits[fmt.Sprintf("stay:%d", i)]; n != 1 {
			t.Fatalf("member %d was visited %d times", i, n)
		}
	}
}

func TestLensChangesScoresButNotOrder(t *testing.T) {
	for _, n := range []int{100, 5000} {
		s := new(Set)
		for i := range n {
			s.Add(fmt.Append(nil, n-i), float64(i)/10)
		}
		view := s.Through(math.Floor).Clone()
		s.RemoveRange(0, n/4)
		rank := 0
		for member, score := range view.All() {
			byName, _ := view.Score(member)
			if string(member) != fmt.Sprint(n-rank) || score != float64(rank/10) || byName != score {
				t.Fatalf("rank %d is %s with %v and %v", rank, member, score, byName)
			}
			rank++
		}
		if from, to := view.CountBelow(3), view.CountThrough(3); from != 30 || to != 40 || rank != n {
			t.Errorf("score 3 has ranks [%d, %d) of %d", from, to, rank)
		}
	}
}
