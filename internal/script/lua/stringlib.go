package lua

import (
	"cmp"
	"slices"
	"strings"
)

func (m *Machine) openString() {
	library := m.NewLibrary(map[string]Func{
		"byte": toBytes, "char": fromBytes, "dump": refuse("string.dump"), "format": format, "rep": repeat, "sub": substring,
		"find": search(true), "match": search(false), "gmatch": eachMatch, "gfind": eachMatch, "gsub": substitute,
		"len":     func(m *Machine) int { return m.Return(Number(len(m.StringArg(1)))) },
		"lower":   transform(eachByte(toLower)),
		"upper":   transform(eachByte(toUpper)),
		"reverse": transform(slices.Reverse[[]byte]),
	})
	m.Define("string", library)
	m.stringMeta = NewRecord("__index", library)
	m.stringMeta.IsReadOnly = true
}

func transform(change func([]byte)) Func {
	return func(m *Machine) int {
		text := []byte(m.StringArg(1))
		change(text)
		return m.Return(String(text))
	}
}

func eachByte(change func(byte) byte) func([]byte) {
	return func(text []byte) {
		for i, c := range text {
			text[i] = change(c)
		}
	}
}

// position counts a negative one from the end.
func position(i int64, text string) int64 {
	if i < 0 {
		i += int64(len(text)) + 1
	}
	return max(i, 0)
}

func between(text string, first, last int64) string {
	first, last = max(first, 1), min(position(last, text), int64(len(text)))
	if first > last {
		return ""
	}
	return text[first-1 : last]
}

func substring(m *Machine) int {
	text := m.StringArg(1)
	return m.Return(String(between(text, position(m.IntArg(2), text), m.OptionalInt(3, -1))))
}

func toBytes(m *Machine) int {
	text := m.StringArg(1)
	first := position(m.OptionalInt(2, 1), text)
	text = between(text, first, m.OptionalInt(3, first))
	m.CheckResults(len(text), "stack overflow (string slice too long)")
	for i := range len(text) {
		m.Return(Number(text[i]))
	}
	return len(text)
}

func fromBytes(m *Machine) int {
	text := make([]byte, m.ArgCount())
	for i := range text {
		c := m.shortArg(i + 1)
		text[i] = byte(c)
		if int(text[i]) != c {
			m.BadArg(i+1, "invalid value")
		}
	}
	return m.Return(String(text))
}

func repeat(m *Machine) int {
	text, count := m.StringArg(1), max(m.shortArg(2), 0)
	m.Allocate(len(text) * count)
	return m.Return(String(strings.Repeat(text, count)))
}

func search(givesPlace bool) Func {
	return func(m *Machine) int {
		text, pattern := m.StringArg(1), m.StringArg(2)
		start := int(min(max(position(m.OptionalInt(3, 1), text)-1, 0), int64(len(text))))
		if givesPlace && (IsTrue(m.Arg(4)) || !strings.ContainsAny(UntilNUL(pattern), "^$*+?.([%-")) {
			if i := strings.Index(text[start:], pattern); i >= 0 {
				return m.Return(Number(start+i+1), Number(start+i+len(pattern)))
			}
			return m.Return(Nil)
		}
		pattern, isAnchored := strings.CutPrefix(pattern, "^")
		match := newMatcher(m, text, pattern)
		switch start, end := match.search(start, isAnchored); {
		case end < 0:
			return m.Return(Nil)
		case !givesPlace:
			return m.Return(match.results(start, end)...)
		case len(match.captures) == 0:
			return m.Return(Number(start+1), Number(end))
		default:
			return m.Return(Number(start+1), Number(end)) + m.Return(match.results(start, end)...)
		}
	}
}

func eachMatch(m *Machine) int {
	match, from := newMatcher(m, m.StringArg(1), m.StringArg(2)), 0
	return m.Return(m.NewFunc(func(m *Machine) int {
		start, end := match.search(from, false)
		if end < 0 {
			return 0
		}
		from = max(end, start+1)
		return m.Return(match.results(start, end)...)
	}))
}

func substitute(m *Machine) int {
	text, pattern, with := m.StringArg(1), m.StringArg(2), m.Arg(3)
	pattern, isAnchored := strings.CutPrefix(pattern, "^")
	match, most := newMatcher(m, text, pattern), m.optionalShort(4, len(text)+1)
	if !slices.Contains([]string{"string", "number", "function", "table"}, TypeOf(with)) {
		m.BadArg(3, "string/function/table expected")
	}
	var out []byte
	count, copied := 0, 0
	for from := 0; count < most && (count == 0 || !isAnchored); count++ {
		start, end := match.search(from, isAnchored)
		if end < 0 {
			break
		}
		out = match.appendReplacement(append(out, text[copied:start]...), with, start, end)
		copied, from = end, max(end, start+1)
	}
	return m.Return(String(append(out, text[copied:]...)), Number(count))
}

func (match *matcher) appendReplacement(out []byte, with Value, start, end int) []byte {
	m, whole := match.m, match.text[start:end]
	if template, isText := ToString(with); isText {
		for {
			plain, rest, hasEscape := strings.Cut(template, "%")
			out = m.Append(out, plain)
			if !hasEscape {
				return out
			}
			rest = cmp.Or(rest, "\x00") // as Lua reads the end of the string
			switch c := rest[0]; {
			case c == '0':
				out = m.Append(out, whole)
			case isDigit(c):
				out = m.Append(out, Describe(match.result(int(c-'1'), start, end)))
			default:
				out = append(out, c)
			}
			template = rest[1:]
			m.Step(1)
		}
	}
	var replacement Value
	if _, isTable := with.(*Table); isTable {
		replacement = m.Index(with, match.result(0, start, end))
	} else {
		replacement = m.Call(with, match.results(start, end)...)
	}
	text, isText := ToString(replacement)
	if !IsTrue(replacement) {
		text = whole
	} else if !isText {
		m.Fail("invalid replacement value (a %s)", TypeOf(replacement))
	}
	return m.Append(out, text)
}
