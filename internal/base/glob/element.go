package glob

import "math/bits"

// A byteSet has a bit for each value of a byte.
type byteSet [4]uint64

func (s *byteSet) has(b byte) bool { return s[b/64]>>(b%64)&1 != 0 }

// add puts in the bytes from low to high, both included.
func (s *byteSet) add(low, high byte) {
	for i := int(low / 64); i <= int(high/64); i++ {
		from, to := max(int(low)-64*i, 0), min(int(high)-64*i, 63)
		s[i] |= ^uint64(0) >> (63 - to) >> from << from
	}
}

// edges yields each byte that is in the set while the one before is not, or the
// other way round.
func (s *byteSet) edges(yield func(int) bool) {
	var carry uint64
	for i, word := range s {
		for edges := word ^ (word<<1 | carry); edges != 0; edges &= edges - 1 {
			if !yield(64*i + bits.TrailingZeros64(edges)) {
				return
			}
		}
		carry = word >> 63
	}
}

// parseElement returns what the first element of pattern matches, and its length.
func parseElement(pattern []byte) (set byteSet, width int) {
	switch {
	case pattern[0] == '[':
		return parseClass(pattern)
	case pattern[0] == '?':
		set.add(0, 255)
	case pattern[0] == '\\' && len(pattern) > 1:
		set.add(pattern[1], pattern[1])
		return set, 2
	default:
		set.add(pattern[0], pattern[0])
	}
	return set, 1
}

// parseClass parses a class, which the end of the pattern also closes.
func parseClass(pattern []byte) (set byteSet, width int) {
	i := 1
	negated := i < len(pattern) && pattern[i] == '^'
	if negated {
		i++
	}
	for i < len(pattern) && pattern[i] != ']' {
		switch rest := pattern[i:]; {
		case rest[0] == '\\' && len(rest) > 1:
			set.add(rest[1], rest[1])
			i += 2
		case len(rest) > 2 && rest[1] == '-':
			set.add(min(rest[0], rest[2]), max(rest[0], rest[2]))
			i += 3
		default:
			set.add(rest[0], rest[0])
			i++
		}
	}
	if negated {
		set = byteSet{^set[0], ^set[1], ^set[2], ^set[3]}
	}
	return set, min(i+1, len(pattern))
}
