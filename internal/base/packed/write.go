package packed

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Make returns a list of some names, each with its number, in one allocation and one pass.
// It fails if they are beyond the limits, or if a name comes twice.
func Make(names [][]byte, numbers []uint64) (_ List, ok bool) {
	if len(names) == 0 || len(names) > MaxEntries {
		return List{}, len(names) == 0
	}
	size, longest := 0, 0
	for _, name := range names {
		size, longest = size+len(name), max(longest, len(name))
	}
	if longest > MaxName {
		return List{}, false
	}
	numbers = numbers[:len(names)]
	h := header{layout: layoutOf(numbers), len: uint8(len(names))}
	tags, sizes, offset := h.starts()
	b := newBody(offset + size + len(names)*h.layout.width())
	b.header().layout, b.header().len = h.layout, h.len
	binary.BigEndian.PutUint64(b[headerSize:], numbers[0]) // all but the prefix is overwritten

	var seen Filter
	format := b.numbers()
	for i, name := range names {
		hash := hashOf(name)
		if !seen.addHash(hash) && hasName(names[:i], b[tags:], name, tagOf(hash)) {
			return List{}, false
		}
		b[tags+i], b[sizes+i] = tagOf(hash), byte(format.width+len(name))
		format.putWord(b[offset:], numbers[i])
		offset += format.width + copy(b[offset+format.width:], name)
	}
	return b.list(), true
}

func hasName(names [][]byte, tags []byte, name []byte, tag byte) bool {
	for i := range names {
		if tags[i] == tag && bytes.Equal(names[i], name) {
			return true
		}
	}
	return false
}

// Insert makes a new name entry i. The list must have room; see [List.HasRoom].
func (l *List) Insert(i int, name []byte, number uint64) {
	b := l.body()
	format := b.numbers()
	if l.Len() == 0 || !format.fit(number) {
		l.insertAnew(i, name, number)
		return
	}
	tags, sizes, _ := b.header().starts()
	offset, size := b.offsetOf(i), format.width+len(name)
	end := offset + sum(b[sizes+i:sizes+l.Len()])
	if end+2+size > len(b) {
		b = moved(b[:end], end+2+size)
		*l = b.list()
	}
	// Each column moves up by what those before it gain.
	copy(b[offset+2+size:], b[offset:end])
	copy(b[sizes+i+2:], b[sizes+i:offset])
	copy(b[tags+i+1:], b[tags+i:sizes+i])
	b.header().len++
	b[tags+i], b[sizes+i+1] = tagOf(hashOf(name)), byte(size)
	format.put(b[offset+2:], number)
	copy(b[offset+2+format.width:], name)
}

// insertAnew is Insert for a number that needs another layout.
func (l *List) insertAnew(i int, name []byte, number uint64) {
	const few = 8 // most lists find their layout while they are short
	names, numbers := make([][]byte, 0, few), make([]uint64, 0, few)
	names, numbers = slices.Grow(names, l.Len()+1), slices.Grow(numbers, l.Len()+1)
	c := l.From(0)
	for range l.Len() {
		name, number := c.Next()
		names, numbers = append(names, name), append(numbers, number)
	}
	*l, _ = Make(slices.Insert(names, i, name), slices.Insert(numbers, i, number))
}

// moved returns a copy of a list's bytes in a new allocation of some size.
func moved(used []byte, size int) body {
	b := newBody(size)
	capacity := b.header().capacity
	copy(b, used)
	b.header().capacity = capacity
	return b
}

// Delete takes out n entries, from entry i on.
func (l *List) Delete(i, n int) {
	if n == l.Len() {
		*l = List{}
		return
	}
	b := l.body()
	tags, sizes, _ := b.header().starts()
	from := b.offsetOf(i)
	to := from + sum(b[sizes+i:sizes+i+n])
	end := to + sum(b[sizes+i+n:sizes+l.Len()])
	size := tags + i
	size += copy(b[size:], b[tags+i+n:sizes+i])
	size += copy(b[size:], b[sizes+i+n:from])
	size += copy(b[size:], b[to:end])
	b.header().len -= uint8(n)
	if size < len(b)/4 {
		*l = moved(b[:size], size).list()
	}
}

// Move gives an entry another number, and another index. It shifts only the entries between.
func (l *List) Move(from, to int, number uint64) {
	b := l.body()
	format := b.numbers()
	tags, sizes, _ := b.header().starts()
	if l.Len() == 1 && format.width == 0 && number<<(8*(tags-headerSize)) == 0 { // the prefix is all its own
		var whole [wordSize]byte
		binary.BigEndian.PutUint64(whole[:], number)
		copy(b[headerSize:tags], whole[:])
		return
	}
	offset, size := b.offsetOf(from), int(b[sizes+from])
	var room [wordSize + MaxName]byte
	entry := room[:copy(room[:], b[offset:offset+size])]
	if !format.fit(number) {
		l.Delete(from, 1)
		l.Insert(to, bytes.Clone(entry[format.width:]), number) // the copy keeps room on the stack
		return
	}
	format.put(entry, number)
	target := b.offsetOf(to)
	if to > from {
		target += int(b[sizes+to]) - size
	}
	shift(b, offset, target, entry)
	shift(b, tags+from, tags+to, []byte{b[tags+from]})
	shift(b, sizes+from, sizes+to, []byte{byte(size)})
}

// shift closes the gap that a piece leaves at one offset, and puts it at another.
func shift(b body, from, to int, piece []byte) {
	if to > from {
		copy(b[from:to], b[from+len(piece):])
	} else {
		copy(b[to+len(piece):], b[to:from])
	}
	copy(b[to:], piece)
}
