package glob

// An automaton follows every way to match at once (the shift-and method). It is in
// state i if the name so far can match the pattern's first i elements, and keeps
// its states as bits, 64 to a word.
type automaton struct {
	words   int
	final   int      // the state in which the whole pattern has matched
	stays   []uint64 // the states that a star follows, which any byte keeps
	entered []uint64 // for each byte, the states that it leads to from the one before
}

func matchByAutomaton(pattern, name []byte) bool {
	// Each element takes a byte, so a short name needs no large automaton.
	a, fits := compile(pattern, min(len(pattern), len(name)))
	return fits && a.accepts(name)
}

// compile returns false if the pattern has more elements than maxElements.
func compile(pattern []byte, maxElements int) (a automaton, fits bool) {
	a.words = maxElements/64 + 1
	a.stays, a.entered = make([]uint64, a.words), make([]uint64, 256*a.words)
	for len(pattern) > 0 {
		if pattern[0] == '*' {
			a.stays[a.final/64] |= 1 << (a.final % 64)
			pattern = pattern[1:]
			continue
		}
		a.final++
		if a.final > maxElements {
			return a, false
		}
		set, width := parseElement(pattern)
		for b := range set.edges {
			a.entered[b*a.words+a.final/64] |= 1 << (a.final % 64)
		}
		pattern = pattern[width:]
	}
	// Only the edges of each set are marked, or a ? would take 256 steps. One sweep
	// fills in all the sets.
	for i := a.words; i < len(a.entered); i++ {
		a.entered[i] ^= a.entered[i-a.words]
	}
	return a, true
}

func (a *automaton) accepts(name []byte) bool {
	states := make([]uint64, a.final/64+1)
	states[0] = 1
	for _, b := range name {
		entered := a.entered[int(b)*a.words:]
		var carry uint64
		for i, word := range states {
			states[i] = (word<<1|carry)&entered[i] | word&a.stays[i]
			carry = word >> 63
		}
	}
	return states[a.final/64]>>(a.final%64)&1 != 0
}
