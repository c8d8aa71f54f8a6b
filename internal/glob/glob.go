// Package glob matches the patterns of KEYS and SCAN.
//
// In a pattern, * stands for any bytes, ? for one, [a-z] and [^a-z] for one of a
// class, and \ makes the next byte literal. No pattern is malformed. path.Match
// will not do: it works on runes, stops at slashes and rejects some patterns.
package glob

// Match reports whether pattern matches all of name. It never backtracks past
// the latest star, so it costs at most len(pattern) × len(name) steps.
func Match(pattern, name []byte) bool {
	if len(name) == 0 { // as in Redis, where "**" does not match it
		return len(pattern) == 0 || string(pattern) == "*"
	}
	p, n := 0, 0
	afterStar, starEnd := -1, 0
	for n < len(name) {
		if p < len(pattern) && pattern[p] == '*' {
			if p++; p == len(pattern) {
				return true
			}
			afterStar, starEnd = p, n
			continue
		}
		if width, ok := matchByte(pattern[p:], name[n]); ok {
			p, n = p+width, n+1
			continue
		}
		if afterStar < 0 {
			return false
		}
		starEnd++
		p, n = afterStar, starEnd
	}
	for p < len(pattern) && pattern[p] == '*' {
		p++
	}
	return p == len(pattern)
}

// matchByte matches b against the first element of pattern, whose length it returns.
func matchByte(pattern []byte, b byte) (width int, ok bool) {
	switch {
	case len(pattern) == 0:
		return 0, false
	case pattern[0] == '?':
		return 1, true
	case pattern[0] == '[':
		return matchClass(pattern, b)
	case pattern[0] == '\\' && len(pattern) > 1:
		return 2, pattern[1] == b
	}
	return 1, pattern[0] == b
}

// matchClass matches a class, which the end of the pattern also closes.
func matchClass(pattern []byte, b byte) (width int, ok bool) {
	i := 1
	negated := i < len(pattern) && pattern[i] == '^'
	if negated {
		i++
	}
	for i < len(pattern) && pattern[i] != ']' {
		switch rest := pattern[i:]; {
		case rest[0] == '\\' && len(rest) > 1:
			ok = ok || rest[1] == b
			i += 2
		case len(rest) > 2 && rest[1] == '-':
			ok = ok || min(rest[0], rest[2]) <= b && b <= max(rest[0], rest[2])
			i += 3
		default:
			ok = ok || rest[0] == b
			i++
		}
	}
	return min(i+1, len(pattern)), ok != negated
}
