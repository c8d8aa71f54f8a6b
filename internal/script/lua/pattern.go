package lua

import "strings"

const (
	maxCaptures     = 32
	maxPatternDepth = 10_000
	// The ends that a capture has until it is closed, and if it is only a position.
	unclosed, positionOnly = -1, -2
	noMatch                = -1
)

// A matcher matches a pattern by backtracking. That can take exponential time, so it counts its steps.
type matcher struct {
	m             *Machine
	text, pattern string
	captures      []capture
	depth         int
}

type capture struct{ start, end int }

func newMatcher(m *Machine, text, pattern string) *matcher {
	return &matcher{m: m, text: text, pattern: UntilNUL(pattern)}
}

// search returns the first match from an offset on.
func (x *matcher) search(from int, isAnchored bool) (start, end int) {
	for start = from; start <= len(x.text) && (start == from || !isAnchored); start++ {
		x.captures, x.depth = x.captures[:0], 0
		if end := x.match(start, x.pattern); end != noMatch {
			return start, end
		}
	}
	return 0, noMatch
}

// match returns where a pattern that starts at an offset ends.
func (x *matcher) match(at int, pattern string) int {
	if x.depth == maxPatternDepth {
		x.m.Fail("pattern too complex")
	}
	x.depth++
	isFinal := false
	for at != noMatch && pattern != "" && !isFinal {
		x.m.Step(1)
		at, pattern, isFinal = x.matchItem(at, pattern)
	}
	x.depth--
	return at
}

// matchItem matches a pattern's first item. If that leaves a choice, it matches the rest too.
func (x *matcher) matchItem(at int, pattern string) (end int, rest string, isFinal bool) {
	switch {
	case strings.HasPrefix(pattern, "()"):
		return x.open(at, pattern[2:], positionOnly), "", true
	case pattern[0] == '(':
		return x.open(at, pattern[1:], unclosed), "", true
	case pattern[0] == ')':
		return x.close(at, pattern[1:]), "", true
	case pattern == "$":
		return endIf(at == len(x.text), at), "", true
	case strings.HasPrefix(pattern, "%b"):
		if len(pattern) < 4 {
			x.m.Fail("unbalanced pattern")
		}
		return x.matchBalanced(at, pattern[2], pattern[3]), pattern[4:], false
	case strings.HasPrefix(pattern, "%f"):
		if !strings.HasPrefix(pattern[2:], "[") {
			x.m.Fail("missing '[' after '%%f' in pattern")
		}
		set, rest := x.cutClass(pattern[2:])
		return endIf(!inClass(x.byteAt(at-1), set) && inClass(x.byteAt(at), set), at), rest, false
	case len(pattern) > 1 && pattern[0] == '%' && isDigit(pattern[1]):
		return x.matchAgain(at, int(pattern[1])-'1'), pattern[2:], false
	}
	class, rest := x.cutClass(pattern)
	if rest == "" || !strings.ContainsAny(rest[:1], "?*+-") {
		return endIf(x.isIn(at, class), at+1), rest, false
	}
	if rest[0] == '-' {
		return x.matchFewest(at, class, rest[1:]), "", true
	}
	return x.matchMost(at, class, rest[0], rest[1:]), "", true
}

func endIf(holds bool, end int) int {
	if holds {
		return end
	}
	return noMatch
}

func (x *matcher) byteAt(at int) byte {
	if at < 0 || at >= len(x.text) {
		return 0
	}
	return x.text[at]
}

func (x *matcher) isIn(at int, class string) bool {
	x.m.Step(1 + len(class)/8)
	return at < len(x.text) && inClass(x.text[at], class)
}

func (x *matcher) matchMost(at int, class string, quantifier byte, rest string) int {
	least, end := at, at
	if quantifier == '+' {
		least++
	}
	for x.isIn(end, class) && (quantifier != '?' || end == at) {
		end++
	}
	for ; end >= least; end-- {
		if whole := x.match(end, rest); whole != noMatch {
			return whole
		}
	}
	return noMatch
}

func (x *matcher) matchFewest(at int, class, rest string) int {
	for ; ; at++ {
		if whole := x.match(at, rest); whole != noMatch || !x.isIn(at, class) {
			return whole
		}
	}
}

