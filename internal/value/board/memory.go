package board

import (
	"encoding/binary"
	"iter"
	"slices"
	"sort"

	"github.com/rankd/rankd/internal/base/hashindex"
	"github.com/rankd/rankd/internal/base/paged"
)

// A fingerprint stands for a member with an ID or a voter; see dedup.go. None is all zeros.
type fingerprint [12]byte

func (f *fingerprint) hash() uint64 { return binary.LittleEndian.Uint64(f[:]) }

// A memory is fingerprints in the order of their arrival, each with a value. With an empty value
// one takes 22 bytes: 15 in a generation, and 7 in the index. A nil memory is empty.
//
// A generation is a page of records that arrived within a few hours, so that three bytes
// tell when, to the millisecond.
type memory[V any] struct {
	index       hashindex.Index // to a page's number and a position
	pages       paged.Table[record[V]]
	starts      []int64  // by page
	generations []uint32 // pages, oldest first
	spare       []uint32 // pages
	freed       int      // records of the oldest generation
}

type record[V any] struct {
	value       V
	fingerprint fingerprint // zeros once it is removed
	delay       [3]byte     // after the start of its generation
}

const (
	positionBits   = 10
	generationSize = 955 // records of 15 bytes fill one of the allocator's size classes
	maxDelay       = 1<<24 - 1
)

func (m *memory[V]) at(place uint32) *record[V] {
	return &m.pages.Page(int(place >> positionBits))[place%(1<<positionBits)]
}

func (m *memory[V]) arrivalAt(place uint32) int64 {
	delay := m.at(place).delay
	return m.starts[place>>positionBits] + int64(delay[0]) + int64(delay[1])<<8 + int64(delay[2])<<16
}

// HashAll makes a memory the [hashindex.Keys] of its index.
func (m *memory[V]) HashAll(places []uint32, hashes []uint64) {
	for i, place := range places {
		hashes[i] = m.at(place).fingerprint.hash()
	}
}

func (m *memory[V]) len() int {
	if m == nil {
		return 0
	}
	return m.index.Len()
}

func (m *memory[V]) find(f fingerprint) (place uint32, found bool) {
	if m == nil {
		return 0, false
	}
	return m.index.Find(f.hash(), func(place uint32) bool { return m.at(place).fingerprint == f })
}

// get returns what has arrived after an instant.
func (m *memory[V]) get(f fingerprint, after int64) (value V, found bool) {
	if place, found := m.find(f); found && m.arrivalAt(place) > after {
		return m.at(place).value, true
	}
	return value, false
}

// add puts a fingerprint behind all the others, and returns the memory, which may be new.
func (m *memory[V]) add(f fingerprint, value V, arrival int64) *memory[V] {
	if m == nil {
		m = new(memory[V])
	}
	m.remove(f)
	var page uint32
	position := generationSize
	if n := len(m.generations); n > 0 {
		page = m.generations[n-1]
		position = len(m.pages.Page(int(page)))
		arrival = max(arrival, m.arrivalAt(page<<positionBits|uint32(position-1)))
	}
	if position == generationSize || arrival-m.starts[page] > maxDelay {
		page, position = m.beginGeneration(arrival), 0
	}
	delay := arrival - m.starts[page]
	m.pages.Extend(int(page), position+1, generationSize)[position] = record[V]{value, f, [3]byte{byte(delay), byte(delay >> 8), byte(delay >> 16)}}
	m.index.Insert(f.hash(), page<<positionBits|uint32(position), m)
	return m
}

func (m *memory[V]) beginGeneration(start int64) (page uint32) {
	if n := len(m.spare); n > 0 {
		page, m.spare = m.spare[n-1], m.spare[:n-1]
	} else {
		page, m.starts = uint32(len(m.starts)), append(m.starts, 0)
	}
	m.starts[page], m.generations = start, append(m.generations, page)
	return page
}

func (m *memory[V]) remove(f fingerprint) {
	if place, found := m.find(f); found {
		m.removeAt(place)
	}
}

