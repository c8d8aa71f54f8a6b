package lua

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	vm "github.com/yuin/gopher-lua"
)

// Limits of a run. The first three are Lua's own.
const (
	maxCalls      = 20_000 // in one thread
	maxReentries  = 200    // calls from Go into Lua, one inside another
	maxResults    = 8000
	maxRegisters  = 1 << 20
	maxCoroutines = 10_000
	// pollSteps take some tens of microseconds.
	pollSteps    = 4096
	bytesPerStep = 64
)

// A Host has a say while a chunk runs.
type Host interface {
	// Poll is called now and then. An error ends the run, whatever the chunk does to catch it.
	Poll() error
	// MaxAllocation returns the most bytes that one value may take.
	MaxAllocation() int
}

// A Machine runs one chunk at a time, and keeps nothing of one for the next. Its globals,
// and all that they lead to, are read-only.
type Machine struct {
	host    Host
	globals *Table
	env     *vm.LTable // has them too, and the hooks
	// hooks is the metatable of every type, as far as the library knows.
	hooks, hookEnv *vm.LTable
	stringMeta     *Table

	thread  *vm.LState   // the innermost
	threads []*vm.LState // that are in use
	spare   []*vm.LState

	// Of the run:
	steps, depth int
	hasPolled    bool
	chunks       []*Chunk
	random       randomness
	coroutines   map[*coroutine]bool // that have not ended
	coroutine    *coroutine          // that is running, or nil
}

// A Func is a function in Go. It takes its arguments from the machine, and returns what
// [Machine.Return] does.
type Func func(m *Machine) int

// NewMachine returns one that has the standard libraries.
func NewMachine() *Machine {
	m := &Machine{globals: new(Table), env: newLibraryTable(), hooks: newLibraryTable(), hookEnv: newLibraryTable()}
	m.globals.Meta, m.globals.IsReadOnly = NewRecord("__index", m.NewFunc(refuseGlobal)), true
	m.globals.Meta.IsReadOnly = true
	m.installHooks()
	m.openBase()
	m.Define("coroutine", m.NewLibrary(coroutineFuncs))
	m.Define("table", m.NewLibrary(tableFuncs))
	m.openMath()
	m.openString()
	return m
}

func newLibraryTable() *vm.LTable { return &vm.LTable{Metatable: Nil} }

func refuseGlobal(m *Machine) int {
	name, ok := ToString(m.Arg(2))
	if !ok {
		m.Fail("Second argument to luaProtectedTableError must be a string or number")
	}
	return m.Fail("Script attempted to access nonexistent global variable '%s'", UntilNUL(name))
}

// Define adds a global. If that is a read-only table, it must be complete.
func (m *Machine) Define(name string, value Value) {
	m.globals.Set(String(name), value)
	m.env.RawSetString(name, value)
	if t, isTable := value.(*Table); isTable && t.IsReadOnly {
		for key, value := range t.All {
			m.env.RawSetString(fieldOfGlobal(name, key.String()), value)
		}
	}
}

// NewFunc makes a value of a function.
func (m *Machine) NewFunc(f Func) Value { return m.newFunc(f, m.env) }

func (m *Machine) newFunc(f Func, env *vm.LTable) *vm.LFunction {
	return &vm.LFunction{IsG: true, Env: env, GFunction: func(*vm.LState) int { return f(m) }}
}

// NewLibrary returns a read-only table of functions.
func (m *Machine) NewLibrary(funcs map[string]Func) *Table {
	library := &Table{IsReadOnly: true}
	for _, name := range slices.Sorted(maps.Keys(funcs)) {
		library.Set(String(name), m.NewFunc(funcs[name]))
	}
	return library
}

// Run returns a chunk's first result.
func (m *Machine) Run(chunk *Chunk, host Host) (result Value, _ *Error) {
	m.host, m.steps, m.depth, m.hasPolled, m.random = host, 0, 0, false, randomness{}
	defer m.endRun()
	result = Nil
	failure := m.protect(m.load(chunk), nil, func(thread *vm.LState) { result = thread.Get(1) })
	return result, failure
}

func (m *Machine) endRun() {
	for co := range m.coroutines {
		co.stop()
	}
	clear(m.chunks)
	m.host, m.chunks, m.coroutines = nil, m.chunks[:0], nil
	if m.hasPolled || len(m.spare) > 4 { // whose stacks may have grown large
		m.chunks, m.spare = nil, nil
	}
}

func (m *Machine) load(chunk *Chunk) Value {
	m.chunks = append(m.chunks, chunk)
	return &vm.LFunction{Env: m.env, Proto: chunk.proto}
}

// A pacer is the context of a thread, which the library asks before each instruction.
type pacer struct {
	context.Context
	m *Machine
}

func (p *pacer) Done() <-chan struct{} {
	p.m.Step(1)
	return nil
}

