package engine

import (
	"log/slog"
	"sync/atomic"
)

// Tunables are the settings that can change while the server runs.
type Tunables struct {
	MaxClients atomic.Int64
	MaxMemory  atomic.Int64 // in bytes; 0 is no limit
	// SlowerThan is the microseconds from which a command goes in the slow log.
	// Below 0, none does.
	SlowerThan    atomic.Int64
	SlowLogLength atomic.Int64
	// TrackedKeys is how many keys one connection may have tracked.
	TrackedKeys atomic.Int64
	LogLevel    *slog.LevelVar // nil if the logger has no level that can be changed
}

func (t *Tunables) setDefaults() {
	t.MaxClients.Store(10_000)
	t.SlowerThan.Store(10_000)
	t.SlowLogLength.Store(128)
	t.TrackedKeys.Store(1_000_000)
}
