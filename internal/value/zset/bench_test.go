package zset

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/rankd/rankd/internal/base/cpucache"
)

const million = 1_000_000

// formatMember overwrites the digits of a 17-byte member.
func formatMember(member []byte, n int) []byte {
	for i := len(member) - 1; member[i] != ':'; i, n = i-1, n/10 {
		member[i] = byte('0' + n%10)
	}
	return member
}

func blankMember() []byte { return []byte("user:000000000000") }

func randomSet(r *rand.Rand, members, scores int) *Set {
	s, member := new(Set), blankMember()
	for _, n := range r.Perm(million)[:members] {
		s.Add(formatMember(member, n), float64(r.IntN(scores)))
	}
	return s
}

// BenchmarkLarge shows what Prefetch is worth to each kind of operation.
func BenchmarkLarge(b *testing.B) {
	increment := func(s *Set, p Probe) {
		s.Update(p.Member, func(old float64, _ bool) (float64, bool) { return old + p.Score, true })
	}
	for _, c := range []struct {
		name   string
		scores int
		intent Intent
		do     func(*Set, Probe)
	}{
		{"score", million, ToScore, func(s *Set, p Probe) { s.Score(p.Member) }},
		{"rank", million, ToRank, func(s *Set, p Probe) { s.Rank(p.Member) }},
		{"increment", million, ToIncrement, increment},
		{"increment-tied", 3, ToIncrement, increment},
	} {
		for _, prefetch := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/prefetch=%v", c.name, prefetch), func(b *testing.B) {
				r := rand.New(rand.NewPCG(1, 1))
				s := randomSet(r, million, c.scores)
				probes := make([]Probe, cpucache.Batch)
				for i := range probes {
					probes[i] = Probe{Member: blankMember(), Intent: c.intent}
				}
				for i := 0; b.Loop(); i = (i + 1) % len(probes) {
					if i == 0 {
						for j := range probes {
							formatMember(probes[j].Member, r.IntN(million))
							probes[j].Score = float64(1 + r.IntN(c.scores))
						}
						if prefetch {
							s.Prefetch(probes)
						}
					}
					c.do(s, probes[i])
				}
			})
		}
	}
}

func BenchmarkUnionOfAWeek(b *testing.B) {
	r := rand.New(rand.NewPCG(2, 2))
	days := make([]Input, 7)
	for i := range days {
		days[i] = Input{randomSet(r, 200_000, million), 1}
	}
	b.ReportAllocs()
	for b.Loop() {
		Union(Sum, days...)
	}
}

func BenchmarkClone(b *testing.B) {
	s := randomSet(rand.New(rand.NewPCG(3, 3)), million, million)
	for b.Loop() {
		s.Clone().Release()
	}
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryFollowsTheMembers(t *testing.T) {
	if testing.Short() {
		t.Skip("large sets")
	}
	const n = 200_000
	r := rand.New(rand.NewPCG(4, 4))
	before := liveBytes()
	s := randomSet(r, n, million)
	check := func(when string, limit int) {
		t.Helper()
		perMember := (liveBytes() - before) / s.Len()
		t.Logf("%s: %d bytes a member", when, perMember)
		if perMember > limit {
			t.Errorf("that is more than %d", limit)
		}
	}
	check("loaded", 50)
	for range 3 * n {
		member, score := s.At(r.IntN(n))
		s.Add(member, score+float64(r.IntN(million)))
	}
	check("updated", 52)
	for s.Len() > n/50 {
		rank := r.IntN(s.Len())
		s.RemoveRange(rank, rank+1)
	}
	check("mostly removed", 90)
	runtime.KeepAlive(s)
}

// BenchmarkBuild is most of what loading a snapshot does.
func BenchmarkBuild(b *testing.B) {
	for _, n := range []int{5, 100, 1000, 200_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			s := randomSet(rand.New(rand.NewPCG(5, 5)), n, million)
			for b.Loop() {
				builder := NewBuilder()
				builder.addRange(s, 0, n)
				builder.Build()
			}
		})
	}
}

func BenchmarkMerges(b *testing.B) {
	for _, n := range []int{10, 1000, 200_000} {
		r, member := rand.New(rand.NewPCG(6, 6)), blankMember()
		first, second := new(Set), new(Set)
		for _, i := range r.Perm(n) {
			first.Add(formatMember(member, i), float64(r.IntN(million)))
			second.Add(formatMember(member, i+n/2), float64(r.IntN(million)))
		}
		for name, merge := range map[string]func(){
			"union":        func() { Union(Sum, Input{first, 1}, Input{second, 1}) },
			"intersection": func() { Intersection(Sum, Input{first, 1}, Input{second, 1}) },
			"difference":   func() { Difference(first, second) },
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					merge()
				}
			})
		}
	}
}
