// Package cpucache helps to overlap cache misses.
//
// A lookup in a large structure is a chain of loads, each of which waits for
// memory. To prefetch is to walk many such chains one link at a time, with all of a
// link's misses in flight at once. The real lookups that follow find everything
// cached.
//
// Go offers no prefetch instruction, and a plain load holds up the instructions
// behind it once a few hundred have piled up. So the addresses are worked out
// first, and then loaded by a loop that does nothing else. A prefetched lookup
// is a quarter faster that way than with each address loaded as it is known.
package cpucache

import "unsafe"

// Batch is how many chains are prefetched together: about as many misses as a core
// can have in flight, and few enough that their lines stay in its first cache.
const Batch = 32

const lineSize = 64

// MaxLines is the capacity of a list.
const MaxLines = 4 * Batch

// Lines is a list of cache lines to load. The zero value is empty.
type Lines struct {
	len   uint
	lines [MaxLines]*byte
}

// Want adds the line that holds the first byte of *p. The list must be loaded
// before it exceeds MaxLines, or lines are forgotten.
func Want[T any](l *Lines, p *T) {
	l.lines[l.len%MaxLines] = (*byte)(unsafe.Pointer(p)) // only read, and T is never empty
	l.len++
}

// WantAll adds every line of *p, and makes room for them. Even a pair of words may straddle
// two, as Go puts a header before an array that holds pointers.
func WantAll[T any](l *Lines, p *T) {
	WantRun(l, unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p))) // only read
}

// WantRun adds every line of some bytes, up to half of MaxLines, and makes room for them.
func WantRun(l *Lines, run []byte) {
	run = run[:min(len(run), MaxLines/2*lineSize)]
	l.MakeRoom(uint(len(run)/lineSize) + 2)
	for offset := 0; offset < len(run)-1; offset += lineSize {
		Want(l, &run[offset])
	}
	if len(run) > 0 {
		Want(l, &run[len(run)-1])
	}
}

// MakeRoom loads the list if it could not take n more lines.
func (l *Lines) MakeRoom(n uint) {
	if l.len+n > MaxLines {
		l.Load()
	}
}

// Load loads the lines and empties the list. Its result is of no use, except that
// the compiler cannot drop the loads that make it.
//
//go:noinline
func (l *Lines) Load() (sum byte) {
	for _, p := range l.lines[:min(l.len, MaxLines)] {
		sum += *p
	}
	l.len = 0
	return sum
}

// LoadAll loads a run of bytes, which is quickest when nothing else is being loaded. Its
// result is as useless as Load's.
//
//go:noinline
func LoadAll(run []byte) (sum byte) {
	for i := 0; i < len(run); i += lineSize {
		sum += run[i]
	}
	return sum
}

// Split returns the first batch of a list, and the rest. slices.Chunk would move
// the caller's array to the heap.
func Split[T any](list []T) (batch, rest []T) {
	n := min(len(list), Batch)
	return list[:n], list[n:]
}
