// Package glob matches the patterns of KEYS, SCAN and PSUBSCRIBE.
//
// In a pattern, * stands for any bytes, ? for one, [a-z] and [^a-z] for one of a
// class, and \ makes the next byte literal. An element is any of these but a star:
// it matches exactly one byte. No pattern is malformed. path.Match will not do: it
// works on runes, stops at slashes and rejects some patterns.
//
// Ordinary patterns are matched in place, by trial and error. Where the errors
// pile up, an automaton takes over, which reads each byte of the name once.
package glob

import (
	"bytes"
	"fmt"
)

// MaxPattern is the length of the longest pattern that [Check] allows. It keeps
// [Match] to some 64 steps for each byte of a name.
const MaxPattern = 4096

var errTooLong = fmt.Errorf("a pattern may be at most %d bytes long", MaxPattern)

// Check returns an error if a client's pattern could cost too much to match.
func Check(pattern []byte) error {
	if len(pattern) > MaxPattern {
		return errTooLong
	}
	return nil
}

// Match reports whether pattern matches all of name. It costs a few steps for each
// byte of either, and at worst one more for each byte of name and 64 of pattern.
func Match(pattern, name []byte) bool {
	if len(name) == 0 { // as in Redis, where "**" does not match it
		return len(pattern) == 0 || string(pattern) == "*"
	}
	// Failed trials may waste about what the automaton would take to build and run.
	patience := 256 + 4*(len(pattern)+len(name))
	p, n := 0, 0
	afterStar, starEnd := -1, 0 // only the latest star is ever tried again
	for n < len(name) {
		if p < len(pattern) && pattern[p] == '*' {
			p++
			if p == len(pattern) {
				return true
			}
			afterStar, starEnd = p, n
			continue
		}
		width, ok := matchByte(pattern[p:], name[n])
		p += width
		if ok {
			n++
			continue
		}
		if afterStar < 0 {
			return false
		}
		patience -= p - afterStar
		if patience < 0 {
			return matchByAutomaton(pattern[afterStar-1:], name[starEnd:])
		}
		// A literal after the star can be searched for, instead of tried at each byte.
		starEnd++
		if isLiteral(pattern[afterStar]) {
			skip := bytes.IndexByte(name[starEnd:], pattern[afterStar])
			if skip < 0 {
				return false
			}
			starEnd += skip
		}
		p, n = afterStar, starEnd
	}
	for p < len(pattern) && pattern[p] == '*' {
		p++
	}
	return p == len(pattern)
}

func isLiteral(b byte) bool { return b != '*' && b != '?' && b != '[' && b != '\\' }

// matchByte matches b against the first element of pattern, whose length it returns.
func matchByte(pattern []byte, b byte) (width int, ok bool) {
	switch {
	case len(pattern) == 0:
		return 0, false
	case pattern[0] == '?':
		return 1, true
	case pattern[0] == '[' || pattern[0] == '\\':
		set, width := parseElement(pattern)
		return width, set.has(b)
	}
	return 1, pattern[0] == b
}
