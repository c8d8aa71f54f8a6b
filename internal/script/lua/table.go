package lua

import (
	"math"
	"math/bits"
	"reflect"

	vm "github.com/yuin/gopher-lua"
)

// A Table places its keys exactly where Lua 5.1 does. The language leaves the order of pairs open,
// and the length of a table with holes, but scripts come to depend on both: cjson.encode must
// spell a member as it did on Redis, or ZREM will not find it.
//
// So it has an array part and a chained scatter table. Both are resized together, and only when a
// new key finds no free node. An empty slot holds Go's nil.
type Table struct {
	Meta       *Table
	IsReadOnly bool

	array    []Value
	nodes    []node // none, or a power of two
	lastFree int    // above which no node is free
}

type node struct {
	key, value Value
	next       *node
}

// NewTable returns a table with room for so many items, and so many other keys.
func NewTable(items, keys int) *Table {
	t := &Table{array: make([]Value, items)}
	t.makeNodes(keys)
	return t
}

// Reset makes it as NewTable does with no other keys, and keeps a little memory.
func (t *Table) Reset(items int) {
	const little = 64
	clear(t.array)
	if items > cap(t.array) || cap(t.array) > little {
		t.array = make([]Value, items)
	}
	*t = Table{array: t.array[:items]}
}

// Type is part of [Value].
func (*Table) Type() vm.LValueType { return vm.LTTable }
func (t *Table) String() string    { return describePointer(t) }

func (t *Table) makeNodes(keys int) {
	t.nodes = nil
	if keys > 0 {
		t.nodes = make([]node, 1<<bits.Len(uint(keys-1)))
	}
	t.lastFree = len(t.nodes)
}

// home returns where a key's chain begins. There must be nodes.
func (t *Table) home(key Value) *node {
	mask := uint32(len(t.nodes) - 1)
	switch key := key.(type) {
	case String:
		hash := uint32(len(key))
		for i := len(key) - 1; i >= 0; i-- {
			hash ^= hash<<5 + hash>>2 + uint32(key[i])
		}
		return &t.nodes[hash&mask]
	case Number:
		if key == 0 { // of either sign
			return &t.nodes[0]
		}
		word := math.Float64bits(float64(key))
		return &t.nodes[(uint32(word)+uint32(word>>32))%(mask|1)]
	case Bool:
		if key {
			return &t.nodes[1&mask]
		}
		return &t.nodes[0]
	case null:
		return &t.nodes[0]
	}
	return &t.nodes[uint32(reflect.ValueOf(key).Pointer())%(mask|1)]
}

func (t *Table) findNode(key Value) *node {
	if len(t.nodes) == 0 {
		return nil
	}
	n := t.home(key)
	for n != nil && n.key != key {
		n = n.next
	}
	return n
}

// maxArray is the largest key that the array part may hold.
const maxArray = 1 << 26

// arrayKey returns 0 for a key that could not be in the array part.
func arrayKey(key Value) int {
	if f, isNumber := key.(Number); isNumber && 1 <= f && f <= math.MaxInt32 && Number(int(f)) == f {
		return int(f)
	}
	return 0
}

func (t *Table) find(key Value) *Value {
	if i := arrayKey(key); 0 < i && i <= len(t.array) {
		return &t.array[i-1]
	}
	if n := t.findNode(key); n != nil {
		return &n.value
	}
	return nil
}

func orNil(slot *Value) Value {
	if slot == nil || *slot == nil {
		return Nil
	}
	return *slot
}

func stored(v Value) Value {
	if v == Nil {
		return nil
	}
	return v
}

// Get uses no metamethod, and nor do the other methods.
func (t *Table) Get(key Value) Value { return orNil(t.find(key)) }

// At is Get for an integer.
func (t *Table) At(i int) Value {
	if 0 < i && i <= len(t.array) {
		return orNil(&t.array[i-1])
	}
	return t.Get(Number(i))
}

// Set takes a key that is neither nil nor NaN.
func (t *Table) Set(key, value Value) { *t.slot(key) = stored(value) }

// SetAt is Set for an integer.
func (t *Table) SetAt(i int, value Value) {
	if 0 < i && i <= len(t.array) {
		t.array[i-1] = stored(value)
	} else {
		t.Set(Number(i), value)
	}
}

// slot makes one if need be.
func (t *Table) slot(key Value) *Value {
	if slot := t.find(key); slot != nil {
		return slot
	}
	n := t.placeFor(key)
	if n == nil {
		t.rehash(key)
		return t.slot(key)
	}
	n.key = key
	return &n.value
}

