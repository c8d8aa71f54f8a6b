package list

import (
	"bytes"
	"slices"
)

// Insert gives an item an index from 0 to the length. The item must not be the list's own.
func (l *List) Insert(index int, item []byte) {
	size := entrySize(item)
	if l.large == nil && (size > pageBytes || !l.compact[0].hasRoom(size)) {
		l.enlarge()
	}
	n, within := l.locate(index)
	if r := l.large; r != nil {
		n, within = l.makeRoom(n, within, size)
		if pages := l.pages(); pages[n].count == 0 && len(pages) > 2 && size <= pageBytes && (index == 0 || index == r.size) {
			r.furnish(&pages[n], index == 0)
		}
		r.size++
	}
	p := &l.pages()[n]
	p.insert(p.offsetOf(within), item, l.epoch())
}

// furnish gives a new page at one end all the room that it can use, as more items are likely to follow.
func (r *run) furnish(p *page, isFirst bool) {
	p.data, r.spare = slices.Grow(r.spare[:0], pageBytes), nil
	if isFirst {
		p.data, p.start = p.data[:pageBytes], pageBytes
	}
}

func (l *List) enlarge() {
	l.large = &run{room: slices.Clone(l.compact[:]), size: l.Len()}
	l.compact[0] = page{}
}

// makeRoom returns the same place in the list, in a page that has room.
func (l *List) makeRoom(n, within, size int) (int, int) {
	r := l.large
	switch p := &l.pages()[n]; {
	case p.hasRoom(size):
		return n, within
	case within == 0 && n > 0 && l.pages()[n-1].hasRoom(size):
		return n - 1, int(l.pages()[n-1].count)
	case within == 0:
	case within == int(p.count):
		n++
	default:
		r.insert(n+1, p.split(within, r.epoch))
		return l.makeRoom(n, within, size)
	}
	r.insert(n, page{epoch: r.epoch})
	return n, 0
}

func (r *run) insert(n int, p page) {
	if n > 0 {
		r.room = slices.Insert(r.room, r.first+n, p)
		return
	}
	if r.first == 0 {
		r.first = len(r.room)/2 + 1
		r.room = append(make([]page, r.first, r.first+len(r.room)), r.room...)
	}
	r.first--
	r.room[r.first] = p
}

// remove drops the pages [from, to).
func (r *run) remove(from, to int) {
	if from == 0 {
		clear(r.room[r.first : r.first+to])
		r.first += to
	} else {
		r.room = slices.Delete(r.room, r.first+from, r.first+to)
	}
	if pages := r.room[r.first:]; len(pages) < cap(r.room)/4 {
		r.room, r.first = slices.Clone(pages), 0
	}
}

// Set replaces the item at an index.
func (l *List) Set(index int, item []byte) {
	n, within := l.locate(index)
	if p := &l.pages()[n]; p.epoch == l.epoch() {
		if old, _ := p.after(p.offsetOf(within)); len(old) == len(item) {
			copy(old, item)
			return
		}
	}
	l.Remove(index, index+1)
	l.Insert(index, item)
}

// Remove takes out the items [from, to), of which there must be some.
func (l *List) Remove(from, to int) {
	if to-from == l.Len() {
		*l = List{}
		return
	}
	first, within := l.locate(from)
	pages, epoch := l.pages(), l.epoch()
	kept, n := first, first
	for left := to - from; left > 0; n, within = n+1, 0 {
		p := &pages[n]
		taken := min(left, int(p.count)-within)
		left -= taken
		if taken < int(p.count) {
			p.remove(within, within+taken, epoch)
			if l.large == nil {
				p.fit(epoch)
			}
			pages[kept] = *p
			kept++
		} else {
			l.large.recycle(p)
		}
	}
	if r := l.large; r != nil {
		r.size -= to - from
		if kept < n {
			r.remove(kept, n)
		}
		l.tidy(min(first, len(l.pages())-1), 0 < from && from < r.size)
	}
}

// tidy follows a removal from page n of a large list.
func (l *List) tidy(n int, mayMerge bool) {
	r := l.large
	for i := n; mayMerge && i >= max(n-1, 0); i-- {
		r.pack(i, min(i+2, len(l.pages())))
	}
	// The margin keeps a list from changing its form again and again.
	if pages := l.pages(); len(pages) == 1 && len(pages[0].entries()) <= pageBytes/2 {
		*l = List{compact: [1]page{pages[0]}}
		l.compact[0].move(0, 0, 0)
	}
}

// RemoveEqual takes out up to limit items that equal one, from either end, and returns how
// many it has found. It costs a step for each item up to the last of those.
func (l *List) RemoveEqual(item []byte, limit int, backward bool) (removed int) {
	pages, epoch := l.pages(), l.epoch()
	size, visited := l.Len(), 0
	for ; visited < len(pages) && removed < limit; visited++ {
		n := visited
		if backward {
			n = len(pages) - 1 - visited
		}
		removed += pages[n].removeEqual(item, limit-removed, backward, epoch)
	}
	switch r := l.large; {
	case removed == size:
		*l = List{}
	case r == nil || removed == 0:
	default:
		r.size -= removed
		if backward {
			r.pack(len(pages)-visited, len(pages))
		} else {
			r.pack(0, visited)
		}
		l.tidy(0, false)
	}
	return removed
}

// pack drops the empty pages among [from, to), and joins small ones.
func (r *run) pack(from, to int) {
	pages, kept := r.room[r.first:], from
	for i := from; i < to; i++ {
		if pages[i].count == 0 {
			r.recycle(&pages[i])
			continue
		}
		isAbsorbed := kept > from && pages[kept-1].absorb(&pages[i], r.epoch)
		if !isAbsorbed {
			pages[kept] = pages[i]
			kept++
		}
	}
	r.remove(kept, to)
}

func (r *run) recycle(p *page) {
	if p.epoch == r.epoch && cap(p.data) == pageBytes {
		r.spare = p.data
	}
}

func (p *page) removeEqual(item []byte, limit int, backward bool, epoch uint64) (removed int) {
	if !bytes.Contains(p.entries(), item) {
		return 0
	}
	found := make([]int, 0, 16) // offsets from the first entry
	for offset := int(p.start); offset < len(p.data) && (backward || len(found) < limit); {
		other, next := p.after(offset)
		if bytes.Equal(other, item) {
			found = append(found, offset-int(p.start))
		}
		offset = next
	}
	found = found[max(len(found)-limit, 0):]
	if len(found) == 0 {
		return 0
	}
	if p.epoch != epoch {
		p.move(0, 0, epoch)
	}
	entries, end := p.entries(), found[0]
	found = append(found, len(entries))
	for i, offset := range found[:len(found)-1] {
		end += copy(entries[end:], entries[offset+entrySize(item):found[i+1]])
	}
	removed = len(found) - 1
	p.data, p.count = p.data[:int(p.start)+end], p.count-int32(removed)
	if p.count > 0 {
		p.fit(epoch)
	}
	return removed
}
