package server

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/server/process"
)

// A setting is what CONFIG knows by a name. No password is one.
type setting struct {
	value func() string
	// prepare checks a new value, and changes nothing until apply is called.
	prepare func(value []byte) (apply func(), err error)
}

var errImmutable = errors.New("can't set immutable config")

type namedSetting struct {
	name string
	setting
}

// findSetting returns the position of a name in any letter case, or -1.
func findSetting(settings []namedSetting, name []byte) int {
	return slices.IndexFunc(settings, func(s namedSetting) bool { return command.Is(name, s.name) })
}

// Setting returns what CONFIG GET gives for a name, or "".
func (s *Server) Setting(name string) string {
	if i := findSetting(s.settings, []byte(name)); i >= 0 {
		return s.settings[i].value()
	}
	return ""
}

// settingsOf returns a server's settings, by name.
func settingsOf(s *Server) (sorted []namedSetting) {
	t := &s.Tunables
	settings := map[string]setting{
		"busy-reply-threshold":    numberSetting(&t.BusyAfter, within(0, math.MaxInt64)),
		"lua-time-limit":          numberSetting(&t.BusyAfter, within(0, math.MaxInt64)),
		"maxmemory":               numberSetting(&t.MaxMemory, parseMemory),
		"maxclients":              numberSetting(&t.MaxClients, parseMaxClients),
		"slowlog-log-slower-than": numberSetting(&s.Stats.SlowLog.SlowerThan, within(-1, math.MaxInt64)),
		"slowlog-max-len":         numberSetting(&s.Stats.SlowLog.MaxLen, within(0, math.MaxInt64)),
		"tracking-table-max-keys": numberSetting(&t.TrackedKeys, within(1, math.MaxInt64)),
	}
	if s.options.LogLevel != nil {
		settings["loglevel"] = levelSetting(s.options.LogLevel)
	}
	for name, value := range s.fixedSettings() {
		settings[name] = fixedSetting(value)
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		sorted = append(sorted, namedSetting{name, settings[name]})
	}
	return sorted
}

// fixedSetting accepts only the value that it has, for scripts that make sure of it.
func fixedSetting(value string) setting {
	return setting{func() string { return value }, func(wanted []byte) (func(), error) {
		if string(wanted) != value && !command.Is(wanted, value) {
			return nil, errImmutable
		}
		return func() {}, nil
	}}
}

func numberSetting(variable *atomic.Int64, parse func([]byte) (int64, error)) setting {
	return setting{func() string { return strconv.FormatInt(variable.Load(), 10) }, func(value []byte) (func(), error) {
		n, err := parse(value)
		return func() { variable.Store(n) }, err
	}}
}

func levelSetting(variable *slog.LevelVar) setting {
	return setting{func() string { return process.LogLevelName(variable.Level()) }, func(value []byte) (func(), error) {
		level, ok := process.ParseLogLevel(strings.ToLower(string(value)))
		if !ok {
			return nil, fmt.Errorf("argument(s) must be one of the following: %s", strings.Join(process.LogLevels, ", "))
		}
		return func() { variable.Set(level) }, nil
	}}
}

func within(least, most int64) func([]byte) (int64, error) {
	return func(value []byte) (int64, error) {
		switch n, ok := protocol.ParseInt(value); {
		case !ok:
			return 0, errors.New("argument couldn't be parsed into an integer")
		case n < least || n > most:
			return 0, fmt.Errorf("argument must be between %d and %d inclusive", least, most)
		default:
			return n, nil
		}
	}
}

func parseMemory(value []byte) (int64, error) {
	bytes, ok := memory.ParseSize(string(value))
	if !ok {
		return 0, errors.New("argument must be a memory value")
	}
	return bytes, nil
}

func parseMaxClients(value []byte) (int64, error) {
	n, err := within(1, math.MaxUint32)(value)
	if capacity := process.ClientCapacity(); n > capacity {
		return 0, command.Errorf("The operating system is not able to handle the specified number of clients, try with %d", capacity)
	}
	return n, err
}
