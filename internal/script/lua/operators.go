package lua

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	vm "github.com/yuin/gopher-lua"

	"github.com/rankd/rankd/internal/base/precise"
)

// The globals that rewritten code uses.
const (
	hookAssign  = "(assign)"
	hookIndex   = "(index)"
	hookArg     = "(arg)"
	hookBound   = "(bound)"
	hookConcat  = "(..)"
	hookSame    = "(same)"
	hookTable   = "(table)"
	hookGlobals = "(_G)"
)

// fieldOfGlobal names a global that stands for such as redis.call, which no script can change.
func fieldOfGlobal(global, field string) string { return global + "." + field }

func hookOf(operator string) string   { return "(" + operator + ")" }
func reversed(operator string) string { return "(reversed " + operator + ")" }

func (m *Machine) installHooks() {
	install := func(into *vm.LTable, hooks map[string]Func) {
		for name, hook := range hooks {
			into.RawSetString(name, m.newFunc(hook, m.hookEnv))
		}
	}
	// The conversion keeps a processor from fusing the last two steps, which would round differently.
	modulo := func(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }
	install(m.env, map[string]Func{
		hookIndex: index, hookAssign: assign, hookArg: gatherArg, hookBound: toBound, hookConcat: concatenate, hookTable: construct,
		hookSame:    func(m *Machine) int { return m.ArgCount() },
		hookOf("%"): arithmetic("__mod", modulo, 1, 2), reversed("%"): arithmetic("__mod", modulo, 2, 1),
		hookOf("^"): arithmetic("__pow", power, 1, 2), reversed("^"): arithmetic("__pow", power, 2, 1),
	})
	install(m.hooks, map[string]Func{
		"__add":   arithmetic("__add", func(a, b float64) float64 { return a + b }, 1, 2),
		"__sub":   arithmetic("__sub", func(a, b float64) float64 { return a - b }, 1, 2),
		"__mul":   arithmetic("__mul", func(a, b float64) float64 { return a * b }, 1, 2),
		"__div":   arithmetic("__div", func(a, b float64) float64 { return a / b }, 1, 2),
		"__unm":   arithmetic("__unm", func(a, _ float64) float64 { return -a }, 1, 1),
		"__index": index, "__len": length, "__call": callObject, "__eq": equal,
		"__lt": func(m *Machine) int { return m.Return(Bool(m.less(m.Arg(1), m.Arg(2)))) },
		"__le": lessOrEqual,
	})
	missing := newLibraryTable()
	install(missing, map[string]Func{"__index": findGlobal})
	m.env.Metatable = missing
	m.env.RawSetString(hookGlobals, m.globals)
}

// findGlobal is for a name that [Machine.Define] has not given to the library.
func findGlobal(m *Machine) int {
	global, field, hasField := strings.Cut(m.Arg(2).String(), ".")
	value := m.Index(m.globals, String(global))
	if hasField {
		value = m.Index(value, String(field))
	}
	return m.Return(value)
}

func index(m *Machine) int { return m.Return(m.Index(m.Arg(1), m.Arg(2))) }

func power(x, y float64) float64 { return signInvalid(precise.Pow(x, y), x, y) }

// signInvalid gives a NaN that has just arisen the sign that C's has.
func signInvalid(result float64, args ...float64) float64 {
	if !math.IsNaN(result) {
		return result
	}
	if i := slices.IndexFunc(args, math.IsNaN); i >= 0 {
		return args[i]
	}
	return invalid
}

func (m *Machine) metatable(v Value) *Table {
	switch v := v.(type) {
	case *Table:
		return v.Meta
	case String:
		return m.stringMeta
	}
	return nil
}

func (m *Machine) metamethod(v, event Value) Value {
	if meta := m.metatable(v); meta != nil {
		return meta.Get(event)
	}
	return Nil
}

func (m *Machine) eitherMetamethod(a, b, event Value) Value {
	if method := m.metamethod(a, event); method != Nil {
		return method
	}
	return m.metamethod(b, event)
}