// Step counts work, in instructions, so that the host is polled in time.
func (m *Machine) Step(n int) {
	m.steps += n
	if m.steps >= pollSteps {
		m.poll()
	}
}

func (m *Machine) poll() {
	m.steps, m.hasPolled = 0, true
	if err := m.host.Poll(); err != nil {
		m.Abort(err)
	}
}

// Allocate comes before a value of so many bytes is made.
func (m *Machine) Allocate(size int) {
	m.checkSize(size)
	m.Step(size / bytesPerStep)
}

// Append is append within the limits of a run.
func (m *Machine) Append(out []byte, text string) []byte {
	m.checkSize(len(out) + len(text))
	m.Step(1 + len(text)/bytesPerStep)
	return append(out, text...)
}

func (m *Machine) checkSize(size int) {
	const surelyFits = 1 << 20
	if size > surelyFits && size > m.host.MaxAllocation() {
		m.Fail("not enough memory: a value in a script may take at most %d bytes", m.host.MaxAllocation())
	}
}

func (m *Machine) takeThread() *vm.LState {
	if n := len(m.spare) - 1; n >= 0 {
		thread := m.spare[n]
		m.spare[n], m.spare = nil, m.spare[:n]
		return thread
	}
	thread := vm.NewState(vm.Options{
		SkipOpenLibs: true, MinimizeStackMemory: true, CallStackSize: maxCalls,
		RegistrySize: 256, RegistryGrowStep: maxRegisters / 64, RegistryMaxSize: maxRegisters,
	})
	for _, sample := range []Value{Nil, Bool(true), Number(0), String(""), new(vm.LFunction), Null, new(Table), new(coroutine)} {
		thread.SetMetatable(sample, m.hooks)
	}
	thread.SetContext(&pacer{context.Background(), m})
	thread.Panic = func(thread *vm.LState) { // for the few errors that the library still finds
		_, text, _ := strings.Cut(thread.Get(-1).String(), " ")
		m.Raise(String(m.where(0) + strings.Replace(text, "registry", "stack", 1)))
	}
	const threadSize = 32 << 10
	m.steps += threadSize / bytesPerStep
	return thread
}

func (m *Machine) setThreads(threads []*vm.LState) {
	m.threads, m.thread = threads, nil
	if len(threads) > 0 {
		m.thread = threads[len(threads)-1]
	}
}

// protect calls a function on a thread of its own. If that succeeds, take finds the results there.
func (m *Machine) protect(f Value, args []Value, take func(*vm.LState)) (failure *Error) {
	if m.depth >= maxReentries {
		return m.newError(String("C stack overflow"))
	}
	thread := m.takeThread()
	m.setThreads(append(m.threads, thread))
	m.depth++
	depth := m.depth
	defer func() {
		if cause := recover(); cause != nil {
			failure = m.asError(cause)
		}
		m.depth, m.threads[len(m.threads)-1] = depth-1, nil
		m.setThreads(m.threads[:len(m.threads)-1])
	}()
	thread.Push(f)
	for _, arg := range args {
		thread.Push(arg)
	}
	thread.Call(len(args), vm.MultRet)
	take(thread)
	thread.SetTop(0)
	m.spare = append(m.spare, thread)
	return nil
}

func (m *Machine) asError(cause any) *Error {
	switch cause := cause.(type) {
	case *Error:
		return cause
	case string:
		if strings.Contains(cause, "callstack overflow") {
			return m.newError(String(m.where(0) + "stack overflow"))
		}
	}
	failure := m.newError(Nil)
	failure.Fatal = fmt.Errorf("ERR internal error in Lua: %v", cause)
	return failure
}

// try is protect for a chunk's own use, which cannot catch what is fatal.
func (m *Machine) try(f Value, args ...Value) (results []Value, _ *Error) {
	failure := m.protect(f, args, func(thread *vm.LState) { results = valuesFrom(thread, 1) })
	if failure != nil && failure.Fatal != nil {
		panic(failure)
	}
	return results, failure
}

func valuesFrom(thread *vm.LState, first int) []Value {
	values := make([]Value, max(thread.GetTop()-first+1, 0))
	for i := range values {
		values[i] = thread.Get(first + i)
	}
	return values
}

// push calls a function, and leaves so many of its results on the stack.
func (m *Machine) push(results int, f Value, args ...Value) {
	if m.depth >= maxReentries {
		m.Raise(String("C stack overflow"))
	}
	m.depth++
	m.thread.Push(f)
	m.Return(args...)
	m.thread.Call(len(args), results)
	m.depth--
}

// Call returns a function's first result.
func (m *Machine) Call(f Value, args ...Value) Value {
	m.push(1, f, args...)
	result := m.thread.Get(-1)
	m.thread.Pop(1)
	return result
}
