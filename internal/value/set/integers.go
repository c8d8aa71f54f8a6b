package set

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"unsafe"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/protocol"
)

// maxIntegers is Redis's limit, so the same sets come back whole and sorted from a single SSCAN.
const maxIntegers = 512

// integers is the form of a small set whose members are all integers, written as Redis would
// write them. It is a varint header, count<<3 | width-1, and then the numbers in ascending
// order, each of width bytes. It is never empty, so its first byte is 8 or more.
type integers struct {
	head         *byte
	cells        []byte
	count, width int
}

const widthBits = 3

func headerOf(count, width int) uint64 { return uint64(count<<widthBits | (width - 1)) }

// headerSize is enough for maxIntegers.
func headerSize(count int) int { return 1 + min(count>>(7-widthBits), 1) }

// integersAt reads what makeIntegers allocated, which is at least a word long.
func integersAt(head *byte) integers {
	header, size := binary.Uvarint(unsafe.Slice(head, 2))
	count, width := int(header>>widthBits), int(header%(1<<widthBits))+1
	return integers{head, unsafe.Slice(head, capacityFor(count, width))[size:], count, width}
}

// capacityFor rounds a size up in about the allocator's own steps. That spares the header a capacity.
func capacityFor(count, width int) int {
	size := headerSize(count) + count*width
	step := 8
	if size > 32 {
		step = max(16, 1<<bits.Len(uint(size-1))/16)
	}
	return (size + step - 1) &^ (step - 1)
}

func (v integers) size() int { return capacityFor(v.count, v.width) }

func widthOf(n int64) int { return bits.Len64(uint64(n^n>>63))/8 + 1 }

// makeIntegers returns room for so many numbers.
func makeIntegers(count, width int) integers {
	memory := make([]byte, capacityFor(count, width))
	return integers{&memory[0], memory[binary.PutUvarint(memory, headerOf(count, width)):], count, width}
}

// integersOf takes one number or more, in ascending order.
func integersOf(numbers []int64) integers {
	v := makeIntegers(len(numbers), max(widthOf(numbers[0]), widthOf(numbers[len(numbers)-1])))
	for i, n := range numbers {
		v.put(i, n)
	}
	return v
}

func (v integers) at(i int) int64 {
	cell := v.cells[i*v.width:][:v.width]
	n := int64(int8(cell[0]))
	for _, b := range cell[1:] {
		n = n<<8 | int64(b)
	}
	return n
}

func (v integers) put(i int, n int64) {
	cell := v.cells[i*v.width:][:v.width]
	for j := range slices.Backward(cell) {
		cell[j], n = byte(n), n>>8
	}
}

// search returns how many numbers are below n.
func (v integers) search(n int64) (below int, found bool) {
	for end := v.count; below < end; {
		if middle := (below + end) / 2; v.at(middle) < n {
			below = middle + 1
		} else {
			end = middle
		}
	}
	return below, below < v.count && v.at(below) == n
}

func (v integers) find(member []byte) (i int, found bool) {
	n, isInteger := protocol.ParseInt(member)
	if !isInteger {
		return 0, false
	}
	return v.search(n)
}

// resized returns the set with room for one number more or less at i.
func (v integers) resized(i, change int) integers {
	r := v
	r.count += change
	if r.size() == v.size() && headerSize(r.count) == headerSize(v.count) {
		binary.PutUvarint(unsafe.Slice(r.head, 2), headerOf(r.count, r.width))
	} else {
		r = makeIntegers(r.count, r.width)
		copy(r.cells, v.cells[:i*v.width])
	}
	rest := i + max(-change, 0)
	copy(r.cells[(rest+change)*v.width:], v.cells[rest*v.width:v.count*v.width])
	return r
}

func (v integers) clone() integers {
	c := makeIntegers(v.count, v.width)
	copy(c.cells, v.cells)
	return c
}

func (v integers) appendAll(numbers []int64) []int64 {
	for i := range v.count {
		numbers = append(numbers, v.at(i))
	}
	return numbers
}

// maxDigits is the longest text of a number of some width, with its sign.
func maxDigits(width int) int { return width*5/2 + 2 }

// each yields the text of the numbers from i on. That is new memory, since a read may not
// write to the set, and so it stays valid.
func (v integers) each(i int, yield func([]byte) bool) {
	const perAllocation = 32
	var text []byte
	for ; i < v.count; i++ {
		if cap(text) < maxDigits(v.width) {
			text = make([]byte, 0, min(v.count-i, perAllocation)*maxDigits(v.width))
		}
		text = strconv.AppendInt(text, v.at(i), 10)
		if !yield(slices.Clip(text)) {
			return
		}
		text = text[len(text):]
	}
}

// addIntegers adds members to a set that is empty or of integers, for as long as it can stay
// one of integers. It returns those that are left.
func (s *Set) addIntegers(members [][]byte) (rest [][]byte) {
	if s.head == nil {
		members = s.startIntegers(members)
	}
	if s.head == nil {
		return members
	}
	for i, member := range members {
		n, isInteger := protocol.ParseInt(member)
		if !isInteger || !s.addInteger(n) {
			return members[i:]
		}
	}
	return nil
}

// startIntegers fills an empty set with the leading integers in one go, and returns the rest.
func (s *Set) startIntegers(members [][]byte) (rest [][]byte) {
	numbers := make([]int64, 0, cpucache.Batch)
	for _, member := range members[:min(len(members), maxIntegers)] {
		n, isInteger := protocol.ParseInt(member)
		if !isInteger {
			break
		}
		numbers = append(numbers, n)
	}
	if len(numbers) > 0 {
		slices.Sort(numbers)
		s.head = integersOf(slices.Compact(numbers)).head
	}
	return members[len(numbers):]
}

// addInteger reports whether the set now has n.
func (s *Set) addInteger(n int64) bool {
	v := s.integers()
	i, found := v.search(n)
	switch {
	case found || v.count == maxIntegers:
		return found
	case widthOf(n) > v.width:
		v = integersOf(slices.Insert(v.appendAll(make([]int64, 0, cpucache.Batch)), i, n))
	default:
		v = v.resized(i, 1)
		v.put(i, n)
	}
	s.head = v.head
	return true
}
