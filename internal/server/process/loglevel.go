package process

import (
	"log/slog"
	"slices"
)

// LogLevels are Redis's names for how much is logged, from the most to the least.
var LogLevels = []string{"debug", "verbose", "notice", "warning", "nothing"}

// slogLevels match LogLevels.
var slogLevels = []slog.Level{slog.LevelDebug, slog.LevelDebug + 2, slog.LevelInfo, slog.LevelWarn, slog.LevelError + 1}

// ParseLogLevel returns the level that one of [LogLevels] stands for.
func ParseLogLevel(name string) (level slog.Level, ok bool) {
	i := slices.Index(LogLevels, name)
	if i < 0 {
		return 0, false
	}
	return slogLevels[i], true
}

// LogLevelName returns the quietest of [LogLevels] that shows all that level does.
func LogLevelName(level slog.Level) string {
	i, isExact := slices.BinarySearch(slogLevels, level)
	if !isExact {
		i = max(i-1, 0)
	}
	return LogLevels[i]
}
