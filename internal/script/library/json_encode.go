package library

import (
	"fmt"
	"math"
	"strings"

	"github.com/rankd/rankd/internal/script/lua"
)

type jsonEncoder struct {
	buffer
	*jsonSettings
}

func (s *jsonSettings) encode(m *lua.Machine) int {
	checkOneArg(m)
	e := jsonEncoder{buffer{m: m}, s}
	e.value(m.Arg(1), 0)
	return e.result()
}

// Each of escaped is written as a backslash and its letter.
const escaped, escapeLetters = "\"\\/\b\f\n\r\t", `"\/bfnrt`

var escaper = func() *strings.Replacer {
	var pairs []string
	for c := range byte(0x80) {
		if i := strings.IndexByte(escaped, c); i >= 0 {
			pairs = append(pairs, escaped[i:i+1], `\`+escapeLetters[i:i+1])
		} else if c < ' ' || c == 0x7f {
			pairs = append(pairs, string([]byte{c}), fmt.Sprintf(`\u%04x`, c))
		}
	}
	return strings.NewReplacer(pairs...)
}()

func (e *jsonEncoder) refuse(value lua.Value, cause string) {
	e.m.Fail("Cannot serialise %s: %s", lua.TypeOf(value), cause)
}

func (e *jsonEncoder) value(value lua.Value, depth int) {
	switch v := value.(type) {
	case lua.String:
		e.add(`"`)
		const piece = 64 << 10 // which may grow sixfold
		for text := string(v); text != ""; text = text[min(piece, len(text)):] {
			e.add(escaper.Replace(text[:min(piece, len(text))]))
		}
		e.add(`"`)
	case lua.Number:
		e.number(v)
	case lua.Bool:
		e.add(v.String())
	case *lua.Table:
		if depth >= min(e.encodeDepth, maxJSONDepth) {
			e.m.Fail("Cannot serialise, excessive nesting (%d)", depth+1)
		}
		e.table(v, depth+1)
	default:
		if v != lua.Nil && v != lua.Null {
			e.refuse(v, "type not supported")
		}
		e.add("null")
	}
}

func (e *jsonEncoder) number(n lua.Number) {
	switch f := float64(n); {
	case !math.IsNaN(f) && !math.IsInf(f, 0):
		e.add(lua.FormatNumber(f, e.precision))
	case e.encodesInvalid == off:
		e.refuse(n, "must not be NaN or Inf")
	case e.encodesInvalid == asNull:
		e.add("null")
	case math.IsNaN(f):
		e.add("nan")
	default:
		e.add(lua.FormatNumber(f, e.precision))
	}
}

func (e *jsonEncoder) table(t *lua.Table, depth int) {
	if t.Meta != nil && lua.IsTrue(t.Meta.Get(lua.String(arrayMark))) {
		e.array(t, t.Len(), depth)
		return
	}
	count, last := measureArray(t)
	isSparse := e.sparseRatio > 0 && last > count*e.sparseRatio && last > e.sparseSafe
	switch {
	case isSparse && e.convertsSparse == off:
		e.refuse(t, "excessively sparse array")
	case last > 0 && !isSparse:
		e.array(t, last, depth)
	default:
		e.object(t, depth)
	}
}

// measureArray returns how many keys a table has, and the largest. That is not positive unless all
// are whole numbers from 1 up.
func measureArray(t *lua.Table) (count, last int) {
	for key := range t.All {
		switch f, _ := key.(lua.Number); {
		case f < 1 || float64(f) != math.Floor(float64(f)):
			return 0, 0
		case f > math.MaxInt32: // where Redis's count overflows
			last = -1
		default:
			last = max(last, int(f))
		}
		count++
	}
	return count, last
}

func (e *jsonEncoder) array(t *lua.Table, length, depth int) {
	e.add("[")
	for i := range length {
		if i > 0 {
			e.add(",")
		}
		e.value(t.At(i+1), depth)
	}
	e.add("]")
}

func (e *jsonEncoder) object(t *lua.Table, depth int) {
	e.add("{")
	separator := ""
	for key, value := range t.All {
		e.add(separator)
		switch key := key.(type) {
		case lua.String:
			e.value(key, depth)
		case lua.Number:
			e.add(`"`)
			e.number(key)
			e.add(`"`)
		default:
			e.refuse(key, "table key must be a number or string")
		}
		e.add(":")
		e.value(value, depth)
		separator = ","
	}
	e.add("}")
}