func (m *memory[V]) removeAt(place uint32) {
	if f := m.at(place).fingerprint; f != (fingerprint{}) {
		m.index.Remove(f.hash(), place, m)
		m.pages.Edit(int(place >> positionBits))[place%(1<<positionBits)].fingerprint = fingerprint{}
	}
}

// seek returns the first generation and position that arrived after an instant.
func (m *memory[V]) seek(after int64) (generation, position int) {
	generation = max(sort.Search(len(m.generations), func(i int) bool { return m.starts[m.generations[i]] > after })-1, 0)
	page := m.generations[generation]
	position = sort.Search(len(m.pages.Page(int(page))), func(i int) bool { return m.arrivalAt(page<<positionBits|uint32(i)) > after })
	if generation == 0 {
		position = max(position, m.freed)
	}
	return generation, position
}

// since yields the place and arrival of what has arrived after an instant, oldest first.
func (m *memory[V]) since(after int64) iter.Seq2[uint32, int64] {
	return func(yield func(uint32, int64) bool) {
		if m == nil {
			return
		}
		generation, position := m.seek(after)
		for _, page := range m.generations[generation:] {
			for ; position < len(m.pages.Page(int(page))); position++ {
				place := page<<positionBits | uint32(position)
				if m.at(place).fingerprint != (fingerprint{}) && !yield(place, m.arrivalAt(place)) {
					return
				}
			}
			position = 0
		}
	}
}

// countSince counts what has arrived after an instant, even if it has been removed.
func (m *memory[V]) countSince(after int64) int {
	if m == nil {
		return 0
	}
	generation, position := m.seek(after)
	n := -position
	for _, page := range m.generations[generation:] {
		n += len(m.pages.Page(int(page)))
	}
	return n
}

// oldest returns the arrival of the first record, or forever.
func (m *memory[V]) oldest() int64 {
	if m == nil {
		return forever
	}
	return m.arrivalAt(m.generations[0]<<positionBits | uint32(m.freed))
}

// free frees up to limit records that arrived by an instant, and returns what is left of the memory.
func (m *memory[V]) free(through int64, limit int) *memory[V] {
	for ; limit > 0 && m.oldest() <= through; limit-- {
		page := m.generations[0]
		m.removeAt(page<<positionBits | uint32(m.freed))
		m.freed++
		if m.freed < len(m.pages.Page(int(page))) {
			continue
		}
		if len(m.generations) == 1 {
			m.release()
			return nil
		}
		m.pages.Truncate(int(page), 0)
		m.generations, m.spare, m.freed = m.generations[1:], append(m.spare, page), 0
	}
	return m
}

// removeBetween removes what arrived after one instant and by another.
func (m *memory[V]) removeBetween(after, through int64) {
	for place, arrival := range m.since(after) {
		if arrival > through {
			return
		}
		m.removeAt(place)
	}
}

// redated returns a memory in which nothing arrived after now, and whose values have been through edit.
func (m *memory[V]) redated(now int64, edit func(V) V) (redated *memory[V]) {
	for place, arrival := range m.since(dawn) {
		r := m.at(place)
		redated = redated.add(r.fingerprint, edit(r.value), min(arrival, now))
	}
	m.release()
	return redated
}

func (m *memory[V]) clone() *memory[V] {
	if m == nil {
		return nil
	}
	return &memory[V]{m.index.Clone(), m.pages.Clone(), slices.Clone(m.starts), slices.Clone(m.generations), slices.Clone(m.spare), m.freed}
}

func (m *memory[V]) release() {
	if m != nil {
		m.index.Release()
		m.pages.Release()
	}
}

func (m *memory[V]) size() int {
	if m == nil {
		return 0
	}
	return paged.SizeOf(m) + m.index.Size() + m.pages.Size() +
		paged.SliceSize(m.starts) + paged.SliceSize(m.generations) + paged.SliceSize(m.spare)
}
