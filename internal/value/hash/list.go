package hash

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/packed"
)

// The limits of a list are Redis's, so that the same hashes keep their order.
// They are more than package packed can count.
const (
	maxListEntries = 512
	maxListString  = 64
)

// A list is a 16-bit count and that many entries. An entry is a field and a value,
// each a length byte and that many bytes. The nil list is empty.
type list []byte

const firstEntry = 2

func (l list) len() int {
	if l == nil {
		return 0
	}
	return int(binary.LittleEndian.Uint16(l))
}

func (l list) setLen(n int) { binary.LittleEndian.PutUint16(l, uint16(n)) }

// entry returns the entry at an offset, and the offset of the next one.
func (l list) entry(offset int) (field, value []byte, next int) {
	middle := offset + 1 + int(l[offset])
	next = middle + 1 + int(l[middle])
	return l[offset+1 : middle], l[middle+1 : next], next
}

func (l list) offsetOf(i int) int {
	offset := firstEntry
	for range i {
		_, _, offset = l.entry(offset)
	}
	return offset
}

// prefetch comes before a search. Each entry's length leads to the next, so the
// search would otherwise meet its cache misses one by one.
func (l list) prefetch() {
	const short, most = 256, 4096 // bytes
	if len(l) > short {
		cpucache.LoadAll(l[:min(len(l), most)])
	}
}

// find returns the value of a field, and the offset of its entry.
func (l list) find(field []byte) (value []byte, offset int, found bool) {
	l.prefetch()
	last := len(field) - 1
	for offset = firstEntry; offset < len(l); {
		name, value, next := l.entry(offset)
		// Fields tend to differ at the end, and one byte is quicker than a call.
		if len(name) == len(field) && (last < 0 || name[last] == field[last]) && bytes.Equal(name, field) {
			return value, offset, true
		}
		offset = next
	}
	return nil, offset, false
}

// set changes nothing unless the result fits the limits.
func (l *list) set(field, value []byte) (added, fits bool) {
	old, offset, found := l.find(field)
	if !areShort(field, value) || !found && l.len() == maxListEntries {
		return false, false
	}
	if found {
		middle := offset + 1 + len(field)
		l.resize(middle+1, len(old), len(value))
		l.put(middle, value)
	} else {
		l.resize(offset, 0, 2+len(field)+len(value))
		l.putNew(offset, field, value)
	}
	return !found, true
}

func areShort(field, value []byte) bool { return max(len(field), len(value)) <= maxListString }

// appendNew appends pairs for as long as their fields are new and fit, and returns the rest.
func (l *list) appendNew(pairs [][]byte) (rest [][]byte) {
	var seen packed.Filter
	end := firstEntry
	for end < len(*l) {
		var field []byte
		field, _, end = l.entry(end)
		seen.Add(field)
	}
	isNew := func(i int) bool {
		if seen.Add(pairs[i]) {
			return true
		}
		_, _, found := l.find(pairs[i])
		for j := 0; j < i && !found; j += 2 {
			found = bytes.Equal(pairs[j], pairs[i])
		}
		return !found
	}

	n, size := 0, 0
	for ; n < len(pairs) && l.len()+n/2 < maxListEntries && areShort(pairs[n], pairs[n+1]) && isNew(n); n += 2 {
		size += 2 + len(pairs[n]) + len(pairs[n+1])
	}
	l.resize(end, 0, size)
	for pair := range slices.Chunk(pairs[:n], 2) {
		end = l.putNew(end, pair[0], pair[1])
	}
	return pairs[n:]
}

// putNew writes and counts an entry that has been given room, and returns where it ends.
func (l list) putNew(offset int, field, value []byte) (next int) {
	l.setLen(l.len() + 1)
	return l.put(l.put(offset, field), value)
}

func (l list) put(offset int, text []byte) (end int) {
	l[offset] = byte(len(text))
	return offset + 1 + copy(l[offset+1:], text)
}

func (l *list) remove(field []byte) bool {
	value, offset, found := l.find(field)
	if found {
		l.resize(offset, 2+len(field)+len(value), 0)
		l.setLen(l.len() - 1)
	}
	return found
}

// resize makes the stretch of bytes at an offset longer or shorter.
func (l *list) resize(offset, from, to int) {
	if from == to {
		return
	}
	old := *l
	if old == nil {
		old = make(list, firstEntry)
	}
	resized, size := *l, len(old)+to-from
	if size > cap(resized) || size < cap(resized)/4 {
		// No more than the allocator rounds up to: there may be millions of lists.
		resized = append(slices.Grow(list(nil), size), old[:offset]...)
	}
	*l = resized[:size]
	copy((*l)[offset+to:], old[offset+from:])
}
