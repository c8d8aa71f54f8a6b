package list

import (
	"encoding/binary"
	"slices"
)

// A page holds up to pageBytes, or one longer item. Finding an item in it takes a step for each that
// comes before, and 4 KiB of 17-byte items are 215 steps from one end, or 54 on average from the nearer.
const pageBytes = 4 << 10

// A page is a run of entries. An entry is an item between two copies of its length, the second
// one backwards, so that it can be read from either end. It is known by its offset in data.
type page struct {
	data []byte
	// start is the offset of the first entry. The room before it is for more.
	start, count int32
	// epoch equals the list's if no clone shares data.
	epoch uint64
}

func entrySize(item []byte) int {
	size := len(item) + 2
	for n := len(item); n >= 0x80; n >>= 7 {
		size += 2
	}
	return size
}

// putEntry fills room, which has the entry's size.
func putEntry(room, item []byte) {
	width := binary.PutUvarint(room, uint64(len(item)))
	copy(room[width:], item)
	for i := range width {
		room[len(room)-1-i] = room[i]
	}
}

// after returns the item that starts at an offset, and where the next does.
func (p *page) after(offset int) (item []byte, next int) {
	size, width := int(p.data[offset]), 1
	if size >= 0x80 {
		long, longWidth := binary.Uvarint(p.data[offset:])
		size, width = int(long), longWidth
	}
	end := offset + width + size
	return p.data[offset+width : end : end], end + width
}

// before returns the item that ends at an offset, and where that starts.
func (p *page) before(offset int) (item []byte, previous int) {
	size, width := 0, 0
	for more := true; more; width++ {
		b := p.data[offset-1-width]
		size, more = size|int(b&0x7f)<<(7*width), b >= 0x80
	}
	end := offset - width
	return p.data[end-size : end : end], end - size - width
}

// offsetOf takes an index from 0 to the count.
func (p *page) offsetOf(index int) (offset int) {
	if count := int(p.count); index > count/2 {
		for offset = len(p.data); index < count; index++ {
			_, offset = p.before(offset)
		}
		return offset
	}
	for offset = int(p.start); index > 0; index-- {
		_, offset = p.after(offset)
	}
	return offset
}

func (p *page) entries() []byte { return p.data[p.start:] }

func (p *page) hasRoom(size int) bool { return p.count == 0 || len(p.entries())+size <= pageBytes }

// move gives the page bytes of its own, with room at each end.
func (p *page) move(front, back int, epoch uint64) {
	entries := p.entries()
	data := slices.Grow([]byte(nil), front+len(entries)+back)
	if front > 0 && back == 0 { // it gets what the allocator rounds up to
		front = cap(data) - len(entries)
	}
	data = append(data[:front], entries...)
	p.data, p.start, p.epoch = data, int32(front), epoch
}

// insert adds an item at an offset.
func (p *page) insert(offset int, item []byte, epoch uint64) {
	size, within := entrySize(item), offset-int(p.start)
	room := max(size, min(size+len(p.entries())/4, pageBytes-len(p.entries())))
	if within == 0 && (p.count > 0 || p.start > 0) {
		if p.epoch != epoch || int(p.start) < size {
			p.move(room, 0, epoch)
		}
		p.start -= int32(size)
	} else {
		if p.epoch != epoch || cap(p.data)-len(p.data) < size {
			p.move(0, room, epoch)
		}
		p.data = p.data[:len(p.data)+size]
		entries := p.entries()
		copy(entries[within+size:], entries[within:])
	}
	putEntry(p.entries()[within:within+size], item)
	p.count++
}

// remove takes out the items [from, to), which are not all of them.
func (p *page) remove(from, to int, epoch uint64) {
	if 0 < from && to < int(p.count) && p.epoch != epoch {
		p.move(0, 0, epoch)
	}
	switch begin, end := p.offsetOf(from), p.offsetOf(to); {
	case from == 0:
		p.start = int32(end)
	case to == int(p.count):
		p.data = p.data[:begin]
	default:
		p.data = append(p.data[:begin], p.data[end:]...)
	}
	p.count -= int32(to - from)
}

// fit gives back room, once that is nearly all of the page.
func (p *page) fit(epoch uint64) {
	const little = 64
	if cap(p.data) > 8*len(p.entries())+little {
		p.move(0, 0, epoch)
	}
}

// split moves the items from an index on to a new page.
func (p *page) split(index int, epoch uint64) page {
	offset := p.offsetOf(index)
	rest := page{data: slices.Clone(p.data[offset:]), count: p.count - int32(index), epoch: epoch}
	p.data, p.count = p.data[:offset], int32(index)
	return rest
}

// absorb appends the items of the next page, if both are small, and reports whether it has.
func (p *page) absorb(next *page, epoch uint64) bool {
	if len(p.entries())+len(next.entries()) > pageBytes/2 {
		return false
	}
	p.move(0, len(next.entries()), epoch)
	p.data, p.count = append(p.data, next.entries()...), p.count+next.count
	return true
}
