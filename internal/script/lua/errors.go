package lua

import (
	"fmt"
	"iter"
	"slices"

	vm "github.com/yuin/gopher-lua"
)

// An Error has ended a call.
type Error struct {
	// Value is what was raised, unless Fatal is set: then the host has ended the run, or a bug has.
	Value Value
	Fatal error
	// The place in the innermost Lua function, if there is one.
	Chunk *Chunk
	Line  int
}

// A frame is a call that is under way.
type frame struct {
	chunk *Chunk // nil for a function in Go
	site
	isTailCall bool
}

// frames yields those of a thread, the innermost first. Hooks have none, as operators do not in Lua.
func (m *Machine) frames(thread *vm.LState) iter.Seq[frame] {
	return func(yield func(frame) bool) {
		for level := 0; ; level++ {
			debug, found := thread.GetStack(level)
			if !found {
				return
			}
			value, _ := thread.GetInfo("Slf", debug, nil) // which fails only for other letters
			if function := value.(*vm.LFunction); function.Env == m.hookEnv {
				continue
			}
			f := frame{isTailCall: debug.What == "tail"}
			if i := slices.IndexFunc(m.chunks, func(c *Chunk) bool { return c.proto.SourceName == debug.Source }); i >= 0 {
				f.chunk = m.chunks[i]
				f.site = f.chunk.sites[min(debug.CurrentLine, len(f.chunk.sites)-1)]
			}
			if !yield(f) || f.isTailCall || debug.What == "main" { // past a tail call, Lua knows no line
				return
			}
		}
	}
}

// frameAt takes 0 for the running function. Past the last it returns the zero value.
func (m *Machine) frameAt(level int) frame {
	for f := range m.frames(m.thread) {
		if level == 0 {
			return f
		}
		level--
	}
	return frame{}
}

// where returns the start of a message about a frame.
func (m *Machine) where(level int) string {
	if f := m.frameAt(level); f.chunk != nil {
		return fmt.Sprintf("%s:%d: ", f.chunk.Name, f.line)
	}
	return ""
}

func (m *Machine) newError(value Value) *Error {
	for _, thread := range slices.Backward(m.threads) {
		for f := range m.frames(thread) {
			if f.chunk != nil {
				return &Error{Value: value, Chunk: f.chunk, Line: f.line}
			}
		}
	}
	return &Error{Value: value}
}

// Raise is Lua's error with no position. Like its kin it does not return, and has a result only so
// that a [Func] can end with it.
func (m *Machine) Raise(value Value) int { panic(m.newError(value)) }

// Fail raises a message that begins with where the running [Func] was called.
func (m *Machine) Fail(format string, args ...any) int {
	level := 1
	if m.frameAt(0).chunk != nil { // as it is in a hook
		level = 0
	}
	return m.Raise(String(m.where(level) + fmt.Sprintf(format, args...)))
}

// Abort ends the run.
func (m *Machine) Abort(cause error) int {
	failure := m.newError(Nil)
	failure.Fatal = cause
	panic(failure)
}

// failHere is for the errors of Lua's own operations, which have a position only in a Lua function.
func (m *Machine) failHere(format string, args ...any) int {
	return m.Raise(String(m.where(0) + fmt.Sprintf(format, args...)))
}

// failOn refuses a value for an operation.
func (m *Machine) failOn(operation string, value Value, from variable) int {
	if from.kind == "" {
		return m.failHere("attempt to %s a %s value", operation, TypeOf(value))
	}
	return m.failHere("attempt to %s %s '%s' (a %s value)", operation, from.kind, UntilNUL(from.name), TypeOf(value))
}

// operand returns where an operand of the running operator came from.
func (m *Machine) operand(i int) variable {
	if operands := m.frameAt(0).operands; 0 <= i && i < len(operands) {
		return operands[i]
	}
	return variable{}
}

// BadArg refuses an argument.
func (m *Machine) BadArg(i int, format string, args ...any) int {
	callee, cause := m.frameAt(1).callee, fmt.Sprintf(format, args...)
	switch {
	case callee.kind == "":
		callee.name = "?"
	case callee.kind == "method" && i == 1:
		return m.Fail("calling '%s' on bad self (%s)", callee.name, cause)
	case callee.kind == "method":
		i--
	}
	return m.Fail("bad argument #%d to '%s' (%s)", i, callee.name, cause)
}
