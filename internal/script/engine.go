package script

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/script/library"
	"github.com/rankd/rankd/internal/script/lua"
)

// A Host is the server, as one run of a script sees it.
type Host interface {
	lua.Host
	// Call runs a command, and returns its reply, which is valid until the next call. The bytes of
	// each argument never change, but args is used again. An error ends the script.
	Call(args [][]byte, resp3 bool) (reply []byte, _ error)
	// Permits reports whether the script's caller may run a command, if there is such a one.
	Permits(args [][]byte) (bool, error)
	Log(level slog.Level, message string)
}

// An Engine runs one script at a time.
type Engine struct {
	Cache Cache

	machine        *lua.Machine
	resetLibraries func()

	// Of the run:
	host        Host
	keys, args  lua.Table
	commandRoom [8][]byte
	resp3       bool // as redis.setresp has chosen
}

// NewEngine takes the version of Redis that scripts are told of.
func NewEngine(version string) *Engine {
	m, started := lua.NewMachine(), time.Now()
	e := &Engine{machine: m, resetLibraries: library.Open(m)}
	m.Define("KEYS", &e.keys)
	m.Define("ARGV", &e.args)
	m.Define("redis", e.newModule(version))
	m.Define("os", m.NewLibrary(map[string]lua.Func{
		"clock": func(m *lua.Machine) int { return m.Return(lua.Number(time.Since(started).Seconds())) },
	}))
	return e
}

// Run takes arguments of which the first so many are keys. It either writes the script's reply,
// or returns an error.
func (e *Engine) Run(s *Script, host Host, keys int, args [][]byte, w *protocol.Writer) error {
	e.host, e.resp3 = host, false
	e.resetLibraries()
	e.setArguments(keys, args)
	defer e.endRun()
	result, failure := e.machine.Run(s.chunk, host)
	if failure != nil {
		return describeFailure(s, failure)
	}
	return writeResult(w, result, host, e.resp3)
}

func (e *Engine) endRun() {
	e.host = nil
	clear(e.commandRoom[:])
	e.keys.Reset(0)
	e.args.Reset(0)
}

// setArguments copies them all into one string.
func (e *Engine) setArguments(keys int, all [][]byte) {
	e.keys.Reset(keys)
	e.args.Reset(len(all) - keys)
	var joined strings.Builder
	size := 0
	for _, text := range all {
		size += len(text)
	}
	joined.Grow(size)
	for i, text := range all {
		joined.Write(text)
		value := lua.String(joined.String()[joined.Len()-len(text):])
		if i < keys {
			e.keys.SetAt(i+1, value)
		} else {
			e.args.SetAt(i+1-keys, value)
		}
	}
}

func describeFailure(s *Script, failure *lua.Error) error {
	err := failure.Fatal
	if t, isTable := failure.Value.(*lua.Table); isTable {
		text, isText := lua.ToString(t.Get(lua.String("err")))
		if !isText {
			text = "ERR unknown error"
		}
		err = errors.New(lua.UntilNUL(text))
	} else if err == nil {
		err = errors.New("ERR " + lua.UntilNUL(lua.Describe(failure.Value)))
	}
	if failure.Chunk == nil {
		return err
	}
	return fmt.Errorf("%w script: %s, on @%s:%d.", err, s.SHA, failure.Chunk.Name, failure.Line) //nolint:revive,staticcheck // Redis's words
}
