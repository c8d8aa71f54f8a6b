package script

import (
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/script/lua"
)

// The levels of redis.log, by number.
var logLevels = []struct {
	name  string
	level slog.Level
}{{"LOG_DEBUG", slog.LevelDebug}, {"LOG_VERBOSE", slog.LevelDebug}, {"LOG_NOTICE", slog.LevelInfo}, {"LOG_WARNING", slog.LevelWarn}}

const replicateAll = 3

func (e *Engine) newModule(version string) *lua.Table {
	module := e.machine.NewLibrary(map[string]lua.Func{
		"call": e.call(true), "pcall": e.call(false), "acl_check_cmd": e.checkCommand, "log": e.log, "setresp": e.setProtocol,
		"sha1hex": sha1Hex, "set_repl": setReplication,
		"error_reply":        wrapText(errorOf),
		"status_reply":       wrapText(func(text string) *lua.Table { return lua.NewRecord("ok", lua.String(text)) }),
		"replicate_commands": func(m *lua.Machine) int { return m.Return(lua.Bool(true)) },
		// These do no more in Redis, unless its debugger is on.
		"breakpoint": func(m *lua.Machine) int { return m.Return(lua.Bool(false)) },
		"debug":      func(*lua.Machine) int { return 0 },
	})
	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch) // which is a constant
	module.Set(lua.String("REDIS_VERSION"), lua.String(version))
	for name, n := range map[lua.String]int{
		"REDIS_VERSION_NUM": major<<16 | minor<<8 | patch,
		"REPL_NONE":         0, "REPL_AOF": 1, "REPL_SLAVE": 2, "REPL_REPLICA": 2, "REPL_ALL": replicateAll,
	} {
		module.Set(name, lua.Number(n))
	}
	for n, l := range logLevels {
		module.Set(lua.String(l.name), lua.Number(n))
	}
	return module
}

// errorOf gives a text with no code the code ERR.
func errorOf(text string) *lua.Table {
	code, cause, hasCode := strings.Cut(strings.TrimPrefix(lua.UntilNUL(text), "-"), " ")
	if !hasCode {
		code, cause = "ERR", code
	}
	return lua.NewRecord("err", lua.String(code+" "+strings.Trim(cause, "\r\n")))
}

func refuse(m *lua.Machine, cause string) int { return m.Raise(errorOf("ERR " + cause)) }

func wrapText(wrap func(string) *lua.Table) lua.Func {
	return func(m *lua.Machine) int {
		text, isString := m.Arg(1).(lua.String)
		if m.ArgCount() != 1 || !isString {
			return m.Return(errorOf("ERR wrong number or type of arguments"))
		}
		return m.Return(wrap(string(text)))
	}
}

// commandOf returns a function's arguments as a command, or else why they are none.
func (e *Engine) commandOf(m *lua.Machine) (args [][]byte, refusal *lua.Table) {
	if m.ArgCount() == 0 {
		return nil, errorOf("ERR Please specify at least one argument for this redis lib call")
	}
	args, size := slices.Grow(e.commandRoom[:0], m.ArgCount())[:m.ArgCount()], 0
	for i := range args {
		switch v := m.Arg(i + 1).(type) {
		case lua.String:
			args[i] = unsafe.Slice(unsafe.StringData(string(v)), len(v)) // no handler writes to an argument
			if v == "" {
				args[i] = []byte{} // which may have no address
			}
		case lua.Number:
			args[i] = formatArgument(float64(v))
		default:
			return nil, errorOf("ERR Lua redis lib command arguments must be strings or integers")
		}
		size += len(args[i])
	}
	m.Allocate(size)
	return args, nil
}

// formatArgument loses no digit, unlike tostring.
func formatArgument(f float64) []byte {
	switch {
	case math.IsNaN(f):
		return []byte(lua.Describe(lua.Number(f)))
	case f == 0: // of either sign
		return []byte("0")
	}
	return protocol.AppendDouble(nil, f)
}

// commandSteps is about what a quick command costs, in Lua's instructions.
const commandSteps = 64

func (e *Engine) call(raises bool) lua.Func {
	return func(m *lua.Machine) int {
		args, refusal := e.commandOf(m)
		if refusal == nil {
			reply, err := e.host.Call(args, e.resp3)
			if err != nil {
				return m.Abort(err)
			}
			m.Step(commandSteps)
			value := readReply(m, reply)
			if reply[0] != '-' {
				return m.Return(value)
			}
			refusal = value.(*lua.Table)
		}
		if raises {
			return m.Raise(refusal)
		}
		return m.Return(refusal)
	}
}

func (e *Engine) checkCommand(m *lua.Machine) int {
	args, refusal := e.commandOf(m)
	if refusal != nil {
		return m.Raise(refusal)
	}
	isPermitted, err := e.host.Permits(args)
	if err != nil {
		return m.Raise(errorOf(err.Error()))
	}
	return m.Return(lua.Bool(isPermitted))
}

func (e *Engine) log(m *lua.Machine) int {
	level, isNumber := lua.ToNumber(m.Arg(1))
	switch {
	case m.ArgCount() < 2:
		return refuse(m, "redis.log() requires two arguments or more.")
	case !isNumber:
		return refuse(m, "First argument must be a number (log level).")
	case uint64(lua.ToInt64(level)) >= uint64(len(logLevels)):
		return refuse(m, "Invalid log level.")
	}
	const maxMessage = 1024 // as in Redis
	var message string
	for i := 2; i <= m.ArgCount() && len(message) <= maxMessage; i++ {
		if text, isText := lua.ToString(m.Arg(i)); isText {
			message += " " + text[:min(len(text), maxMessage-len(message))]
		}
	}
	m.Step(commandSteps)
	e.host.Log(logLevels[int(level)].level, strings.TrimPrefix(message, " "))
	return 0
}

func (e *Engine) setProtocol(m *lua.Machine) int {
	switch version, _ := lua.ToNumber(m.Arg(1)); {
	case m.ArgCount() != 1:
		return refuse(m, "redis.setresp() requires one argument.")
	case math.Trunc(version) != 2 && math.Trunc(version) != 3:
		return refuse(m, "RESP version must be 2 or 3.")
	default:
		e.resp3 = version >= 3
		return 0
	}
}

func sha1Hex(m *lua.Machine) int {
	if m.ArgCount() != 1 {
		return refuse(m, "wrong number of arguments")
	}
	text, _ := lua.ToString(m.Arg(1))
	m.Allocate(len(text))
	return m.Return(lua.String(hash([]byte(text))))
}

func setReplication(m *lua.Machine) int {
	switch targets, _ := lua.ToNumber(m.Arg(1)); {
	case m.ArgCount() != 1:
		return refuse(m, "redis.set_repl() requires one argument.")
	case lua.ToInt64(targets)&^replicateAll != 0:
		return refuse(m, "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	case targets < replicateAll:
		return refuse(m, "rankd logs and replicates every write, so redis.set_repl() takes only REPL_ALL")
	}
	return 0
}
