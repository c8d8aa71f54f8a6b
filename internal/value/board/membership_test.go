package board

import (
	"maps"
	"slices"
	"testing"

	"github.com/rankd/rankd/internal/value/zset"
)

func TestMembershipsAgainstAMap(t *testing.T) {
	const steps = 60_000
	w, m, model := newWorkload(0), makeMemberships(), map[zset.ID]map[zset.ID]bool{}
	for step := range steps {
		member := zset.ID(w.IntN(1 + w.IntN(900)))
		group := zset.ID(w.IntN(1 + 300/int(member+1)))
		switch {
		case model[member][group]:
			m.remove(member, group)
			delete(model[member], group)
		case step < steps/2 || w.IntN(9) == 0:
			m.add(member, group)
			if model[member] == nil {
				model[member] = map[zset.ID]bool{}
			}
			model[member][group] = true
		}
		var got []zset.ID
		m.each(member, func(group zset.ID) { got = append(got, group) })
		slices.Sort(got)
		if want := slices.Sorted(maps.Keys(model[member])); !slices.Equal(got, want) {
			t.Fatalf("at step %d, member %d is in %v, want %v", step, member, got, want)
		}
	}
}
