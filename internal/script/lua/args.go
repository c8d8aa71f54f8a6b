package lua

import vm "github.com/yuin/gopher-lua"

// These methods are for a [Func]. Arguments count from 1.

// ArgCount returns how many there are.
func (m *Machine) ArgCount() int { return m.thread.GetTop() }

// Arg returns nil for one that is missing.
func (m *Machine) Arg(i int) Value { return m.thread.Get(i) }

// Return gives results. It may be called more than once, but only after the last use of an argument.
func (m *Machine) Return(values ...Value) int {
	for _, value := range values {
		m.thread.Push(value)
	}
	return len(values)
}

// CheckResults refuses to return more values than Lua's stack would take.
func (m *Machine) CheckResults(count int, format string, args ...any) {
	if count > maxResults-m.ArgCount() {
		m.Fail(format, args...)
	}
}

func (m *Machine) wrongType(i int, wanted string) {
	got := TypeOf(m.Arg(i))
	if i > m.ArgCount() {
		got = "no value"
	}
	m.BadArg(i, "%s expected, got %s", wanted, got)
}

func (m *Machine) anyArg(i int) Value {
	if i > m.ArgCount() {
		m.BadArg(i, "value expected")
	}
	return m.Arg(i)
}

// StringArg takes a number too.
func (m *Machine) StringArg(i int) string {
	text, ok := ToString(m.Arg(i))
	if !ok {
		m.wrongType(i, "string")
	}
	m.Step(len(text) / bytesPerStep)
	return text
}

// NumberArg takes a string too.
func (m *Machine) NumberArg(i int) float64 {
	f, ok := ToNumber(m.Arg(i))
	if !ok {
		m.wrongType(i, "number")
	}
	return f
}

// IntArg drops any fraction.
func (m *Machine) IntArg(i int) int64 { return ToInt64(m.NumberArg(i)) }

// OptionalInt is IntArg, or a default in place of nil.
func (m *Machine) OptionalInt(i int, otherwise int64) int64 {
	if m.Arg(i) == Nil {
		return otherwise
	}
	return m.IntArg(i)
}

// shortArg and optionalShort are for where Lua cuts an integer to 32 bits.
func (m *Machine) shortArg(i int) int { return int(int32(m.IntArg(i))) }

func (m *Machine) optionalShort(i, otherwise int) int {
	return int(int32(m.OptionalInt(i, int64(otherwise))))
}

func (m *Machine) optionalString(i int, otherwise string) string {
	if m.Arg(i) == Nil {
		return otherwise
	}
	return m.StringArg(i)
}

// tableArg returns the first argument, which is where every function takes its table.
func (m *Machine) tableArg() *Table {
	t, ok := m.Arg(1).(*Table)
	if !ok {
		m.wrongType(1, "table")
	}
	return t
}

func (m *Machine) functionArg(i int) *vm.LFunction {
	f, ok := m.Arg(i).(*vm.LFunction)
	if !ok {
		m.wrongType(i, "function")
	}
	return f
}