func (x *matcher) matchBalanced(at int, opening, closing byte) int {
	if at == len(x.text) || x.text[at] != opening {
		return noMatch
	}
	for end, depth := at+1, 1; end < len(x.text); end++ {
		x.m.Step(1)
		switch x.text[end] {
		case closing:
			depth--
		case opening:
			depth++
		}
		if depth == 0 {
			return end + 1
		}
	}
	return noMatch
}

func (x *matcher) matchAgain(at, i int) int {
	if i < 0 || i >= len(x.captures) || x.captures[i].end == unclosed {
		x.m.Fail("invalid capture index")
	}
	c := x.captures[i]
	x.m.Step(max(c.end-c.start, 0) / bytesPerStep)
	return endIf(c.end != positionOnly && strings.HasPrefix(x.text[at:], x.text[c.start:c.end]), at+c.end-c.start)
}

func (x *matcher) open(at int, rest string, end int) int {
	if len(x.captures) == maxCaptures {
		x.m.Fail("too many captures")
	}
	x.captures = append(x.captures, capture{at, end})
	whole := x.match(at, rest)
	if whole == noMatch {
		x.captures = x.captures[:len(x.captures)-1]
	}
	return whole
}

func (x *matcher) close(at int, rest string) int {
	i := len(x.captures) - 1
	for i >= 0 && x.captures[i].end != unclosed {
		i--
	}
	if i < 0 {
		x.m.Fail("invalid pattern capture")
	}
	x.captures[i].end = at
	whole := x.match(at, rest)
	if whole == noMatch {
		x.captures[i].end = unclosed
	}
	return whole
}

// cutClass takes off what matches one byte.
func (x *matcher) cutClass(pattern string) (class, rest string) {
	end := 1
	switch pattern[0] {
	case '%':
		if len(pattern) == 1 {
			x.m.Fail("malformed pattern (ends with '%%')")
		}
		end = 2
	case '[':
		if strings.HasPrefix(pattern, "[^") {
			end++
		}
		for first := end; end < len(pattern) && (end == first || pattern[end] != ']'); end++ {
			if pattern[end] == '%' {
				end++
			}
		}
		if end >= len(pattern) {
			x.m.Fail("malformed pattern (missing ']')")
		}
		end++
	}
	return pattern[:end], pattern[end:]
}

func inClass(c byte, class string) bool {
	switch class[0] {
	case '.':
		return true
	case '%':
		return inEscape(c, class[1])
	case '[':
		set, isNegated := strings.CutPrefix(class[1:], "^")
		return inSet(c, set) != isNegated
	}
	return c == class[0]
}

// inSet takes a set with its closing bracket.
func inSet(c byte, set string) bool {
	for found := false; len(set) > 1; {
		switch {
		case set[0] == '%':
			found, set = inEscape(c, set[1]), set[2:]
		case set[1] == '-' && len(set) > 3:
			found, set = set[0] <= c && c <= set[2], set[3:]
		default:
			found, set = c == set[0], set[1:]
		}
		if found {
			return true
		}
	}
	return false
}

func inEscape(c, letter byte) (found bool) {
	isLetter := isLower(toLower(c))
	switch toLower(letter) {
	case 'a':
		found = isLetter
	case 'c':
		found = c < ' ' || c == 0x7f
	case 'd':
		found = isDigit(c)
	case 'l':
		found = isLower(c)
	case 'p':
		found = ' ' < c && c < 0x7f && !isLetter && !isDigit(c)
	case 's':
		found = strings.IndexByte(spaces, c) >= 0
	case 'u':
		found = isUpper(c)
	case 'w':
		found = isLetter || isDigit(c)
	case 'x':
		found = isHexDigit(c)
	case 'z':
		found = c == 0
	default:
		return c == letter
	}
	return found != isUpper(letter)
}

// result returns a capture. If there are none, the first is the whole match.
func (x *matcher) result(i, start, end int) Value {
	c := capture{start, end}
	if i < len(x.captures) {
		c = x.captures[i]
	} else if i > 0 {
		x.m.Fail("invalid capture index")
	}
	switch c.end {
	case unclosed:
		x.m.Fail("unfinished capture")
	case positionOnly:
		return Number(c.start + 1)
	}
	return String(x.text[c.start:c.end])
}

func (x *matcher) results(start, end int) []Value {
	results := make([]Value, max(len(x.captures), 1))
	for i := range results {
		results[i] = x.result(i, start, end)
	}
	return results
}
