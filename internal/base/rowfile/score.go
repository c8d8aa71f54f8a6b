package rowfile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// groupMarks part thousands, as does whichever of the point and the comma is not the decimal mark.
const groupMarks = " '’\u00a0\u2009\u202f"

// exactLimit is how far a double holds every whole number.
const exactLimit = 1 << 53

var errNoScore = errors.New("the score is missing")

// A notation is how a file writes its scores.
type notation struct {
	mark       byte // the decimal mark, once a flag or a score has shown it
	guessPoint bool // whether 1.234 is read as a fraction until then
	checkLimit func([]byte) error
	isTiebreak bool // whether it is the tiebreaks' instead

	guessed  []byte // the first score that was read so
	sawWhole bool
}

// forTiebreaks starts a notation of their own, so that whole tiebreaks cast no doubt on scores such as 81.250.
func (n *notation) forTiebreaks() notation {
	return notation{mark: n.mark, guessPoint: n.guessPoint, checkLimit: n.checkLimit, isTiebreak: true}
}

// follow takes the decimal mark that another column has shown, unless that contradicts a guess.
func (n *notation) follow(other *notation) {
	if n.mark == 0 && (n.guessed == nil || other.mark == '.') {
		n.mark = other.mark
	}
}

func (n *notation) role() role {
	if n.isTiebreak {
		return roleTiebreak
	}
	return roleScore
}

// isGuessing reports whether the scores so far rest on a guess.
func (n *notation) isGuessing() bool { return n.mark == 0 && n.guessed != nil }

// checkGuess refuses 12.500 beside 950, where the point may as well group thousands.
func (n *notation) checkGuess() error {
	if !n.isGuessing() || !n.sawWhole {
		return nil
	}
	return fmt.Errorf("every fraction has three digits and other %vs are whole, so %w", n.role(), n.ambiguityError(n.guessed))
}

func (n *notation) ambiguityError(text []byte) error {
	byPoint, _ := normalize(nil, text, '.')
	byComma, _ := normalize(nil, text, ',')
	return widerFault{fmt.Errorf("the %v %s is ambiguous: give --decimal point for %s, or --decimal comma for %s", n.role(), quote(text), byPoint, byComma)}
}

// isNumber reports whether text is a score in any notation.
func isNumber(text []byte) bool {
	for _, mark := range []byte{'.', ','} {
		if _, err := (&notation{mark: mark}).parse(text); err == nil {
			return true
		}
	}
	return false
}

func (n *notation) parse(text []byte) (float64, error) {
	if whole, ok := parseDigits(text); ok && whole < exactLimit {
		n.sawWhole = true
		return float64(whole), nil
	}
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return 0, errNoScore
	}
	var scratch [2][32]byte
	if n.mark != 0 {
		if plain, ok := normalize(scratch[0][:0], text, n.mark); ok {
			return n.parsePlain(plain, text)
		}
	}
	byPoint, pointFits := normalize(scratch[0][:0], text, '.')
	byComma, commaFits := normalize(scratch[1][:0], text, ',')
	switch {
	case !pointFits && !commaFits:
		return 0, fmt.Errorf("the %v %s is not a number", n.role(), quote(text))
	case n.mark != 0:
		return 0, fmt.Errorf("the %v %s does not fit the decimal mark %q, which --decimal or an earlier score set", n.role(), quote(text), n.mark)
	case !pointFits && n.guessed != nil:
		return 0, widerFault{fmt.Errorf("the %v %s needs --decimal comma, but the earlier %s was read with a decimal point", n.role(), quote(text), quote(n.guessed))}
	case !pointFits:
		n.mark = ','
		return n.parsePlain(byComma, text)
	case !commaFits:
		n.mark = '.'
	case bytes.Equal(byPoint, byComma):
		n.sawWhole = true
	case !n.guessPoint || !bytes.ContainsRune(text, '.'):
		return 0, n.ambiguityError(text)
	case n.guessed == nil:
		n.guessed = bytes.Clone(text)
	}
	return n.parsePlain(byPoint, text)
}

// normalize appends a number as strconv formats it, if text is one that has this decimal mark.
func normalize(dst, text []byte, mark byte) (plain []byte, ok bool) {
	for _, sign := range []string{"-", "+", "−"} {
		if rest, signed := bytes.CutPrefix(text, []byte(sign)); signed {
			text = rest
			if sign != "+" {
				dst = append(dst, '-')
			}
			break
		}
	}
	whole, rest := cutDigits(text)
	if len(whole) == 0 && slices.Contains([]string{"inf", "infinity", "∞"}, strings.ToLower(string(text))) {
		return append(dst, "inf"...), true
	}
	dst = append(dst, whole...)
	if len(rest) > 0 && rest[0] != mark && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' {
		dst, rest, ok = appendGroups(dst, rest)
		if !ok {
			return nil, false
		}
	}
	var fraction []byte
	if len(rest) > 0 && rest[0] == mark {
		fraction, rest = cutDigits(rest[1:])
		dst = append(append(dst, '.'), fraction...)
	}
	return append(dst, rest...), len(whole)+len(fraction) > 0 && (len(rest) == 0 || isExponent(rest))
}

// appendGroups appends the groups of thousands that text begins with. Each has three digits,
// except that with commas all but the last may have two, as in India.
func appendGroups(dst, text []byte) (plain, rest []byte, ok bool) {
	mark, size := utf8.DecodeRune(text)
	if !strings.ContainsRune(".,"+groupMarks, mark) {
		return dst, text, true
	}
	for prefix := text[:size]; ; {
		var group []byte
		group, text = cutDigits(text[size:])
		dst = append(dst, group...)
		if !bytes.HasPrefix(text, prefix) {
			return dst, text, len(group) == 3
		}
		if len(group) != 3 && (len(group) != 2 || mark != ',') {
			return nil, nil, false
		}
	}
}

func isExponent(text []byte) bool {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return false
	}
	text = text[1:]
	if text[0] == '+' || text[0] == '-' {
		text = text[1:]
	}
	digits, rest := cutDigits(text)
	return len(digits) > 0 && len(rest) == 0
}

// parsePlain parses a well-formed number, which the file has as original.
func (n *notation) parsePlain(plain, original []byte) (float64, error) {
	if whole, ok := parseDigits(plain); ok && whole < exactLimit {
		return float64(whole), nil
	}
	score, err := strconv.ParseFloat(string(plain), 64)
	if err != nil {
		return 0, fmt.Errorf("the %v %s is beyond ±%.1e", n.role(), quote(original), math.MaxFloat64)
	}
	if n.checkLimit != nil && math.Abs(score) == exactLimit {
		return score, n.checkLimit(bytes.Clone(plain)) // a copy, so that plain stays on the stack
	}
	return score, nil
}

// parseDigits parses text that is all digits, and too short to overflow.
func parseDigits(text []byte) (n uint64, ok bool) {
	const most = 19
	for _, c := range text {
		if !isDigit(c) {
			return 0, false
		}
		n = 10*n + uint64(c-'0')
	}
	return n, len(text) > 0 && len(text) <= most
}

func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}
