package library

import (
	"iter"
	"math"
	"strings"

	"github.com/rankd/rankd/internal/script/lua"
)

var structFuncs = map[string]lua.Func{"pack": packStruct, "unpack": unpackStruct, "size": sizeOfStruct}

// A field is a letter of a format that stands for bytes.
type field struct {
	letter      byte
	size, align int
	isBigEndian bool
}

var fieldSizes = map[byte]int{'b': 1, 'B': 1, 'h': 2, 'H': 2, 'i': 4, 'I': 4, 'l': 8, 'L': 8, 'T': 8, 'f': 4, 'd': 8, 'x': 1, 'c': 1, 's': 0}

// fields reads the format, which is the first argument.
func fields(m *lua.Machine) iter.Seq[field] {
	format := lua.UntilNUL(m.StringArg(1))
	number := func(otherwise int) (n int) {
		digits := format[:len(format)-len(strings.TrimLeft(format, "0123456789"))]
		if digits == "" {
			return otherwise
		}
		for _, digit := range digits {
			n = 10*n + int(digit-'0')
			if n > math.MaxInt32 {
				m.Fail("integral size overflow")
			}
		}
		format = format[len(digits):]
		return n
	}
	return func(yield func(field) bool) {
		for f := (field{align: 1}); format != ""; {
			m.Step(1)
			f.letter, format = format[0], format[1:]
			size, isField := fieldSizes[f.letter]
			switch f.size = size; f.letter {
			case 'c':
				f.size = number(size)
			case 'i', 'I':
				const most = 32
				f.size = number(size)
				if f.size > most {
					m.Fail("integral size %d is larger than limit of %d", f.size, most)
				}
			case '<', '>':
				f.isBigEndian = f.letter == '>'
			case '!':
				f.align = number(8)
				if f.align == 0 || f.align&(f.align-1) != 0 {
					m.Fail("alignment %d is not a power of 2", f.align)
				}
			default:
				if !isField && f.letter != ' ' {
					m.BadArg(1, "invalid format option '%s'", []byte{f.letter})
				}
			}
			if isField && !yield(f) {
				return
			}
		}
	}
}

// padding returns how many bytes come between an offset and the field.
func (f field) padding(offset int) int {
	if f.size == 0 || f.letter == 'c' {
		return 0
	}
	size := min(f.size, f.align)
	return (size - offset&(size-1)) & (size - 1)
}

func packStruct(m *lua.Machine) int {
	out, arg := buffer{m: m}, 1
	m.StringArg(1)
	m.Return(lua.Nil) // as Redis calls the first missing argument nil
	for f := range fields(m) {
		out.add(strings.Repeat("\x00", f.padding(len(out.bytes))))
		if f.letter == 'x' {
			out.add("\x00")
			continue
		}
		arg++
		switch f.letter {
		case 'f':
			out.addInteger(uint64(math.Float32bits(float32(m.NumberArg(arg)))), f.size, f.isBigEndian)
		case 'd':
			out.addInteger(math.Float64bits(m.NumberArg(arg)), f.size, f.isBigEndian)
		case 's':
			out.add(m.StringArg(arg) + "\x00")
		case 'c':
			text := m.StringArg(arg)
			if len(text) < f.size {
				m.BadArg(arg+1, "string too short")
			} else if f.size > 0 {
				text = text[:f.size]
			}
			out.add(text)
		default:
			out.addInteger(lua.ToUint64(m.NumberArg(arg)), f.size, f.isBigEndian)
		}
	}
	return out.result()
}

func unpackStruct(m *lua.Machine) int {
	all, data, at := fields(m), m.StringArg(2), int(m.OptionalInt(3, 1))-1
	if at == -1 {
		m.BadArg(3, "offset must be 1 or greater")
	}
	take := func(size int) string {
		if at < 0 || size < 0 || at > len(data)-size {
			m.BadArg(2, "data string too short")
		}
		at += size
		return data[at-size : at]
	}
	take(0)
	var values []lua.Value
	for f := range all {
		at += f.padding(at)
		text := take(f.size)
		m.CheckResults(len(values)+2, "stack overflow (too many results)")
		switch last := len(values) - 1; {
		case f.letter == 'x':
		case f.letter == 's':
			length := strings.IndexByte(data[at:], 0)
			if length < 0 {
				m.Fail("unfinished string in data")
			}
			values = append(values, lua.String(take(length + 1)[:length]))
		case f.letter == 'c' && f.size == 0: // whose size is the value before it
			size, ok := lua.ToNumber(append([]lua.Value{lua.Nil}, values...)[last+1])
			if !ok {
				m.Fail("format 'c0' needs a previous size")
			}
			values[last] = lua.String(take(int(lua.ToUint64(size))))
		default:
			values = append(values, f.decode(text))
		}
	}
	return m.Return(values...) + m.Return(lua.Number(at+1))
}

func (f field) decode(text string) lua.Value {
	if f.letter == 'c' {
		return lua.String(text)
	}
	switch n := readInteger(text, f.isBigEndian); {
	case f.letter == 'f':
		return lua.Number(math.Float32frombits(uint32(n)))
	case f.letter == 'd':
		return lua.Number(math.Float64frombits(n))
	case f.letter >= 'a':
		return lua.Number(extendSign(n, f.size))
	default:
		return lua.Number(n)
	}
}

func sizeOfStruct(m *lua.Machine) int {
	size := 0
	for f := range fields(m) {
		if f.letter == 's' {
			m.BadArg(1, "option 's' has no fixed size")
		} else if f.letter == 'c' && f.size == 0 {
			m.BadArg(1, "option 'c0' has no fixed size")
		}
		size += f.padding(size) + f.size
	}
	return m.Return(lua.Number(size))
}
