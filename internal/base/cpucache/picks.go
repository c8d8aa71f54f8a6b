package cpucache

import "math/bits"

// Picks are some of a batch, a bit for each. Where about half of the lookups find something, a
// branch on that is a guess at every step. Going through the picks has one guess, at their end.
type Picks uint64

// FirstOf returns the first n of a batch.
func FirstOf(n int) Picks { return 1<<n - 1 }

// PickIf returns number i or nothing, without a branch.
func PickIf(isPicked bool, i int) Picks {
	var p Picks
	if isPicked {
		p = 1
	}
	return p << (i & 63)
}

// All yields the picks in ascending order.
func (p Picks) All(yield func(i int) bool) {
	for ; p != 0; p &= p - 1 {
		if !yield(bits.TrailingZeros64(uint64(p)) & (Batch - 1)) {
			return
		}
	}
}

// Len returns their number.
func (p Picks) Len() int { return bits.OnesCount64(uint64(p)) }
