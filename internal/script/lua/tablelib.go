package lua

import (
	"strings"
)

var tableFuncs = map[string]Func{
	"concat": join, "insert": insert, "remove": remove, "sort": sort, "maxn": maxKey, "foreach": forEach, "foreachi": forEachItem,
	"getn": func(m *Machine) int { return m.Return(Number(m.tableArg().Len())) },
	"setn": func(m *Machine) int {
		m.tableArg()
		return m.Fail("'setn' is obsolete")
	},
}

func join(m *Machine) int {
	separator, t := m.optionalString(2, ""), m.tableArg()
	first, last := m.optionalShort(3, 1), m.optionalShort(4, t.Len())
	var texts []string
	size := 0
	for i := first; i <= last; i++ {
		text, ok := ToString(t.At(i))
		if !ok {
			m.Fail("invalid value (%s) at index %d in table for 'concat'", TypeOf(t.At(i)), i)
		}
		texts, size = append(texts, text), size+len(text)+len(separator)
		m.Step(1)
	}
	m.Allocate(size)
	return m.Return(String(strings.Join(texts, separator)))
}

func (m *Machine) setAt(t *Table, i int, value Value) {
	m.checkWritable(t)
	m.Step(1)
	t.SetAt(i, value)
}

func insert(m *Machine) int {
	t := m.tableArg()
	position := t.Len() + 1
	switch end := position; m.ArgCount() {
	case 2:
	case 3:
		position = m.shortArg(2)
		for i := end; i > position; i-- {
			m.setAt(t, i, t.At(i-1))
		}
	default:
		m.Fail("wrong number of arguments to 'insert'")
	}
	m.setAt(t, position, m.Arg(m.ArgCount()))
	return 0
}

func remove(m *Machine) int {
	t := m.tableArg()
	last := t.Len()
	position := m.optionalShort(2, last)
	if position < 1 || position > last {
		return 0
	}
	removed := t.At(position)
	for i := position; i < last; i++ {
		m.setAt(t, i, t.At(i+1))
	}
	m.setAt(t, last, Nil)
	return m.Return(removed)
}

func maxKey(m *Machine) int {
	var most Number
	for key := range m.tableArg().All {
		m.Step(1)
		if f, isNumber := key.(Number); isNumber {
			most = max(most, f)
		}
	}
	return m.Return(most)
}

func forEach(m *Machine) int {
	t, visit := m.tableArg(), m.functionArg(2)
	for key, value := range t.All {
		m.Step(1)
		if result := m.Call(visit, key, value); result != Nil {
			return m.Return(result)
		}
	}
	return 0
}

func forEachItem(m *Machine) int {
	t, visit := m.tableArg(), m.functionArg(2)
	for i := range t.Len() {
		m.Step(1)
		if result := m.Call(visit, Number(i+1), t.At(i+1)); result != Nil {
			return m.Return(result)
		}
	}
	return 0
}

// A sorter makes the comparisons and swaps of Lua's quicksort. That is not stable, so any other
// would put tied players in another order.
type sorter struct {
	*Machine
	t     *Table
	order Value
}

func sort(m *Machine) int {
	s := sorter{m, m.tableArg(), m.Arg(2)}
	if s.order != Nil {
		m.functionArg(2)
	}
	s.sort(1, s.t.Len())
	return 0
}

func (s *sorter) precedes(a, b Value) bool {
	s.Step(1)
	if s.order == Nil {
		return s.less(a, b)
	}
	return IsTrue(s.Call(s.order, a, b))
}

func (s *sorter) swap(i, j int) {
	a, b := s.t.At(i), s.t.At(j)
	s.setAt(s.t, i, b)
	s.setAt(s.t, j, a)
}

// arrange puts two items in order, and reports whether they were not.
func (s *sorter) arrange(i, j int) (wereReversed bool) {
	wereReversed = s.precedes(s.t.At(j), s.t.At(i))
	if wereReversed {
		s.swap(i, j)
	}
	return wereReversed
}

func (s *sorter) sort(low, high int) {
	for low < high {
		s.arrange(low, high)
		if high-low == 1 {
			return
		}
		middle := (low + high) / 2
		wasLeast := s.arrange(low, middle)
		if !wasLeast {
			s.arrange(middle, high)
		}
		if high-low == 2 {
			return
		}
		if pivot := s.partition(low, middle, high); pivot-low < high-pivot {
			s.sort(low, pivot-1)
			low = pivot + 1
		} else {
			s.sort(pivot+1, high)
			high = pivot - 1
		}
	}
}

// partition returns where the middle item ends up.
func (s *sorter) partition(low, middle, high int) int {
	pivot := s.t.At(middle)
	s.swap(middle, high-1)
	checkBound := func(isWithin bool) {
		if !isWithin {
			s.Fail("invalid order function for sorting")
		}
	}
	for i, j := low, high-1; ; s.swap(i, j) {
		for i++; s.precedes(s.t.At(i), pivot); i++ {
			checkBound(i <= high)
		}
		for j--; s.precedes(pivot, s.t.At(j)); j-- {
			checkBound(j >= low)
		}
		if j < i {
			s.swap(high-1, i)
			return i
		}
	}
}