// placeFor returns an empty node in a new key's chain, or nil. A key that lies in another's home
// gives way to it.
func (t *Table) placeFor(key Value) *node {
	if len(t.nodes) == 0 {
		return nil
	}
	home := t.home(key)
	if home.value == nil {
		return home
	}
	free := t.takeFree()
	if free == nil {
		return nil
	}
	previous := t.home(home.key)
	if previous == home {
		free.next, home.next = home.next, free
		return free
	}
	for previous.next != home {
		previous = previous.next
	}
	previous.next, *free, *home = free, *home, node{}
	return home
}

func (t *Table) takeFree() *node {
	for t.lastFree > 0 {
		t.lastFree--
		if n := &t.nodes[t.lastFree]; n.key == nil {
			return n
		}
	}
	return nil
}

// rehash makes the array part the largest power of two that would be over half full.
func (t *Table) rehash(newKey Value) {
	var upTo [27]int // integer keys, by the power of two that each rounds up to
	total := 0
	count := func(i int) {
		total++
		if 0 < i && i <= maxArray {
			upTo[bits.Len(uint(i-1))]++
		}
	}
	count(arrayKey(newKey))
	for i, value := range t.array {
		if value != nil {
			count(i + 1)
		}
	}
	for _, n := range t.nodes {
		if n.value != nil {
			count(arrayKey(n.key))
		}
	}
	size, inArray, below := 0, 0, 0
	for power, keys := range upTo {
		below += keys
		if keys > 0 && below > 1<<power/2 {
			size, inArray = 1<<power, below
		}
	}
	t.resize(size, total-inArray)
}

func (t *Table) resize(items, keys int) {
	array, nodes := t.array, t.nodes
	if items != len(array) {
		t.array = make([]Value, items)
		copy(t.array, array)
	}
	t.makeNodes(keys)
	for i := items; i < len(array); i++ {
		if array[i] != nil {
			t.SetAt(i+1, array[i])
		}
	}
	for i := len(nodes) - 1; i >= 0; i-- {
		if n := &nodes[i]; n.value != nil {
			t.Set(n.key, n.value)
		}
	}
}

// Len is the operator #: an index that has a value, or 0, such that the next has none.
func (t *Table) Len() int {
	full, empty := 0, len(t.array)
	if empty == 0 || t.array[empty-1] != nil {
		for full, empty = empty, empty+1; len(t.nodes) > 0 && t.At(empty) != Nil; full, empty = empty, 2*empty {
			if 2*empty > math.MaxInt32-2 {
				return t.firstGap() - 1
			}
		}
	}
	for empty-full > 1 {
		if middle := (full + empty) / 2; t.At(middle) == Nil {
			empty = middle
		} else {
			full = middle
		}
	}
	return full
}

func (t *Table) firstGap() int {
	i := 1
	for t.At(i) != Nil {
		i++
	}
	return i
}

// Count returns the number of keys, at a step for each.
func (t *Table) Count() (count int) {
	for range t.All {
		count++
	}
	return count
}

// HasFields is false only if every key is an index.
func (t *Table) HasFields() bool { return len(t.nodes) > 0 }

// All yields each key and its value, in the order of pairs.
func (t *Table) All(yield func(key, value Value) bool) {
	for key, value, at := t.from(0); key != nil; key, value, at = t.from(at + 1) {
		if !yield(key, value) {
			return
		}
	}
}

// from returns the first entry from a position on, and its position. The key is Go's nil at the end.
func (t *Table) from(position int) (key, value Value, _ int) {
	for ; position < len(t.array); position++ {
		if value := t.array[position]; value != nil {
			return Number(position + 1), value, position
		}
	}
	for ; position-len(t.array) < len(t.nodes); position++ {
		if n := &t.nodes[position-len(t.array)]; n.value != nil {
			return n.key, n.value, position
		}
	}
	return nil, nil, position
}

// positionAfter returns -1 for a key that the table lacks.
func (t *Table) positionAfter(key Value) int {
	if i := arrayKey(key); key == Nil || 0 < i && i <= len(t.array) {
		return i
	}
	n := t.findNode(key)
	if n == nil {
		return -1
	}
	offset := reflect.ValueOf(n).Pointer() - reflect.ValueOf(&t.nodes[0]).Pointer()
	return len(t.array) + int(offset/reflect.TypeFor[node]().Size()) + 1
}

// NewRecord returns a table of one field.
func NewRecord(field string, value Value) *Table {
	t := new(Table)
	t.Set(String(field), value)
	return t
}