// arithmetic takes the positions of its operands among the arguments.
func arithmetic(event String, apply func(a, b float64) float64, left, right int) Func {
	return func(m *Machine) int {
		a, b := m.Arg(left), m.Arg(right)
		x, isLeftNumber := ToNumber(a)
		y, isRightNumber := ToNumber(b)
		if isLeftNumber && isRightNumber {
			return m.Return(Number(apply(x, y)))
		}
		switch method := m.eitherMetamethod(a, b, event); {
		case method != Nil:
			return m.Return(m.Call(method, a, b))
		case isLeftNumber:
			return m.failOn("perform arithmetic on", b, m.operand(1))
		}
		return m.failOn("perform arithmetic on", a, m.operand(0))
	}
}

// maxMetaChain is how many tables a lookup may be passed through.
const maxMetaChain = 100

// noteKey counts the work of hashing a key.
func (m *Machine) noteKey(key Value) {
	if text, ok := key.(String); ok && len(text) > bytesPerStep {
		m.Step(len(text) / 8)
	}
}

// Index is object[key], with metamethods.
func (m *Machine) Index(object, key Value) Value {
	m.noteKey(key)
	for link := range maxMetaChain {
		t, isTable := object.(*Table)
		if isTable {
			if value := t.Get(key); value != Nil {
				return value
			}
		}
		switch handler := m.metamethod(object, String("__index")); {
		case handler == Nil && isTable:
			return Nil
		case handler == Nil:
			m.failOn("index", object, m.operand(-link))
		case handler.Type() == vm.LTFunction:
			return m.Call(handler, object, key)
		default:
			object = handler
		}
	}
	m.failHere("loop in gettable")
	return nil
}

func assign(m *Machine) int {
	object, key, value := m.Arg(1), m.Arg(2), m.Arg(3)
	for link := range maxMetaChain {
		handler := m.metamethod(object, String("__newindex"))
		if t, isTable := object.(*Table); isTable {
			slot := m.slot(t, key) // which Lua makes even if a handler takes the value
			if *slot != nil || handler == Nil {
				*slot = stored(value)
				return 0
			}
		}
		switch {
		case handler == Nil:
			m.failOn("index", object, m.operand(-link))
		case handler.Type() == vm.LTFunction:
			m.push(0, handler, object, key, value)
			return 0
		}
		object = handler
	}
	return m.failHere("loop in settable")
}

func (m *Machine) slot(t *Table, key Value) *Value {
	m.checkWritable(t)
	if f, isNumber := key.(Number); isNumber && math.IsNaN(float64(f)) {
		m.failHere("table index is NaN")
	} else if key == Nil {
		m.failHere("table index is nil")
	}
	m.noteKey(key)
	return t.slot(key)
}

func (m *Machine) checkWritable(t *Table) {
	if t.IsReadOnly {
		m.failHere("Attempt to modify a readonly table")
	}
}

// RawSet is [Table.Set] for any table and key.
func (m *Machine) RawSet(t *Table, key, value Value) { *m.slot(t, key) = stored(value) }

func length(m *Machine) int {
	t, isTable := m.Arg(1).(*Table)
	if !isTable {
		return m.failOn("get length of", m.Arg(1), m.operand(0))
	}
	return m.Return(Number(t.Len()))
}

func callObject(m *Machine) int {
	object, count := m.Arg(1), m.ArgCount()
	method := m.metamethod(object, String("__call"))
	if method.Type() != vm.LTFunction {
		return m.failOn("call", object, m.frameAt(0).callee)
	}
	m.push(vm.MultRet, method, valuesFrom(m.thread, 1)...)
	return m.ArgCount() - count
}

// compare calls a metamethod, if both values have the same one.
func (m *Machine) compare(a, b, event Value) (holds, hasMethod bool) {
	method := m.metamethod(a, event)
	if method == Nil || method != m.metamethod(b, event) {
		return false, false
	}
	return IsTrue(m.Call(method, a, b)), true
}

