package lua

import (
	"errors"
	"iter"

	vm "github.com/yuin/gopher-lua"
)

var coroutineFuncs = map[string]Func{
	"create": func(m *Machine) int { return m.Return(m.newCoroutine()) },
	"status": func(m *Machine) int { return m.Return(String(m.coroutineArg().status)) },
	"resume": resume, "running": running, "wrap": wrap, "yield": yield,
}

// A coroutine is a protected call on a goroutine of its own, which runs only while its caller waits.
type coroutine struct {
	status string
	next   func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	// values pass in and out, unless there is a failure.
	values  []Value
	failure *Error
	depth   int // of the machine while its body runs, and no function in Go
}

func (*coroutine) Type() vm.LValueType { return vm.LTThread }
func (co *coroutine) String() string   { return describePointer(co) }

func (m *Machine) newCoroutine() *coroutine {
	body, ok := m.Arg(1).(*vm.LFunction)
	if !ok || body.IsG {
		m.BadArg(1, "Lua function expected")
	}
	if len(m.coroutines) == maxCoroutines {
		m.Fail("a script may have at most %d coroutines that have not ended", maxCoroutines)
	}
	co := &coroutine{status: "suspended"}
	co.next, co.stop = iter.Pull(func(yield func(struct{}) bool) {
		co.yield = yield
		co.failure = m.protect(body, co.values, func(thread *vm.LState) { co.values = valuesFrom(thread, 1) })
		co.status = "dead"
		delete(m.coroutines, co)
	})
	if m.coroutines == nil {
		m.coroutines = map[*coroutine]bool{}
	}
	m.coroutines[co] = true
	return co
}

func (m *Machine) coroutineArg() *coroutine {
	co, ok := m.Arg(1).(*coroutine)
	if !ok {
		m.BadArg(1, "coroutine expected")
	}
	return co
}

// resume returns what the coroutine has yielded or returned, or else an error.
func (m *Machine) resume(co *coroutine, args []Value) (values []Value, ok bool) {
	if co.status != "suspended" {
		return []Value{String("cannot resume " + co.status + " coroutine")}, false
	} else if m.depth >= maxReentries {
		return []Value{String("C stack overflow")}, false
	}
	caller, depth := m.coroutine, m.depth
	if caller != nil {
		caller.status = "normal"
	}
	m.coroutine, co.status, co.values, co.depth = co, "running", args, depth+1
	co.next()
	m.coroutine, m.depth = caller, depth
	if caller != nil {
		caller.status = "running"
	}
	values, co.values = co.values, nil
	switch {
	case co.failure == nil:
		return values, true
	case co.failure.Fatal != nil:
		panic(co.failure)
	}
	return []Value{co.failure.Value}, false
}

func resume(m *Machine) int {
	values, ok := m.resume(m.coroutineArg(), valuesFrom(m.thread, 2))
	return m.Return(Bool(ok)) + m.Return(values...)
}

func wrap(m *Machine) int {
	co := m.newCoroutine()
	return m.Return(m.NewFunc(func(m *Machine) int {
		values, ok := m.resume(co, valuesFrom(m.thread, 1))
		if ok {
			return m.Return(values...)
		}
		if text, isText := ToString(values[0]); isText {
			return m.Fail("%s", text)
		}
		return m.Raise(values[0])
	}))
}

func running(m *Machine) int {
	if m.coroutine == nil {
		return m.Return(Nil)
	}
	return m.Return(m.coroutine)
}

func yield(m *Machine) int {
	co, thread := m.coroutine, m.thread
	if co == nil || m.depth != co.depth {
		return m.failHere("attempt to yield across metamethod/C-call boundary")
	}
	co.status, co.values = "suspended", valuesFrom(thread, 1)
	m.setThreads(m.threads[:len(m.threads)-1])
	isResumed := co.yield(struct{}{})
	m.setThreads(append(m.threads, thread))
	m.depth = co.depth
	if !isResumed {
		return m.Abort(errors.New("the run has ended"))
	}
	return m.Return(co.values...)
}
