package library

import (
	"math"
	"slices"

	"github.com/rankd/rankd/internal/script/lua"
)

// cjson has its own spelling of numbers and escapes, passes any bytes through, and accepts more
// than JSON, so a JSON library would not do.

// jsonSettings are those of one instance of the module. A choice is an index of choices.
type jsonSettings struct {
	convertsSparse, sparseRatio, sparseSafe int
	encodeDepth, decodeDepth, precision     int
	encodesInvalid, decodesInvalid          int
	keepsBuffer, marksArrays                int
}

const (
	off = iota
	on
	asNull
)

var (
	choices     = []string{off: "off", on: "on", asNull: "null"}
	defaultJSON = jsonSettings{sparseRatio: 2, sparseSafe: 10, encodeDepth: 1000, decodeDepth: 1000, precision: 14, decodesInvalid: on, keepsBuffer: on}
)

// maxJSONDepth holds whatever a script sets.
const maxJSONDepth = 2500

// arrayMark is a field of a metatable.
const arrayMark = "__is_cjson_array"

func (s *jsonSettings) newModule(m *lua.Machine) *lua.Table {
	depth := func(place *int) option { return integerOption(place, 1, math.MaxInt32) }
	module := m.NewLibrary(map[string]lua.Func{
		"encode": s.encode, "decode": s.decode,
		"new": func(m *lua.Machine) int {
			module := new(defaultJSON).newModule(m)
			module.IsReadOnly = false
			return m.Return(module)
		},
		"encode_sparse_array":        configure(choiceOption(&s.convertsSparse, on), integerOption(&s.sparseRatio, 0, math.MaxInt32), integerOption(&s.sparseSafe, 0, math.MaxInt32)),
		"encode_max_depth":           configure(depth(&s.encodeDepth)),
		"decode_max_depth":           configure(depth(&s.decodeDepth)),
		"encode_number_precision":    configure(integerOption(&s.precision, 1, 14)),
		"encode_keep_buffer":         configure(choiceOption(&s.keepsBuffer, on)),
		"encode_invalid_numbers":     configure(choiceOption(&s.encodesInvalid, asNull)),
		"decode_invalid_numbers":     configure(choiceOption(&s.decodesInvalid, on)),
		"decode_array_with_array_mt": configure(choiceOption(&s.marksArrays, on)),
	})
	module.Set(lua.String("null"), lua.Null)
	return identify(module, "cjson", "2.1.0")
}

// An option takes an argument, unless that is nil, and returns the setting.
type option func(m *lua.Machine, arg int) lua.Value

func configure(options ...option) lua.Func {
	return func(m *lua.Machine) int {
		if m.ArgCount() > len(options) {
			m.BadArg(len(options)+1, "found too many arguments")
		}
		settings := make([]lua.Value, len(options))
		for i, option := range options {
			settings[i] = option(m, i+1)
		}
		return m.Return(settings...)
	}
}

func integerOption(place *int, least, most int64) option {
	return func(m *lua.Machine, arg int) lua.Value {
		n := m.OptionalInt(arg, int64(*place))
		if n < least || n > most {
			m.BadArg(1, "expected integer between %d and %d", least, most)
		}
		*place = int(n)
		return lua.Number(n)
	}
}

func choiceOption(place *int, last int) option {
	return func(m *lua.Machine, arg int) lua.Value {
		switch m.Arg(arg) {
		case lua.Nil:
		case lua.Bool(false):
			*place = off
		case lua.Bool(true):
			*place = on
		default:
			i := slices.Index(choices[:last+1], m.StringArg(arg))
			if i < 0 {
				m.BadArg(arg, "invalid option '%s'", m.StringArg(arg))
			}
			*place = i
		}
		if *place == asNull {
			return lua.String(choices[asNull])
		}
		return lua.Bool(*place == on)
	}
}

func checkOneArg(m *lua.Machine) {
	if m.ArgCount() != 1 {
		m.BadArg(1, "expected 1 argument")
	}
}
