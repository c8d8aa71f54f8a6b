package boardtest

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
)

// A group is one value of a dimension. The zero group stands for the whole board.
type group struct{ dimension, name string }

func (b bucket) in(g group) bucket {
	b.group = g
	return b
}

func (b bucket) whole() bucket { return b.in(group{}) }

func (d *definition) knows(g group) bool {
	return g == group{} || g.dimension == leagueDimension || slices.Contains(d.dimensions, g.dimension)
}

// shares lists the groups' buckets within a whole one, in byte order.
func (m *model) shares(whole bucket) []bucket {
	return m.sharesWhere(whole, func(bucket, map[string][]event) bool { return true })
}

// holders lists the shares of one dimension that have the member.
func (m *model) holders(whole bucket, dimension, member string) []bucket {
	return m.sharesWhere(whole, func(b bucket, histories map[string][]event) bool {
		return b.group.dimension == dimension && histories[member] != nil
	})
}

func (m *model) sharesWhere(whole bucket, passes func(bucket, map[string][]event) bool) []bucket {
	var list []bucket
	for b, histories := range m.histories {
		if b.index == whole.index && b != whole && b.whole() == whole && passes(b, histories) {
			list = append(list, b)
		}
	}
	slices.SortFunc(list, func(a, b bucket) int { return a.group.compare(b.group) })
	return list
}

func (g group) compare(o group) int {
	return cmp.Or(strings.Compare(g.dimension, o.dimension), strings.Compare(g.name, o.name))
}

// groupsIn lists the groups of a dimension that any of the buckets has, in byte order.
func (m *model) groupsIn(dimension string, buckets []bucket) []group {
	var list []group
	among := setOf(buckets)
	for b := range m.histories {
		if b.group.dimension == dimension && among[b.whole()] {
			list = append(list, b.group)
		}
	}
	slices.SortFunc(list, group.compare)
	return slices.Compact(list)
}

func sharesOf(g group, buckets []bucket) []bucket {
	list := make([]bucket, len(buckets))
	for i, b := range buckets {
		list[i] = b.in(g)
	}
	return list
}

// byName is Redis's order, from the highest score.
var byName = rules{order: "desc", ties: "member"}

// sums ranks the groups of a dimension.
func (m *model) sums(dimension string, buckets []bucket) []event {
	const everyBitOfADouble = 2200
	var sums []event
	for _, g := range m.groupsIn(dimension, buckets) {
		members, exact := m.ranking(sharesOf(g, buckets)...), new(big.Float).SetPrec(everyBitOfADouble)
		for _, e := range members {
			exact.Add(exact, big.NewFloat(e.value))
		}
		if rounded, _ := exact.Float64(); len(members) > 0 {
			sums = append(sums, event{member: g.name, value: rounded})
		}
	}
	slices.SortFunc(sums, byName.compare)
	return sums
}

// move is RANK.MOVE. It reports whether any entry moved.
func (m *model) move(member string, to group) bool {
	moved := false
	for _, whole := range slices.DeleteFunc(m.buckets(), m.isFinal) {
		var parts []event
		for _, b := range m.holders(whole, to.dimension, member) {
			moved, parts = moved || b.group != to, append(parts, m.standing(b, member))
			delete(m.histories[b], member)
			m.moveMarks(member, b, whole.in(to))
		}
		for _, part := range parts {
			m.record(whole.in(to), part)
		}
	}
	return moved
}

func (m *model) moveMarks(member string, from, to bucket) {
	for _, mark := range m.marksOf(member) {
		if mark.in[from] {
			delete(mark.in, from)
			mark.in[to] = true
		}
	}
}