func equal(m *Machine) int {
	holds, _ := m.compare(m.Arg(1), m.Arg(2), String("__eq"))
	return m.Return(Bool(holds))
}

func (m *Machine) less(a, b Value) bool {
	if a.Type() != b.Type() {
		m.failHere("attempt to compare %s with %s", TypeOf(a), TypeOf(b))
	}
	switch a := a.(type) {
	case Number:
		return a < b.(Number)
	case String:
		m.Step(len(a) / bytesPerStep)
		return a < b.(String)
	}
	holds, hasMethod := m.compare(a, b, String("__lt"))
	if !hasMethod {
		m.failHere("attempt to compare two %s values", TypeOf(a))
	}
	return holds
}

func lessOrEqual(m *Machine) int {
	holds, hasMethod := m.compare(m.Arg(1), m.Arg(2), String("__le"))
	return m.Return(Bool(holds || !hasMethod && !m.less(m.Arg(2), m.Arg(1))))
}

// concatenate works from the right, and joins as many strings and numbers as it can at once.
func concatenate(m *Machine) int {
	var room [8]string
	result := m.Arg(m.ArgCount())
	for last := m.ArgCount() - 1; last > 0; {
		text, isText := ToString(result)
		texts, size := append(room[:0], text), len(text)
		for ; isText && last > 0; last-- {
			text, ok := ToString(m.Arg(last))
			if !ok {
				break
			}
			texts, size = append(texts, text), size+len(text)
		}
		if len(texts) > 1 {
			m.Allocate(size)
			slices.Reverse(texts)
			result = String(strings.Join(texts, ""))
			continue
		}
		left := m.Arg(last)
		method := m.eitherMetamethod(left, result, String("__concat"))
		if _, isLeftText := ToString(left); method == Nil && isLeftText {
			return m.failOn("concatenate", result, m.operand(last))
		} else if method == Nil {
			return m.failOn("concatenate", left, m.operand(last-1))
		}
		result = m.Call(method, left, result)
		last--
	}
	return m.Return(result)
}

func toBound(m *Machine) int {
	f, ok := ToNumber(m.Arg(1))
	if !ok {
		m.failHere("'for' %s must be a number", m.Arg(2))
	}
	return m.Return(Number(f))
}

func gatherArg(m *Machine) int {
	t := NewTable(m.ArgCount(), 1)
	for i := range t.array {
		t.SetAt(i+1, m.Arg(i+1))
	}
	t.Set(String("n"), Number(m.ArgCount()))
	return m.Return(t)
}

// roundSize keeps four significant bits and rounds up, as Lua does to fit a size in an instruction.
func roundSize(n int) int {
	shift := max(bits.Len(uint(n))-4, 0)
	return (n + 1<<shift - 1) >> shift << shift
}

// construct takes what [rewriter.constructor] passes. As in Lua, items go in fifty at a time,
// and so after the keyed fields among them.
func construct(m *Machine) int {
	const batch = 50
	shape := string(m.Arg(1).(String))
	gathered, _ := m.Arg(2).(*vm.LTable)
	keyed := strings.Count(shape, string(fieldKeyed))
	t := NewTable(roundSize(len(shape)-keyed), roundSize(keyed))
	pending, stored := make([]Value, 0, batch), 0
	flush := func() {
		if end := stored + len(pending); end > len(t.array) {
			t.resize(end, len(t.nodes))
		}
		for _, item := range pending {
			stored++
			t.SetAt(stored, item)
		}
		pending = pending[:0]
	}
	for i, next := 0, 1; i < len(shape); i, next = i+1, next+1 {
		if shape[i] == fieldKeyed {
			m.RawSet(t, gathered.RawGetInt(next), gathered.RawGetInt(next+1))
			next++
			continue
		}
		pending = append(pending, gathered.RawGetInt(next))
		if len(pending) == batch {
			flush()
		}
	}
	for i := 3; i <= m.ArgCount(); i++ {
		pending = append(pending, m.Arg(i))
	}
	m.Step(m.ArgCount())
	flush()
	return m.Return(t)
}
