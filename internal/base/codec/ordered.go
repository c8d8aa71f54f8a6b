package codec

import "math"

const signBit = 1 << 63

// OrderedBits maps numbers to integers in the same order, with -0 equal to 0.
func OrderedBits(x float64) uint64 {
	if x < 0 {
		return ^math.Float64bits(x)
	}
	return math.Float64bits(x) | signBit
}

// FromOrderedBits undoes OrderedBits, but for the sign of 0.
func FromOrderedBits(key uint64) float64 {
	if key&signBit == 0 {
		return math.Float64frombits(^key)
	}
	return math.Float64frombits(key &^ signBit)
}
