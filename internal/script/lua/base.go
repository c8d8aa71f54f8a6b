package lua

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

func (m *Machine) openBase() {
	for name, f := range map[string]Func{
		"assert": assert, "collectgarbage": collectGarbage, "error": raise, "gcinfo": refuse("gcinfo"),
		"getmetatable": getMetatable, "setmetatable": setMetatable, "load": load, "loadstring": loadString,
		"next": next, "pairs": iterate(m.NewFunc(next), Nil), "ipairs": iterate(m.NewFunc(nextItem), Number(0)),
		"pcall": pcall, "xpcall": xpcall, "select": choose, "tonumber": toNumber, "tostring": toString, "unpack": unpack,
		"rawequal": func(m *Machine) int { return m.Return(Bool(m.anyArg(1) == m.anyArg(2))) },
		"rawget":   func(m *Machine) int { return m.Return(m.tableArg().Get(m.anyArg(2))) },
		"rawset":   rawSet,
		"type":     func(m *Machine) int { return m.Return(String(TypeOf(m.anyArg(1)))) },
	} {
		m.Define(name, m.NewFunc(f))
	}
	m.Define("_G", m.globals)
	m.Define("_VERSION", String("Lua 5.1"))
}

// refuse stands in for a function whose answer could not be Lua's.
func refuse(what string) Func {
	return func(m *Machine) int { return m.Fail("%s is not supported", what) }
}

func assert(m *Machine) int {
	if !IsTrue(m.anyArg(1)) {
		m.Fail("%s", UntilNUL(m.optionalString(2, "assertion failed!")))
	}
	return m.ArgCount()
}

func collectGarbage(m *Machine) int {
	switch option := m.optionalString(1, "collect"); option {
	case "collect", "stop", "restart": // none of which a script can observe
		return m.Return(Number(0))
	case "count", "step", "setpause", "setstepmul":
		return refuse("collectgarbage('" + option + "')")(m)
	default:
		return m.BadArg(1, "invalid option '%s'", option)
	}
}

func raise(m *Machine) int {
	level := m.optionalShort(2, 1)
	if text, ok := ToString(m.Arg(1)); ok && level > 0 {
		return m.Raise(String(m.where(level) + text))
	}
	return m.Raise(m.Arg(1))
}

func getMetatable(m *Machine) int {
	meta := m.metatable(m.anyArg(1))
	if meta == nil {
		return m.Return(Nil)
	}
	if shown := meta.Get(String("__metatable")); shown != Nil {
		return m.Return(shown)
	}
	return m.Return(meta)
}

func setMetatable(m *Machine) int {
	t := m.tableArg()
	meta, isTable := m.Arg(2).(*Table)
	switch {
	case m.ArgCount() < 2 || !isTable && m.Arg(2) != Nil:
		m.BadArg(2, "nil or table expected")
	case m.metamethod(t, String("__metatable")) != Nil:
		m.Fail("cannot change a protected metatable")
	case isTable && meta.Get(String("__mode")) != Nil:
		refuse("a weak table")(m)
	}
	m.checkWritable(t)
	t.Meta = meta
	return m.Return(t)
}

func rawSet(m *Machine) int {
	t := m.tableArg()
	m.RawSet(t, m.anyArg(2), m.anyArg(3))
	return m.Return(t)
}

func loadString(m *Machine) int {
	source := m.StringArg(1)
	return m.compile(source, m.optionalString(2, source))
}

func load(m *Machine) int {
	name, read := m.optionalString(2, "=(load)"), m.functionArg(1)
	var source strings.Builder
	for source.Len() <= MaxSource {
		results, failure := m.try(read)
		if failure != nil {
			return m.Return(Nil, failure.Value)
		}
		part := append(results, Nil)[0]
		text, isText := ToString(part)
		if !isText && part != Nil {
			return m.Return(Nil, String(m.where(1)+"reader function must return a string"))
		} else if text == "" {
			break
		}
		source.WriteString(text)
	}
	return m.compile(source.String(), name)
}

func (m *Machine) compile(source, name string) int {
	m.Step(pollSteps)
	chunk, err := m.Compile(source, shorten(UntilNUL(name)))
	if err != nil {
		return m.Return(Nil, String(err.Error()))
	}
	return m.Return(m.load(chunk))
}

