// Package cpucache helps to overlap cache misses.
//
// A lookup in a large structure is a chain of loads, each of which waits for
// memory. To warm is to walk many such chains one link at a time, in loops so
// tight that the processor has all of a link's misses in flight at once. The
// real lookups that follow find everything cached.
//
// Go offers no prefetch instruction, so a warming loop reads a byte from each
// line that it wants, adds them up, and hands the sum to [Keep].
package cpucache

// Batch is how many chains are warmed together: about as many misses as a core
// can have in flight, and few enough that their lines stay in its first cache.
const Batch = 32

// Keep stops the compiler from removing the loads that produced sum.
//
//go:noinline
func Keep[T any](sum T) { _ = sum }
