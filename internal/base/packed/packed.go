// Package packed is the compact form of small collections: a short list of
// short entries in a single allocation, searched from the front.
//
// An entry is known by its offset. Each is a length byte and that many bytes,
// and the list's first byte counts the entries.
package packed

import (
	"bytes"
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
)

// Past these limits a collection changes to its large form. They are Redis's,
// so the same collections come back whole from a single SCAN call.
const (
	MaxEntries = 128
	MaxName    = 64
)

// Repack is the size at which a shrinking collection changes back. It lies well
// below MaxEntries, so that no collection keeps changing form.
const Repack = MaxEntries / 4

// First is the offset of the first entry.
const First = 1

// A List is a sequence of entries. The nil List is empty.
type List []byte

// Len returns the number of entries.
func (l List) Len() int {
	if len(l) == 0 {
		return 0
	}
	return int(l[0])
}

// HasRoom reports whether the limits allow one more entry with this name.
func (l List) HasRoom(name []byte) bool { return l.Len() < MaxEntries && len(name) <= MaxName }

// End returns the offset just past the last entry.
func (l List) End() int { return max(len(l), First) }

// Entry returns the entry at an offset, and the offset of the next one.
func (l List) Entry(offset int) (entry []byte, next int) {
	next = offset + 1 + int(l[offset])
	return l[offset+1 : next], next
}

// Skip returns the offset n entries after the given one.
func (l List) Skip(offset, n int) int {
	for range n {
		offset += 1 + int(l[offset])
	}
	return offset
}

// Find looks for an entry that is name followed by extra more bytes, and returns
// its index and offset.
func (l List) Find(name []byte, extra int) (index, offset int, found bool) {
	PrefetchScan(l)
	for offset = First; offset < len(l); index++ {
		entry, next := l.Entry(offset)
		// Names tend to differ at the end, and one byte is quicker than a call.
		if last := len(name) - 1; len(entry) == len(name)+extra &&
			(last < 0 || entry[last] == name[last]) && bytes.Equal(entry[:len(name)], name) {
			return index, offset, true
		}
		offset = next
	}
	return 0, 0, false
}

// PrefetchScan comes before a search of a list. Each entry's length leads to the next, so the
// search would otherwise meet its cache misses one by one.
func PrefetchScan(list []byte) {
	const short, most = 256, 4096 // bytes
	if len(list) > short {
		cpucache.LoadAll(list[:min(len(list), most)])
	}
}

// Insert puts an entry, name followed by extra, at an offset.
func (l *List) Insert(offset int, name, extra []byte) {
	size := 1 + len(name) + len(extra)
	end := l.End()
	l.reserve(size)
	list := (*l)[:end+size]
	copy(list[offset+size:], list[offset:end])
	list[offset] = byte(size - 1)
	copy(list[offset+1:], name)
	copy(list[offset+1+len(name):], extra)
	list[0]++
	*l = list
}

// reserve takes no more than the allocator rounds up to: there may be millions of lists.
func (l *List) reserve(size int) {
	if total := l.End() + size; total > cap(*l) {
		*l = append(slices.Grow(List(nil), total), *l...)
	}
}

// Grow makes room at once for some entries, each a name and extra more bytes. Call Fit
// once they are in, in case some were not needed.
func (l *List) Grow(names [][]byte, extra int) {
	size := 0
	for _, name := range names[:min(len(names), MaxEntries)] {
		size += 1 + min(len(name), MaxName) + extra
	}
	if size > 0 {
		l.reserve(size)
	}
}

// Fit gives back spare room, if there is more than the allocator's rounding explains.
func (l *List) Fit() {
	if cap(*l) > len(*l)+max(len(*l)/8, 16) {
		*l = slices.Clone(*l)
	}
}

// Delete takes out n entries, starting at an offset.
func (l *List) Delete(offset, n int) {
	list := slices.Delete(*l, offset, l.Skip(offset, n))
	list[0] -= byte(n)
	if len(list) < cap(list)/4 {
		list = slices.Clone(list)
	}
	*l = list
}

// WithRoom returns an empty list that takes entries of size bytes in all without
// growing.
func WithRoom(entries, size int) List { return make(List, First, First+entries+size) }
