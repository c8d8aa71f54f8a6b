package zset_test

import (
	"fmt"
	"iter"
	"testing"

	"github.com/rankd/rankd/zset"
)

func text(members iter.Seq2[[]byte, float64]) (s string) {
	for member, score := range members {
		s += fmt.Sprintf("%s%v ", member, score)
	}
	return s
}

func TestClonesRangesAndMerges(t *testing.T) {
	all := new(zset.Set)
	for i, member := range []string{"a", "b", "c", "d"} {
		all.Add([]byte(member), float64(i+1))
	}
	some := all.Clone()
	some.Remove([]byte("d"))
	some.RemoveRange(0, 1)
	inputs := []zset.Input{{Source: all, Weight: 1}, {Source: some, Weight: 10}}

	for _, test := range []struct{ got, want string }{
		{text(some.All()), "b2 c3 "},
		{text(all.Ascend(all.CountBelow(2), all.CountThrough(3))), "b2 c3 "},
		{fmt.Sprint(some.Rank([]byte("c"))), "1 3 true"},
		{fmt.Sprint(some.Score([]byte("d"))), "0 false"},
		{text(zset.Union(zset.Max, inputs...).All()), "a1 d4 b20 c30 "},
		{text(zset.Intersection(zset.Min, inputs...).All()), "b2 c3 "},
		{text(zset.Difference(all, some).All()), "a1 d4 "},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