// shorten gives the name that messages have for a chunk.
func shorten(name string) string {
	const most, mostOfSource = 59, 43
	if strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		return name[1:min(len(name), 1+most)]
	}
	if end := min(strings.IndexAny(name+"\n", "\r\n"), mostOfSource); end < len(name) {
		name = name[:end] + "..."
	}
	return `[string "` + name + `"]`
}

func iterate(step, start Value) Func {
	return func(m *Machine) int { return m.Return(step, m.tableArg(), start) }
}

func next(m *Machine) int {
	t := m.tableArg()
	m.noteKey(m.Arg(2))
	position := t.positionAfter(m.Arg(2))
	if position < 0 {
		m.failHere("invalid key to 'next'")
	}
	key, value, found := t.from(position)
	m.Step((found - position) / 8)
	if key == nil {
		return m.Return(Nil)
	}
	return m.Return(key, value)
}

func nextItem(m *Machine) int {
	i := m.shortArg(2) + 1
	if value := m.tableArg().At(i); value != Nil {
		return m.Return(Number(i), value)
	}
	return 0
}

// pcall gives the text of an error reply in place of its table, as Redis's does.
func pcall(m *Machine) int {
	results, failure := m.try(m.anyArg(1), valuesFrom(m.thread, 2)...)
	if failure == nil {
		return m.Return(Bool(true)) + m.Return(results...)
	}
	if t, isTable := failure.Value.(*Table); isTable {
		text := m.Index(t, String("err"))
		if _, isText := ToString(text); isText {
			return m.Return(Bool(false), text)
		}
		return m.Return(Bool(false), t, text) // one more than Lua's gives
	}
	return m.Return(Bool(false), failure.Value)
}

func xpcall(m *Machine) int {
	handler := m.anyArg(2)
	results, failure := m.try(m.Arg(1))
	if failure == nil {
		return m.Return(Bool(true)) + m.Return(results...)
	}
	for range maxReentries { // as the handler is given its own errors too
		results, failure = m.try(handler, failure.Value)
		if failure == nil {
			return m.Return(Bool(false), append(results, Nil)[0])
		}
	}
	return m.Return(Bool(false), String("error in error handling"))
}

func choose(m *Machine) int {
	count := m.ArgCount()
	if text, ok := m.Arg(1).(String); ok && strings.HasPrefix(string(text), "#") {
		return m.Return(Number(count - 1))
	}
	i := min(m.shortArg(1), count)
	if i < 0 {
		i += count
	}
	if i < 1 {
		m.BadArg(1, "index out of range")
	}
	return count - i
}

func toNumber(m *Machine) int {
	var f float64
	var ok bool
	if base := m.optionalShort(2, 10); base == 10 {
		m.noteKey(m.Arg(1))
		f, ok = ToNumber(m.anyArg(1))
	} else if text := m.StringArg(1); 2 <= base && base <= 36 {
		f, ok = parseUnsigned(text, base)
	} else {
		m.BadArg(2, "base out of range")
	}
	if !ok {
		return m.Return(Nil)
	}
	return m.Return(Number(f))
}

// parseUnsigned is C's strtoul for a whole text.
func parseUnsigned(text string, base int) (f float64, ok bool) {
	text, isNegative := strings.CutPrefix(strings.Trim(UntilNUL(text), spaces), "-")
	if !isNegative {
		text = strings.TrimPrefix(text, "+")
	}
	if base == 16 && hasPrefixFold(text, "0x") {
		text = text[2:]
	}
	n, err := strconv.ParseUint(text, base, 64)
	if errors.Is(err, strconv.ErrRange) {
		const digits = "0123456789abcdefghijklmnopqrstuvwxyz"
		return math.MaxUint64, strings.TrimLeft(strings.ToLower(text), digits[:base]) == ""
	}
	if isNegative {
		n = -n
	}
	return float64(n), err == nil
}

func toString(m *Machine) int { return m.Return(m.Show(m.anyArg(1))) }

// Show is tostring.
func (m *Machine) Show(v Value) Value {
	if method := m.metamethod(v, String("__tostring")); method != Nil {
		return m.Call(method, v)
	}
	return String(Describe(v))
}

func unpack(m *Machine) int {
	t := m.tableArg()
	first, last := m.optionalShort(2, 1), m.optionalShort(3, t.Len())
	count := max(last-first+1, 0)
	m.CheckResults(count, "too many results to unpack")
	m.Step(count)
	for i := range count {
		m.Return(t.At(first + i))
	}
	return count
}
